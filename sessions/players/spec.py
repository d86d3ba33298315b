"""A player's name and settings, as plain data that holds no key."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, cast
from urllib.parse import urlsplit

from banco.envs.errors import UsageError, nearest
from banco.sessions.players.contract import Fault

BOTS = ("oracle", "hasty", "noop")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True, slots=True)
class Vendor:
    base_url: str
    key_env: str
    needs_key: bool = True


VENDORS = {
    "anthropic": Vendor("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "openai": Vendor("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "openrouter": Vendor("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "deepseek": Vendor("https://api.deepseek.com", "DEEPSEEK_API_KEY"),
    "ollama": Vendor("http://127.0.0.1:11434/v1", "OLLAMA_API_KEY", needs_key=False),
    "local": Vendor("http://127.0.0.1:8080/v1", "LOCAL_API_KEY", needs_key=False),
}


@dataclass(frozen=True, slots=True)
class Price:
    """Dollars per million tokens. A cache price left out is the input price."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def __post_init__(self) -> None:
        if not all(part is None or 0 <= part <= 1e6 for part in asdict(self).values()):
            raise UsageError("A price is dollars per million tokens, from 0 to 1,000,000.")

    @classmethod
    def parse(cls, text: str) -> "Price":
        try:
            return cls(*map(float, text.split(",")))
        except (TypeError, ValueError):
            form = "IN,OUT[,CACHE_READ[,CACHE_WRITE]]"
            raise UsageError(f"A price is {form} in dollars per million tokens, such as 0.8,4.") from None


@dataclass(frozen=True, slots=True)
class PlayerSpec:
    """`name` is what sessions are filed under: `provider:model`, or a name from the config file."""

    name: str
    provider: str
    model: str
    base_url: str | None = None
    key_env: str | None = None
    max_tokens: int | None = None
    effort: str | None = None
    temperature: float | None = None
    price: Price | None = None
    retries: int = 4
    retry_delay: float = 1.0
    """Seconds before the first retry; it doubles each time."""

    def __post_init__(self) -> None:
        if self.effort is not None and self.effort not in EFFORTS:
            raise UsageError(f"Unknown effort {self.effort!r}. {nearest(self.effort, EFFORTS)}")
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise UsageError("A temperature is a number from 0 to 2.")
        if not (0 <= self.retries <= 100 and 0 <= self.retry_delay <= 3600):
            raise UsageError("Retries are a number from 0 to 100.")
        if self.base_url is not None:
            _check_url(self.base_url)

    @classmethod
    def parse(cls, text: str, also: Iterable[str] = ()) -> "PlayerSpec":
        """`also` holds other names to offer when `text` is not a player."""
        provider, _, model = (part.strip() for part in text.partition(":"))
        provider = provider.lower()
        if provider == "bot":
            model = model.lower()
        if not model or provider not in (*VENDORS, "bot", "human") or (provider == "bot" and model not in BOTS):
            forms = [
                *also,
                *(f"bot:{bot}" for bot in BOTS),
                *(f"{v}:{model or 'MODEL'}" for v in VENDORS),
                "human:NAME",
            ]
            raise UsageError(f"Unknown player {text!r}. {nearest(text, forms, limit=2)}")
        return cls(f"{provider}:{model}", provider, model)

    @classmethod
    def restore(cls, name: str, settings: Mapping[str, Any]) -> "PlayerSpec":
        """The inverse of `settings`."""
        provider, _, model = name.partition(":")
        types = {field.name: field.type for field in fields(cls)}
        given = {key: value for key, value in settings.items() if key in types}
        try:
            if "price" in given:
                given["price"] = Price(**given["price"])
            numbers = {key: float(given[key]) for key in ("temperature", "retry_delay") if type(given.get(key)) is int}
            if not all(isinstance(value, cast(type, types[key])) for key, value in (given | numbers).items()):
                raise TypeError
            return cls(**{"provider": provider, "model": model, **given, "name": name})
        except (TypeError, OverflowError) as error:
            raise UsageError(f"The stored settings of {name[:60]!r} are unusable; name a player.") from error

    @property
    def settings(self) -> dict[str, Any]:
        """What is stored with a session: everything that was set, for a model; nothing for the others."""
        if not self.is_model:
            return {}
        defaults = {field.name: field.default for field in fields(self)}
        return {key: value for key, value in asdict(self).items() if key != "name" and value != defaults[key]}

    @property
    def is_model(self) -> bool:
        return self.provider in VENDORS

    @property
    def is_person(self) -> bool:
        return self.provider == "human"

    @property
    def endpoint(self) -> str:
        return self.base_url or VENDORS[self.provider].base_url

    @property
    def key_variable(self) -> str:
        return self.key_env or VENDORS[self.provider].key_env

    @property
    def lacks_key(self) -> bool:
        """A vendor's own endpoint needs a key, and so does a player that names a key variable."""
        if not self.is_model:
            return False
        needed = self.key_env is not None or (VENDORS[self.provider].needs_key and self.base_url is None)
        return needed and not os.environ.get(self.key_variable, "").strip()

    def require_key(self) -> None:
        if self.lacks_key:
            raise Fault(f"{self.name} needs a key: set {self.key_variable}.", fatal=True)


def _check_url(url: str) -> None:
    """The address is stored with each session, so it may not carry a secret."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise UsageError("A base URL looks like http://127.0.0.1:8080/v1.")
    if parts.username or parts.password or parts.query:
        raise UsageError("A base URL may hold no password or query: put the key in its environment variable.")
