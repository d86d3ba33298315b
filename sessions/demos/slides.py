"""The data types of a demo's slides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from banco.graders.states.diff import Change
from banco.sessions.core.log import Log, Step

Tone = Literal["plain", "warning", "bad", "good"]
Sides = Sequence[tuple[str, Log]]


@dataclass(frozen=True)
class Route:
    """A session on a slide, of which the calls `log.steps[since:until]` are shown."""

    title: str
    log: Log
    since: int
    until: int
    behind: bool = True
    """Whether to show what the player cannot see: the state, and a withheld explanation."""
    news: Sequence[Change] | None = None
    """For a look-up that is repeated, how its result differs from the first time, in the player's language."""


@dataclass(frozen=True)
class Exhibit:
    """A look-up with the rows to highlight or, with no `step`, a table that no tool shows."""

    step: Step | None
    picked: Sequence[int] = ()
    table: str = ""


@dataclass(frozen=True)
class Slide:
    """One step of a demo. A "data" slide shows `exhibits`; a "routes" or "verdicts" slide shows `routes`."""

    kind: Literal["request", "data", "routes", "verdicts"]
    title: str
    caption: str
    tone: Tone = "plain"
    routes: Sequence[Route] = ()
    exhibits: Sequence[Exhibit] = ()


def verdicts(sides: Sides, caption: str, title: str = "The two verdicts") -> Slide:
    """Returns a slide that compares the verdicts of the sessions."""
    return Slide("verdicts", title, caption, "good", [Route(name, log, 0, len(log.steps)) for name, log in sides])
