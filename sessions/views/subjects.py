"""Says what a published report tells about each of its worlds, tasks and players."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import BancoError
from banco.envs.contract.results import Language
from banco.sessions.core.languages import in_language_if_possible
from banco.sessions.core.log import Player
from banco.sessions.core.session import Session, scenario_of
from banco.sessions.reports import figures
from banco.sessions.reports.figures import Score
from banco.sessions.reports.grouping import PlayerResults, grouped, task_of
from banco.sessions.reports.mistakes import Mistake
from banco.sessions.reports.outcome_groups import OutcomeGroup, size
from banco.sessions.reports.report import Report, catalogue_order
from banco.sessions.store.database import Store
from banco.sessions.views import glossary, wording
from banco.sessions.views.english import English, in_english
from banco.sessions.views.picture import Picture, picture_of
from banco.sessions.views.safe_text import LIMIT, line

_PICTURE_ROWS = 16
_FEEDBACK_ORDER = ("base", "muto", "cause", "code")


class Tally(NamedTuple):
    """Some sessions, as passes out of tries. A session with no grade is not a try."""

    groups: Sequence[OutcomeGroup]
    passes: int
    tries: int
    ungraded: int

    @classmethod
    def of(cls, groups: Sequence[OutcomeGroup]) -> "Tally":
        tries = size(figures.graded(groups))
        return cls(groups, size(group for group in groups if group.passed), tries, size(groups) - tries)


class GridRow(NamedTuple):
    subject: Any
    """A task or a player's results."""
    remark: str
    """The row's level and surprise, if it has any."""
    cells: list[Tally]


class Grid(NamedTuple):
    """Tallies with a column for each language and amount of feedback, and a row for each level and surprise."""

    headings: list[str]
    rows: list[GridRow]

    @property
    def has_partial_feedback(self) -> bool:
        return any(heading.startswith(("cause", "code")) for heading in self.headings)

    @classmethod
    def of(cls, subjects: Iterable[tuple[Any, Sequence[OutcomeGroup]]]) -> "Grid":
        def column_of(group: OutcomeGroup) -> tuple[bool, int]:
            return group.item.lang == "en", _FEEDBACK_ORDER.index(group.item.twin_name)

        parts = [
            (subject, key, grouped(same, column_of))
            for subject, groups in subjects
            for key, same in sorted(
                grouped(groups, lambda group: (group.item.surprise or "", group.item.level)).items()
            )
        ]
        columns = sorted({column for _, _, cells in parts for column in cells})
        rows = [
            GridRow(subject, _remark(*key), [Tally.of(cells.get(column, [])) for column in columns])
            for subject, key, cells in parts
        ]
        return cls([_FEEDBACK_ORDER[amount] + ", in English" * is_english for is_english, amount in columns], rows)


@dataclass(frozen=True, eq=False)
class TaskSubject:
    """A task, shown in the lowest level and seed that was played."""

    world: str
    id: str
    groups: Sequence[OutcomeGroup]
    scenario: Scenario | None
    """In the world's own language and its base twin. It is None if the world is not installed."""
    mistakes: Sequence[Mistake]

    @property
    def title(self) -> str:
        return self.scenario.task.title if self.scenario else ""

    def in_both_languages(self, text_of: Callable[[Scenario], str], gloss: str) -> list[tuple[Language, str]]:
        assert self.scenario is not None
        english = in_language_if_possible(self.scenario, "en")
        texts: dict[Language, str] = {"en": text_of(english) if english.lang == "en" else gloss}
        return [(lang, text) for lang, text in (texts | {self.scenario.lang: text_of(self.scenario)}).items() if text]

    @cached_property
    def requests(self) -> list[tuple[Language, str]]:
        """The request in each language that it has, with English first."""
        if self.scenario is None:
            return []
        gloss = English.of(self.scenario, gloss=True).request_gloss(self.scenario)
        return self.in_both_languages(attrgetter("prompt"), gloss)

    @property
    def variants(self) -> str:
        """Says which variant is shown, unless the task was only played as written."""
        played = {(group.item.level, group.item.seed) for group in self.groups}
        if self.scenario is None or played == {(0, 0)}:
            return ""
        item = self.scenario.item
        others = f", one of {len(played):,} variants that were played" if len(played) > 1 else ""
        return f"This is level {item.level} at seed {item.seed}{others}."

    @cached_property
    def picture(self) -> Picture | None:
        """The world at the start, with the goal marked."""
        return _picture(self.scenario, goal=True)

    @property
    def traps(self) -> list[tuple[str, str]]:
        """The label of each kind of trap, and why it tempts."""
        if self.scenario is None:
            return []
        traps = grouped(self.scenario.problem.plan.traps, attrgetter("label"))
        return [(label, in_english(self.scenario, first.why)) for label, (first, *_) in traps.items()]

    @property
    def answer(self) -> str:
        """Why the solution is right, as a sentence."""
        why = in_english(self.scenario, self.scenario.problem.plan.why) if self.scenario else ""
        return why and f"{why[0].upper()}{why[1:].removesuffix('.')}."


