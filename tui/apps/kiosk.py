"""The demos as a visitor gets them."""

from typing import ClassVar, NoReturn

from textual.app import ComposeResult
from textual.message import Message

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import BancoError
from banco.sessions.scripted.demo import listed
from banco.tui.apps.banco import Banco
from banco.tui.screens.home.demos import DemosPane
from banco.tui.widgets.footer import KeyLine
from banco.tui.widgets.page import Page


class DemoList(Page):
    HELP = "Each demo is a short tour of one task's trap. Choose one with the arrows and enter, or with a click."

    def compose(self) -> ComposeResult:
        yield DemosPane()
        yield KeyLine()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "close"


class Kiosk(Banco):
    """`demo` is a task to open at once. `address` is the link of the list, and `address/TASK` that of one demo."""

    ENABLE_COMMAND_PALETTE = False
    CAN_PLAY: ClassVar[bool] = False

    class Moved(Message):
        """The visitor opened the demo of this task or, with None, came back to the list."""

        def __init__(self, demo: str | None) -> None:
            super().__init__()
            self.demo = demo

    def __init__(self, demo: str | None = None, address: str | None = None) -> None:
        super().__init__(lambda _: self._open(demo))
        self.address = address

    def _open(self, demo: str | None) -> None:
        self.push_screen(DemoList())
        for scenario in listed():
            if scenario.task.id == demo:
                self.demo(scenario)

    def demo(self, scenario: Scenario) -> None:
        super().demo(scenario)
        self.post_message(self.Moved(scenario.task.id))

    def go_back(self) -> None:
        self.pop_screen()
        if isinstance(self.screen, DemoList):
            self.post_message(self.Moved(None))

    @property
    def store(self) -> NoReturn:
        raise BancoError("Nothing is stored here.")
