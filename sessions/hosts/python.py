"""The Python API. Values are copied on the way in and out, so a caller cannot change a session by accident."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from banco.envs.catalog import registry
from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import call
from banco.envs.contract.errors import UsageError
from banco.envs.contract.state import plain
from banco.sessions.agents.client import Client
from banco.sessions.agents.replies import checked_reply, is_valid_usage
from banco.sessions.core.json_values import without_none
from banco.sessions.core.log import Provenance
from banco.sessions.core.turns import Conversation, Exchange, Reply, Usage
from banco.sessions.hosts.hosting import Database, hosted_session
from banco.sessions.records.record import to_record

__all__ = ["Conversation", "Exchange", "Game", "Reply", "Usage", "grade", "load_worlds", "play"]
Json = dict[str, Any]


class Game:
    """One session of a task, played a turn at a time. It is stored as it goes only if `db` names a file."""

    def __init__(self, task: str | Scenario, *, name: str = "player", db: Database = None) -> None:
        scenario = task if isinstance(task, Scenario) else registry.scenario(str(task))
        self._open = ExitStack()
        self._session = self._open.enter_context(hosted_session(scenario, Provenance("python"), name, db))
        self._turn_began = time.perf_counter()

    @staticmethod
    def attach(handle: str | None = None) -> "AttachedGame":
        """Returns the game of a `cmd:` or `attach:` player, whose handle is in BANCO_SESSION unless it is given."""
        return AttachedGame(Client(handle))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the game.

        An unfinished session fails if its goal is lost, and otherwise has no grade. It may be called twice.
        """
        self._open.close()

    @property
    def conversation(self) -> Conversation:
        """All that a player may know."""
        return deepcopy(self._session.log.conversation())

    @property
    def over(self) -> bool:
        return self._session.over

    @property
    def record(self) -> Json:
        """The session record, as `banco show --json` prints it."""
        record: Json = plain(to_record(self._session.log))
        return record

    def call(self, tool: str, /, **args: Any) -> Json:
        """Plays a turn of one call, and returns its result.

        A refused call returns a result with `esito` (in English, `status`) set to `ko`. An argument whose name is a
        Python keyword is passed as in `**{"from": "EUR"}`.
        """
        return self.turn(Reply(calls=[call(tool, **args)]))[0]

    def turn(self, reply: Reply) -> list[Json]:
        """Runs the reply's calls in order, and returns their results. A reply with none ends the session."""
        attempt = self._session.propose(checked_reply(reply), seconds=time.perf_counter() - self._turn_began)
        self._session.finish_turn()
        if self.over:
            self.close()
        self._turn_began = time.perf_counter()
        return [plain(step.result) for step in attempt.steps]

    def finish(self, text: str = "") -> Json:
        """Ends the session, unless the turn limit already has, and returns its record."""
        if not self.over:
            self.turn(Reply(text))
        return self.record


class AttachedGame(Game):
    """A session that another Banco process plays, grades and stores. It never learns the feedback or the verdict."""

    def __init__(self, client: Client) -> None:
        self._client, self._brief = client, client.brief()
        self._history: list[Exchange] = []
        self._over = False

    def close(self) -> None:
        """Does nothing, because the session goes on until it is finished or its command exits."""

    @property
    def conversation(self) -> Conversation:
        """The rules, the request, the tools, and the turns that were played through this object."""
        return deepcopy(Conversation(**self._brief, history=self._history))

    @property
    def over(self) -> bool:
        return self._over

    @property
    def record(self) -> Json:
        raise UsageError("An attached game has no record, which would tell the verdict: read it with `banco show`.")

    def turn(self, reply: Reply) -> list[Json]:
        """Runs the reply's calls in order, and returns their results. A reply with none ends the session.

        If the session ends at one of the calls, the later ones are not made.
        """
        reply = checked_reply(reply)
        if reply.usage != Usage():
            self.report(reply.usage)
        if not reply.calls:
            self._client.finish(reply.text)
            self._over = True
        played = []
        for one in reply.calls:
            result, self._over = self._client.call(one.tool, one.args)
            played.append((one, result))
            if self._over:
                break
        self._history.append(Exchange(reply.text, deepcopy(played)))
        return [result for _, result in played]

    def finish(self, text: str = "") -> Json:
        """Ends the session, unless it is over. What it returns is empty, because a record would tell the verdict."""
        if not self.over:
            self.turn(Reply(text))
        return {}

    def report(self, usage: Usage | None = None, *, prompt: str | None = None) -> None:
        """Adds `usage` to the session's, and stores the agent's own `prompt`, by which reports keep it apart."""
        if not isinstance(prompt, str | None):
            raise UsageError('A prompt is text, as in game.report(prompt="Sii prudente.").')
        if usage is not None and not (isinstance(usage, Usage) and is_valid_usage(usage)):
            raise UsageError("Report a Usage of whole counts of tokens, such as Usage(900, 40, cost_usd=0.01).")
        self._client.report(None if usage is None else without_none(**asdict(usage)), prompt)


def play(
    task: str | Scenario, player: Callable[[Conversation], Reply], *, name: str = "player", db: Database = None
) -> Json:
    """Asks `player` for turns until the session ends, and returns its record."""
    with Game(task, name=name, db=db) as game:
        while not game.over:
            game.turn(player(game.conversation))
        return game.record


def grade(record: Mapping[str, Any]) -> Json:
    """Plays a record's calls afresh, as `banco grade` does, and returns the graded record."""
    from banco.sessions.records import formats, json_files  # pydantic is slow to load

    graded: Json = plain(to_record(formats.RecordReader().grade(json_files.loads(json.dumps(record).encode()))))
    return graded


def load_worlds(*paths: str | Path) -> list[str]:
    """Loads task files, folders of them and Python worlds, as `--world` does, and returns their ids."""
    from banco.sessions.records import world_files

    return world_files.load(*paths)
