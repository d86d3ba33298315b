"""The main app. It holds the state that screens share, and opens each screen."""

import asyncio
import importlib
import json
import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from textual import actions, on, work
from textual.app import SystemCommand
from textual.binding import Binding
from textual.events import Unmount
from textual.screen import ModalScreen, Screen
from textual.theme import ThemeProvider

from banco.envs.catalog.item import Item
from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import BancoError
from banco.envs.contract.results import Language
from banco.sessions import shell
from banco.sessions.core.languages import in_language_if_possible
from banco.sessions.core.log import Log, Provenance
from banco.sessions.core.session import Session
from banco.sessions.debugging.breakpoints import Breakpoints
from banco.sessions.debugging.debugger import Debugger
from banco.sessions.locations import chosen_theme, me, remember_gloss, remember_theme, wants_gloss
from banco.sessions.players.config import player_of
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers.agent_pool import AgentPool
from banco.sessions.records.record import to_record
from banco.tui.app import lazy_screens
from banco.tui.app.base import BaseApp
from banco.tui.app.themes import DARK, LIGHT
from banco.tui.widgets import keys
from banco.tui.widgets.dialogs.help import help_page
from banco.tui.widgets.dialogs.palette import Palette
from banco.tui.widgets.services import Continuations, Runs, Services

if TYPE_CHECKING:
    from banco.sessions.store.database import Store
    from banco.sessions.store.search.hits import Hit

T = TypeVar("T")
Opening = Callable[["Banco"], object]


