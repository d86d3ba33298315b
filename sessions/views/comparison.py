"""Puts a comparison into words and tables, with no layout. All the text is safe for a terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from banco.graders.statistics.intervals import Count
from banco.sessions import shell
from banco.sessions.reports.compare import Comparison, Flip
from banco.sessions.reports.grouping import describe_left_out
from banco.sessions.reports.sides import Side
from banco.sessions.views import wording
from banco.sessions.views.safe_text import LIMIT, line
from banco.sessions.views.tables import NOTHING, Column, Figure, Table, name, percent, points, points_range

_VERDICTS = {
    "better": "✓ B is better",
    "worse": "✗ B is worse",
    "same": "= A and B are the same",
    "unclear": "○ Unclear",
}
_MAX_GAINS = _MAX_LABELS = 5
_MAX_OTHER_GAINS_NAMED = 10
_ENDINGS = {"language": ":it or :en", "feedback": ":base or :cause", "language and feedback": ":it:base or :en:cause"}
SETUP = "Set-up, from A to B"
METHOD = (
    "Banco gives a player tasks to do with tools, and grades the final state by rule. "
    "An item is one variant of a task in one twin: base explains a refused call, and muto does not. "
    "Only items graded on both sides are compared, and every task weighs the same. A point is a percentage point. "
    "A session that was cut short is a "
    "failure if the model was at fault or the goal was already lost. Any other has no grade, and a verdict must hold "
    "however it might have ended. Assisted sessions and forks are left out."
)


@dataclass(frozen=True)
class ComparisonView:
    """The sentences and tables of one comparison."""

    found: Comparison

    @property
    def title(self) -> str:
        return f"{line(self.found.b.typed)} against {line(self.found.a.typed)}"

    @property
    def sides(self) -> list[str]:
        """A line for each side, with its player and its number of sessions."""
        return [
            f"{letter}: {_describe_side(side)}, {wording.count(compared, 'session')}" + self._played_with(side)
            for (letter, side), compared in zip(self.found.sides.items(), self.found.compared, strict=True)
        ]

    def _played_with(self, side: Side) -> str:
        """Names a side's language if either side has sessions in another, and its feedback unless that is a twin's."""
        langs = {group.item.lang for one in self.found.sides.values() for group in (*one.groups, *one.set_apart)}
        treatment = side.player.treatment
        if len(langs) > 1:
            return f" in {treatment.name}"
        return f" with feedback {treatment.feedback}" if treatment.feedback else ""

    @property
    def headline(self) -> str:
        """The verdict, the difference and the two rates."""
        difference = self.found.contrast.difference
        rates = f"{percent(difference.rate_a)} → {percent(difference.rate_b)} passed"
        if not_compared := len(self.found.not_compared):
            compared = len(self.found.contrast.items)
            rates += f" on {compared:,} of {compared + not_compared:,} items"
        return f"{_VERDICTS[self.found.verdict]}: {points(difference.value)} points, {rates}"

    @property
    def reading(self) -> list[str]:
        """Two paragraphs on how to read the verdict: the intervals, and whether a loss is ruled out."""
        comparison, contrast = self.found, self.found.contrast
        tasks, items = wording.count(len(contrast.tasks), "task"), wording.count(len(contrast.items), "item")
        if any(comparison.levels):
            items += f", level{'s' if len(comparison.levels) > 1 else ''} {wording.levels(comparison.levels)}"
        if (
            self._has_both_twins
        ):  # without this, the pooled rates would seem to contradict a report's rate for each twin
            items += ", twins together"
        intervals = (
            f"95% interval on these tasks ({tasks}, {items}): {points_range(contrast.difference.these_tasks)}. "
            f"On other tasks like them: {points_range(contrast.on_similar_tasks)}."
        )
        loss = f"A loss of more than {self.margin} is {'' if comparison.rules_out_loss else 'not '}ruled out."
        if comparison.outdated_items:
            loss += " Play A again, since some of its tasks have changed."
        elif comparison.set_apart_items:
            endings = _ENDINGS[comparison.set_apart_by]
            loss += f" Compare one {comparison.set_apart_by} at a time, with endings such as {endings}."
        elif comparison.ungraded_items or (comparison.bounds and not comparison.rules_out_loss):
            loss += " Play what is missing: `banco run --resume NAME` finishes a run."
        elif more := contrast.difference.more_tries(comparison.margin):
            rounded = int(float(f"{more:.2g}"))
            loss += f" About {wording.count(rounded, 'more session')}, split between the sides, would give a verdict."
        return [intervals, loss]

    @property
    def warnings(self) -> list[str]:
        return [line(text, LIMIT) for text in self.found.warnings]

    @property
    def margin(self) -> str:
        return f"{self.found.margin * 100:g} point{'' if self.found.margin == 0.01 else 's'}"

    @property
    def lost(self) -> str:
        """The first thing that a comparison says: on how many tasks B did worse than A."""
        caveat = ", but some items were not compared" if self.found.not_compared else ""
        return f"B lost on {self._share_of_tasks(self._losses)}{caveat}"

    @property
    def lost_by_name(self) -> str:
        """The same, with as many of those tasks as fit on a line."""
        tasks = ", ".join(dict.fromkeys(flip.task for flip in self._losses))
        return line(f"{self.lost}: {tasks}" if tasks and not self.found.not_compared else self.lost, 76)

    @property
    def gained(self) -> str:
        return f"B gained on {self._share_of_tasks(self._gains)}"

    @property
    def flips(self) -> list[Flip]:
        """The tasks whose pass rate changed: all the losses, then the gains, each with the largest first."""
        return self._losses + self._gains

    @property
    def losses(self) -> Table:
        """Every task on which B did worse, as passes out of tries. Its title holds even if it has no rows."""
        about = "Passes out of tries. A few tries can differ by chance." if self._losses else ""
        return self._flip_table(self.lost, about, self._losses)

    @property
    def gains(self) -> Table:
        """The tasks on which B gained most. The rest are only named or counted, to keep the comparison short."""
        shown, rest = self._gains[:_MAX_GAINS], self._gains[_MAX_GAINS:]
        about = "Passes out of tries."
        if rest:
            are_few = len(rest) <= _MAX_OTHER_GAINS_NAMED
            others = line(", ".join(map(self.task, rest)), 300) if are_few else f"{len(rest):,} more"
            about += f" Smaller or equal gains: {others}."
        return self._flip_table(self.gained, about, shown)

    def task(self, flip: Flip) -> str:
        """Names a flip's task, with its level, its surprise and, if both twins were compared, its twin."""
        words = [wording.task(flip.task, flip.level), flip.surprise, flip.twin if self._has_both_twins else None]
        return " ".join(filter(None, words))

    @cached_property
    def _has_both_twins(self) -> bool:
        return len({a[0].item.feedback for a, _ in self.found.contrast.items}) > 1

    @property
    def _losses(self) -> list[Flip]:
        return [flip for flip in self.found.flips if flip.is_loss]

    @property
    def _gains(self) -> list[Flip]:
        return [flip for flip in self.found.flips if not flip.is_loss]

    def _share_of_tasks(self, flips: Sequence[Flip]) -> str:
        """Counts tasks as "2 of 24 tasks". A task counts once, whatever its twins and levels."""
        if not flips:
            return "no task"
        tasks = {a[0].item.task for a, _ in self.found.contrast.items}
        return f"{len({flip.task for flip in flips}):,} of {wording.count(len(tasks), 'task')}"

    def _flip_table(self, title: str, about: str, flips: Sequence[Flip]) -> Table:
        columns: list[Column[Flip]] = [
            Column("task", self.task, is_name=True),
            Column("A", lambda flip: Figure(tries(flip.counts[0]), heat=flip.rate_a)),
            Column("B", lambda flip: Figure(tries(flip.counts[1]), heat=flip.rate_b)),
            Column("points", lambda flip: points(flip.rate_b - flip.rate_a)),
            Column("side by side", lambda flip: line(shell.join(["banco", "replay", *flip.sessions]), 300)),
        ]
        return Table.of(title, about, columns, flips)

    @property
    def changes(self) -> Table:
        """How turns, tokens, cost and labels changed."""
        a, b = self.found.means
        rows = [_change_row("turns", a.turns, b.turns, "{:.1f}".format)]
        if a.tokens != 0 or b.tokens != 0 or a.cost_usd or b.cost_usd:
            rows.append(_change_row("tokens", a.tokens, b.tokens, wording.tokens))
            rows.append(_change_row("cost", a.cost_usd, b.cost_usd, wording.dollars))
        labels = [
            [line(label), percent(share_a), percent(share_b), f"{points(share_b - share_a)} points"]
            for label, (share_a, share_b) in self.found.label_shares.items()
            if share_a != share_b
        ]
        about = "Means for one session, then the share of sessions with each label."
        if len(labels) > _MAX_LABELS:
            about += f" Left out: {wording.count(len(labels) - _MAX_LABELS, 'label')} that changed no more."
        return Table.of_texts("Changes", about, ("", "A", "B", "change"), rows + labels[:_MAX_LABELS])

    @property
    def players(self) -> Table:
        """What differs between the two players."""
        rows = [
            [line(trait), *(NOTHING if value is None else line(value, 300) for value in values)]
            for trait, values in self.found.differences.items()
        ]
        about = "What differs between the two. A dash is none, or the default."
        if [row[0] for row in rows] == ["player"]:  # the two lines of `sides` have said so
            rows = []
        return Table.of_texts("Players", about, ("", "A", "B"), rows, names=3)

    @property
    def tables(self) -> list[Table]:
        """The tables that follow the verdict."""
        return [table for table in (self.gains, self.changes, self.players) if table.rows]

    @property
    def diff(self) -> list[str]:
        """The lines of the diff between the two set-ups."""
        return [line(text, LIMIT) for text in self.found.setup_diff]

    @property
    def notes(self) -> list[str]:
        comparison = self.found
        notes = [
            f"Left out of {letter}: {describe_left_out(counts)}."
            for letter, counts in comparison.left_out.items()
            if counts
        ] or ["No session was left out."]
        if not comparison.flips:
            notes.append("No task's rate changed.")
        if not comparison.differences:
            notes.append("Both sides have the same player, endpoint, settings and set-up.")
        if "people" in (comparison.a.player.kind, comparison.b.player.kind):
            notes.append("The intervals speak for the people who took part, not for others like them.")
        return [line(text, LIMIT) for text in notes]


def tries(count: Count) -> str:
    """Words passes out of tries, such as "2/3"."""
    return "{}/{}".format(*count)


def _describe_side(side: Side) -> str:
    player = name(side.player)
    if side.player.name == side.typed:
        return player
    if side.typed.startswith(prefix := f"{side.player.name}@"):
        return f"{player} in {line(side.typed.removeprefix(prefix))}"
    return f"{line(side.typed)}, played by {player}"


def _change_row(measure: str, a: float | None, b: float | None, word: Callable[[float], str]) -> list[str]:
    change = NOTHING
    if a and b is not None:
        change = f"{points(b / a - 1)}%"
    return [measure, *("unknown" if value is None else word(value) for value in (a, b)), change]
