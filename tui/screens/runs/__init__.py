"""Runs as a person sees them: their wording, the form that starts one, and the screen that follows one."""
