"""A report as a person sees it: tables worded once, then shown in the shell, in files and in the app."""
