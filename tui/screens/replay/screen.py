"""The replay screen: the aligned calls above, and each side's picture and feedback below."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Literal

from textual.app import ComposeResult
from textual.cache import LRUCache
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from banco.envs.contract.errors import BancoError
from banco.sessions.core.forks import replayed_in_twin
from banco.sessions.core.languages import in_other_language
from banco.sessions.core.log import Log
from banco.sessions.debugging.forking import fork_for
from banco.sessions.debugging.pairing import counterpart, turn_at, turns_shared_with_twin
from banco.sessions.debugging.side_by_side import Row, SideBySide
from banco.sessions.players.config import player_of
from banco.sessions.store import listing
from banco.sessions.store.database import Store
from banco.sessions.store.search.hits import Hit
from banco.sessions.views import wording
from banco.sessions.views.english import English
from banco.sessions.views.safe_text import line
from banco.sessions.views.session import scenario_if_current
from banco.tui.output.styled import panels
from banco.tui.output.styled.basics import DIM, lines, styled
from banco.tui.output.styled.calls import View
from banco.tui.output.styled.marks import KEYS
from banco.tui.output.styled.session_lines import session_line
from banco.tui.screens.replay import sides
from banco.tui.screens.replay.pictures import PicturePair
from banco.tui.screens.replay.side_panel import SidePanel
from banco.tui.widgets.dialogs.basic import ChoiceDialog, TextDialog
from banco.tui.widgets.frame.button_bar import ButtonBar
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import action_button
from banco.tui.widgets.frame.quick_lines import Wrapped
from banco.tui.widgets.frame.scrolling_text import ScrollingText
from banco.tui.widgets.frame.stepper import Stepper
from banco.tui.widgets.keys import READING, bind
from banco.tui.widgets.review.mark_keys import ReviewKeys
from banco.tui.widgets.review.page_export import save_sessions_page
from banco.tui.widgets.review.selection import ReviewTarget
from banco.tui.widgets.review.task_export import save_task_file
from banco.tui.widgets.textual_internals import LongOptionList

_MAX_OTHERS = 200
_MIN_WIDTH_FOR_COLUMNS = 72  # columns
_STACKED_HEIGHT = 16  # lines
_SECONDS_TO_PAINT = 0.03
_BUTTONS = {"close": "Close", "back": "← Back", "step": "Next →", "gloss": "g English", "language": "G Both languages"}


class ReplayScreen(Stepper, ReviewKeys):
    """Steps through two sessions of one task, with their calls aligned in rows."""

    HELP = """Two sessions of one task, with their calls lined up. Between them, = marks the same call with the same
        result, ≈ the same call with another result, and ≠ a different call. A call and its translation count as
        the same. An explanation that a player was not given is dimmed. Nobody played a side that is marked as replayed:
        it shows the same calls run in the other twin, or in the other language. The two pictures are on one scale."""
    BINDINGS = [
        *bind("step", "run", "pause", next="difference"),
        *bind("changes", "next_ko", "next_wrong", "other", world="states"),
        *bind("page", "twin", "language", "gloss", "raw", "brief", "save_task", show=False),
        *READING,
    ]
    AUTO_FOCUS = "#rows"
    SIDE_BY_SIDE = True

    def __init__(self, left: Log, right: Log, right_first: bool = False) -> None:
        """Aligns two sessions. `right_first` says that the right one is the session that the user opened."""
        super().__init__()
        self._right_first = right_first
        self.pair = SideBySide(left, right)
        self._scenarios = [scenario_if_current(log) if self.pair.problem else None for log in self.pair.logs]
        self._pictures = PicturePair(self._scenarios, self.pair.logs)
        self._drawn: LRUCache[Hashable, Content] = LRUCache(256)
        self._raw = False
        self._wants_fields: bool | None = None
        self._side_height = _STACKED_HEIGHT
        self._request = ScrollingText("request", "the whole request")
        self._rows = LongOptionList(id="rows", classes="panel")
        self._sides = SidePanel(title="left", id="left"), SidePanel(title="right", id="right")

    @classmethod
    def of(cls, store: Store, log: Log, other: Log | None = None) -> "ReplayScreen":
        """Returns the replay of `log` beside `other` or, without one, beside its other twin, with base on the left."""
        if other:
            return cls(log, other)
        other = counterpart(store, log)
        return cls(other, log, right_first=True) if log.item.feedback != "full" else cls(log, other)

    def compose(self) -> ComposeResult:
        log = self.pair.logs[0]
        yield self.bar.titled(wording.problem(log.item), line(log.item.world), "replay")
        with VerticalScroll(id="tour", can_focus=False):
            yield self._request
            yield self._rows
            yield Horizontal(*self._sides, id="sides")
        if (played := self._played_alone) and not self._in_two_languages:
            with Horizontal(id="offer", classes="buttons"):
                if played.first_ko_turn:
                    yield action_button("m Play on in the twin from the first ko", "twin", primary=True)
                    yield Static(styled("nobody has played that side", DIM))
                else:
                    yield action_button("m Play the twin", "twin", primary=True)
                    yield Static(styled("with no ko, the twins are the same", DIM))
        offered = (action for action in _BUTTONS if self.check_action(action, ()))
        yield ButtonBar(*(action_button(_BUTTONS[action], action) for action in offered))
        yield KeyFooter()

    def on_mount(self) -> None:
        self._rows.border_title = sides.prefix(self.pair)
        self._rows.border_subtitle = styled(KEYS, DIM)
        for panel, log in zip(self._sides, self.pair.logs, strict=True):
            panel.border_title, panel.border_subtitle = sides.title(self.pair, log), sides.totals(log)
        self.screen_layout_refresh_signal.subscribe(self, lambda _: self._fit_sides())

    def review_targets(self) -> list[ReviewTarget]:
        row, ids = self.pair.rows[self.position()[0]], [log.id for log in self.pair.logs]
        stored = {summary.id for summary in listing.page(self.banco.store, listing.Filter(ids=ids))}
        if not stored:
            raise BancoError("Neither side is stored, so there is nothing to mark.")
        targets = [
            ReviewTarget(log, turn_at(log, row, side), side.number is not None, name)
            for log, side, name in zip(self.pair.logs, row.sides, ("left", "right"), strict=True)
            if log.id in stored
        ]
        if len(stored) == 1:
            return [targets[0]._replace(side="")]
        return targets[::-1] if self._right_first else targets

    def show_marks(self) -> None:
        if self.pair.logs[0].id == self.pair.logs[1].id:
            self.pair.logs[1].marks = self.pair.logs[0].marks
        self._drawn.clear()
        self.on_resize()

    def on_resize(self) -> None:
        self._show_request()
        here, width = self.position()[0], max(self.size.width - 5, 10)
        row = sides.row
        if self.size.width < _MIN_WIDTH_FOR_COLUMNS:
            row, width = sides.stacked_row, width - 1  # the whole page has a scrollbar too
        self._rows.set_options(Wrapped.of(row(self.pair, index, width)) for index in range(len(self.pair.rows)))
        self.go_to(here)

    def position(self) -> tuple[int, int]:
        return self._rows.highlighted or 0, len(self.pair.rows)

    def go_to(self, step: int) -> None:
        with self._rows.prevent(OptionList.OptionHighlighted):
            self._rows.highlighted = step
        for index, panel in enumerate(self._sides):
            panel.show(partial(self._side, step, index))
        self.bar.status.update(styled(self.pace), layout=len(self.pace) != self.bar.status.size.width)
        if self._pictures.exists:
            self.set_timer(_SECONDS_TO_PAINT, self._draw_ahead)

    def _side(self, step: int, index: int, width: int) -> Content:
        """Returns a panel's text at a row. It is kept, since people step back and forth over the same rows."""
        key = step, index, width, self._side_height, self._raw, self._glosses, self._shows_fields
        if key not in self._drawn:
            self._drawn[key] = self._draw_side(self.pair.rows[step], index, width)
        return self._drawn[key]

    def _draw_side(self, row: Row, index: int, width: int) -> Content:
        """Draws the left or the right panel at a row: with the picture if there is one, or else the changed fields."""
        log, side = self.pair.logs[index], row.sides[index]
        view = View(raw=self._raw, withheld=True, judged=True, gloss=self._glosses, scenario=self._scenarios[index])
        if pictures := self._pictures_at(row):
            return sides.pictured(log, row, side, view, pictures[index], self._side_height, width)
        return sides.detail(log, row, side, view, width)

    def _pictures_at(self, row: Row) -> Sequence[Content]:
        """Returns both pictures at the width of the left panel, which is the narrower if the window's is odd."""
        width, height = self._sides[0].content_size.width - 1, sides.picture_height(self._side_height)
        return () if self._shows_fields else self._pictures.at(row, width, height, self._glosses)

    def _draw_ahead(self) -> None:
        """Draws the next row's panels while the user reads this one's, so that a step does not wait for pictures."""
        here, steps = self.position()
        for index, panel in enumerate(self._sides if here + 1 < steps else ()):
            self._side(here + 1, index, max(panel.content_size.width - 1, 10))

    def _fit_sides(self) -> None:
        """Draws the sides again if their panels have another height. Stacked sides grow with their text instead."""
        height = _STACKED_HEIGHT if self.has_class("-tiny") else self._sides[0].content_size.height
        if height != self._side_height:
            self._side_height = height
            self.go_to(self.position()[0])

    def go_to_hit(self, log: Log, hit: Hit) -> None:
        """Moves to the row of a search hit. A hit in a turn with no call goes to the next call, or to the last row."""
        self.on_resize()  # the rows may not be listed yet
        side, rows = 0 if self.pair.logs[0].id == log.id else 1, self.pair.rows
        call = hit.call or 1 + sum(len(turn.steps) for turn in log.turns if turn.turn < (hit.turn or 0))
        self.go_to(next((index for index, row in enumerate(rows) if row.sides[side].number == call), len(rows) - 1))

    def on_option_list_option_highlighted(self) -> None:
        self.go_to(self.position()[0])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        scenario = None if self._in_two_languages else self._scenarios[0]
        match action:
            case "world":
                return self.pair.problem is not None
            case "changes":
                return self._pictures.exists
            case "gloss":
                return scenario is not None and English.of(scenario, gloss=True).gloss is not None
            case "language":
                return scenario is not None and in_other_language(scenario) is not None
            case "twin":
                return self._played_alone is not None and not self._in_two_languages
        return super().check_action(action, parameters)

    def action_next(self) -> None:
        self._jump("difference", "The two sides do not differ.")

    def action_next_ko(self) -> None:
        self._jump("ko", "Neither side met a ko.")

    def action_next_wrong(self) -> None:
        self._jump("wrong", "Neither side made a wrong call.")

    def action_raw(self) -> None:
        self._raw = not self._raw
        self.go_to(self.position()[0])

    def action_changes(self) -> None:
        self._wants_fields = not self._shows_fields
        self.go_to(self.position()[0])

    def action_gloss(self) -> None:
        self.banco.gloss = not self.banco.gloss
        self._show_request()
        self.go_to(self.position()[0])

    def action_world(self) -> None:
        row = self.pair.rows[self.position()[0]]
        self.app.push_screen(TextDialog("The two states at this row", partial(sides.states, self.pair, row)))

    def action_read_request(self, by: int) -> None:
        self._request.move(by)

    def action_brief(self) -> None:
        self.app.push_screen(TextDialog("What the player was told", partial(sides.briefs, self.pair)))

    def action_twin(self) -> None:
        if log := self._played_alone:
            spec = player_of(log, self.banco.named)
            at = turns_shared_with_twin(log)
            self.banco.debug_session(fork_for(spec, log, at, twin=True), spec, instead=True)

    def action_language(self) -> None:
        """Opens the session beside its own calls in the other language, with Italian on the left."""
        log = self._played_alone or self.pair.logs[self._right_first]
        if log.item.lang == "it":
            self.app.push_screen(ReplayScreen(log, replayed_in_twin(log, lang="en")))
        else:
            self.app.push_screen(ReplayScreen(replayed_in_twin(log, lang="it"), log, right_first=True))

    def action_page(self) -> None:
        save_sessions_page(self.app, self.pair.played)

    def action_save_task(self) -> None:
        """Saves the session that passed or, if both or neither did, the first."""
        save_task_file(self.app, max(self.pair.played, key=lambda log: log.outcome is True))

    def action_other(self) -> None:
        store, kept = self.banco.store, self._played_alone or self.pair.logs[0]
        others = listing.same_problem_sessions(store, kept, _MAX_OTHERS)
        if not others:
            raise BancoError(f"No other session of {kept.item.task} is stored.")
        options = [(session_line(summary, 70), summary.id) for summary in others]
        dialog = ChoiceDialog(f"Beside {kept.id}", options)
        dialog.ask(lambda session_id: self.app.switch_screen(ReplayScreen(kept, store.load(session_id))))

    @property
    def _played_alone(self) -> Log | None:
        """The session that was really played, if the other side only replays its calls."""
        played = [log for log in self.pair.logs if log.provenance.origin != "replayed"]
        return played[0] if len(played) == 1 else None

    @property
    def _shows_fields(self) -> bool:
        """Whether the changed fields take the pictures' place. Stacked sides start so, to keep both kos in view."""
        return self.has_class("-tiny") if self._wants_fields is None else self._wants_fields

    @property
    def _in_two_languages(self) -> bool:
        return self.pair.logs[0].item.lang != self.pair.logs[1].item.lang

    @property
    def _glosses(self) -> bool:
        """Whether to gloss the Italian, which is needless beside an English side."""
        return self.banco.gloss and not self._in_two_languages

    def _jump(self, what: Literal["difference", "ko", "wrong"], otherwise: str) -> None:
        step = self.pair.find(what, self.position()[0])
        if step is None:
            self.notify(otherwise)
        else:
            self.go_to(step)

    def _show_request(self) -> None:
        """Lays the request out in few enough rows to leave room for the pictures."""
        width, height = max(self.app.size.width - 3, 10), max(self.app.size.height // 6, 4)
        if self.pair.problem and all(self._scenarios):
            scenario = max(filter(None, self._scenarios), key=lambda each: each.lang == "it")
            standard = panels.request(scenario, self.banco.gloss or self._in_two_languages, width, height)
        else:
            standard = lines(map(styled, dict.fromkeys(log.brief.prompt for log in self.pair.logs)))
        reworded = (panels.logged_request(log) for log in self.pair.logs if log.other_words)
        self._request.show_rows(next(reworded, standard).wrap(width), width, height)
