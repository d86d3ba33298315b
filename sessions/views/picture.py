"""Makes the picture of a session: the world's own charts, with what changed, what is pending and what is unread.

A world draws one state. The statuses come from the records that its rows, spans and marks stand for, and from comparing
its drawings of two states. Nothing here depends on a terminal or a page.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.envs.contract.edition import gloss_of
from banco.envs.contract.picture import Chart, Mark, Row, Scene, Span, Status
from banco.envs.contract.state import Place, State
from banco.graders.states.diff import differing
from banco.sessions.core.log import Step
from banco.sessions.views.picture_history import Moment, moment_after

Part = TypeVar("Part", Span, Mark)
LEGEND: Mapping[Status, str] = {
    "changed": "just changed",
    "removed": "removed",
    "pending": "pending call",
    "refused": "refused",
    "goal": "goal",
    "unread": "not read",
}
_IMPORTANCE: Mapping[Status, int] = {"pending": 3, "changed": 2, "removed": 2, "goal": 2, "refused": 1}


@dataclass(frozen=True)
class Picture:
    """The charts of one moment of a session, with every status filled in."""

    charts: Sequence[Chart]
    left_out: int = 0
    """How many rows `fitted` has left out."""

    @cached_property
    def legend(self) -> Sequence[tuple[Status, str]]:
        """The statuses that are in use, each with its words."""
        used = {status for chart in self.charts for row in chart.rows for status in _statuses(row)}
        return [(status, words) for status, words in LEGEND.items() if status in used]

    def fitted(self, rows: int) -> "Picture":
        """Returns the picture with at most this many rows, which are those that matter most, in their own order."""
        ranked = []
        for number, chart in enumerate(self.charts):
            weights = [max(_IMPORTANCE.get(status, 0) for status in _statuses(row)) for row in chart.rows]
            ranked += [(-weight, -max(weights), number, index) for index, weight in enumerate(weights)]
        if len(ranked) <= rows:
            return self
        kept = {rank[-2:] for rank in sorted(ranked)[: max(rows, 0)]}
        charts = [
            replace(chart, rows=[row for index, row in enumerate(chart.rows) if (number, index) in kept])
            for number, chart in enumerate(self.charts)
        ]
        return Picture([chart for chart in charts if chart.rows], self.left_out + len(ranked) - len(kept))


def picture_of(
    scenario: Scenario,
    steps: Sequence[Step],
    *,
    pending: Call | None = None,
    goal: bool = False,
    only_read: bool = False,
    english: bool = False,
) -> Picture | None:
    """Returns the picture after the first steps of a session, or None if the world has none.

    `pending` is the next call, in the player's language. With `only_read`, the picture is made from what the player was
    told and from nothing else, so it shows neither a pending call's effect nor the goal. With `english`, the world's
    values are in English whatever the session's language. A picture has no charts while there is nothing to show.
    """
    world = scenario.world
    if world.picture is None:
        return None
    moment = moment_after(scenario, steps)
    edition = (gloss_of(world, scenario.lang) if english else None) or scenario.edition
    has_read = partial(_has_read, moment.known, moment.state)
    scene = Scene(moment.state, moment.problem.start, moment.problem.params, moment.calls, has_read, edition.value)
    if only_read:
        return _as_known(world.picture, scene, moment, world.given)
    statuses = _changed(moment.last_change, "changed")
    drawn, earlier = scene, moment.last_change and moment.last_change[0]
    if pending is not None:
        call = scenario.edition.to_world(pending)
        outcome = world.apply(moment.state, call)
        if (tool := world.tools_by_name.get(call.tool)) and tool.writes:
            drawn = replace(scene, state=outcome.state, calls=(*scene.calls, (call, not outcome.code)), pending=True)
            statuses, earlier = statuses | _changed((moment.state, outcome.state), "pending"), moment.state

    def status_of(place: Place) -> Status:
        return statuses.get(place) or ("plain" if place[0] in world.given or has_read(*place) else "unread")

    charts = _with_statuses(world.picture(drawn), status_of)
    if earlier:
        charts = _with_removed(charts, world.picture, replace(scene, state=earlier), drawn.state, statuses)
    if goal:
        target = moment.problem.goal
        wanted = _changed((moment.problem.start, target), "goal")
        charts = _overlaid(charts, world.picture(replace(scene, state=target)), wanted, "goal")
    return Picture(charts)


def _as_known(draw: Callable[[Scene], Sequence[Chart]], scene: Scene, moment: Moment, given: Sequence[str]) -> Picture:
    """Returns the player's own picture. The world is handed no state but the known one, so it can give nothing away."""

    def with_given(known: State) -> State:
        for table in given:
            known = known.merge(table, moment.state[table])
        return known

    known, change = moment.known, moment.last_known_change
    has_read = partial(_has_read, known, known)
    scene = replace(
        scene, state=with_given(known), start=with_given(moment.known_start), has_read=has_read, only_read=True
    )
    statuses = _changed(change, "changed")
    charts = _with_statuses(draw(scene), lambda place: statuses.get(place, "plain"))
    if change:
        charts = _with_removed(charts, draw, replace(scene, state=with_given(change[0])), known, statuses)
    return Picture(charts)


