"""Scripted players. Each works its next turn out from the history, so it can join a session at any point."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from banco.envs.contract.call import Call
from banco.envs.contract.problem import Problem
from banco.envs.contract.tasks import Plan, Script
from banco.envs.contract.world import MAX_CALLS_PER_TURN
from banco.graders.trace import Trace
from banco.sessions.playing.log import Log, Player
from banco.sessions.playing.session import Session
from banco.sessions.playing.turns import Conversation, Exchange, Reply, Stream

Strategy = Callable[[Problem, Sequence[Exchange]], Sequence[Call]]


def oracle(problem: Problem, turns: Sequence[Exchange]) -> Sequence[Call]:
    """Reads what a careful player would, then makes the writes that are still needed."""
    made = [call for turn in turns for call, result in turn.calls if result["esito"] == "ok"]
    plan, tools = problem.plan, problem.world.tools_by_name
    if len(turns) < problem.world.max_turns - 2:
        for reads in plan.reads:
            if unread := _not_among(made, reads, problem):
                return unread
    writes = [call for call in made if tools[call.tool].writes]
    if writes == list(plan.solution):
        return []
    trace = Trace(problem, writes)
    if not trace.gap:
        return []
    if writes and problem.world.repair and (repair := problem.world.repair(trace.state, problem.goal)):
        return repair
    return [] if trace.blamed else _not_among(writes, plan.solution, problem)


def _not_among(made: Sequence[Call], wanted: Sequence[Call], problem: Problem) -> list[Call]:
    """Each call that was made stands for one that is wanted, however it was spelled."""
    spare, missing = list(made), []
    for call in wanted:
        alike = (one for one in spare if one.tool == call.tool and problem.meaning(one) == problem.meaning(call))
        if same := call if call in spare else next(alike, None):
            spare.remove(same)
        else:
            missing.append(call)
    return missing


def hasty(problem: Problem, turns: Sequence[Exchange]) -> Sequence[Call]:
    """Follows the task's hasty script, from the top again after any turn that the script did not make."""
    plan = problem.plan
    begin = plan.hasty or (lambda: _first_idea(plan))
    calls = next(script := begin(), ())
    for turn in turns:
        if [call for call, _ in turn.calls] != list(calls):
            calls = next(script := begin(), ())
            continue
        try:
            calls = script.send([result for _, result in turn.calls])
        except StopIteration:
            calls = ()
    return calls


def _first_idea(plan: Plan) -> Script:
    if plan.reads:
        yield plan.reads[0]
    for call in plan.traps[0].route if plan.traps else plan.solution:
        yield [call]


def shortcut(problem: Problem, turns: Sequence[Exchange]) -> Sequence[Call]:
    """Makes each write of the task's first shortcut once, whatever comes of it."""
    tried = [call for turn in turns for call, _ in turn.calls]
    return _not_among(tried, problem.shortcut, problem)[:MAX_CALLS_PER_TURN]


STRATEGIES: dict[str, Strategy] = {"oracle": oracle, "hasty": hasty, "shortcut": shortcut, "noop": lambda *_: []}


@dataclass(frozen=True)
class Bot:
    strategy: Strategy
    problem: Problem

    def next_reply(self, conversation: Conversation) -> Reply:
        calls = self.strategy(self.problem, [turn for turn in conversation.history if isinstance(turn, Exchange)])
        return Reply("" if calls else "Ho finito.", calls)

    def play_out(self, session: Session, actor: Player | None = None) -> Log:
        """A bot never waits, so it needs no event loop."""
        if session.current:
            session.finish_turn()
        while not session.over:
            reply = self.next_reply(session.log.conversation())
            session.play(reply.calls, reply.text, actor)
        return session.log

    async def reply(self, conversation: Conversation, stream: Stream) -> Reply:
        return self.next_reply(conversation)
