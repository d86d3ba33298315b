"""Plain text that the shell, the documents and the screens share."""
