"""Registers every environment as an Inspect task. Inspect imports this module through its entry point."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ContentReasoning,
    ContentText,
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
from banco.envs.contract.errors import UsageError
from banco.envs.contract.surprises import Surprise
from banco.envs.contract.world import World
from banco.sessions.core.fault_rules import INCOMPLETE_LOG, Cause
from banco.sessions.core.json_values import encode, without_none
from banco.sessions.core.log import Player, Provenance
from banco.sessions.core.outcome import counts_as
from banco.sessions.core.session import Session
from banco.sessions.core.turns import Fault, Reply, Usage
from banco.sessions.hosts.hosting import hosted_session
from banco.sessions.hosts.inspect_requests import holds_every_result, last_request, record_opening
from banco.sessions.providers.dropped_calls import lost_its_call, reasoning_tokens

_FAULTS: dict[str, tuple[Cause, str]] = {
    "max_tokens": ("output_limit", "The reply was cut short (max_tokens)."),
    "model_length": ("context_limit", "The reply was cut short (model_length)."),
    "content_filter": ("refusal", "The provider's filter stopped the reply."),
}
_BUDGETS = ("message", "token", "cost")
"""Inspect's limits that a model uses up by itself. A time limit also depends on the provider."""
Part = TypeVar("Part")
_OUTCOME, _TOKEN_LIMIT = "banco", "banco_token_limit"
_ADDRESS = ("env", "task", "seed", "level", "surprise", "lang", "feedback")


@solver
def await_banco_loop() -> Solver:
    """Runs before any solver. One that makes its own requests is stopped after the first, since it can never score."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.store.set(_TOKEN_LIMIT, state.token_limit)
        state.token_limit = 1
        return state

    return solve


@solver
def banco_loop(db: str | None = None) -> Solver:
    """Plays a session with Inspect's model.

    Banco runs the calls, because Inspect's argument checks would explain errors whatever the feedback.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.token_limit = state.store.get(_TOKEN_LIMIT, state.token_limit)
        address = {name: state.metadata[name] for name in _ADDRESS if name in state.metadata}
        scenario, model, path = locate(**address), get_model(), db or state.metadata.get("db")
        with hosted_session(scenario, Provenance("inspect", repetition=state.epoch), str(state.model), path) as session:
            try:
                while not session.over:
                    await _turn(session, state, model)
            except LimitExceededError as error:
                if error.type in _BUDGETS and not session.over:
                    session.stop("error", ("context_limit", f"The session outgrew Inspect's {error.type} limit."))
                raise
            finally:
                log = session.log
                grade = asdict(log.verdict) if log.verdict else {}
                ending = {"end": log.end or "interrupted", "error": log.error, "lost": log.lost}
                state.store.set(_OUTCOME, {"session": log.id, **ending, **grade})
        return state

    return solve


@scorer(metrics=[accuracy(), stderr()])
def final_state() -> Scorer:
    """Scores a sample as Banco's reports count its session: a pass, a failure, or no grade."""

    async def score(state: TaskState, target: Target) -> Score:
        ended: dict[str, Any] | None = state.store.get(_OUTCOME)
        if ended is None:
            raise UsageError(
                "No call reached the world, since this solver replaced Banco's: leave out --solver, or end yours with "
                "banco/banco_loop. An agent with its own loop can play through `banco mcp`."
            )
        kind, message = ended["error"] or (None, "The session was cut short.")
        outcome = counts_as(ended["end"], ended.get("passed"), kind, ended.get("lost", False))
        why = ended.get("explanation") if "passed" in ended else message
        if outcome is None:
            return Score.unscored(explanation=why, metadata=ended)
        return Score(value=CORRECT if outcome else INCORRECT, explanation=why, metadata=ended)

    return score


