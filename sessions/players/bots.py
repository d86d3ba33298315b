"""Scripted players. Each works its next turn out from the history, so it can join a session at any point."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from banco.envs.call import Call
from banco.envs.problem import Problem
from banco.envs.tasks import Plan, Script
from banco.graders.trace import Trace
from banco.sessions.log import Log
from banco.sessions.players.contract import Conversation, Exchange, Reply, Stream
from banco.sessions.session import Session

Strategy = Callable[[Problem, Sequence[Exchange]], Sequence[Call]]


def oracle(problem: Problem, turns: Sequence[Exchange]) -> Sequence[Call]:
    """Reads what a careful player would, then makes the writes that are still needed."""
    made = [(call, result["esito"] == "ok") for turn in turns for call, result in turn.calls]
    accepted = Counter(problem.meaning(call) for call, ok in made if ok)
    if len(turns) < problem.world.max_turns - 2:
        for reads in problem.plan.reads:
            if unread := [call for call in reads if problem.meaning(call) not in accepted]:
                return unread
    trace = Trace(problem, (call for call, ok in made if ok and problem.world.tools_by_name[call.tool].writes))
    if not trace.gap:
        return []
    if trace.moves and problem.world.repair and (repair := problem.world.repair(trace.state, problem.goal)):
        return repair
    needed = []
    for call in problem.plan.solution:
        accepted[problem.meaning(call)] -= 1
        needed += [call] * (accepted[problem.meaning(call)] < 0)
    return [] if trace.blamed else needed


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


STRATEGIES: dict[str, Strategy] = {"oracle": oracle, "hasty": hasty, "noop": lambda problem, turns: []}


@dataclass(frozen=True)
class Bot:
    strategy: Strategy
    problem: Problem

    def next_reply(self, conversation: Conversation) -> Reply:
        calls = self.strategy(self.problem, [turn for turn in conversation.history if isinstance(turn, Exchange)])
        return Reply("" if calls else "Ho finito.", calls)

    def play_out(self, session: Session) -> Log:
        """A bot never waits, so it needs no event loop."""
        while not session.over:
            session.propose(self.next_reply(session.log.conversation()))
            session.finish_turn()
        return session.log

    async def reply(self, conversation: Conversation, stream: Stream) -> Reply:
        return self.next_reply(conversation)
