"""Makes the picture of a session: the world's own charts, with what changed, what is pending and what is unread.

A world draws one state. The statuses come from the records that its rows, spans and marks stand for, and from comparing
its drawings of two states. Nothing here depends on a terminal or a page.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import TypeVar

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.envs.contract.edition import Edition, gloss_of
from banco.envs.contract.picture import Chart, Mark, Row, Scene, Span, Status, require_charts
from banco.envs.contract.problem import Problem
from banco.envs.contract.state import Place, State
from banco.envs.contract.surprises import Surprise
from banco.envs.contract.world import World
from banco.graders.states.diff import differing
from banco.sessions.core.log import Step
from banco.sessions.views.picture_history import Moment, moment_after

Part = TypeVar("Part", Span, Mark)
LEGEND: Mapping[Status, str] = {
    "changed": "just changed",
    "removed": "removed",
    "pending": "pending call",
    "refused": "got a ko",
    "goal": "goal",
    "unread": "not read",
}
_SURPRISE_WORDS: Mapping[Surprise | None, Mapping[Status, str]] = {
    "stale": {"changed": "changed by someone else", "removed": "removed by someone else"},
    "lost": {"changed": "done, but the reply was lost"},
}
_IMPORTANCE: Mapping[Status, int] = {"pending": 5, "changed": 3, "removed": 3, "goal": 3, "refused": 2}


@dataclass(frozen=True)
class Picture:
    """The charts of one moment of a session, with every status filled in."""

    charts: Sequence[Chart]
    left_out: int = 0
    """How many rows `fitted` has left out."""
    words: Mapping[Status, str] = field(default_factory=dict)
    """The legend's words where they differ from the usual ones, as they do after a surprise."""

    @cached_property
    def legend(self) -> Sequence[tuple[Status, str]]:
        """The statuses that are in use, each with its words."""
        used = {status for chart in self.charts for row in chart.rows for status in _statuses(row)}
        return [(status, self.words.get(status, words)) for status, words in LEGEND.items() if status in used]

    def fitted(self, rows: int) -> "Picture":
        """Returns the picture with at most this many rows, which are those that matter most, in their own order."""
        ranked = []
        for number, chart in enumerate(self.charts):
            weights = [row.importance + max(_IMPORTANCE.get(one, 0) for one in _statuses(row)) for row in chart.rows]
            # A bar means little without its neighbours, so a row also gains from the others in its chart.
            ranked += [(-weight - max(weights) / 4, number, index) for index, weight in enumerate(weights)]
        if len(ranked) <= rows:
            return self
        kept = {rank[-2:] for rank in sorted(ranked)[: max(rows, 0)]}
        charts = [
            replace(chart, rows=[row for index, row in enumerate(chart.rows) if (number, index) in kept])
            for number, chart in enumerate(self.charts)
        ]
        left_out = self.left_out + len(ranked) - len(kept)
        return Picture([chart for chart in charts if chart.rows], left_out, self.words)


def picture_of(
    scenario: Scenario,
    steps: Sequence[Step],
    *,
    pending: Call | None = None,
    goal: bool = False,
    only_read: bool = False,
    english: bool = False,
) -> Picture | None:
    """Returns the picture after the first steps of a session, or None if the world has none or fails to draw it.

    `pending` is the next call, in the player's language. With `only_read`, the picture is made from what the player was
    told and from nothing else, so it shows neither a pending call's effect nor the goal. With `english`, the world's
    values are in English whatever the session's language. A picture has no charts while there is nothing to show.
    """
    if scenario.world.picture is None:
        return None
    try:
        return make_picture(scenario, steps, pending, goal, only_read, english)
    except Exception:  # a user's function may fail in any way; `banco check` reports it, and a screen shows tables
        return None


def make_picture(
    scenario: Scenario,
    steps: Sequence[Step],
    pending: Call | None = None,
    goal: bool = False,
    only_read: bool = False,
    english: bool = False,
) -> Picture:
    """Returns the picture that `picture_of` describes, and raises whatever the world's function raises."""
    problem, moment = scenario.problem, moment_after(scenario, steps)
    edition = (gloss_of(scenario.world, scenario.lang) if english else None) or scenario.edition
    if pending is None or only_read:
        return _at_rest(problem, moment, edition, goal and not only_read, only_read)
    return _as_it_is(problem.world, _scene(problem, moment, edition), moment, scenario.edition.to_world(pending), goal)


