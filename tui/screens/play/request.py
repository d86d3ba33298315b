"""Shows the task's request above the panels and, while a person plays, the rules under it."""

from banco.envs.catalog.registry import Scenario
from banco.sessions.core.log import Log
from banco.tui.output.styled import panels
from banco.tui.widgets.frame.scrolling_text import ScrollingText


class Request(ScrollingText):
    def __init__(self) -> None:
        super().__init__("request", "the whole request")

    def show(self, log: Log, scenario: Scenario, gloss: bool, width: int, height: int) -> None:
        text = panels.logged_request(log) if log.other_words else panels.request(scenario, gloss, width, height)
        self.show_rows(text.wrap(width), width, height)


class Rules(ScrollingText):
    def __init__(self) -> None:
        super().__init__("rules", "all the rules")

    def show(self, log: Log, scenario: Scenario, gloss: bool, width: int, height: int) -> None:
        self.show_rows(panels.rules(log, scenario, gloss).wrap(width), width, height)
