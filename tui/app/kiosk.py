"""The app for visitors to the served demos. It keeps sessions in memory, and cannot reach the host's data."""

from typing import ClassVar, NoReturn
from urllib.parse import quote

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.message import Message

from banco.envs.catalog.item import Item
from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import BancoError
from banco.sessions.core.forks import replayed_in_twin
from banco.sessions.core.log import Log, Provenance
from banco.sessions.core.session import Session, unsaved
from banco.sessions.debugging.debugger import Debugger
from banco.sessions.demos.demo import demo_scenarios, name_of
from banco.sessions.players.spec import PlayerSpec
from banco.tui.app import lazy_screens
from banco.tui.app.banco import Banco
from banco.tui.screens.home.demos import DemosPane
from banco.tui.widgets.frame.button_bar import ButtonBar
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import Page, action_button
from banco.tui.widgets.keys import ACTIONS, bind

VISITOR = PlayerSpec.parse("human:visitor")
# Only these actions are allowed, so a key that a screen gains later is off for visitors until it is added here.
_APP_ACTIONS = {"help", "toggle_dark", "focus_next", "focus_previous"}
_SCREEN_ACTIONS = {
    *("step", "run", "pause", "back", "forward", "faster", "slower", "next", "next_ko", "next_wrong", "close"),
    *("gloss", "raw", "world", "reveal", "brief", "take_over", "finish", "compare", "twin", "language"),
    *("pin", "changes"),
}


class DemoList(Page):
    """The kiosk's first screen, which cannot be closed."""

    HELP = "Each demo is a short tour of one task's trap. Choose one with the arrows and enter, or with a click."

    def compose(self) -> ComposeResult:
        yield DemosPane()
        if self.banco.offers("link"):
            yield ButtonBar(action_button("L QR code", "app.link"))
        yield KeyFooter()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "close"


class Kiosk(Banco):
    """Shows the list of demos, and lets a visitor watch and try each.

    `demo` names one to open at once. `address` is the URL of the list, and `address/NAME` that of one demo.
    """

    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = bind("link", show=False)

    class Moved(Message):
        """The visitor opened the demo of this name or, with None, came back to the list."""

        def __init__(self, demo: str | None) -> None:
            super().__init__()
            self.demo = demo

    def __init__(self, demo: str | None = None, address: str | None = None) -> None:
        super().__init__(lambda _: self._open(demo))
        self.address = address
        self._shown: str | None = None
        self._try: Log | None = None
        self._twin_try: Log | None = None
        """The try in the other twin from which the visitor went on to this one."""

    def _open(self, demo: str | None) -> None:
        self.push_screen(DemoList())
        for scenario in demo_scenarios():
            if name_of(scenario) == demo:
                self.demo(scenario)

    def _move(self, demo: str | None) -> None:
        self._shown = demo
        self.post_message(self.Moved(demo))

    def new_store(self, patience: float | None = None) -> NoReturn:
        raise BancoError("Nothing is stored here.")

    def remember_sight(self, item: Item) -> None:
        """Does nothing, since a visitor has no database."""

    def offers(self, action: str) -> bool:
        if action == "link":
            return self.address is not None
        return action in _SCREEN_ACTIONS or action not in ACTIONS  # the rest only move the focus or scroll

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "link":
            return self.offers(action) and isinstance(self.screen, Page)
        return action in _APP_ACTIONS

    def action_link(self) -> None:
        link = f"{self.address}/{quote(self._shown, safe='')}" if self._shown else str(self.address)
        self.push_screen(lazy_screens.LinkScreen(link))

    def demo(self, scenario: Scenario) -> None:
        super().demo(scenario)
        self._move(name_of(scenario))

    def go_back(self) -> None:
        if not isinstance(self.screen, DemoList):
            self.pop_screen()
        if isinstance(self.screen, DemoList):
            self._move(None)

    def play(
        self, scenario: Scenario, spec: PlayerSpec | None = None, blind: bool = False, instead: bool = False
    ) -> None:
        self.debug_session(Session.start(scenario, VISITOR.player, Provenance("demo")), VISITOR, instead=instead)

    def debug_session(
        self, session: Session, spec: PlayerSpec, stored: bool = False, instead: bool = False
    ) -> Debugger:
        """Opens the visitor's play screen in place of any earlier try. The visitor plays, whatever `spec` says."""
        debugger = Debugger(session, VISITOR, self.new_store)
        session.save = unsaved
        self._twin_try, self._try = self._try if self._goes_on(session) else None, session.log
        while not isinstance(self.screen, lazy_screens.DemoScreen | DemoList):
            self.pop_screen()
        self.push_screen(lazy_screens.TryScreen(debugger))
        return debugger

    def _goes_on(self, session: Session) -> bool:
        """Returns whether a new session continues the last try in its twin, rather than being a second try."""
        last = self._try
        if last is None or last.item != session.scenario.twin.item or isinstance(self.screen, lazy_screens.DemoScreen):
            return False
        return bool(session.log.provenance.parent) or not last.provenance.parent

    def replay(self, log: Log, other: Log | None = None) -> None:
        """Shows a try beside the one that it continues, or else beside its own calls replayed in the twin."""
        twin = self._twin_try
        other = twin if twin and twin.attempts else replayed_in_twin(log)
        self.push_screen(lazy_screens.ReplayScreen(*((other, log) if log.item.feedback != "full" else (log, other))))