class Banco(BaseApp):
    """The app that `banco` starts.

    `opening` is called to show the first screen. `named` holds the players defined in the config file. With
    `remembers`, the choice of whether to show the English translation (the gloss) is read from disk and saved there.
    """

    PATIENCE = 1.5  # seconds to wait for a database lock; a turn that times out is stored with the next one
    BINDINGS = keys.APP

    def __init__(
        self,
        opening: Opening,
        db: str | None = None,
        named: Mapping[str, PlayerSpec] | None = None,
        remembers: bool = False,
    ) -> None:
        super().__init__(db)
        self._opening = opening
        self.named = dict(named or {})
        self.agents = AgentPool()
        self.breakpoints = Breakpoints()
        self.lang: Language = "it"
        """The language last chosen at home or in a demo. Tasks and demos are offered in it."""
        self._remembers = remembers
        self._gloss = remembers and wants_gloss()
        self._unsaved: list[Debugger] = []
        if remembers and (theme := chosen_theme()) in self.available_themes:
            self.theme = theme

    def watch_theme(self, theme: str) -> None:
        if self.is_running and self._remembers and theme != (chosen_theme() or DARK.name):
            remember_theme(theme)

    @property
    def gloss(self) -> bool:
        return self._gloss

    @gloss.setter
    def gloss(self, wanted: bool) -> None:
        self._gloss = wanted
        if self._remembers:
            remember_gloss(wanted)

    @cached_property
    def runs(self) -> Runs:
        from banco.tui.app.background_runs import BackgroundRuns

        return BackgroundRuns(self)

    async def open_store(self) -> "Store":
        """Returns the store, importing it on a thread. That import takes as long as drawing the first frame."""
        await asyncio.to_thread(importlib.import_module, "banco.sessions.store.database")
        return self.store

    async def query_in_thread(self, query: "Callable[[Store], T]") -> T:
        """Runs a slow query on a thread, with a database connection of its own, and returns the result."""

        def run() -> T:
            with self.new_store() as store:
                return query(store)

        return await asyncio.to_thread(run)

    def on_mount(self) -> None:
        self.call_later(self._opening, self)  # a screen pushed during mounting would be rendered twice

    @on(Unmount)
    async def _disconnect(self) -> None:
        for debugger in self._unsaved:
            debugger.leave()
        await self.agents.aclose()

    def keep_unsaved(self, debugger: Debugger) -> None:
        """Remembers a session that could not be stored in full, in order to try again on exit."""
        self._unsaved.append(debugger)
        self.notify("Part of that session is not stored. Banco tries again when you quit.", severity="error")

    def remember_agent(self, spec: PlayerSpec) -> None:
        """Adds an agent that the user has named to the known players, so that its sessions and runs can go on."""
        if spec.is_agent and not spec.stored:
            self.named.setdefault(spec.plain_name, spec.with_setup(None))

    def release_agent(self, log: Log) -> None:
        """Ends a session's own agent, if it has one. The app does the waiting, since the screen is going away."""
        if self.agents.outside(log):
            self._release(log)

    @work
    async def _release(self, log: Log) -> None:
        await self.agents.release(log)

    def launch(self) -> None:
        """Runs the app. Sessions that still could not be stored are written to a file, which the error names."""
        try:
            super().launch()
        finally:
            if logs := [debugger.log for debugger in self._unsaved if debugger.behind]:
                ids = ", ".join(log.id for log in logs)
                raise BancoError(f"The database could not take all of session {ids}. {_save_outside_database(logs)}")

    def home(self, tab: str = "tasks") -> None:
        self.push_screen(lazy_screens.HomeScreen(tab))

    def play(
        self, scenario: Scenario, spec: PlayerSpec | None = None, blind: bool = False, instead: bool = False
    ) -> None:
        """Starts a new session. With `instead` it replaces the top screen, so that screens do not pile up."""
        spec = spec.as_on_disk() if spec else PlayerSpec.parse(me())
        spec.require_ready()
        provenance = Provenance(blind=blind, window="{}x{}".format(*self.size) if spec.is_person else None)
        session = Session.start(scenario, spec.player, provenance, max_turns=spec.turn_limit(scenario.world))
        self.debug_session(session, spec, instead=instead)

    def debug_session(
        self, session: Session, spec: PlayerSpec, stored: bool = False, instead: bool = False
    ) -> Debugger:
        """Opens the play screen on a session. `stored` says that the session was loaded from the database."""
        debugger = Debugger(session, spec, lambda: self.store, stored)
        self.remember_agent(spec)
        if session.log.attempts and not stored:  # a fork is stored before it is shown
            session.save(session.log)
            self.warn_of_lost_reasoning(spec, session.log)
        if session.log.verdict or not session.log.provenance.blind:
            self.remember_sight(session.log.item)
        if not session.log.provenance.blind:
            debugger.breakpoints = self.breakpoints
        (self.switch_screen if instead else self.push_screen)(lazy_screens.PlayScreen(debugger))
        return debugger

    def open_session(self, session_id: str, spec: PlayerSpec | None = None, *, at: "Hit | None" = None) -> None:
        """Opens a stored session in the play screen, or in the replay screen if its world is gone or has changed.

        `spec` replaces the session's player. `at` is a search hit to which the cursor moves.
        """
        log = self.store.load(session_id)
        try:
            session = Session(log)
        except BancoError:
            self.replay(log)
        else:
            debugger = self.debug_session(session, player_of(log, self.named), stored=True)
            if spec and spec != debugger.spec:
                debugger.switch(spec)
            elif spec:
                debugger.spec = spec  # the same player, with its endpoint confirmed by the user
            if log.provenance.in_study and not log.verdict:
                self.notify("Only its participant goes on with this session. A fork is yours to play.")
            elif log.stays_a_failure:
                self.notify("This session counts as a failure, and stays one. Fork it to go on.")
        if at and at.turn:
            screen: Any = self.screen
            screen.call_later(screen.go_to_hit, log, at)

    def replay(self, log: Log, other: Log | None = None) -> None:
        self.push_screen(lazy_screens.ReplayScreen.of(self.store, log, other))
        self.remember_sight(log.item)

    def demo(self, scenario: Scenario) -> None:
        scenario = in_language_if_possible(scenario, "en") if self.lang == "en" else scenario
        self.push_screen(lazy_screens.DemoScreen(scenario))
        self.remember_sight(scenario.item)

    def remember_sight(self, item: Item) -> None:
        """Records that the user has seen this problem's solution, so that a later blind try does not count."""

        def remember() -> None:
            from banco.sessions.store import unstored_tries

            with self.showing_errors(), self.store.writing() as connection:
                unstored_tries.remember_sight(connection, me(), item)

        self.call_after_refresh(remember)  # the first frame does not wait for the database

    def lineage(self, session_id: str, to_play: Continuations | None = None) -> None:
        self.push_screen(lazy_screens.LineageScreen(session_id, to_play))

    def follow_run(self, name: str) -> None:
        self.push_screen(lazy_screens.RunScreen(name))

    def compare(self, a: str, b: str) -> None:
        self.push_screen(lazy_screens.CompareScreen(a, b))

    def go_back(self) -> None:
        """Closes the top screen. If a command opened that screen directly, it shows the home screen."""
        self.pop_screen()
        if len(self.screen_stack) == 1:
            self.home()

    def warn_of_lost_reasoning(self, spec: PlayerSpec, log: Log) -> None:
        """Warns the user if this model cannot be sent the reasoning of the session's earlier turns."""
        from banco.sessions.providers.request import keeps_reasoning

        if spec.is_model and not keeps_reasoning(spec, log.conversation()):
            self.notify("Earlier reasoning does not carry over to this player.", severity="warning")

    async def action_quit(self) -> None:
        """Quits, through the screen's own action if it has one, so that it can ask about unsaved work."""
        getattr(self.screen, "action_quit", self.exit)()

    async def action_help_quit(self) -> None:  # type: ignore[override]
        """Quits on Ctrl-C, except where text is being typed: there the key may have been meant to copy."""
        is_typing = self.focused is not None and self.focused.check_consume_key("a", "a")
        if is_typing or isinstance(self.screen, ModalScreen):
            super().action_help_quit()
        else:
            await self.action_quit()

    def action_help(self) -> None:
        if not isinstance(self.screen, ModalScreen):
            self.push_screen(help_page(self, getattr(self.screen, "HELP", ""), _working_bindings(self.screen)))

    def action_toggle_dark(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, Palette):
            self.push_screen(Palette())

    def search_themes(self) -> None:
        self.push_screen(Palette([ThemeProvider], placeholder="Search for themes…"))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """Lists the current screen's keys in the command palette."""
        for node, binding, _, _ in screen.active_bindings.values():
            if binding.tooltip and binding.key != "f1":
                run = partial(self.run_action, binding.action, node)
                yield SystemCommand(binding.tooltip, f"key: {self.get_key_display(binding)}", run)
        yield SystemCommand("Choose a theme", "any of Textual's", self.action_change_theme)


