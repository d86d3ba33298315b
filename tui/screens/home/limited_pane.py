"""A tab that can be limited to a run, and to worlds, tasks and players."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from textual.content import Content

from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.report import catalogue_order
from banco.sessions.store.choice import stored_environments
from banco.sessions.store.database import Store
from banco.sessions.store.listing import distinct
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import DIM, OK
from banco.tui.widgets.dialogs.basic import ChoiceDialog
from banco.tui.widgets.frame.page import Pane

_HINT = "Each choice adds to those before it. Choose a ticked one to undo it."


class LimitedPane(Pane):
    """Keeps the scope that the search key chooses. A subclass reads it in `reload`."""

    scope = Scope()

    def action_search(self) -> None:
        options = [(Content("every session"), Scope()), *_options(self.banco.store, self.scope)]
        ChoiceDialog("Limit to", options, _HINT).ask(self.limit_to)

    def limit_to(self, scope: Scope) -> None:
        self.scope = scope
        self.reload()


def _options(store: Store, scope: Scope) -> Iterator[tuple[Content, Scope]]:
    """Yields a label for each name that can be chosen, and the scope that choosing it gives."""
    for run in distinct(store, "run"):
        yield _label("run", line(run), run in scope.runs), replace(scope, runs=() if run in scope.runs else (run,))
    for world in stored_environments(store):
        chosen = _toggled(scope.selectors, world)
        yield _label("world", line(world), world in scope.selectors), replace(scope, selectors=chosen)
    for player in distinct(store, "player"):
        chosen = _toggled(scope.players, player)
        yield _label("player", wording.player(player), player in scope.players), replace(scope, players=chosen)
    for task in sorted(distinct(store, "task"), key=lambda task: catalogue_order(("", task))):
        chosen = _toggled(scope.selectors, task)
        yield _label("task", line(task), task in scope.selectors), replace(scope, selectors=chosen)


def _label(kind: str, name: str, is_chosen: bool) -> Content:
    return Content.assemble((f"{kind:7}", DIM), ("✓ " if is_chosen else "  ", OK), name)


def _toggled(names: Sequence[str], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name) if name in names else (*names, name)