async def _turn(session: Session, state: TaskState, model: Model) -> None:
    """Asks the model for one turn, plays it, and adds the reply and results to Inspect's messages."""
    log, began, before = session.log, time.perf_counter(), last_request()
    tools = [ToolInfo(**tool) for tool in session.scenario.edition.schemas]
    try:
        try:
            state.output = await model.generate(state.messages, tools)
        finally:
            if (request := last_request()) and request is not before and not log.attempts:
                record_opening(log, request, model, state)
    except LimitExceededError:
        raise
    except Exception as error:  # only its type is kept: its text may quote a key, and Inspect's own log has it
        session.stop("error", ("provider", f"Inspect's model failed with {type(error).__name__}: see its log."))
        raise
    reply, seconds = _reply(state.output), time.perf_counter() - began
    if request and not holds_every_result(log, request):
        session.stop("error", (INCOMPLETE_LOG, "Inspect changed the results that the model was given: see its log."))
        return
    if cause_and_message := _fault_in(state.output, reply, log.player):
        fault = Fault(cause_and_message[1], cause_and_message[0], partial=reply)
        session.record_failure(fault, log.player, seconds)
        session.stop("error", (fault.kind, fault.message))
        return
    attempt = session.propose(reply, seconds=seconds)
    session.finish_turn()
    state.messages.append(state.output.message)
    for call, step in zip(reply.calls, attempt.steps, strict=True):
        content = encode(step.result).decode()
        state.messages.append(ChatMessageTool(content=content, tool_call_id=call.id, function=call.tool))


def _reply(output: ModelOutput) -> Reply:
    """Converts Inspect's output to a Reply."""
    message, used = output.message, output.usage or ModelUsage()
    # For arguments that it could not parse Inspect leaves `{}`, which a tool with no required argument would accept.
    calls = [Call(call.function, call.parse_error or call.arguments, call.id) for call in message.tool_calls or ()]
    thoughts = (p.summary if p.redacted else p.reasoning for p in _parts(output, ContentReasoning))
    read, written = used.input_tokens_cache_read or 0, used.input_tokens_cache_write or 0
    usage = Usage(used.input_tokens + read + written, used.output_tokens, read, written, used.total_cost)
    return Reply(message.text, calls, "\n".join(filter(None, thoughts)), output.stop_reason, usage)


def _fault_in(output: ModelOutput, reply: Reply, player: Player) -> tuple[Cause, str] | None:
    """Returns why a reply cannot be played, by the rules of Banco's own adapters."""
    # Inspect puts a filter's own message in the text, so only words marked as a refusal are the model's.
    declined = not reply.calls and any(part.refusal and part.text.strip() for part in _parts(output, ContentText))
    if output.stop_reason in _FAULTS and not (declined and output.stop_reason == "content_filter"):
        return _FAULTS[output.stop_reason]
    if output.stop_reason == "unknown" and not (reply.calls or reply.text.strip()):
        return "outage", "The reply ended early, with nothing in it."
    thoughts = _parts(output, ContentReasoning)
    hidden = any(part.redacted or part.signature or part.summary for part in thoughts)
    hidden |= not thoughts and player.settings.get("effort", "none") != "none"
    if lost_its_call(reply, reasoning_tokens(output.usage and output.usage.reasoning_tokens, reply.reasoning, hidden)):
        return "malformed_call", "The model wrote something, but its server passed on no text and no call."
    return None


def _parts(output: ModelOutput, kind: type[Part]) -> list[Part]:
    return [part for part in output.message.content_list if isinstance(part, kind)]


def _declare(world: World, env: str) -> None:
    """Registers one environment as an Inspect task."""

    @task(name=env)
    def environment(
        seed: int = 0,
        db: str | None = None,
        level: int | None = None,
        surprise: Surprise | None = None,
        lang: str | None = None,
        feedback: str | None = None,
    ) -> Task:
        path = str(Path(db).expanduser().resolve()) if db else None
        samples = [
            Sample(
                [ChatMessageSystem(content=scenario.system), ChatMessageUser(content=scenario.prompt)],
                id=scenario.task.id,
                metadata={
                    "env": scenario.env,
                    "task": scenario.task.id,
                    "seed": seed,
                    "level": scenario.level,
                    "lang": scenario.lang,
                    "feedback": scenario.feedback,
                    **without_none(surprise=surprise, db=path),  # here, so that it holds under another solver
                },
            )
            for scenario in select([env], seed=seed, level=level, surprise=surprise, lang=lang, feedback=feedback)
        ]
        return Task(
            samples, setup=await_banco_loop(), solver=banco_loop(), scorer=final_state(), version=world.fingerprint
        )


for _world in worlds():
    _declare(_world, _world.id)
    _declare(_world, _world.mute_id)
