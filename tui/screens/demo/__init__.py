"""The guided tour of a trap."""
