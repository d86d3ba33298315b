"""Human baseline studies: who gets which task, a participant's sitting, and what came of it."""
