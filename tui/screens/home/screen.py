"""The home screen. Each of its tabs is imported and built when it is first shown."""

from pkgutil import resolve_name

from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.widgets import Static

from banco.tui.output.styled.basics import ACCENT, styled
from banco.tui.screens.home.next_step_line import NextStepLine
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import Page, Pane
from banco.tui.widgets.frame.tab_bar import TabBar
from banco.tui.widgets.keys import NEXT_STEP, bind, tabs

# Each tab's title maps to its `Pane` class. The order sets the number keys. A title must be in title case,
# because `_pane` looks it up with `str.title`.
TABS = {
    "Tasks": "banco.tui.screens.home.tasks:TasksPane",
    "Sessions": "banco.tui.widgets.lists.sessions_pane:SessionsPane",
    "Demos": "banco.tui.screens.home.demos:DemosPane",
    "Runs": "banco.tui.screens.home.runs:RunsPane",
    "Results": "banco.tui.screens.home.results:ResultsPane",
    "Mistakes": "banco.tui.screens.home.mistakes:MistakesPane",
}


class HomeScreen(Page):
    """A tab bar, the current tab, and the suggested next step."""

    HELP = """Banco is a test bench for agentic tasks in Italian. Pick a task and play it through its tools, or let
        a model or a scripted bot play. Each world has a mute twin, muto, whose errors explain nothing. Every session
        is stored as it goes, and can be opened, continued, forked and replayed beside another. Under Sessions, /
        takes words to find and any filter of `banco sessions`, such as --tag T or --unreviewed; • means reviewed."""
    BINDINGS = [NEXT_STEP, *bind("samples", show=False), *tabs(*TABS)]
    AUTO_FOCUS = ""
    FIRST_SHEETS = ("home",)

    def __init__(self, tab: str) -> None:
        super().__init__()
        self._tab, self._is_empty = tab, False
        self._panes = {tab: _pane(tab)}
        self._next = NextStepLine(classes="buttons")
        self._next.display = tab == "tasks"

    def compose(self) -> ComposeResult:
        yield Horizontal(Static(styled("Banco", f"bold {ACCENT}"), id="brand"), TabBar(list(TABS)), classes="bar")
        yield Container(*self._panes.values(), id="panes")
        yield self._next
        yield KeyFooter(palette=True)

    async def on_mount(self) -> None:
        await self.action_tab(self._tab)

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self.run_worker, self._reload, exclusive=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        step = self._next.step if self._next.display else None
        return {"samples": self._is_empty, "step": bool(step and step.label), "close": False}.get(action, True)

    async def action_step(self) -> None:
        step = self._next.step
        if step is None:
            return
        if step.run:
            self.banco.follow_run(step.run)
        elif step.session_id:
            self.banco.open_session(step.session_id)
        elif step.demo:
            self.banco.demo(step.demo)
        elif step.play:
            self.banco.play(step.play, blind=step.blind)
        else:
            await self.action_tab(step.tab)

    async def action_samples(self) -> None:
        from banco.sessions.records.importing import load_samples

        load_samples(self.banco.store)
        await self.action_tab("sessions")

    async def action_tab(self, name: str) -> None:
        self._tab = name
        self._next.display = name == "tasks" or self._is_empty
        if name not in self._panes:
            self._panes[name] = _pane(name)
            await self.query_one("#panes").mount(self._panes[name])
        for tab_name, pane in self._panes.items():
            pane.display = tab_name == name
        self.query_one(".bar TabBar", TabBar).select(name)
        self._panes[name].take_focus()
        self.on_screen_resume()

    async def _reload(self) -> None:
        pane = self._panes[self._tab]
        if pane.NEEDS_STORE:
            await self.banco.open_store()
            self._is_empty = self.banco.store.is_empty
            self._next.display = self._tab == "tasks" or self._is_empty
        pane.reload()
        if pane.NEEDS_STORE and self._next.display:
            from banco.sessions.views.next_step import next_step

            with self.banco.showing_errors():
                await self._next.offer(next_step(self.banco.store), samples=self._is_empty)


def _pane(tab: str) -> Pane:
    pane: Pane = resolve_name(TABS[tab.title()])()
    return pane
