"""The runs that this database holds."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Button, Static

from banco.sessions.runs import saved
from banco.sessions.runs.progress import in_play, progress
from banco.tui.home.pane import Pane
from banco.tui.keys import bind
from banco.tui.render import DIM, fitted, styled
from banco.tui.runs import wording
from banco.tui.runs.form import ask_for_run
from banco.tui.runs.screen import RunScreen
from banco.tui.text import line
from banco.tui.widgets.lists import Browser

_NEWEST = 50
_REFRESH_SECONDS = 2.0


class RunsPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", tooltip="Follow or resume this run", id="open"),
        *bind("new_run"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._rows: dict[str, Content] = {}
        self._playing: set[str] = set()
        self._list = Browser(classes="main", compact=True)

    def compose(self) -> ComposeResult:
        with Vertical(classes="panel") as box:
            box.border_title = "Runs"
            with Horizontal(classes="buttons"):
                yield Button("N New run", "primary", compact=True)
                yield Static(styled("players × tasks × twins × repetitions, played at once", DIM))
            yield self._list

    def on_mount(self) -> None:
        self.set_interval(_REFRESH_SECONDS, self._keep_up)

    def reload(self, only_moving: bool = False) -> None:
        store, cursor = self.banco.store, self._list.highlighted or 0
        moved, self._playing = self._playing, in_play(store)
        kept = {name: row for name, row in self._rows.items() if only_moving and name not in moved | self._playing}
        rows = {name: kept.get(name) or self._row(name) for name in saved.names(store)[:_NEWEST]}
        if rows != self._rows:
            self._rows = rows
            self._list.set_options(rows.values())
            self._list.highlighted = min(cursor, len(rows) - 1) if rows else None
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or (self._list.highlighted is not None and self._list.has_focus)

    def action_open(self) -> None:
        self.app.push_screen(RunScreen(list(self._rows)[self._list.highlighted or 0]))

    def action_new_run(self) -> None:
        ask_for_run(self.banco)

    def on_button_pressed(self) -> None:
        self.action_new_run()

    def _keep_up(self) -> None:
        if self.display and self.screen.is_active:
            self.reload(only_moving=True)

    def _row(self, name: str) -> Content:
        now = progress(self.banco.store, name)
        state = fitted(styled(wording.state(now, name in self._playing)), 14)
        return Content.assemble(fitted(styled(line(name), "bold"), 22), " ", state, (wording.status(now), DIM))
