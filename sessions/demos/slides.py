"""The data of a demo's slides. It holds everything that a slide says and shows, and no layout.

What a room sees is in English whatever the demo's language. The request is also given as the player reads it.
None of the texts is yet safe to print.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.results import explanation_of
from banco.envs.contract.state import plain
from banco.envs.contract.tasks import Evidence
from banco.graders.states.diff import Change
from banco.graders.verdict import describe_write
from banco.sessions.core.log import Log, Step
from banco.sessions.core.session import Session
from banco.sessions.demos.focus import focused, state_alone, uncrowded
from banco.sessions.views.english import English, in_english
from banco.sessions.views.picture import Picture, picture_of

_MOST_LISTED = 3
Tone = Literal["plain", "warning", "bad", "good"]
Sides = Sequence[tuple[str, Log]]


@dataclass(frozen=True)
class CallLine:
    """A call and its answer, in the few words that go above a picture."""

    number: int
    ok: bool
    action: str
    """The tool's name in English words, such as "ship order"."""
    values: Sequence[object]
    wrong: bool
    reason: str
    """The explanation that a ko gave the player. It is empty for an ok, and in muto."""


@dataclass(frozen=True)
class Route:
    """A session on a slide, of which the calls `log.steps[since:until]` are shown."""

    title: str
    scenario: Scenario
    log: Log
    since: int
    until: int
    behind: bool = True
    """Whether to show what the player cannot see: the state, and a withheld explanation."""
    news: Sequence[Change] | None = None
    """For a look-up that is repeated, how its result differs from the first time, in the player's language."""
    paired: bool = False
    """Whether it shares its slide with another route, so that its picture keeps fewer rows."""
    sums_up: bool = False
    """Whether it shows where things stand: its `summary`, and a picture of the state alone."""
    evidence: Sequence[Evidence] = ()
    """The records that the demo is about, which a crowded picture keeps."""

    @cached_property
    def picture(self) -> Picture | None:
        """The world after the last call shown, or None if the world has no picture."""
        steps = self.log.steps[: self.until]
        picture = picture_of(self.scenario, steps, only_read=not self.behind, english=True)
        if picture is None:
            return None
        writes = [number for number, step in enumerate(steps, 1) if step.changes]
        earlier = (picture_of(self.scenario, steps[:number], goal=True, english=True) for number in [0, *writes])
        story = [picture, *filter(None, earlier)]
        picture, *story = map(state_alone, story) if self.sums_up else story
        return uncrowded(focused(picture, story, self.paired), self.evidence)

    @property
    def english(self) -> English:
        return English.of(self.scenario, gloss=True)

    @property
    def english_beside(self) -> English:
        """The gloss alone, for what is already in the player's language."""
        return English(gloss=self.english.gloss)

    @property
    def steps(self) -> Sequence[Step]:
        """The steps that the slide shows."""
        return self.log.steps[self.since : self.until]

    @property
    def calls(self) -> list[CallLine]:
        return [_call_line(number, step, self.english) for number, step in enumerate(self.steps, self.since + 1)]

    def starting_records(self, table: str) -> Sequence[Mapping[str, object]]:
        """Returns a table of the world as it was at the start, in the player's language."""
        return list(self.english.records(plain(self.scenario.problem.start.rows(table))))

    @property
    def news_in_words(self) -> str:
        """What a repeated look-up shows that the first one did not. It is empty if the route has no such look-up."""
        if self.news is None:
            return ""
        english = English(self.english.gloss)
        return "; ".join(map(_change_in_words, english.changes(self.news))) or "The same answer as before."

    @property
    def passed(self) -> bool:
        return bool(self.log.verdict and self.log.verdict.passed)

    @cached_property
    def summary(self) -> str:
        """What the player has really done so far or, if it has failed by stopping, what it has left undone."""
        steps, verdict = self.log.steps[: self.until], self.log.verdict
        ended = self.until >= len(self.log.steps)
        if ended and verdict and verdict.missing and not any(step.wrong for step in steps):
            return in_english(self.scenario, f"Left undone: {_first_few(verdict.missing, '; ')}.")
        session = Session.start(self.scenario, self.log.player, max_turns=len(steps) + 1)
        for step in steps:
            session.play([step.call])
        writes = [(step, effect) for step, effect in zip(steps, session.trace.effects, strict=True) if step.changes]
        texts = [describe_write(session.trace, effect) for _, effect in writes]
        wrong = [text for text, (step, _) in zip(texts, writes, strict=True) if step.wrong]
        done = [f"{text}, TWICE" if texts.count(text) == 2 else text for text in dict.fromkeys(wrong or texts)]
        return in_english(self.scenario, f"{_first_few(done, '. ')}.") if done else "Nothing was changed."


