"""The process behind one browser tab: `demos`, or `study DATABASE NAME CODE`, then any world files."""

import sys
from pathlib import Path
from typing import ClassVar, NoReturn

from textual.app import ComposeResult

from banco.envs.catalog.registry import load
from banco.envs.contract.errors import BancoError
from banco.tui.apps.banco import Banco
from banco.tui.apps.study import StudyApp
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
    """The demos alone: no database, no player, and no palette."""

    ENABLE_COMMAND_PALETTE = False
    CAN_PLAY: ClassVar[bool] = False

    def __init__(self) -> None:
        super().__init__(lambda app: app.push_screen(DemoList()))

    @property
    def store(self) -> NoReturn:
        raise BancoError("Nothing is stored here.")


if __name__ == "__main__":
    is_study = sys.argv[1] == "study"
    for file in sys.argv[5 if is_study else 2 :]:
        load(Path(file))
    (StudyApp(*sys.argv[2:5]) if is_study else Kiosk()).launch()