@lru_cache(maxsize=256)
def _at_rest(problem: Problem, moment: Moment, edition: Edition, goal: bool, only_read: bool) -> Picture:
    """Returns a picture with no pending call. It is cached, since a screen asks again at every key press."""
    world, scene = problem.world, _scene(problem, moment, edition)
    return _as_known(world, scene, moment) if only_read else _as_it_is(world, scene, moment, None, goal)


def _scene(problem: Problem, moment: Moment, edition: Edition) -> Scene:
    has_read = partial(_has_read, moment.known, moment.state)
    return Scene(
        moment.state, problem.start, problem.params, moment.calls, has_read, edition.value, request=problem.prompt
    )


def _draw(world: World, scene: Scene) -> Sequence[Chart]:
    charts = world.picture(scene) if world.picture else ()
    return charts if world.text else require_charts(charts)  # only a built-in world has text files


def _as_it_is(world: World, scene: Scene, moment: Moment, pending: Call | None, goal: bool) -> Picture:
    """Returns the picture of the true state, or of the one that a pending write would lead to."""
    scene = drawn = replace(scene, goal=moment.problem.goal if goal else None)
    statuses, earlier = _changes(moment.last_change), moment.last_change[0] if moment.last_change else None
    words, changed_since = _SURPRISE_WORDS.get(moment.surprise, {}), statuses
    if pending and (tool := world.tools_by_name.get(pending.tool)) and tool.writes:
        outcome = world.apply(moment.state, pending)
        drawn = replace(scene, state=outcome.state, calls=(*scene.calls, (pending, not outcome.code)), pending=True)
        if coming := _changes((moment.state, outcome.state)):
            statuses, earlier = statuses | dict.fromkeys(coming, "pending"), moment.state
            changed_since = coming
            words = {**words, "removed": "would be removed"}

    def status_of(place: Place) -> Status:
        return statuses.get(place) or ("plain" if place[0] in world.given or scene.has_read(*place) else "unread")

    charts = _with_statuses(_draw(world, drawn), status_of)
    if drawn.pending and not drawn.calls[-1][1]:
        charts = _with_pending_refusal(charts, _draw(world, scene))
    if earlier:
        charts = _with_removed(charts, world, replace(scene, state=earlier), drawn.state, changed_since)
    if scene.goal:
        charts = _with_goal(charts, moment.problem, replace(scene, state=scene.goal, of_goal=True), drawn.state)
    return Picture(charts, words=words)


def _with_goal(charts: list[Chart], problem: Problem, goal: Scene, state: State) -> list[Chart]:
    """Adds the records that the solution writes and that the state lacks, under any key."""
    written = [(table, key, row) for table, key, _, row in differing(problem.start, goal.state) if row]
    tables = {table for table, _, _ in written}
    reached = {problem.content(row) for table in tables for row in state[table].values()}
    missing = {(table, key) for table, key, row in written if problem.content(row) not in reached}
    return _overlaid(charts, _draw(problem.world, goal), missing, "goal") if missing else charts


def _as_known(world: World, scene: Scene, moment: Moment) -> Picture:
    """Returns the player's own picture. The world is handed no state but the known one, so it can give nothing away."""

    def with_given(known: State) -> State:
        for table in world.given:
            known = known.merge(table, scene.start[table])
        return known

    known, change = moment.known, moment.last_known_change
    state, start, has_read = with_given(known), with_given(moment.known_start), partial(_has_read, known, known)
    own = replace(scene, state=state, start=start, has_read=has_read, only_read=True)
    statuses = _changes(change)
    charts = _with_statuses(_draw(world, own), lambda place: statuses.get(place, "plain"))
    if change:
        charts = _with_removed(charts, world, replace(own, state=with_given(change[0])), known, statuses)
    return Picture([chart for chart in charts if chart.rows])


def _has_read(known: State, state: State, table: str, key: str, *fields: str) -> bool:
    """Returns whether the player has been told of a record and of these fields. A ko may name one without its key."""
    if table not in known:
        return False
    if (told := known[table].get(key)) is not None:
        return not fields or all(name in told for name in fields)
    if not (record := state[table].get(key)) or "id" not in record:
        return False
    nameless = [row for row in known[table].values() if "id" not in row]
    return any(
        all(name in row for name in fields) and all(record.get(name, value) == value for name, value in row.items())
        for row in nameless
    )


def _changes(states: tuple[State, State] | None) -> dict[Place, Status]:
    changes = differing(*states) if states else ()
    return {(table, key): "removed" if after is None else "changed" for table, key, _, after in changes}


