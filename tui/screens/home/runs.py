"""The Runs tab."""

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Button, Static
from textual.worker import Worker

from banco.sessions.reports.sides import Names
from banco.sessions.runs.progress import progress
from banco.sessions.store import runs
from banco.sessions.store.database import Store
from banco.sessions.views import run_status
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import DIM, fitted, styled
from banco.tui.screens.home.run_form import ask_for_run, ask_to_add
from banco.tui.widgets.dialogs.compare_picker import ask_against
from banco.tui.widgets.frame.page import Pane
from banco.tui.widgets.keys import bind, enter
from banco.tui.widgets.lists.option_lists import BrowsingList
from banco.tui.widgets.review.page_export import save_report_page

_NEWEST = 50
_REFRESH_SECONDS = 2.0


class RunsPane(Pane):
    """Lists the newest runs with their progress, starts new ones and adds to old ones."""

    BINDINGS = [
        enter("open", "open", "Follow or resume this run"),
        *bind("add_to_run", "compare", "page"),
        *bind("new_run", show=False),  # it has its button
    ]

    def __init__(self) -> None:
        super().__init__()
        self._rows: dict[str, Content] = {}
        self._playing: set[str] = set()
        self._counting: Worker[None] | None = None
        self._list = BrowsingList(classes="main", compact=True)

    def compose(self) -> ComposeResult:
        with Vertical(classes="panel") as box:
            box.border_title = "Runs"
            with Horizontal(classes="buttons"):
                yield Button("N New run", "primary", compact=True)
                yield Static(styled("players × tasks × twins × repetitions, played at once", DIM))
            yield self._list

    def on_mount(self) -> None:
        self.set_interval(_REFRESH_SECONDS, self._refresh_playing)

    def reload(self, only_moving: bool = False) -> None:
        """Reads the runs again. With `only_moving`, it recounts only those that are, or just were, being played."""
        self._counting = self._count(only_moving)

    @work(exclusive=True)
    async def _count(self, only_moving: bool) -> None:
        with self.banco.showing_errors():
            was_playing, self._playing = self._playing, runs.in_play(self.banco.store)
            unchanged = {
                name: row for name, row in self._rows.items() if only_moving and name not in was_playing | self._playing
            }
            names = runs.names(self.banco.store)[:_NEWEST]
            rows = await self.banco.query_in_thread(
                lambda store: {n: unchanged.get(n) or self._row(store, n) for n in names}
            )
            if rows != self._rows:
                self._rows, cursor = rows, self._list.highlighted or 0
                self._list.set_options(rows.values())
                self._list.highlighted = min(cursor, len(rows) - 1) if rows else None
                self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("add_to_run", "compare", "page"):
            return bool(self._rows)
        return action != "open" or (self._list.highlighted is not None and self._list.has_focus)

    @property
    def _chosen(self) -> str:
        return list(self._rows)[self._list.highlighted or 0]

    def action_open(self) -> None:
        self.banco.follow_run(self._chosen)

    def action_add_to_run(self) -> None:
        ask_to_add(self.banco, self._chosen)

    def action_compare(self) -> None:
        ask_against(self.banco, Names(self.banco.store).of_run(self._chosen))

    def action_page(self) -> None:
        save_report_page(self, self._chosen)

    def action_new_run(self) -> None:
        ask_for_run(self.banco)

    def on_button_pressed(self) -> None:
        self.action_new_run()

    def _refresh_playing(self) -> None:
        if self.display and self.screen.is_active and not (self._counting and self._counting.is_running):
            self.reload(only_moving=True)

    def _row(self, store: Store, name: str) -> Content:
        now = progress(store, name)
        state = fitted(styled(run_status.state(now, name in self._playing)), 14)
        return Content.assemble(fitted(styled(line(name), "bold"), 22), " ", state, (run_status.status(now), DIM))
