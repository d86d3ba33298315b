"""The two things that a study shows a participant: a card or a task. The terminal and the web pages draw them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from banco.sessions.core.session import Session

Draft = Mapping[str, Any]
"""What has been entered for the next turn, as JSON values. Every interface stores it in this form:

    {"queue": [{"tool": "presta_libro", "args": {...}}], "tool": "presta_libro", "values": {"presta_libro": ["L3", ""]}}

`tool` is the chosen tool, and `values` holds the text of each form's fields in the order of the tool's parameters.
The form that ends the task has the empty string as its name. Any key may be missing.
"""


@dataclass(frozen=True)
class Card:
    """A text with a few buttons."""

    token: str
    name: str
    """Which card this is, such as `consent`, `paused` or `thanks`."""
    title: str
    text: str
    """Plain text, in which an empty line separates paragraphs."""
    buttons: Sequence[str]
    """The names of the buttons, as keys of `Texts.buttons`. The first is the default, unless it is `withdraw`."""
    session: Session | None = None
    """On the card `out_of_turns`, the session whose last results are to be shown."""
    link: str = ""
    """On the card `thanks`, the address at which a recruiting site expects the participant back."""


@dataclass(frozen=True)
class Task:
    """A task or the practice exercise, in play. Its only button is `pause`."""

    token: str
    title: str
    session: Session
    """Read it, but play only through the flow. It holds the grading too, which a participant must never see."""
    draft: Draft | None
    is_practice: bool = False

    @property
    def hint(self) -> str:
        """The key of the practice's hint that fits what has been done so far. A real task has none."""
        if not self.is_practice:
            return ""
        steps = self.session.log.steps
        return "finish" if any(step.ok and step.changes for step in steps) else "write" if steps else "read"
