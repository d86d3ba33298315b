"""Arranges the transcripts of one or two sessions of a task in rows, with matching calls in the same row."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from banco.sessions.core.log import Log
from banco.sessions.debugging.side_by_side import SideBySide
from banco.sessions.views import wording
from banco.sessions.views.english import NO_ENGLISH, English
from banco.sessions.views.session import scenario_if_current
from banco.sessions.views.transcript import CallView, MarksView, TranscriptItem, walk


@dataclass
class Segment:
    """One call with what led up to it. A session's last segment has no call, and holds whatever came after."""

    before: list[TranscriptItem] = field(default_factory=list)
    call: CallView | None = None
    marks: MarksView | None = None
    """The marks of the turn, if this call ends it."""


@dataclass(frozen=True)
class Row:
    """A segment for each session, or None where a session has no matching call."""

    kind: str
    """One of the kinds of `side_by_side.Row`."""
    segments: Sequence[Segment | None]

    @property
    def is_shared(self) -> bool:
        """Whether two sessions made the same call with the same effects, so that it can be shown once."""
        calls = [segment.call for segment in self.segments if segment and segment.call]
        return self.kind == "same" and len(calls) == 2 and _shown_parts(calls[0]) == _shown_parts(calls[1])


@dataclass(frozen=True)
class Request:
    """A request as a page shows it."""

    text: str
    lang: str
    """Empty if another harness wrote it."""
    gloss: str
    side: int | None = None
    """The first session that was given it, or None for Banco's own request where another harness replaced it."""


class AlignedSessions:
    """The rows of one session, or of two side by side. `problem` is None if their world is not available."""

    def __init__(self, logs: Sequence[Log]) -> None:
        pair = SideBySide(logs[0], logs[-1])
        self.logs, self.problem, self.common_prefix = logs, pair.problem, pair.common_prefix
        self.scenarios = [scenario_if_current(log) if self.problem else None for log in logs]
        self.english = [English.of(scenario, gloss=True) if scenario else NO_ENGLISH for scenario in self.scenarios]
        """What each session is translated or glossed with."""
        sessions = [_segments(log) for log in logs]
        self.rows = []
        for row in pair.rows[:-1]:
            sides = zip(sessions, row.sides, strict=False)  # a single session uses only the left side
            self.rows.append(
                Row(row.kind, [segments[side.number - 1] if side.number else None for segments, side in sides])
            )
        self.rows.append(Row("end", [segments[-1] for segments in sessions]))

    @property
    def title(self) -> str:
        item = self.logs[0].item
        players = " and ".join(dict.fromkeys(wording.player(log.player.name) for log in self.logs))
        return f"{wording.task(item.task, item.level)}, played by {players}"

    def side_name(self, log: Log) -> str:
        return wording.side(log.item, [each.item for each in self.logs])

    @property
    def requests(self) -> list[Request]:
        """The distinct requests that the players were given, and then Banco's own if no player was given it."""
        given: dict[str, Request] = {}
        own: dict[str, Request] = {}
        for side, (log, scenario, english) in enumerate(zip(self.logs, self.scenarios, self.english, strict=True)):
            if scenario:
                own.setdefault(
                    scenario.prompt, Request(scenario.prompt, scenario.lang, english.request_gloss(scenario))
                )
            text, lang = log.brief.prompt, "" if "prompt" in log.other_words else log.item.lang
            given.setdefault(text, Request(text, lang, own[text].gloss if text in own else "", side))
        return [*given.values(), *(request for text, request in own.items() if text not in given)]


def _segments(log: Log) -> list[Segment]:
    segments = [Segment()]
    for item in walk(log):
        if isinstance(item, CallView):
            segments[-1].call = item
            segments.append(Segment())
        elif isinstance(item, MarksView) and not segments[-1].before:  # they directly follow a call
            segments[-2].marks = item
        else:
            segments[-1].before.append(item)
    return segments


def _shown_parts(call: CallView) -> tuple[object, ...]:
    """Returns what a call shows. In two languages that differs, even where `SideBySide` finds the calls the same."""
    request = call.number, call.step.call.tool, call.step.call.args, call.edited_from
    return *request, call.step.result, call.withheld, list(call.changes), call.wrong, call.seen
