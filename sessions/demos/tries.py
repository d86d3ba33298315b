"""Keeps the tries of the visitors to the demos. They stay in memory, and are limited in size and number."""

import json
import time
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError
from banco.sessions.core.log import Log, Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.demos.slides import Route, routes
from banco.sessions.demos.terms import BASE, MEANINGS, MUTO
from banco.sessions.views.english import in_english

Turn = tuple[Sequence[Call], str]
"""The calls of a turn or, if it has none, the final reply."""

MAX_BYTES = 10_000
"""The limit on what has been sent, and again on the draft, as JSON. They count apart, so a full try can be finished."""
MAX_CALLS = 200
TRIES_PER_VISITOR = 5
IDLE_SECONDS = 30 * 60
"""When there is no room for a new visitor, one who has been away for this long makes way."""


class TooLarge(BancoError):
    """A try would hold more than its limits allow."""


class NoRoom(BancoError):
    """As many visitors as are allowed have a try."""


@dataclass(frozen=True)
class Try:
    """What a visitor has sent and typed in one task. Results are not kept: the session is replayed when wanted."""

    scenario: Scenario
    number: int = 1
    """Counts the visitor's tries at this task, so that a form from an earlier one can be told apart."""
    turns: Sequence[Turn] = ()
    draft: Mapping[str, Any] = field(default_factory=dict)

    def session(self) -> Session:
        """Returns a new session in which the turns have been played. It is never stored."""
        session = Session.start(self.scenario, Player("human:visitor"), Provenance("demo", gloss=True))
        for calls, text in self.turns:
            if not session.over:
                session.play(calls, text)
        return session

    def after(self, turns: Iterable[Turn], draft: Mapping[str, Any]) -> "Try":
        """Returns the try with more turns and another draft. Raises `TooLarge` if that is more than it may hold."""
        played = [*self.turns, *turns]
        sent = [call.args for calls, _ in played for call in calls]
        if len(sent) > MAX_CALLS or max(len(json.dumps(sent)), len(json.dumps(draft))) > MAX_BYTES:
            raise TooLarge(
                f"That was not kept: a try holds at most {MAX_CALLS} calls and {MAX_BYTES // 1000} kB of text. "
                "Send less, or finish this try."
            )
        return replace(self, turns=played, draft=draft)

    def again(self, in_twin: bool = False) -> "Try":
        """Returns an empty try at the same task."""
        return Try(self.scenario.twin if in_twin else self.scenario, self.number + 1)

    def to_json(self) -> str:
        turns = [([(call.tool, call.args) for call in calls], text) for calls, text in self.turns]
        return json.dumps([self.scenario.feedback, self.number, turns, self.draft])

    @classmethod
    def from_json(cls, text: str, scenario: Scenario) -> "Try":
        """Reads a try at this scenario or at its twin."""
        feedback, number, turns, draft = json.loads(text)
        played = [([Call(tool, args) for tool, args in calls], reply) for calls, reply in turns]
        return cls(scenario.with_feedback(feedback), number, played, draft)


class Result:
    """A finished try: its verdict, and its calls in base beside the same calls in muto."""

    def __init__(self, finished: Try) -> None:
        self._try = finished
        self.log = finished.session().log

    @cached_property
    def verdict(self) -> Route:
        """The route that shows the final state."""
        return replace(routes(self._try.scenario, [("The world as you left it", self.log)], 0)[0], sums_up=True)

    @cached_property
    def twins(self) -> list[Route]:
        """The calls in base and in muto, each with a picture of what the answers there have told the player."""
        replayed = replace(self._try, scenario=self._try.scenario.twin).session().log
        sides: list[tuple[str, Log]] = [
            (f"{MUTO if log.item.mute else BASE}: {how}", log)
            for how, log in (("as you played it", self.log), ("your calls, replayed", replayed))
        ]
        return routes(self._try.scenario, sides[::-1] if self.log.item.mute else sides, 0, behind=False)

    @property
    def explanation(self) -> str:
        """Why the try passed or failed."""
        return in_english(self._try.scenario, self.log.verdict.explanation if self.log.verdict else "")

    @property
    def met_a_ko(self) -> bool:
        """Whether any call was refused. Only then do base and muto tell the player different things."""
        return not all(step.ok for step in self.log.steps)

    @property
    def comparison(self) -> str:
        """What to look for in the two twins."""
        if not self.met_a_ko:
            return "None of your calls met a ko, so both versions of the world told you the same."
        return "The effects are the same, but only base explains a ko. Each picture shows what you would know."

    @property
    def terms(self) -> Mapping[str, str]:
        """The meanings of the terms in the comparison, for a visitor who has skipped the slides."""
        return {term: MEANINGS[term] for term in ("ko", "base", "muto")}

    @property
    def reply(self) -> str:
        return self.log.turns[-1].reply.text


class Tries:
    """Every visitor's latest tries. A visitor is known only by a secret, and takes no room until they act.

    A try is kept as JSON, which takes a fraction of the memory that its objects do.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._visitors: dict[str, tuple[float, dict[Hashable, str]]] = {}  # the longest idle comes first

    def of(self, visitor: str, scenario: Scenario) -> Try:
        """Returns the visitor's try at a demo's scenario, or an empty one."""
        tries = self._touch(visitor) if visitor in self._visitors else {}
        return Try.from_json(tries[scenario.item], scenario) if scenario.item in tries else Try(scenario)

    def keep(self, visitor: str, scenario: Scenario, latest: Try, max_visitors: int) -> None:
        """Makes `latest` the visitor's try at a demo's scenario. Raises `NoRoom` for one visitor too many."""
        self.require_room(visitor, max_visitors)
        tries = self._touch(visitor)
        tries.pop(scenario.item, None)
        tries[scenario.item] = latest.to_json()
        if len(tries) > TRIES_PER_VISITOR:
            del tries[next(iter(tries))]

    def require_room(self, visitor: str, max_visitors: int) -> None:
        """Raises `NoRoom` unless this visitor has a place or can be given one."""
        if visitor in self._visitors or len(self._visitors) < max_visitors:
            return
        idlest, (seen, _) = next(iter(self._visitors.items()))
        if self._clock() - seen < IDLE_SECONDS:
            raise NoRoom("Too many people are trying the tasks just now.")
        del self._visitors[idlest]

    def _touch(self, visitor: str) -> dict[Hashable, str]:
        _, tries = self._visitors.pop(visitor, (0.0, {}))
        self._visitors[visitor] = self._clock(), tries
        return tries
