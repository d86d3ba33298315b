"""One session under someone's eyes, and its family of forks."""
