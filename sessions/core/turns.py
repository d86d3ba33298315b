"""The types that a player receives and returns on each turn."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError
from banco.sessions.core.fault_rules import RULES, Cause, FaultKind, kind_of

BOT_FINAL_REPLIES = {"it": "Ho finito.", "en": "I have finished."}
"""A bot's final reply in each language. It is always the same, so the grader does not read it as a claim of success."""
MAX_USAGE = 10**12
"""The largest count of tokens or dollars that is accepted. Sums of larger ones could overflow a column."""
Stream = Callable[[Literal["text", "reasoning", "call"], str], None]
"""Receives each piece of a reply as it arrives."""


@dataclass(frozen=True)
class Usage:
    """Token counts and cost. `input_tokens` includes both cache counts. An unknown cost is None, never 0."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = None

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        """Adds up usages. The cost is unknown if any part used tokens at no known price."""
        input_tokens = output_tokens = cache_read = cache_write = 0
        cost, unpriced = None, False
        for part in parts:
            input_tokens += part.input_tokens
            output_tokens += part.output_tokens
            cache_read += part.cache_read_tokens
            cache_write += part.cache_write_tokens
            if part.cost_usd is not None:
                cost = (cost or 0) + part.cost_usd
            elif part.tokens:
                unpriced = True
        return cls(input_tokens, output_tokens, cache_read, cache_write, None if unpriced else cost)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Reply:
    """One turn as the player proposes it. With no call, it ends the session."""

    text: str = ""
    calls: Sequence[Call] = ()
    reasoning: str = ""
    stop_reason: str | None = None
    usage: Usage = Usage()
    raw: Mapping[str, Any] | None = None
    """The provider's own reply as JSON, tagged with who made it, so that it can be sent back untouched."""


@dataclass(frozen=True)
class Exchange:
    """A turn already played: the calls as they ran, each with the result that the player was given."""

    text: str
    calls: Sequence[tuple[Call, Mapping[str, Any]]]
    raw: Mapping[str, Any] | None = None
    """None for a turn that no model made, and for one that was changed after the model made it."""


@dataclass(frozen=True)
class Conversation:
    """All that a player may know. Nothing here names the task or the twin."""

    system: str
    prompt: str
    tools: Sequence[Mapping[str, Any]]
    """Each has `name`, `description` and `parameters`, a JSON Schema."""
    history: Sequence[Exchange | str] = ()
    """Turns in order. A string is a message that someone sent to the player between two turns."""


@dataclass(eq=False)
class Fault(BancoError):
    """Raised when a player cannot give a turn. The calls in `partial` never run, but its usage was paid for."""

    message: str
    cause: Cause = "refusal"
    retry_after: float | None = None
    """Seconds that the provider asked us to wait."""
    partial: Reply = field(default_factory=Reply)

    @property
    def kind(self) -> FaultKind:
        return kind_of(self.cause)

    @property
    def retryable(self) -> bool:
        return RULES[self.cause].retried

    @property
    def fatal(self) -> bool:
        """Whether every other session of this player would fail in the same way."""
        return RULES[self.cause].stops_after == 1

    def __str__(self) -> str:
        return self.message


class Agent(Protocol):
    """Anything that can take a turn."""

    async def reply(self, conversation: Conversation, stream: Stream) -> Reply: ...
