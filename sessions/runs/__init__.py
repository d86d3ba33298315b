"""Many sessions with no screen: what a run holds, how it is played, and how it went."""
