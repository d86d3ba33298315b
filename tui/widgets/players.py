"""Choosing who plays."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from textual.content import Content

from banco.envs.errors import BancoError
from banco.sessions.locations import me
from banco.sessions.players.config import resolve
from banco.sessions.players.spec import VENDORS, PlayerSpec, Price
from banco.tui import words
from banco.tui.render import DIM, OK, WARN, fitted, styled
from banco.tui.widgets.dialogs import Ask, Choose, whole_number

if TYPE_CHECKING:
    from banco.tui.app import Banco

_BOTS = {"oracle": "reads, then solves", "hasty": "acts first, learns from a ko", "noop": "does nothing"}
_EXAMPLES = {"anthropic": "claude-haiku-5-5", "openai": "gpt-6-luna", "deepseek": "deepseek-flash"}


def pick_player(app: "Banco", chosen: Callable[[PlayerSpec], None], title: str = "Who plays?") -> None:
    """Offers you, the bots, the players of the config file or already used, and each provider."""

    def picked(spec: PlayerSpec | None) -> None:
        if spec is None:
            return
        if spec.model:
            chosen(spec)
        else:
            app.push_screen(_model_form(app, spec.provider), remember)

    def remember(spec: PlayerSpec | None) -> None:
        if spec:
            app.named[spec.name] = spec
            chosen(spec)

    specs = [*map(PlayerSpec.parse, [me(), *(f"bot:{bot}" for bot in _BOTS)]), *app.named.values()]
    specs += [PlayerSpec(f"{provider}:…", provider, "") for provider in VENDORS]
    app.push_screen(Choose(title, [(_row(spec), spec) for spec in specs]), picked)


def _row(spec: PlayerSpec) -> Content:
    if not spec.is_model:
        note = styled(_BOTS[spec.model] if spec.provider == "bot" else "you", DIM)
    elif spec.lacks_key:
        note = styled(f"no key: set {spec.key_variable}", WARN)
    else:
        note = styled("ready" if spec.model or VENDORS[spec.provider].needs_key else "needs no key", OK)
    return Content.assemble(fitted(styled(words.player(spec.name)), 32), " ", note)


def _model_form(app: "Banco", provider: str) -> Ask[PlayerSpec]:
    def read(model: str, url: str, cap: str, effort: str, temperature: str, price: str) -> PlayerSpec:
        if not model.strip():
            raise BancoError("Type the model's name.")
        try:
            heat = float(temperature) if temperature.strip() else None
            rates = Price(*map(float, price.split(","))) if price.strip() else None
        except (ValueError, TypeError):
            raise BancoError("A temperature is a number such as 0.7, and a price is IN,OUT such as 2,10.") from None
        spec = replace(
            resolve(f"{provider}:{model}", app.named),
            base_url=url.strip() if url.strip() not in ("", VENDORS[provider].base_url) else None,
            max_tokens=whole_number(cap, "The output cap", 1, 10_000_000) if cap.strip() else None,
            effort=effort.strip().lower() or None,
            temperature=heat,
            price=rates,
        )
        spec.require_key()
        return spec

    fields = {"model": _EXAMPLES.get(provider, ""), "base URL": VENDORS[provider].base_url}
    fields |= dict.fromkeys(["output cap", "effort", "temperature", "price IN,OUT"], "")
    return Ask(
        f"A model on {provider}", "Only the model is required. A price is dollars per million tokens.", fields, read
    )