@dataclass(frozen=True)
class WorldSubject:
    """A world, with those of its tasks that were played."""

    id: str
    tasks: Sequence[TaskSubject]

    @cached_property
    def _shown(self) -> TaskSubject:
        """The task whose starting state stands for the world: the one with the fullest picture."""
        return max(self.tasks, key=lambda task: (task.scenario is not None, _rows(task.picture)))

    @property
    def scenario(self) -> Scenario | None:
        return self._shown.scenario

    @property
    def title(self) -> str:
        return (self.scenario and self.scenario.world.title) or self.id

    @property
    def groups(self) -> list[OutcomeGroup]:
        return [group for task in self.tasks for group in task.groups]

    @property
    def rules(self) -> list[tuple[Language, str]]:
        """The system prompt in each language that it has, with English first."""
        if self.scenario is None:
            return []
        gloss = English.of(self.scenario, gloss=True).system_gloss(self.scenario)
        return self._shown.in_both_languages(attrgetter("system"), gloss)

    @property
    def tools(self) -> list[tuple[str, str, bool]]:
        """Each tool's name, its description in English if it has one, and whether it changes the world."""
        if self.scenario is None:
            return []
        english = English.of(self.scenario, gloss=True)
        tools = self.scenario.edition.tools
        return [(tool.name, english.tool_gloss(tool.name) or tool.description, tool.writes) for tool in tools]

    @property
    def picture(self) -> Picture | None:
        return _picture(self.scenario, goal=False)


class PlayerRow(NamedTuple):
    """The results of a player in one way of playing, such as at one temperature, in every language and feedback."""

    base_name: str
    name: str
    kind: str
    groups: Sequence[OutcomeGroup]


class Subjects:
    """The worlds, tasks and players of a report, including those whose sessions its tables set apart."""

    def __init__(self, store: Store, report: Report) -> None:
        self._report = report
        rows = grouped(report.all_players, attrgetter("name"))
        self.rows = [PlayerRow(same[0].base_name, name, same[0].kind, _groups(same)) for name, same in rows.items()]
        self.players: dict[str, list[PlayerRow]] = grouped(self.rows, attrgetter("base_name"))
        played = grouped(_groups(report.all_players), task_of)
        mistakes = grouped(report.mistakes, lambda mistake: task_of(mistake.typical.session))
        self.tasks = {
            key: TaskSubject(key[0], key[1], played[key], _scenario(store, played[key]), mistakes.get(key, []))
            for key in sorted(played, key=catalogue_order)
        }
        by_world = grouped(self.tasks.values(), attrgetter("world"))
        self.worlds = {world: WorldSubject(world, tasks) for world, tasks in by_world.items()}

    @cached_property
    def labels(self) -> dict[str, str]:
        """What each label and each cause of a mistake means. A trap is explained by the first task that has it."""
        traps = {
            label: f"A trap. For example, in {line(task.id)}: {line(why, LIMIT)}"
            for task in reversed(self.tasks.values())
            for label, why in task.traps
        }
        used = {label for group in _groups(self._report.all_players) for label in group.labels}
        used.update(mistake.cause for mistake in self._report.mistakes)
        known = traps | glossary.STATES | glossary.LABELS
        return {line(label): known.get(label, glossary.TRAP) for label in sorted(used | glossary.LABELS.keys())}

    def by_player(self, groups: Iterable[OutcomeGroup] | None = None) -> Grid:
        """Returns each player's tallies among these sessions or all, in the order of the leaderboard."""
        wanted = set(_groups(self._report.all_players) if groups is None else groups)
        return Grid.of((row, [group for group in row.groups if group in wanted]) for row in self.rows)

    def by_task(self, row: PlayerRow) -> list[tuple[WorldSubject, Grid]]:
        """Returns a player's tallies at the tasks of each world that it played."""
        played = grouped(row.groups, task_of)
        grids = (
            (world, Grid.of((task, played.get((task.world, task.id), [])) for task in world.tasks))
            for world in self.worlds.values()
        )
        return [(world, grid) for world, grid in grids if grid.rows]

    def scores(self, row: PlayerRow) -> dict[str | None, list[Score]]:
        """Returns a player's figures on the leaderboard, by surprise."""
        scores = (score for score in self._report.overall if score.player.name == row.name)
        return grouped(scores, attrgetter("player.surprise"))

    def field_of(self, score: Score) -> str:
        """Says among how many players a score has its rank, and whether it shares it."""
        surprise = score.player.surprise
        ranks = [other.rank for other in self._report.overall if other.rank and other.player.surprise == surprise]
        return f"of {wording.count(len(ranks), 'ranked player')}" + ", tied" * (ranks.count(score.rank or 0) > 1)

    def failures(self, row: PlayerRow) -> dict[str, list[OutcomeGroup]]:
        """Returns a player's failures that have each label, in the language and feedback of the leaderboard."""
        failed = [group for group in row.groups if group.passed == 0 and group.treatment == self._report.treatment]
        return {label: [group for group in failed if label in group.labels] for label in figures.failure_labels(failed)}


def _groups(players: Iterable[PlayerResults]) -> list[OutcomeGroup]:
    return [group for player in players for group in player.groups]


def _picture(scenario: Scenario | None, goal: bool) -> Picture | None:
    """Draws the starting state after a careful player's look-ups, so that what matters is not marked as unread."""
    if scenario is None:
        return None
    reads = scenario.problem.plan.reads
    session = Session.start(scenario, Player("bot:oracle"), max_turns=len(reads) + 1)
    for calls in filter(None, reads):
        session.play(calls)
    picture = picture_of(scenario, session.log.steps, goal=goal, english=True)
    return picture.fitted(_PICTURE_ROWS) if picture and picture.charts else None


def _rows(picture: Picture | None) -> int:
    return sum(len(chart.rows) for chart in picture.charts) if picture else 0


def _remark(surprise: str, level: int) -> str:
    return ", ".join([*([f"level {level}"] if level else []), *([f"surprise {surprise}"] if surprise else [])])


def _scenario(store: Store, groups: Sequence[OutcomeGroup]) -> Scenario | None:
    first = min(groups, key=lambda group: (group.item.level, group.item.seed))
    with suppress(BancoError):
        played = scenario_of(store.load(first.id))
        return Scenario(played.world, played.task, seed=played.seed, level=played.level)
    return None
