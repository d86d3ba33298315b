"""The screen that sets B against A."""
