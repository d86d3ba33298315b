"""The page on which a person plays a session in a browser: a study's task, its practice, or a visitor's try."""
