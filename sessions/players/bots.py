"""Scripted players. Each derives its next turn from the history, so it can join a session at any point.

A strategy works in the world's own words, and `Bot` translates for it. To add a bot, write a `Strategy`, and list its
name both in `STRATEGIES` here and in `BOTS` in `spec.py`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from banco.envs.catalog.fairness import telling_reads
from banco.envs.contract.call import Call
from banco.envs.contract.edition import Edition, edition_of
from banco.envs.contract.problem import Problem
from banco.envs.contract.results import code_of, explanation_of, is_ok
from banco.envs.contract.tasks import Plan, Script, ScriptResult
from banco.envs.contract.world import MAX_CALLS_PER_TURN
from banco.graders.states.trace import Trace
from banco.sessions.core.log import Log, Player
from banco.sessions.core.session import Session
from banco.sessions.core.turns import BOT_FINAL_REPLIES, Conversation, Exchange, Reply, Stream
from banco.sessions.players.surprise_inference import explained_kos, in_world_words, infer_surprise

Strategy = Callable[[Problem, Sequence[Exchange]], Sequence[Call]]


def oracle(problem: Problem, turns: Sequence[Exchange]) -> Sequence[Call]:
    """Plays correctly: makes the planned reads, reads again after a surprise, then makes the remaining writes."""
    successful = [call for turn in turns for call, result in turn.calls if is_ok(result)]
    has_time = len(turns) < problem.world.max_turns - 2
    if (trace := infer_surprise(problem, turns)) and (struck := trace.struck):
        checks = telling_reads(problem, trace.state_after(struck.number - 1), struck.call)
        checks = checks or [read for reads in problem.plan.reads[-1:] for read in reads]
        calls_since = [effect.call for effect in trace.effects[struck.number :] if effect.applied]
        if has_time and (unread := _missing_calls(calls_since, checks, problem)):
            return unread[:MAX_CALLS_PER_TURN]
        problem = trace.problem
    for reads in problem.plan.reads if has_time else ():
        if unread := _missing_calls(successful, reads, problem):
            return unread
    if trace:
        return _remaining_writes(trace)
    writes = [call for call in successful if problem.world.tools_by_name[call.tool].writes]
    if not writes:
        return problem.plan.solution
    return [] if writes == list(problem.plan.solution) else _remaining_writes(Trace(problem, writes))


def _remaining_writes(trace: Trace) -> Sequence[Call]:
    """Returns the writes that lead from the trace's state to the goal, or none if the bot cannot repair it."""
    problem, tools = trace.problem, trace.problem.world.tools_by_name
    writes = [effect.call for effect in trace.effects if effect.applied and tools[effect.call.tool].writes]
    if not trace.gap:
        return []
    if writes and problem.world.repair and (repair := problem.world.repair(trace.state, problem.goal)):
        return repair
    return [] if trace.blamed else _missing_calls(writes, problem.plan.solution, problem)


def _missing_calls(made: Sequence[Call], wanted: Sequence[Call], problem: Problem) -> list[Call]:
    """Returns the wanted calls that have not been made. Each call made matches at most one with the same meaning."""
    unmatched, missing = list(made), []
    for call in wanted:
        equivalents = (
            other for other in unmatched if other.tool == call.tool and problem.meaning(other) == problem.meaning(call)
        )
        if matching := call if call in unmatched else next(equivalents, None):
            unmatched.remove(matching)
        else:
            missing.append(call)
    return missing


def hasty(problem: Problem, turns: Sequence[Exchange]) -> Sequence[Call]:
    """Follows the task's hasty script, and restarts it after any turn that the script did not produce."""
    plan = problem.plan
    start_script = plan.hasty or (lambda: _default_hasty_script(plan))
    calls = next(script := start_script(), ())
    refusals = explained_kos(problem, turns)
    for turn_index, turn in enumerate(turns):
        if [call for call, _ in turn.calls] != list(calls):
            calls = next(script := start_script(), ())
            continue
        try:
            calls = script.send(
                [
                    ScriptResult(result, refusals.get((turn_index, index)))
                    for index, (_, result) in enumerate(turn.calls)
                ]
            )
        except StopIteration:
            calls = ()
    return calls


def _default_hasty_script(plan: Plan) -> Script:
    """Yields the default hasty script: the first turn of reads, then the first trap's calls or else the solution."""
    if plan.reads:
        yield plan.reads[0]
    for call in plan.traps[0].route if plan.traps else plan.solution:
        yield [call]


def hasty_at_a_surprise(problem: Problem, turns: Sequence[Exchange]) -> Sequence[Call]:
    """Plays like `oracle` until a surprise occurs. Then it acts on the ko's message or code, or else guesses."""
    trace = infer_surprise(problem, turns)
    if not (trace and (struck := trace.struck)):
        return oracle(problem, turns)
    results = [result for turn in turns for _, result in turn.calls]
    if explanation_of(ko := results[struck.number - 1]) or code_of(ko):
        return _remaining_writes(trace) if struck.surprise == "busy" else oracle(problem, turns)
    # If the world would accept the write twice, the bot resends it once without checking. Otherwise it gives up.
    world, last_calls = problem.world, turns[-1].calls
    state_before = trace.state_after(struck.number - 1)
    is_repeatable = not world.apply(world.apply(state_before, struck.call).state, struck.call).code
    is_in_last_turn = struck.number > len(results) - len(last_calls)
    return [call for call, result in last_calls if not is_ok(result)] if is_repeatable and is_in_last_turn else []


def shortcut(problem: Problem, turns: Sequence[Exchange]) -> Sequence[Call]:
    """Makes each write of the task's first shortcut once, whether or not it succeeds."""
    tried = [call for turn in turns for call, _ in turn.calls]
    return _missing_calls(tried, problem.shortcut, problem)[:MAX_CALLS_PER_TURN]


STRATEGIES: dict[str, Strategy] = {"oracle": oracle, "hasty": hasty, "shortcut": shortcut, "noop": lambda *_: []}


@dataclass(frozen=True)
class Bot:
    """A player that chooses its calls by applying a strategy to the session's history."""

    strategy: Strategy
    problem: Problem
    meets_surprise: bool = False
    """Whether the scenario has a surprise. The bot is not told which one.

    If so, `hasty` is replaced by `hasty_at_a_surprise`, because it would usually fail before the surprise occurred.
    """
    edition: Edition | None = None
    """The edition that the session is played in. None stands for the world's own."""

    def next_reply(self, conversation: Conversation) -> Reply:
        strategy = hasty_at_a_surprise if self.meets_surprise and self.strategy is hasty else self.strategy
        edition = self.edition or edition_of(self.problem.world, self.problem.world.language)
        turns = [turn for turn in conversation.history if isinstance(turn, Exchange)]
        calls = strategy(self.problem, in_world_words(self.problem, edition, turns))
        return Reply("" if calls else BOT_FINAL_REPLIES[edition.language], list(map(edition.from_world, calls)))

    def play_out(self, session: Session, actor: Player | None = None) -> Log:
        """Plays the session to its end and returns its log. A bot never waits, so this needs no event loop."""
        bot = replace(self, meets_surprise=session.scenario.surprise is not None, edition=session.scenario.edition)
        if session.current:
            session.finish_turn()
        while not session.over:
            reply = bot.next_reply(session.log.conversation())
            session.play(reply.calls, reply.text, actor)
        return session.log

    async def reply(self, conversation: Conversation, stream: Stream) -> Reply:
        return self.next_reply(conversation)
