"""Dialogs for choosing a player and for setting up a model or a user's own agent."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from textual.app import App
from textual.content import Content
from textual.widgets import OptionList

from banco.envs.catalog.registry import worlds
from banco.envs.contract.errors import BancoError, UsageError
from banco.sessions.debugging.forking import can_continue, require_continuable
from banco.sessions.locations import me
from banco.sessions.players.config import resolve
from banco.sessions.players.spec import DEFAULT_TIMEOUT, PlayerSpec, Price
from banco.sessions.players.vendors import VENDORS
from banco.sessions.views import wording
from banco.sessions.views.typed_values import optional_setup, whole_number
from banco.tui.output.styled.basics import DIM, OK, WARN, fitted, styled
from banco.tui.widgets.dialogs.basic import ChoiceDialog, FormDialog
from banco.tui.widgets.keys import bind
from banco.tui.widgets.services import Services

_BOTS = {
    "oracle": "reads, then solves",
    "hasty": "acts first, learns from a ko",
    "shortcut": "follows a fixed rule",
    "noop": "does nothing",
}
# For each kind of own agent: its note in the list, the label of its field, and the lead of its form.
_AGENTS = {
    "cmd": (
        "your own agent, as a command",
        "command",
        "Banco starts the command for each session, with no shell.\nFor example: python my_agent.py",
    ),
    "python": (
        "your own agent, as a function",
        "FILE:FUNCTION",
        "Banco calls the function for each turn.\nFor example: my_agent.py:play",
    ),
    "attach": (
        "your own agent, started by hand",
        "name",
        "Banco shows a line to paste in another terminal, and waits. The sessions are stored under this name.",
    ),
}


class _Players(ChoiceDialog[PlayerSpec]):
    """The list of players. An entry with no model stands for a provider, and leads to the form."""

    HINT = "enter choose · ^r probe · esc cancel"
    BINDINGS = bind("probe")

    def action_probe(self) -> None:
        spec = self._options[self.query_one(OptionList).highlighted or 0][1]
        if spec and spec.model:
            probe(self.app, [spec])
        else:
            self.answer(spec)  # a provider has no model to probe until its form is filled in


class _PlayerForm(FormDialog[PlayerSpec]):
    """The form for a player's name and settings."""

    HINT = "enter confirm · ^r probe · esc cancel"
    BINDINGS = bind("probe")

    def action_probe(self) -> None:
        if spec := self.typed():
            probe(self.app, [spec])


def probe(app: App[Any] | Services, specs: Sequence[PlayerSpec], then: Callable[[None], None] | None = None) -> None:
    """Opens a dialog that tests each model with one small request, and calls `then` when it closes."""
    from banco.tui.widgets.dialogs.probe import ProbeDialog

    if attached := [spec.name for spec in specs if spec.provider == "attach"]:
        raise BancoError(f"{attached[0]} is started by hand, so it cannot be probed.")
    app.push_screen(ProbeDialog(specs), then)


def pick_player(
    app: Services,
    chosen: Callable[[PlayerSpec], None],
    title: str = "Who plays?",
    among: Callable[[PlayerSpec], bool] = lambda _: True,
    lead: str = "",
) -> None:
    """Asks who plays, and calls `chosen` with the answer.

    It offers the user, the bots, the players that are in the config file or were used earlier, each provider and
    each kind of own agent. `among` narrows that list, and `lead` is shown above it.
    """

    def picked(spec: PlayerSpec) -> None:
        if spec.model:
            chosen(_with_known_tools(spec.as_on_disk()))
        else:
            (_agent_form if spec.is_agent else _model_form)(app, spec.provider).ask(remember)

    def remember(spec: PlayerSpec) -> None:
        app.named[spec.name] = spec
        chosen(spec)

    specs = [*map(PlayerSpec.parse, [me(), *(f"bot:{bot}" for bot in _BOTS)]), *app.named.values()]
    specs += [PlayerSpec(f"{provider}:…", provider, "") for provider in (*_AGENTS, *VENDORS)]
    _Players(title, [(_row(spec), spec) for spec in specs if among(spec)], lead).ask(picked)


