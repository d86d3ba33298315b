"""Defines a table of text with no layout, and the wording of its usual values.

A `Column` is declared once. The terminal, Markdown, HTML, the app, the page's glossary and JSON all follow from it.
All text in a table is already safe for a terminal.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from string import ascii_letters
from typing import Any, Generic, Literal, TypeVar

from banco.graders.statistics.intervals import Interval
from banco.sessions.reports import figures
from banco.sessions.reports.figures import Score
from banco.sessions.reports.grouping import PlayerResults
from banco.sessions.reports.outcome_groups import OutcomeGroup, size
from banco.sessions.views import wording

NOTHING = "–"
Row = TypeVar("Row")


@dataclass(frozen=True)
class Figure:
    """One cell of a table."""

    text: str
    groups: Sequence[OutcomeGroup] = ()
    """The sessions that it was computed from."""
    heat: float | None = None
    """A rate to colour it by."""
    mark: str = ""
    """The letter of the player that it names."""


@dataclass(frozen=True)
class Column(Generic[Row]):
    """One column of a table whose rows are computed from objects of type `Row`."""

    heading: str
    content: Callable[[Row], str | Figure]
    """Returns a row's cell. A string is turned into an uncoloured `Figure` that refers to all the row's sessions."""
    meaning: str = ""
    """Its entry in the glossary of a page."""
    json: Sequence[str] = ()
    """The attributes of a row that it shows. JSON and CSV give them under the same names."""
    is_name: bool = False
    """Whether it is one of the leading columns, which say what a row is about."""
    shown_if: Callable[[Row], object] | None = None
    """If given, the column is shown only when some row passes this test."""
    full_heading: str = ""
    """Replaces a heading that makes sense only next to the one before it, where the two may be separated."""
    if_same: str = ""
    """The footnote that `Table.folded` puts in its place if every row has the same text, for which `{}` stands."""
    subject: Literal["player", "task", "world"] | None = None
    """What its cells name, so that a site can link them to that thing's page."""
    task: tuple[str, str] | None = None
    """The world and the task that its heading names."""

    def cell(self, row: Row) -> Figure:
        content = self.content(row)
        return Figure(content, getattr(row, "groups", ())) if isinstance(content, str) else content


@dataclass(frozen=True)
class Table:
    """A titled table, ready for any output."""

    title: str
    about: str
    columns: Sequence[Column[Any]]
    rows: Sequence[Sequence[Figure]]
    dense: bool = False
    """Whether it has many narrow columns, as a heat map does."""
    footnotes: Sequence[str] = ()
    """Sentences that go below it, as one paragraph."""

    @classmethod
    def of(
        cls, title: str, about: str, columns: Sequence[Column[Row]], rows: Sequence[Row], dense: bool = False
    ) -> "Table":
        """Builds a table with a row of cells for each object in `rows`."""
        shown = [column for column in columns if column.shown_if is None or any(map(column.shown_if, rows))]
        return cls(title, about, shown, [[column.cell(row) for column in shown] for row in rows], dense)

    @classmethod
    def of_texts(
        cls, title: str, about: str, headings: Sequence[str], rows: Sequence[Sequence[str]], names: int = 1
    ) -> "Table":
        """Builds a table from rows of plain text. The first `names` columns say what a row is about."""
        columns = [Column[Any](text, itemgetter(index), is_name=index < names) for index, text in enumerate(headings)]
        return cls.of(title, about, columns, rows)

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    @property
    def names(self) -> int:
        """How many leading columns say what a row is about."""
        return sum(column.is_name for column in self.columns)

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.rows]

    @property
    def longest_figure(self) -> int:
        """The most characters in any cell after the name columns."""
        return max((len(cell.text) for row in self.rows for cell in row[self.names :]), default=0)

    @property
    def spelled_out(self) -> "Table":
        """The same table, with every heading in full."""
        columns = [replace(column, heading=column.full_heading or column.heading) for column in self.columns]
        return replace(self, columns=columns)

    @property
    def meanings(self) -> dict[str, str]:
        """The glossary entries of its columns, by full heading."""
        return {column.full_heading or column.heading: column.meaning for column in self.columns if column.meaning}

    def folded(self) -> "Table":
        """Returns the table with a footnote in place of each column that has one and is the same in every row."""
        kept, footnotes = [], list(self.footnotes)
        for index, column in enumerate(self.columns):
            if column.if_same and len(texts := {row[index].text for row in self.rows}) == 1:
                footnotes.append(column.if_same.format(*texts))
            else:
                kept.append(index)
        columns, rows = [self.columns[index] for index in kept], [[row[index] for index in kept] for row in self.rows]
        return replace(self, columns=columns, rows=rows, footnotes=footnotes)

    def with_name_column(self, column: Column[Figure]) -> "Table":
        """Returns the table with one more leading column, which is computed from each row's first cell."""
        at = self.names
        rows = [[*row[:at], column.cell(row[0]), *row[at:]] for row in self.rows]
        return replace(self, columns=[*self.columns[:at], column, *self.columns[at:]], rows=rows)


def name(player: PlayerResults) -> str:
    """Returns a player's name as a table shows it."""
    return wording.shortened(player.name) + (" (script)" if player.kind == "script" else "")


def letter(index: int) -> str:
    """Returns the mark for the player at this index: A to Z, a to z, and then A2 and so on."""
    turn, place = divmod(index, len(ascii_letters))
    return ascii_letters[place].swapcase() + (str(turn + 1) if turn else "")


def percent(rate: float | None, padded: bool = False) -> str:
    """Words a rate to one decimal, which never rounds to 0% or to 100%. `padded` keeps a .0, to align a column."""
    if rate is None:
        return NOTHING
    if round(rate, 9) in (0, 1):
        return f"{abs(rate):.0%}"
    text = f"{min(max(rate, 0.001), 0.999):.1%}"
    return text if padded else text.replace(".0%", "%")


def percent_range(interval: Interval | None) -> str:
    if interval is None:
        return NOTHING
    low, high = (percent(end, padded=True) for end in interval)
    return f"{low[:-1]}–{high}"


def signed(value: float | None, decimals: int = 1) -> str:
    """Words a change with its sign. One that rounds to zero is a plain 0."""
    if value is None:
        return NOTHING
    return f"{value:+,.{decimals}f}" if round(value, decimals) else "0"


def points(difference: float, padded: bool = False) -> str:
    """Words a difference of two rates in percentage points, to one decimal."""
    text = signed(difference * 100)
    return text if padded else text.removesuffix(".0")


def points_range(interval: Interval) -> str:
    return " to ".join(map(points, interval))


def cost(score: Score) -> str:
    """Words the cost of one run. A player that uses no tokens has none."""
    if score.cost_per_run_usd is None and not any(group.totals.tokens for group in score.groups):
        return NOTHING
    return wording.dollars(score.cost_per_run_usd).removeprefix("cost ")


def rate_cell(rate: float | None, groups: Sequence[OutcomeGroup] = ()) -> Figure:
    """Returns a cell that shows a rate and is coloured by it."""
    return Figure(percent(rate, padded=True), groups, rate)


def passes_cell(groups: Sequence[OutcomeGroup]) -> Figure:
    """Returns a cell such as 2/3, for passes out of graded tries. A ? after it says that others have no grade."""
    graded = figures.graded(groups)
    if not graded:
        return Figure("?" if groups else "·", groups)
    text = f"{size(group for group in graded if group.passed)}/{size(graded)}"
    return Figure(text + ("?" if len(graded) < len(groups) else ""), groups, figures.rate(groups))
