"""The messages by which the rows of results and a tool's form reach each other, through the screen that holds both."""

from dataclasses import dataclass

from textual.message import Message

from banco.sessions.views.offers import RowAddress


@dataclass
class RowChosen(Message):
    """The user chose a row of a result, to put its id in a form."""

    row: RowAddress


@dataclass
class RowOffered(Message):
    """The user stepped onto an offer that is the id of this row or, with None, left it."""

    row: RowAddress | None