_: type[Services] = Banco  # makes mypy check that the app has everything that its screens use


def _save_outside_database(logs: list[Log]) -> str:
    """Writes the sessions to a temporary file, or else prints them. Returns a sentence that says where they are."""
    records = "".join(f"{json.dumps(to_record(log))}\n" for log in logs)
    try:
        with tempfile.NamedTemporaryFile("w", prefix="banco-", suffix=".jsonl", delete=False) as file:
            file.write(records)
    except OSError:
        print(records, end="")
        return "Its whole record is printed above: save it in a file, for `banco import FILE`."
    command = shell.join(["banco", "import", file.name])
    return f"Its whole record is in a temporary file: `{command}` adds it when that is mended."


def _working_bindings(screen: Screen[Any]) -> list[Binding]:
    """Returns the key bindings that work now, for the help page.

    `active_bindings` is not enough: a focused list hides the screen's arrow keys from it, yet passes them on.
    """
    active = screen.active_bindings
    declared = [
        binding
        for node, owners in ((screen, type(screen).__mro__), (screen.app, (Banco,)))
        for owner in owners
        for binding in vars(owner).get("BINDINGS", ())
        if isinstance(binding, Binding) and active.keys() & binding.key.split(",")
        if node.check_action(*actions.parse(binding.action)[1:])
    ]
    focused = [entry.binding for entry in active.values() if entry.enabled and entry.binding.id]
    return list({binding.action: binding for binding in (*declared, *focused)}.values())
