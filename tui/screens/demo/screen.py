"""The demo screen, which shows one slide at a time: a title and a caption above one or two pictures."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.widgets import Static

from banco.envs.catalog.registry import Scenario
from banco.sessions.core.languages import in_other_language
from banco.sessions.demos import demo
from banco.sessions.demos.slides import Slide
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import ACCENT, DIM, styled
from banco.tui.screens.demo import details, stage
from banco.tui.widgets.dialogs.player_picker import pick_player
from banco.tui.widgets.frame.button_bar import ButtonBar
from banco.tui.widgets.frame.fitted_text import Drawing, TextPanel
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import action_button
from banco.tui.widgets.frame.stepper import Stepper
from banco.tui.widgets.keys import bind

_BORDER = 2  # the lines of a panel's border
_BUTTONS = {
    "close": "≡ Demos",
    "back": "← Back",
    "step": "Next →",
    "next": "n Next trap",
    "language": "G English",
    "take_over": "t Try it",
    "player": "p Use model",
}


class _Tour(VerticalScroll):
    """The part of the screen that a slide fills. Its height depends on how many lines the buttons take."""

    class Resized(Message):
        """The slide has to be laid out again."""

    _laid_out_for = Size()

    def on_resize(self) -> None:
        if self.outer_size != self._laid_out_for:  # the event also comes when only the slide's own height changes
            self._laid_out_for = self.outer_size
            self.post_message(self.Resized())


class DemoScreen(Stepper):
    """Steps through the slides of each of a task's traps."""

    HELP = """A guided demo of one trap. It shows a tempting route and the right one. Both are scripts, computed from
        the task's data and played on the real engine. Once you have watched the demo, your own blind try at this
        problem no longer counts. The key = swaps the pictures for the exact calls, results and fields."""
    BINDINGS = [
        *bind("step", "run", "pause", "changes", next="next trap"),
        *bind("language", "take_over", "player", show=False),
    ]
    SECONDS_A_STEP = 6.0
    AUTO_FOCUS = "#tour"

    def __init__(self, scenario: Scenario) -> None:
        super().__init__()
        self._scenario, self._traps = scenario, demo.traps_of(scenario)
        self._trap = self._slide = 0
        self._slides = demo.slides(scenario, self._traps[0])
        self._details = False
        self._stage = TextPanel(title="left", id="left"), TextPanel(title="right", id="right")

    def compose(self) -> ComposeResult:
        yield self.bar
        with _Tour(id="tour"):
            yield Static(id="words")
            yield Container(*self._stage, id="sides")
        yield self._buttons()
        yield KeyFooter()

    def _buttons(self) -> ButtonBar:
        labels = _BUTTONS if self._scenario.lang == "it" else _BUTTONS | {"language": "G Italian"}
        offered = [action for action in labels if self.check_action(action, ())]
        return ButtonBar(*(action_button(labels[action], action) for action in offered))

    def on_mount(self) -> None:
        self.go_to(0)

    @on(_Tour.Resized)
    def _fit(self) -> None:
        self.go_to(self._slide)

    def position(self) -> tuple[int, int]:
        return self._slide, len(self._slides)

    def go_to(self, step: int) -> None:
        if step != self._slide:
            self.query_one("#tour").scroll_home(animate=False)
        self._slide, slide, scenario = step, self._slides[step], self._scenario
        trap = line(self._traps[self._trap].label)
        if len(self._traps) > 1:
            trap += f" ({self._trap + 1} of {len(self._traps)})"
        self.bar.titled(f"{line(scenario.task.id)} demo", trap, line(scenario.task.title))
        dots = Content.assemble(("● " * (step + 1), ACCENT), ("○ " * (len(self._slides) - step - 1), DIM))
        brief = styled(f"{step + 1}/{len(self._slides)}")
        self.bar.status.update(brief if self.has_class("-tiny") else dots + self.pace)
        for button in self.query("ButtonBar Button"):
            button.set_class(
                button.name in (("step",) if step + 1 < len(self._slides) else ("take_over", "player")), "-primary"
            )
        self._show(slide)

    def _show(self, slide: Slide) -> None:
        """Draws the slide's words, and gives its pictures or tables the lines that are left."""
        width, height = self.size.width - 4, self.query_one(_Tour).size.height
        words = stage.words(slide, width, large=self.has_class("-tall") and not self._details)
        self.query_one("#words", Static).update(words)
        height -= len(words.split(allow_blank=True)) + self.has_class("-tall")
        stacked = False
        panels: list[tuple[str, Drawing]]
        if slide.kind == "request":
            drawing = partial(details.request, self._scenario) if self._details else partial(stage.request, slide)
            panels = [("What the player is given", drawing)]
        elif slide.has_pictures and not self._details:
            stacked = len(slide.routes) > 1 and stage.fit_stacked(slide, width - 1, height // 2 - _BORDER)
            room = None if self.has_class("-tiny") else height // (1 + stacked) - _BORDER
            panels = [(route.title, partial(stage.route, slide, route, room)) for route in slide.routes]
        elif slide.kind == "data":
            panels = [("What a player can read", partial(details.data, self._scenario, slide.exhibits))]
        else:
            draw = details.verdict if slide.kind == "verdicts" else details.route
            panels = [(route.title, partial(draw, route)) for route in slide.routes]
        self.query_one("#sides").set_class(stacked, "-stacked")
        self._stage[1].display = len(panels) > 1
        for panel, (title, shown) in zip(self._stage, panels, strict=False):
            panel.border_title = styled(title)
            panel.draw(shown)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "language":
            return in_other_language(self._scenario) is not None
        return len(self._traps) > 1 if action == "next" else super().check_action(action, parameters)

    def action_next(self) -> None:
        self._trap = (self._trap + 1) % len(self._traps)
        self._slides = demo.slides(self._scenario, self._traps[self._trap])
        self.go_to(1)

    def action_changes(self) -> None:
        self._details = not self._details
        self.go_to(self._slide)

    async def action_language(self) -> None:
        self._scenario = in_other_language(self._scenario) or self._scenario
        self.banco.lang = self._scenario.lang
        self._slides = demo.slides(self._scenario, self._traps[self._trap])
        await self.query_one(ButtonBar).remove()
        await self.mount(self._buttons(), before=self.query_one(KeyFooter))
        self.go_to(self._slide)
        self.refresh_bindings()

    def action_take_over(self) -> None:
        self.banco.play(self._scenario)

    def action_player(self) -> None:
        pick_player(self.banco, partial(self.banco.play, self._scenario), "Who tries?")
