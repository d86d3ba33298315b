"""The Tasks tab, which lists the worlds and their tasks with the chosen player's results."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Button, OptionList
from textual.widgets.button import ButtonVariant
from textual.widgets.option_list import Option

from banco.envs.catalog.item import Item, feedback_name
from banco.envs.catalog.registry import Scenario, scenario, titles_of, worlds
from banco.envs.contract.errors import BancoError
from banco.envs.contract.results import LANGUAGE_NAMES, Feedback
from banco.envs.contract.surprises import SURPRISES, Surprise
from banco.sessions.core.languages import in_language_if_possible
from banco.sessions.locations import me
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.views import wording
from banco.sessions.views.english import English
from banco.sessions.views.level_progress import LevelProgress, is_ladder
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import WARN, lines, styled
from banco.tui.screens.home import task_details
from banco.tui.screens.home.task_levels import level_line, passes_of, score
from banco.tui.widgets.frame.fitted_text import TextPanel
from banco.tui.widgets.frame.page import Pane
from banco.tui.widgets.keys import READING, bind, enter
from banco.tui.widgets.lists.option_lists import BrowsingList, Row

_NEXT_FEEDBACK: dict[Feedback, Feedback] = {"full": "none", "none": "cause", "cause": "code", "code": "full"}
"""The order in which `m` goes through the amounts of feedback. Muto follows base, as those are the usual two."""


class TasksPane(Pane):
    """The list of tasks, beside what there is to know of the chosen one and the options for playing it."""

    BINDINGS = [
        enter("play", "play", "Play this task"),
        *bind("gloss", "reveal"),
        # Each of these has its button.
        *bind("feedback", "player", "blind", "harder", "easier", "surprise", "language", show=False),
        *READING,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._worlds = worlds(search=False)
        self._spec = PlayerSpec.parse(me())
        self._blind = self._reveal = False
        self._feedback: Feedback = "full"
        self._progress = LevelProgress()
        self._tally_by_player: Callable[[Item], task_details.PlayerResults] | None = None
        self._surprise: Surprise | None = None
        self._list = BrowsingList(classes="panel main")
        self._list.border_title = "Tasks"
        self._detail = TextPanel(early=True)

    def compose(self) -> ComposeResult:
        with Container(id="tasks"):
            yield self._list
            with Vertical(id="detail", classes="panel"):
                yield self._detail
                with Container(id="choices"):
                    for action, label in self._choices().items():
                        variant: ButtonVariant = "primary" if action == "play" else "default"
                        yield Button(label, variant, name=action, compact=True, classes="choice")

    def on_mount(self) -> None:
        self._fill()
        self.watch(self._detail, "show_vertical_scrollbar", self._offer_more, init=False)

    def _offer_more(self, overflows: bool) -> None:
        self.query_one("#detail").border_subtitle = "shift+↓ more" if overflows else None

    def on_resize(self) -> None:
        self._list.scroll_to_highlight()
        self._describe()

    def reload(self) -> None:
        from banco.sessions.store.listing import tally, tally_by_player

        self._worlds = worlds()
        self._tally_by_player = cache(partial(tally_by_player, self.banco.store))
        self.refresh_bindings()  # a demo may have changed the language
        self._progress.update(tally(self.banco.store, self._spec.name, self._surprise))
        self._fill()

    @property
    def _chosen(self) -> Scenario:
        option = self._list.highlighted_option
        task = scenario(option.id if option and option.id else self._worlds[0].task_ids[0])
        task = in_language_if_possible(task, self.banco.lang).with_feedback(self._feedback)
        return task.at_level(self._progress.level(task))

    @property
    def _scored(self) -> tuple[Feedback, Feedback]:
        """The amounts of feedback whose results are listed. A cause or a code takes the column of base."""
        return "full" if self._feedback == "none" else self._feedback, "none"

    @on(Button.Pressed)
    async def _press(self, event: Button.Pressed) -> None:
        self._list.focus()
        self.call_later(self.app.run_action, event.button.name or "", self)

    def action_play(self) -> None:
        self.banco.play(self._chosen.with_surprise(self._surprise), self._spec, self._blind)

    def action_read_request(self, direction: int) -> None:
        self._detail.scroll_relative(y=direction * max(self._detail.size.height - 1, 1), animate=False)

    def action_feedback(self) -> None:
        self._feedback = _NEXT_FEEDBACK[self._feedback]
        self._fill()

    def action_language(self) -> None:
        self.banco.lang = "en" if self.banco.lang == "it" else "it"
        self._fill()
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "gloss" or self.banco.lang == "it"

    def action_harder(self) -> None:
        self._progress.move(self._chosen, +1)
        self._fill()

    def action_easier(self) -> None:
        self._progress.move(self._chosen, -1)
        self._fill()

    def action_surprise(self) -> None:
        choices = [None, *SURPRISES]
        self._surprise = choices[(choices.index(self._surprise) + 1) % len(choices)]
        self.reload()

    def action_blind(self) -> None:
        self._blind = not self._blind
        self._describe()

    def action_reveal(self) -> None:
        self._reveal = not self._reveal
        self._describe()

    def action_gloss(self) -> None:
        self.banco.gloss = not self.banco.gloss
        self._fill()

    def action_player(self) -> None:
        from banco.tui.widgets.dialogs.player_picker import pick_player  # the first frame does not wait for dialogs

        def chosen(spec: PlayerSpec) -> None:
            self._spec = spec
            self.reload()

        pick_player(self.banco, chosen)

    def _fill(self) -> None:
        scope = " in English" if self.banco.lang == "en" else ""
        scope += f" with surprise {self._surprise}" if self._surprise else ""
        self._list.border_title = f"Tasks · results{scope}" if scope else "Tasks"
        options, cursor = [], self._list.highlighted or 1
        for world in self._worlds:
            heading = partial(task_details.heading, world.title or world.id, self._scored)
            options.append(Option(Row(heading), disabled=True))
            options += [Option(Row(partial(self._row, id, title)), id) for id, title in titles_of(world).items()]
        self._list.set_options(options)
        self._list.highlighted = cursor
        self._describe()

    def _row(self, task_id: str, title: str, width: int) -> Content:
        """Draws a task's line. A task is imported only if it has no title, or a result or a level to show."""
        level, scores = 0, [passes_of(0, 0)] * len(self._scored)
        if not (title and self._progress.is_untouched(task_id)):
            base = in_language_if_possible(scenario(task_id), self.banco.lang)  # another level would be generated
            title = title or English.of(base, self.banco.gloss).request_gloss(base) or base.prompt
            level = 0 if is_ladder(base) else self._progress.level(base)
            scores = [score(self._progress, base.with_feedback(feedback)) for feedback in self._scored]
        name = Content.assemble((wording.task(task_id, level), "bold"), "  ", line(title, 300))
        return task_details.scored_row(name, scores, width)

    @on(OptionList.OptionHighlighted)
    def _describe(self) -> None:
        chosen = self._chosen
        if self._list.highlighted == 1:
            self._list.scroll_home(animate=False)
        self.query_one("#detail").border_title = styled(line(f"{wording.item(chosen.item)} · {chosen.env}"))
        self._detail.draw(self._drawing)
        self._detail.scroll_home(animate=False)
        for button, label in zip(self.query(Button), self._choices().values(), strict=True):
            button.label = label

    def _choices(self) -> dict[str, Content | str]:
        """Returns the label of each option button, by the action that it runs."""
        no_key = styled(" no key", WARN) if self._spec.missing_key else ""
        twin = f"m twin: {feedback_name(self._feedback)}, {wording.FEEDBACK_CHOICES[self._feedback]}"
        view = "u view: blind, as a model sees" if self._blind else "u view: open, with the picture"
        if self.screen.has_class("-tiny"):
            twin, view = twin.partition(",")[0], view.partition(",")[0]
        chosen = self._chosen
        level = f"< > level: {chosen.level} of {chosen.levels[-1]}" if chosen.level else "< > level: 0, as published"
        language = LANGUAGE_NAMES[chosen.lang] + ("" if chosen.lang == self.banco.lang else ", the only one")
        return {
            "feedback": twin,
            "player": Content.assemble("p player: ", wording.player(self._spec.name), no_key),
            "blind": view,
            "harder": level if len(chosen.levels) > 1 else f"    level: {chosen.level}, the only one",
            "surprise": f"* surprise: {self._surprise or 'none'}",
            "language": f"G language: {language}",
            "play": styled(f"⏎ Play {self._what_enter_plays(chosen)}"),
        }

    def _what_enter_plays(self, chosen: Scenario) -> str:
        """Names the item and the player, as in "T2 L1 muto en, yourself, blind"."""
        item = " ".join([wording.variant(chosen.item), wording.twin(chosen.item), self._surprise or ""]).strip()
        who = "yourself" if self._spec.name == me() else f"by {wording.player(self._spec.name)}"
        return f"{item}, {who}" + (", blind" if self._blind else "")

    def _drawing(self, width: int) -> Content:
        """Draws the chosen task's levels, request, results and world and, if revealed, its goal."""
        chosen = self._chosen
        try:
            problem = chosen.problem
        except BancoError as error:  # a user's own world may fail to generate a level
            return styled(error, WARN)
        parts = [
            task_details.request(chosen),
            task_details.results(chosen, self._results(chosen), self._spec.name, self._scored, width),
            task_details.world(chosen, self.banco.gloss, width),
        ]
        try:
            chosen.with_surprise(self._surprise)
        except BancoError as error:
            parts.insert(0, styled(error, WARN))
        if self._reveal:
            from banco.tui.output.styled.panels import goal  # it brings much of the play screen with it

            parts.insert(0, goal(problem, width, English.of(chosen, self.banco.gloss)))
        text = Content("\n\n").join(parts)
        return lines([level_line(self._progress, chosen), text]) if is_ladder(chosen) else text

    def _results(self, task: Scenario) -> task_details.PlayerResults:
        """Returns every player's results on a task. There are none in the first frame, which waits for no database."""
        return self._tally_by_player(replace(task.item, surprise=self._surprise)) if self._tally_by_player else {}
