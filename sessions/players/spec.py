"""A player's validated name and settings. API keys are read from the environment elsewhere."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import cast

from banco.envs.contract.errors import UsageError, nearest
from banco.envs.contract.world import World
from banco.sessions.core.log import Player
from banco.sessions.core.masking import MASK, keys_in, masked_settings, masked_url
from banco.sessions.core.setup import Setup
from banco.sessions.core.stored_text import digest
from banco.sessions.core.turns import Fault
from banco.sessions.players import agent_code
from banco.sessions.players.destinations import Destination
from banco.sessions.players.endpoint import Headers, check_header, check_url, variables_in
from banco.sessions.players.vendors import VENDORS, Vendor

BOTS = ("oracle", "hasty", "shortcut", "noop")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
AGENTS = {"python": "python:FILE:FUNCTION", "cmd": "cmd:COMMAND", "attach": "attach:NAME"}
"""The kinds of player that are a user's own agent, and how each is written."""
DEFAULT_TIMEOUT = 600.0
_NOT_SETTINGS = ("name", "setup", "unusable", "stored", "folder")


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
        """Parses `IN,OUT[,CACHE_READ[,CACHE_WRITE]]`."""
        try:
            return cls(*map(float, text.split(","))).checked()
        except (TypeError, ValueError):
            form = "IN,OUT[,CACHE_READ[,CACHE_WRITE]]"
            raise UsageError(f"A price is {form} in dollars per million tokens, such as 0.8,4.") from None

    def checked(self) -> "Price":
        """Validates a price that a user typed, to catch a decimal comma, which would shift every part."""
        if (self.cache_read or 0) > self.input:
            raise UsageError("A cache read cannot cost more than input: write decimals with a point, as in 0.25,1.25.")
        return self


