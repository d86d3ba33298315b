"""Playing from Python. The names below are the public API; every other module is private."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from banco.sessions.hosts.python import Conversation, Exchange, Game, Reply, Usage, grade, play

__all__ = ["Conversation", "Exchange", "Game", "Reply", "Usage", "grade", "play"]


def __getattr__(name: str) -> Any:
    """On first use, or importing any private module would load them all."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from banco.sessions.hosts import python

    return getattr(python, name)
