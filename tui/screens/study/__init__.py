"""A participant's side of a study: all in Italian, blind, and with no way to anything else."""