@dataclass(frozen=True, slots=True)
class PlayerSpec:
    """A player and its settings. Sessions are stored under `name`: `provider:model`, or a name from the config file."""

    name: str
    provider: str
    model: str
    base_url: str | None = field(default=None, repr=False)
    """The URL as it was typed. It may hold a key, so show and store `endpoint` instead."""
    key_env: str | None = None
    max_tokens: int | None = None
    effort: str | None = None
    temperature: float | None = None
    price: Price | None = None
    retries: int = 4
    retry_delay: float = 1.0
    """Seconds before the first retry; it doubles each time."""
    headers: Headers = field(default=(), repr=False)
    timeout: float = DEFAULT_TIMEOUT
    """The seconds that an agent may take over one session."""
    files: agent_code.Files = ()
    """The digests of an agent's code, as it was when the player was chosen."""
    folder: str | None = field(default=None, compare=False)
    """Where an agent's paths start and its command runs: its config file's folder, or the one it was chosen in."""
    setup: Setup | None = None
    unusable: str | None = None
    """Why a named player's set-up cannot be read. It is raised only when that player is chosen."""
    stored: bool = field(default=False, compare=False)
    """Whether its destination or code was read from a database or a record, and so did not come from the user."""

    def __post_init__(self) -> None:
        if self.effort is not None and self.effort not in EFFORTS:
            raise UsageError(f"Unknown effort {self.effort!r}. {nearest(self.effort, EFFORTS)}")
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise UsageError("A temperature is a number from 0 to 2.")
        if not (0 <= self.retries <= 100 and 0 <= self.retry_delay <= 3600):
            raise UsageError("Retries are a number from 0 to 100.")
        if not 0 < self.timeout <= 1e7:
            raise UsageError("A time-out is a number of seconds, above 0 and up to 10,000,000.")
        if self.base_url is not None:
            check_url(self.base_url)
        for header in self.headers:
            check_header(*header)

    @classmethod
    def parse(cls, text: str, also: Iterable[str] = (), folder: str | None = None) -> "PlayerSpec":
        """Parses `provider:model`. `also` holds other names to suggest if `text` is not a player."""
        provider, _, model = (part.strip() for part in text.partition(":"))
        provider = provider.lower()
        if provider in AGENTS:
            if not model:
                raise UsageError(f"The player {text!r} is incomplete: write {AGENTS[provider]}.")
            agent_code.require_no_key(model)
            folder = folder or str(Path.cwd())  # a player function may change the directory later
            return cls(f"{provider}:{' '.join(model.split())}", provider, model, folder=folder).as_on_disk()
        if provider == "bot":
            model = model.lower()
        if not model or provider not in (*VENDORS, "bot", "human") or (provider == "bot" and model not in BOTS):
            forms = [
                *also,
                *(f"bot:{bot}" for bot in BOTS),
                *(f"{v}:{model or 'MODEL'}" for v in VENDORS),
                "human:NAME",
                *AGENTS.values(),
            ]
            advice = "" if ":" in text else " A name of your own needs a [players.NAME] table in the config file."
            raise UsageError(f"Unknown player {text!r}. {nearest(text, forms, limit=2)}{advice}")
        return cls(f"{provider}:{model}", provider, model)

    @classmethod
    def restore(cls, player: Player) -> "PlayerSpec":
        """Rebuilds a spec from a stored player. It sends no key and runs no code until the user confirms it."""
        name, settings = player.name, player.settings
        provider, _, model = _without_setup(player.setup, name).partition(":")
        types = {field.name: field.type for field in fields(cls) if field.name not in _NOT_SETTINGS}
        given = {key: value for key, value in settings.items() if key in types}
        try:
            if "price" in given:
                given["price"] = Price(**given["price"])
            headers = tuple(given.pop("headers", {}).items())
            files = tuple((name, str(digest)) for name, digest in given.pop("files", {}).items())
            decimals = ("temperature", "retry_delay", "timeout")
            numbers = {key: float(given[key]) for key in decimals if type(given.get(key)) is int}
            if not all(isinstance(value, cast(type, types[key])) for key, value in (given | numbers).items()):
                raise TypeError
            given = {"provider": provider, "model": model, **given, "name": name}
            if provider in VENDORS and given["provider"] != provider:  # its name would hide whose key it uses
                raise TypeError
            return cls(**given, headers=headers, files=files, setup=player.setup, stored=True)
        except (AttributeError, TypeError, OverflowError) as error:
            raise UsageError(f"The stored settings of {name[:60]!r} are unusable; name a player.") from error

    @property
    def player(self) -> Player:
        """The form that is stored with a session. It has every setting that was given, with keys masked."""
        if self.is_agent:
            return Player(self.name, self._agent_settings, self.setup)
        if not self.is_model:
            return Player(self.name, setup=self.setup)
        defaults = {field.name: field.default for field in fields(self)}
        settings = {key: value for key, value in asdict(self).items() if key not in _NOT_SETTINGS}
        chosen = {key: value for key, value in settings.items() if value != defaults[key]}
        if self.headers:
            chosen["headers"] = dict(self.headers)
        return Player(self.name, masked_settings(chosen), self.setup)

    @property
    def _agent_settings(self) -> dict[str, object]:
        settings: dict[str, object] = {"provider": self.provider, "model": self.model}
        if self.files:
            settings |= {"code": self.code, "files": dict(self.files)}
        return settings if self.timeout == DEFAULT_TIMEOUT else settings | {"timeout": self.timeout}

    @property
    def code(self) -> str:
        """A short digest of all of an agent's files, which keeps an edited agent apart from its earlier self."""
        return digest(" ".join(content for _, content in self.files))[:8]

    def as_on_disk(self) -> "PlayerSpec":
        """Returns the player with the digests that its code has now. A stored player's files are never read."""
        if self.stored or self.provider not in ("python", "cmd"):
            return self
        return replace(self, files=agent_code.files_of(self.provider, self.model, self.folder))

    @property
    def plain_name(self) -> str:
        """Its name without the `+SETUP` that a set-up adds."""
        return _without_setup(self.setup, self.name)

    def with_setup(self, setup: Setup | None) -> "PlayerSpec":
        """Returns the same player with this set-up in place of its own, named `NAME+SETUP`."""
        if setup == self.setup:
            return self
        name = self.plain_name
        if setup:
            return replace(self, name=f"{name}+{setup.name}", setup=setup)
        # A name from the config file implies its set-up, so without the set-up the player is named `provider:model`.
        return replace(self, name=f"{self.provider}:{self.model}" if name == self.name else name, setup=None)

    @property
    def is_model(self) -> bool:
        return self.provider in VENDORS

    @property
    def is_agent(self) -> bool:
        """Whether it is a user's own agent. A stored `python:NAME` that has no code was played through `Game`."""
        return self.provider in AGENTS and not (self.provider == "python" and self.stored and not self.files)

    @property
    def runs_own_loop(self) -> bool:
        """Whether it is an agent that keeps its own memory of the session, and sends one call at a time."""
        return self.provider in ("cmd", "attach")

    def turn_limit(self, world: World) -> int:
        """Returns the turns that it may take. An agent with its own loop gets more, since each call is a turn."""
        return world.max_calls if self.runs_own_loop else world.max_turns

    def out_of_time(self) -> Fault:
        """Returns the fault of an agent that has used up its time."""
        return Fault(f"The agent did not finish in {self.timeout:g} s: give --timeout to allow more.", "agent_timeout")

    @property
    def is_person(self) -> bool:
        return self.provider == "human"

    @property
    def vendor(self) -> Vendor:
        return VENDORS[self.provider]

    @property
    def url(self) -> str:
        """Where requests are sent. It may hold a key, so only the HTTP client reads it."""
        return self.base_url or self.vendor.base_url

    @property
    def endpoint(self) -> str:
        """The URL as it may be shown and stored."""
        return masked_url(self.url)

    def is_at(self, url: str) -> bool:
        """Returns whether `url` is this player's endpoint."""
        return self.endpoint.rstrip("/") == masked_url(url).rstrip("/")

    @property
    def destination(self) -> Destination:
        headers = masked_settings({"headers": dict(self.headers)})["headers"]
        ordered = tuple(sorted((name.lower(), value) for name, value in headers.items()))
        return Destination(self.provider, self.endpoint.rstrip("/"), self.key_variable, ordered)

    @property
    def literal_keys(self) -> list[str]:
        """The keys that were typed into its URL or its headers."""
        return list(keys_in({"base_url": self.url, "headers": dict(self.headers)}))

    @property
    def is_masked(self) -> bool:
        """Whether a mask stands where a key of its URL or its headers should be."""
        return any(MASK.search(text) for text in (self.url, *dict(self.headers).values()))

    @property
    def is_confirmed(self) -> bool:
        """Whether its requests may be sent, or its code may be run. Only a stored player can be unconfirmed."""
        if self.is_agent:
            return not self.stored
        return not (self.stored and self.is_model) or (not self.is_masked and self.destination.is_allowed)

    @property
    def at_vendor(self) -> bool:
        """Whether it uses the vendor's own endpoint."""
        return self.endpoint.rstrip("/") == self.vendor.base_url

    @property
    def output_cap(self) -> int:
        """The most tokens in one reply."""
        return self.max_tokens or self.vendor.max_tokens

    @property
    def key_variable(self) -> str:
        return self.key_env or self.vendor.key_env

    @property
    def missing_key(self) -> str | None:
        """The name of an environment variable that the player needs and that is not set, or None."""
        if not self.is_model:
            return None
        needed = variables_in(self.headers)
        if self.key_env is not None or (self.vendor.needs_key and self.base_url is None):
            needed.insert(0, self.key_variable)
        return next((name for name in needed if not os.environ.get(name, "").strip()), None)

    @property
    def caveat(self) -> str | None:
        """A warning that the vendor silently ignores or overrides the temperature, or None."""
        if self.temperature is None:
            warning = self.vendor.without_temperature
        else:
            warning = self.vendor.with_temperature if self.effort != "none" else ""
        return f"{self.name} {warning}." if warning else None

    def require_usable(self) -> None:
        if self.unusable:
            raise UsageError(self.unusable)

    def require_confirmed(self) -> None:
        if self.is_confirmed:
            return
        if self.is_agent:
            fix = "name it again with --player, or give the --config that names it"
            raise Fault(f"A database never says which code to run, so {self.name} cannot go on: {fix}.", "access")
        raise Fault(self.destination.refusal(self.name), "access")

    def require_no_history(self, turns: int) -> None:
        """Raises if the player would have to join a session after its first turn, and cannot."""
        if turns and self.runs_own_loop:
            raise UsageError(
                f"{self.name} keeps its own memory, which Banco cannot rewind or restore, so it can only play a session"
                " from the start: go on with another player, or fork at turn 0."
            )

    def require_unedited(self) -> None:
        """Raises if an agent's code has changed since the player was chosen, since its sessions would be misfiled."""
        if edited := agent_code.edited_script(self.files, self.folder):
            raise Fault(f"{edited} has been edited since {self.name} was chosen: choose the player again.", "setting")

    @property
    def obstacle(self) -> str | None:
        """Why an agent that the user has named cannot be started, or None."""
        if self.runs_own_loop and self.setup and self.setup.nudge:
            return "it has ended by the time that a nudge is due, so take the nudge out of its set-up"
        if self.stored or self.provider not in ("python", "cmd"):
            return None
        return agent_code.problem_with(self.provider, self.model, self.folder)

    def require_ready(self) -> None:
        """Refuses what is unsafe or known not to work, before anything is stored or requested.

        Every connection passes through here. A destination that the user chose is remembered, so that the sessions
        and runs which are stored with it can go on later.
        """
        self.require_usable()
        self.require_confirmed()
        if obstacle := self.obstacle:
            raise Fault(f"{self.name} cannot be started: {obstacle}.", "setting")
        if self.is_model and self.temperature is not None and self.vendor.refuses_temperature and self.at_vendor:
            fix = "leave out --temperature, or `temperature` in the config file"
            raise Fault(f"The API of {self.name} takes no temperature: {fix}.", "setting")
        if variable := self.missing_key:
            raise Fault(f"{self.name} needs a key: set {variable}.", "access")
        if self.is_model:
            self.destination.require_no_key(self.model)
            if not self.stored and (self.base_url or self.key_env or self.headers):
                self.destination.remember()


def _without_setup(setup: Setup | None, name: str) -> str:
    """Returns a player's name without the set-up's suffix."""
    return name.removesuffix(f"+{setup.name}") if setup else name
