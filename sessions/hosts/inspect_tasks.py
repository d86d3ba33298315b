"""Every environment as an Inspect task. Inspect imports this through its entry point."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ContentReasoning,
    GenerateConfig,
    Model,
    ModelOutput,
    ModelUsage,
    get_model,
)
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from banco.envs.catalog.registry import locate, select, worlds
from banco.envs.contract.call import Call
from banco.envs.contract.surprises import Surprise
from banco.envs.contract.world import World
from banco.sessions.hosts import hosted
from banco.sessions.players.providers.wire import encode, present
from banco.sessions.playing.blame import Cause
from banco.sessions.playing.log import Filing, Player
from banco.sessions.playing.session import Session
from banco.sessions.playing.turns import Fault, Reply, Usage

_OWN_FAULTS: dict[str, Cause] = {"max_tokens": "output_limit", "model_length": "context_limit"}
_OUTCOME = "banco"
_ADDRESS = ("env", "task", "seed", "level", "surprise")


@solver
def banco_loop(db: str | None = None) -> Solver:
    """Inspect gets the tools' schemas but never runs a call: its argument checks would speak in the mute twin."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        address = {name: state.metadata[name] for name in _ADDRESS if name in state.metadata}
        scenario, model = locate(**address), get_model()
        with hosted(scenario, Filing("inspect", repetition=state.epoch), str(state.model), db) as session:
            try:
                while not session.over:
                    await _turn(session, state, model)
            finally:
                log = session.log
                grade = asdict(log.verdict) if log.verdict else {}
                state.store.set(_OUTCOME, {"session": log.id, "end": log.end, "error": log.error, **grade})
        return state

    return solve


@scorer(metrics=[accuracy(), stderr()])
def final_state() -> Scorer:
    """A session that was cut short never passes, or it would pass the tasks that are solved by doing nothing."""

    async def score(state: TaskState, target: Target) -> Score:
        outcome: dict[str, Any] = state.store.get(_OUTCOME, {})
        why = outcome.get("explanation") if "passed" in outcome else "The session was cut short."
        return Score(value=CORRECT if outcome.get("passed") else INCORRECT, explanation=why, metadata=outcome)

    return score


async def _turn(session: Session, state: TaskState, model: Model) -> None:
    log, began = session.log, time.perf_counter()
    try:
        state.output = await model.generate(state.messages, [ToolInfo(**tool) for tool in log.brief.tools])
    except LimitExceededError:
        raise
    except Exception as error:  # only its type is kept: its text may quote a key, and Inspect's own log has it
        log.player = _as_set(log.player)
        session.stop("error", ("provider", f"Inspect's model failed with {type(error).__name__}: see its log."))
        raise
    reply, seconds, log.player = _reply(state.output), time.perf_counter() - began, _as_set(log.player)
    if cause := _OWN_FAULTS.get(state.output.stop_reason):
        fault = Fault(f"The reply was cut short ({reply.stop_reason}).", cause, partial=reply)
        session.record_failure(fault, log.player, seconds)
        session.stop("error", (fault.kind, fault.message))
        return
    attempt = session.propose(reply, seconds=seconds)
    session.finish_turn()
    state.messages.append(state.output.message)
    for made, step in zip(reply.calls, attempt.steps, strict=True):
        content = encode(step.result).decode()
        state.messages.append(ChatMessageTool(content=content, tool_call_id=made.id, function=made.tool))


def _reply(output: ModelOutput) -> Reply:
    message, used = output.message, output.usage or ModelUsage()
    # For arguments that it could not parse Inspect leaves `{}`, which a tool with no required argument would accept.
    calls = [Call(call.function, call.parse_error or call.arguments, call.id) for call in message.tool_calls or ()]
    parts = [] if isinstance(message.content, str) else message.content
    thoughts = (p.summary if p.redacted else p.reasoning for p in parts if isinstance(p, ContentReasoning))
    read, written = used.input_tokens_cache_read or 0, used.input_tokens_cache_write or 0
    usage = Usage(used.input_tokens + read + written, used.output_tokens, read, written, used.total_cost)
    refused = output.stop_reason == "content_filter"
    return Reply(message.text, [] if refused else calls, "\n".join(filter(None, thoughts)), output.stop_reason, usage)


def _as_set(player: Player) -> Player:
    """With the settings that a report never pools. Only a request's own event has them as Inspect merged them."""
    requests = (event.config for event in reversed(transcript().events) if isinstance(event, ModelEvent))
    config = next(requests, GenerateConfig())
    settings = present(max_tokens=config.max_tokens, effort=config.reasoning_effort, temperature=config.temperature)
    return Player(player.name, settings)


def _declare(world: World, env: str) -> None:
    @task(name=env)
    def environment(
        seed: int = 0, db: str | None = None, level: int | None = None, surprise: Surprise | None = None
    ) -> Task:
        samples = [
            Sample(
                [ChatMessageSystem(content=one.problem.system), ChatMessageUser(content=one.problem.prompt)],
                id=one.task.id,
                metadata={
                    "env": env,
                    "task": one.task.id,
                    "seed": seed,
                    "level": one.level,
                    **present(surprise=surprise),
                },
            )
            for one in select([env], seed=seed, level=level, surprise=surprise)
        ]
        path = db and str(Path(db).expanduser().resolve())
        return Task(samples, solver=banco_loop(path), scorer=final_state(), version=world.fingerprint)


for _world in worlds():
    _declare(_world, _world.id)
    _declare(_world, _world.mute_id)
