"""A study, or the demos, in a browser. Needs the `serve` extra."""