def _has_read(known: State, state: State, table: str, key: str, *fields: str) -> bool:
    """Returns whether the player has been told of a record and of these fields. A ko may name one without its key."""
    if table not in known:
        return False
    if (told := known[table].get(key)) is not None:
        return all(field in told for field in fields)
    if not (record := state[table].get(key)) or "id" not in record:
        return False
    nameless = (row for row in known[table].values() if "id" not in row and all(field in row for field in fields))
    return any(all(record.get(name, value) == value for name, value in row.items()) for row in nameless)


def _changed(states: tuple[State, State] | None, status: Status) -> dict[Place, Status]:
    return {(table, key): status for table, key, *_ in differing(*states)} if states else {}


def _statuses(row: Row) -> Iterator[Status]:
    yield row.status
    yield from (span.status for span in row.spans)
    yield from (mark.status for mark in row.marks)


def _with_statuses(charts: Sequence[Chart], status_of: Callable[[Place], Status]) -> list[Chart]:
    """Fills in each status that the world has left plain. A span with no record has the status of its row's record."""

    def filled(row: Row) -> Row:
        own = status_of(row.record) if row.record and row.status == "plain" else "plain"
        spans = [_as(span, status_of(span.record) if span.record else own) for span in row.spans]
        marks = [_as(mark, status_of(mark.record)) if mark.record else mark for mark in row.marks]
        return replace(row, spans=spans, marks=marks, status=row.status if own == "plain" else own)

    return [replace(chart, rows=[filled(row) for row in chart.rows]) for chart in charts]


def _as(part: Part, status: Status) -> Part:
    return replace(part, status=status) if status != "plain" and part.status == "plain" else part


def _with_removed(
    charts: list[Chart],
    draw: Callable[[Scene], Sequence[Chart]],
    earlier: Scene,
    state: State,
    changed: Collection[Place],
) -> list[Chart]:
    """Adds what an earlier picture showed of records that have since been removed, or moved along a time line."""
    existed = [(table, key) for table, key in changed if key in earlier.state[table]]
    on_time_line = {span.record for chart in charts if chart.ticks for row in chart.rows for span in row.spans}
    gone = [(table, key) for table, key in existed if key not in state[table] or (table, key) in on_time_line]
    return _overlaid(charts, draw(earlier), gone, "removed") if gone else charts


def _overlaid(charts: list[Chart], others: Sequence[Chart], places: Collection[Place], status: Status) -> list[Chart]:
    """Adds to the charts, with a status, what other charts show of these records and they do not."""
    merged = {chart.title: chart for chart in charts}
    for other in others:
        rows = list(merged[other.title].rows) if other.title in merged else []
        for row in other.rows:
            spans = [span for span in row.spans if span.record in places]
            marks = [mark for mark in row.marks if mark.record in places]
            if not (spans or marks or row.record in places):
                continue
            at = next((n for n, own in enumerate(rows) if (own.label, own.record) == (row.label, row.record)), None)
            if at is None:
                rows += _with_statuses([Chart("", [row])], lambda p: status if p in places else "plain")[0].rows
                continue
            own = rows[at]
            drawn = [(span.start, span.end) for span in own.spans if status == "removed" or span.record in places]
            new_spans = [replace(span, status=status) for span in spans if (span.start, span.end) not in drawn]
            marked = [(mark.at, mark.label) for mark in own.marks]
            new_marks = [replace(mark, status=status) for mark in marks if (mark.at, mark.label) not in marked]
            rows[at] = replace(own, spans=[*new_spans, *own.spans], marks=[*own.marks, *new_marks])
        if rows:
            merged[other.title] = replace(merged.get(other.title, other), rows=rows)
    return list(merged.values())
