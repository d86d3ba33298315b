"""The debugger's dialogs: breakpoints, forking, and playing several continuations."""

from collections.abc import Sequence
from functools import partial

from rich.segment import Segment
from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.strip import Strip
from textual.widgets import Button, SelectionList

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import BancoError
from banco.envs.contract.results import LANGUAGE_NAMES
from banco.envs.contract.tools import Tool
from banco.sessions.core.log import Log, Provenance
from banco.sessions.debugging.breakpoints import CONDITIONS, Breakpoints
from banco.sessions.debugging.fork_points import fork_point
from banco.sessions.debugging.forking import fork_for, fork_targets
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.views import wording
from banco.sessions.views.typed_values import whole_number
from banco.tui.output.styled.basics import DIM, styled
from banco.tui.widgets import keys
from banco.tui.widgets.dialogs.basic import ChoiceDialog, Dialog, FormDialog
from banco.tui.widgets.dialogs.player_picker import pick_player, why_another, with_continuing_player
from banco.tui.widgets.services import Services


class _Checklist(SelectionList[tuple[bool, str]]):
    """A list of check boxes. Each value is (whether it is a tool, its name)."""

    BINDINGS = keys.CHECKLIST

    def render_line(self, y: int) -> Strip:
        """Draws the box as [x] or [ ]. Textual always draws an X, and shows the state only by its colour."""
        strip, index = super().render_line(y), self.scroll_offset.y + y
        if index >= self.option_count:
            return strip
        _, _, _, gap, *label = strip
        box = "[x]" if self.get_option_at_index(index).value in self.selected else "[ ]"
        return Strip([Segment(box, gap.style), gap, *label]).apply_meta({"option": index})


class BreakpointDialog(Dialog[Breakpoints]):
    """Asks on which conditions, and before which tools, to stop."""

    HINT = "space toggle · enter confirm · esc cancel"

    def __init__(self, current: Breakpoints, tools: Sequence[Tool]) -> None:
        super().__init__("Stop…")
        self._list = _Checklist(
            *((Content(text), (False, name), name in current.conditions) for name, text in CONDITIONS.items()),
            *((styled(f"before {tool.name}"), (True, tool.name), tool.name in current.tools) for tool in tools),
            compact=True,
        )

    def body(self) -> ComposeResult:
        yield self._list
        yield Button("OK", "primary", compact=True)

    @on(Button.Pressed)
    def action_confirm(self) -> None:
        chosen = self._list.selected
        conditions, tools = (frozenset(name for is_tool, name in chosen if is_tool == kind) for kind in (False, True))
        self.answer(Breakpoints(conditions, tools))


def ask_fork(app: Services, log: Log, turns: int, spec: PlayerSpec) -> None:
    """Asks in which feedback or language, and with which player, to fork after `turns` turns, and opens the fork."""
    at = fork_point(log, turns)

    def start(player: PlayerSpec, target: Scenario) -> None:
        session = fork_for(player, log, at, False, Provenance("fork"), lang=target.lang, feedback=target.feedback)
        app.debug_session(session, player)

    def chosen(choice: tuple[Scenario, bool]) -> None:
        target, another = choice
        if another:
            pick_player(app, lambda player: start(player, target), among=lambda one: not (at and one.runs_own_loop))
        else:
            start(spec.as_on_disk(), target)

    kept = "turn" if at == 1 else wording.count(at, "turn")
    lead = f"A new session keeps the first {kept} and goes on. This one stays as it is."
    needs_another = False
    if spec.is_agent:
        try:
            spec.require_no_history(at)
            spec.require_confirmed()
        except BancoError as refusal:
            lead, needs_another = f"{lead}\n\n{why_another(spec, refusal)}", True

    targets, options = fork_targets(log), []
    for target in targets:
        where, note = _described(target, targets[0])
        for another in (True,) if needs_another else (False, True):
            who = f"with {'another player…' if another else wording.player(spec.name)}"
            options.append((Content.assemble(f"{where:12}", (f"{note:22}", DIM), styled(who)), (target, another)))
            where = note = ""
    ChoiceDialog(f"Fork after turn {at}", options, lead).ask(chosen)


def _described(target: Scenario, now: Scenario) -> tuple[str, str]:
    """Returns the name of a scenario to fork into, and a few words on how it differs from the session's own."""
    if target.lang != now.lang:
        return f"In {LANGUAGE_NAMES[target.lang]}", "the calls translated"
    return f"In {target.item.twin_name}", "as now" if target == now else wording.FEEDBACK_CHOICES[target.feedback]


def ask_how_often(app: Services, log: Log, turns: int, spec: PlayerSpec) -> None:
    """Asks how many continuations to play after `turns` turns, and opens the tree of forks, which plays them."""
    with_continuing_player(app, spec, partial(_ask_how_many, app, log, fork_point(log, turns)), "Which model or bot?")


def _ask_how_many(app: Services, log: Log, at: int, spec: PlayerSpec) -> None:
    from banco.sessions.debugging.lineage import MAX_CONTINUATIONS, max_requests  # these import the store

    def confirm(count: int) -> None:
        requests = f"up to {wording.count(max_requests(log, at, count), 'request')}, and more for retries"
        lead = f"{wording.player(spec.name)} will make {'no request' if spec.player.is_script else requests}."
        options = [(f"Play {wording.count(count, 'continuation')}", (log, at, spec, count)), ("Cancel", None)]
        ChoiceDialog(f"How often, from turn {at}?", options, lead).ask(partial(app.lineage, log.id))

    def read(text: str) -> int:
        spec.require_ready()
        return whole_number(text, "The number of continuations", 1, MAX_CONTINUATIONS)

    lead = f"{wording.player(spec.name)} goes on several times from turn {at}, and the tree shows how many pass."
    FormDialog(f"How often, from turn {at}?", lead, {"continuations": "8"}, read, "Next").ask(confirm)