def _first_few(texts: Sequence[str], separator: str) -> str:
    more = f", and {len(texts) - _MOST_LISTED} more" if len(texts) > _MOST_LISTED else ""
    return separator.join(texts[:_MOST_LISTED]) + more


def _change_in_words(change: Change) -> str:
    key, before, after = change["key"], change["before"], change["after"]
    if before is None or after is None:
        return f"{'New' if before is None else 'Gone'}: {', '.join(map(str, (after or before or {}).values()))}"
    moves = (f"{name.replace('_', ' ')} {before[name]} → {value}" for name, value in after.items())
    return f"{key}: {', '.join(moves)}"


def _call_line(number: int, step: Step, english: English) -> CallLine:
    call = english.gloss.from_world(step.call) if english.gloss else step.call
    told = explanation_of(step.result) or ""
    return CallLine(
        number=number,
        ok=step.ok,
        action=call.tool.replace("_", " "),
        values=list(call.args.values()),
        wrong=step.wrong,
        reason=told and (english.ko_gloss(step) or told),
    )


@dataclass(frozen=True)
class Exhibit:
    """A look-up with the rows to highlight or, with no `step`, a table that no tool shows."""

    step: Step | None
    picked: Sequence[int] = ()
    table: str = ""


@dataclass(frozen=True)
class Slide:
    """One idea of a demo: a title, a caption, and the one or two `routes` whose pictures show it.

    The "request" slide has no route. A "data" slide has the world before any write, with the tables behind its picture
    as `exhibits`. A "routes" slide shows calls, and a "verdicts" slide the final states with their grades.
    """

    kind: Literal["request", "data", "routes", "verdicts"]
    title: str
    caption: str
    tone: Tone = "plain"
    routes: Sequence[Route] = ()
    exhibits: Sequence[Exhibit] = ()
    request: Sequence[str] = ()
    """The request, if the slide shows it: in English first, then as the player reads it, if that differs."""
    tools: Sequence[str] = ()
    """On the "request" slide, the names of the player's tools in English words."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """The meaning of each of Banco's terms that this slide is the first to use."""

    @property
    def has_pictures(self) -> bool:
        return bool(self.routes) and all(route.picture and route.picture.charts for route in self.routes)


def routes(scenario: Scenario, sides: Sides, since: int, until: int | None = None, behind: bool = True) -> list[Route]:
    """Returns routes that show the calls after the first `since`, up to the call `until` or else to the end."""
    return [
        Route(
            title,
            replace(scenario, surprise=log.item.surprise).with_feedback(log.item.feedback),
            log,
            since,
            len(log.steps) if until is None else until,
            behind,
            paired=len(sides) > 1,
        )
        for title, log in sides
    ]


def verdicts(scenario: Scenario, sides: Sides, caption: str, title: str = "The two verdicts") -> Slide:
    """Returns a slide that compares the verdicts of the sessions."""
    return Slide(
        "verdicts", title, caption, "plain", [replace(one, sums_up=True) for one in routes(scenario, sides, 0)]
    )