def _statuses(row: Row) -> set[Status]:
    return {row.status, *[span.status for span in row.spans], *[mark.status for mark in row.marks]}


def _records(row: Row) -> set[Place | None]:
    return {row.record, *[span.record for span in row.spans], *[mark.record for mark in row.marks]}


def _with_statuses(charts: Sequence[Chart], status_of: Callable[[Place], Status]) -> list[Chart]:
    """Fills in each status that the world has left plain. A span with no record has the status of its row's record."""

    def filled(row: Row) -> Row:
        own = status_of(row.record) if row.record and row.status == "plain" else "plain"
        spans = [_as(span, status_of(span.record) if span.record else own) for span in row.spans]
        marks = [_as(mark, status_of(mark.record)) if mark.record else mark for mark in row.marks]
        status = row.status if own == "plain" else own
        return Row(row.label, spans, marks, row.notes, row.record, status, row.importance)

    return [replace(chart, rows=[filled(row) for row in chart.rows]) for chart in charts]


def _as(part: Part, status: Status) -> Part:
    return replace(part, status=status) if status != "plain" and part.status == "plain" else part


def _with_pending_refusal(charts: list[Chart], without_it: Sequence[Chart]) -> list[Chart]:
    """Shows as pending the marks that a world drew for a call that has not been refused yet."""
    old = {(row.label, mark) for chart in without_it for row in chart.rows for mark in row.marks}

    def marked(row: Row, mark: Mark) -> Mark:
        is_new = mark.status == "refused" and (row.label, mark) not in old
        return replace(mark, label=f"{mark.label}: would be refused", status="pending") if is_new else mark

    return [
        replace(chart, rows=[replace(row, marks=[marked(row, mark) for mark in row.marks]) for row in chart.rows])
        for chart in charts
    ]


def _with_removed(
    charts: list[Chart], world: World, earlier: Scene, state: State, changed: Collection[Place]
) -> list[Chart]:
    """Adds what an earlier picture showed of records that have since been removed, or moved along a time line."""
    existed = [(table, key) for table, key in changed if key in earlier.state[table]]
    on_time_line = {span.record for chart in charts if chart.ticks for row in chart.rows for span in row.spans}
    removed = [(table, key) for table, key in existed if key not in state[table]]
    moved = [place for place in existed if place in on_time_line]
    before = _draw(world, earlier) if removed or moved else ()
    # On another scale, or in a chart that is no longer drawn, a record has another place without having moved.
    scales = [(chart.title, chart.ticks) for chart in charts]
    alike = [chart for chart in before if (chart.title, chart.ticks) in scales]
    return _overlaid(_overlaid(charts, before, removed, "removed"), alike, moved, "removed")


def _overlaid(charts: list[Chart], others: Sequence[Chart], places: Collection[Place], status: Status) -> list[Chart]:
    """Adds to the charts, with a status, what other charts show of these records and they do not.

    Charts are matched by title, or else by position, since a title may hold a figure that has changed.
    """
    charts, titles = list(charts), [chart.title for chart in charts]
    for position, other in enumerate(others):
        shown = [row for row in other.rows if not _records(row).isdisjoint(places)]
        if not shown:
            continue
        if other.title in titles:
            position = titles.index(other.title)
        elif len(others) != len(titles):
            position = len(charts)
            charts.append(replace(other, rows=[]))
        rows = list(charts[position].rows)
        for row in shown:
            at = next((n for n, own in enumerate(rows) if (own.label, own.record) == (row.label, row.record)), None)
            if at is None:
                [added] = _with_statuses([Chart("", [row])], lambda place: status if place in places else "plain")
                rows += added.rows
            else:
                rows[at] = _overlaid_row(rows[at], row, places, status, timed=bool(other.ticks))
        charts[position] = replace(charts[position], rows=rows)
    return charts


def _overlaid_row(own: Row, other: Row, places: Collection[Place], status: Status, timed: bool) -> Row:
    drawn = {(span.start, span.end, span.record) for span in own.spans}
    spans = [span for span in other.spans if span.record in places and (span.start, span.end, span.record) not in drawn]
    marks = [mark for mark in other.marks if mark.record in places]
    if status == "goal" and not timed and other.record in places:  # a bar that should have another length
        end, wanted = (max((span.end for span in row.spans), default=0) for row in (own, other))
        marks += [Mark(wanted, "goal")] if wanted != end else []
    spans, marks = [replace(span, status=status) for span in spans], [replace(mark, status=status) for mark in marks]
    return replace(own, spans=[*spans, *own.spans], marks=[*own.marks, *marks])