def with_continuing_player(
    app: Services,
    spec: PlayerSpec,
    chosen: Callable[[PlayerSpec], None],
    title: str,
    among: Callable[[PlayerSpec], bool] = can_continue,
) -> None:
    """Calls `chosen` with `spec` if it can play continuations. Otherwise it says why not, and asks for another."""
    try:
        require_continuable(spec)
    except BancoError as refusal:
        pick_player(app, chosen, title, among, why_another(spec, refusal))
    else:
        chosen(spec.as_on_disk()) if among(spec) else pick_player(app, chosen, title, among)


def why_another(spec: PlayerSpec, refusal: BancoError) -> str:
    """Explains why a session's own agent is not offered. The refusal for a stored function would name flags."""
    if spec.runs_own_loop and isinstance(refusal, UsageError):
        return str(refusal)
    return f"A stored session never says which code to run: to go on with {spec.name}, choose it again."


def _with_known_tools(spec: PlayerSpec) -> PlayerSpec:
    """Returns `spec` after checking that its set-up names only existing tools, in any world since tasks can change."""
    if spec.setup:
        spec.setup.require_tools(worlds())
    return spec


def _row(spec: PlayerSpec) -> Content:
    if spec.unusable:
        note = styled("its set-up cannot be read", WARN)
    elif spec.is_agent:
        note = styled(_AGENTS[spec.provider][0], DIM)
    elif not spec.is_model:
        note = styled(_BOTS[spec.model] if spec.provider == "bot" else "you", DIM)
    elif spec.missing_key:
        note = styled(f"no key: set {spec.missing_key}", WARN)
    else:
        note = styled("ready" if spec.model or VENDORS[spec.provider].needs_key else "needs no key", OK)
    return Content.assemble(fitted(styled(wording.player(spec.name)), 32), " ", note)


def _agent_form(app: Services, provider: str) -> FormDialog[PlayerSpec]:
    def read(typed: str, timeout: str) -> PlayerSpec:
        if not typed.strip():
            raise BancoError(f"Type the {label}.")
        spec = resolve(f"{provider}:{typed.strip().removeprefix(f'{provider}:')}", app.named)
        spec = replace(spec, timeout=float(whole_number(timeout, "The time-out", 1, 10_000_000)))
        spec.require_ready()
        return spec

    _, label, lead = _AGENTS[provider]
    return _PlayerForm("Your own agent", lead, {label: "", "time-out, s": f"{DEFAULT_TIMEOUT:g}"}, read)


def _model_form(app: Services, provider: str) -> FormDialog[PlayerSpec]:
    def read(model: str, url: str, cap: str, effort: str, temperature: str, price: str, setup: str) -> PlayerSpec:
        if not model.strip():
            raise BancoError("Type the model's name.")
        try:
            temperature_value = float(temperature) if temperature.strip() else None
        except ValueError:
            raise BancoError("A temperature is a number such as 0.7.") from None
        spec = replace(
            resolve(f"{provider}:{model}", app.named),
            base_url=url.strip() if url.strip() not in ("", VENDORS[provider].base_url) else None,
            max_tokens=whole_number(cap, "The output cap", 1, 10_000_000) if cap.strip() else None,
            effort=effort.strip().lower() or None,
            temperature=temperature_value,
            price=Price.parse(price) if price.strip() else None,
        )
        spec = spec.with_setup(optional_setup(setup))
        spec.require_ready()
        return _with_known_tools(spec)

    fields = {"model": VENDORS[provider].example, "base URL": VENDORS[provider].base_url}
    fields |= dict.fromkeys(["output cap", "effort", "temperature", "price IN,OUT", "set-up file"], "")
    return _PlayerForm(
        f"A model on {provider}", "Only the model is required. A price is dollars per million tokens.", fields, read
    )
