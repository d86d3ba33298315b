"""The list of demos."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from banco.sessions.scripted import demo
from banco.tui.render import DIM, fitted, hanging, lines, styled
from banco.tui.widgets.page import Pane
from banco.tui.wording.text import line

_ONE_LINE = 60  # columns for a name and its traps


class DemosPane(Pane):
    NEEDS_STORE = False

    def __init__(self) -> None:
        super().__init__()
        self._scenarios = demo.listed()
        self._list = OptionList(classes="panel main")
        self._list.border_title = "Demos"

    def compose(self) -> ComposeResult:
        yield self._list

    def on_resize(self) -> None:
        cursor, rows = self._list.highlighted or 0, []
        width = self.size.width - 5
        how = "" if width < _ONE_LINE else "enter starts one · "
        self._list.border_subtitle = f"{how}they give the answers away"
        for scenario in self._scenarios:
            named = Content.assemble((line(scenario.task.id), "bold"), "  ", line(scenario.task.slug))
            traps = styled(line(", ".join(trap.label for trap in demo.traps_of(scenario))), DIM)
            if width < _ONE_LINE:
                rows.append(lines([named, hanging(traps, width, "    ")]))
            else:
                rows.append(fitted(Content.assemble(fitted(named, 28), traps), width))
        self._list.set_options(rows)
        self._list.highlighted = cursor

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.banco.demo(self._scenarios[event.option_index])
