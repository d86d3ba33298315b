"""The Demos tab."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.surprises import SURPRISES, Surprise
from banco.sessions.core.languages import in_language_if_possible
from banco.sessions.demos import demo
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import DIM, fitted, hanging, lines, styled
from banco.tui.widgets.frame.page import Pane
from banco.tui.widgets.keys import bind
from banco.tui.widgets.textual_internals import MarkedList

_NAME_WIDTH = 40
_MIN_WIDTH_FOR_ONE_LINE = 70  # columns for a name and its traps


class DemosPane(Pane):
    """Lists the demos with their traps, or the demos of one surprise."""

    NEEDS_STORE = False
    BINDINGS = bind("surprise")

    def __init__(self) -> None:
        super().__init__()
        self._surprise: Surprise | None = None
        self._scenarios = demo.demo_scenarios()
        self._list = MarkedList(classes="panel main")
        self._list.border_title = "Demos"

    def compose(self) -> ComposeResult:
        yield self._list

    def on_resize(self) -> None:
        self._fill(self._list.highlighted or 0)

    def action_surprise(self) -> None:
        choices = [None, *SURPRISES]
        self._surprise = choices[(choices.index(self._surprise) + 1) % len(choices)]
        self._scenarios = demo.demo_scenarios(surprise=self._surprise)
        self._list.border_title = (
            f"Demos · surprise {_describe_surprise(self._surprise)}" if self._surprise else "Demos"
        )
        self._fill(0)

    def _fill(self, cursor: int) -> None:
        width, rows = self.size.width - 5, []
        hint = "" if width < _MIN_WIDTH_FOR_ONE_LINE else "enter starts one · "
        self._list.border_subtitle = f"{hint}they give the answers away"
        for scenario in self._scenarios:
            name = Content.assemble((line(scenario.task.id), "bold"), "  ", line(scenario.title))
            traps = styled(self._about(scenario), DIM)
            if width < _MIN_WIDTH_FOR_ONE_LINE:
                rows.append(lines([name, hanging(traps, width, "    ")]))
            else:
                rows.append(fitted(Content.assemble(fitted(name, _NAME_WIDTH), traps), width))
        self._list.set_options(rows)
        self._list.highlighted = cursor

    def _about(self, scenario: Scenario) -> str:
        if self._surprise:
            return line(in_language_if_possible(scenario, "en").prompt, 120)
        if scenario.surprise:
            return _describe_surprise(scenario.surprise)
        return line(", ".join(trap.label for trap in demo.traps_of(scenario)))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.banco.demo(self._scenarios[event.option_index])


def _describe_surprise(surprise: Surprise) -> str:
    return f"{surprise}: {wording.SURPRISES[surprise]}"
