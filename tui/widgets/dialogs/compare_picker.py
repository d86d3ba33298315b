"""Asks what to compare a player or a run against."""

from collections.abc import Iterable

from textual.content import Content

from banco.sessions.reports.sides import Names
from banco.sessions.reports.treatments import USUAL, Treatment
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import DIM, styled
from banco.tui.widgets.dialogs.basic import ChoiceDialog
from banco.tui.widgets.services import Services


def ask_against(banco: Services, b: str, players: Iterable[str] | None = None, treatment: Treatment = USUAL) -> None:
    """Asks what to compare `b` against, and opens the comparison. Runs are listed first, unless `players` is given.

    Both sides are taken in `treatment`.
    """
    names = Names(banco.store)
    runs = dict.fromkeys(map(names.of_run, names.runs), "run")
    if players is None:
        others = runs | dict.fromkeys(map(names.of_player, names.players), "player")
    else:
        others = dict.fromkeys(players, "player") | runs
    lang = "" if treatment.lang == USUAL.lang else f":{treatment.lang}"
    feedback = f":{treatment.feedback}" if treatment.feedback else ""
    options = [
        (Content.assemble((f"{kind:8}", DIM), styled(line(a))), (a + lang + feedback, b + lang + feedback))
        for a, kind in others.items()
        if a != b
    ]
    itself = {
        f"{treatment.feedback or 'muto'} against base": (f"{b}{lang}:base", b + lang + (feedback or ":muto")),
        "English against Italian": (f"{b}:it{feedback}", f"{b}:en{feedback}"),
    }
    options[8:8] = [(Content.assemble((f"{'itself':8}", DIM), text), sides) for text, sides in itself.items()]
    ChoiceDialog(f"Compare {line(b)} against", options).ask(lambda sides: banco.compare(*sides))
