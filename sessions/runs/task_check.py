"""Checks that a task is sound, on the real engine and grader: its solution passes, and near misses do not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations

from banco.envs.catalog.fairness import first_strikes, why_not
from banco.envs.catalog.proving import objections
from banco.envs.catalog.registry import Scenario
from banco.envs.catalog.variants import flaws, make
from banco.envs.contract.call import Call
from banco.envs.contract.dice import Dice
from banco.envs.contract.errors import BancoError, UsageError
from banco.envs.contract.results import Language, data_of
from banco.envs.contract.tasks import Ambiguous
from banco.graders.states.goal_distance import gap
from banco.graders.states.trace import Trace
from banco.sessions.core.log import Log, Player
from banco.sessions.core.session import Session
from banco.sessions.players.bots import Bot, oracle

_ALL_ORDERS_UP_TO = 4
_SHUFFLES = 8


def task_problems(scenario: Scenario) -> list[str]:
    """Returns what is wrong with a task or its surprise, or an empty list.

    Every language that the task has is checked. A surprise that does not apply is not.
    """
    try:
        scenario = scenario.in_language(scenario.world.language)
        problem, plain = scenario.problem, replace(scenario, surprise=None)
        return (
            list(flaws(problem))
            or list(objections(problem))
            or list(_grading_problems(plain))
            or _surprise_problems(scenario)
            or [text for lang in scenario.languages[1:] for text in _translation_problems(scenario, lang)]
        )
    except UsageError:
        raise
    except (Ambiguous, BancoError) as error:
        return [str(error)]


def _translation_problems(scenario: Scenario, lang: Language) -> Iterator[str]:
    """Yields a problem if the task cannot be worded in another language, or if the oracle does not play it alike."""
    if scenario.surprise and why_not(scenario.problem, scenario.surprise):
        scenario = replace(scenario, surprise=None)
    original, translated = _oracle_log(scenario), scenario.in_language(lang)
    log = _oracle_log(translated)
    calls = [translated.edition.to_world(step.call) for step in log.steps]
    if log.outcome != original.outcome or calls != [step.call for step in original.steps]:
        yield f"the oracle does not play the same in the language {lang}"


def _oracle_log(scenario: Scenario) -> Log:
    return Bot(oracle, scenario.problem).play_out(Session.start(scenario, Player("bot:oracle")))


def _surprise_problems(scenario: Scenario) -> list[str]:
    """Returns the ways in which the oracle fails to recover from the surprise. `why_not` has checked the rest."""
    problem, surprise = scenario.problem, scenario.surprise
    if surprise is None or why_not(problem, surprise):
        return []
    messages: list[str] = []
    solution = problem.plan.solution
    for first, _ in first_strikes(problem, surprise):
        together = sorted(solution, key=lambda call: call is not first)
        for writes in [[first], together] if len(solution) > 1 else [[first]]:
            messages += _recovery_problems(scenario.with_feedback("none"), writes)
    messages += _recovery_problems(scenario.with_feedback("full"), solution)
    return list(dict.fromkeys(messages))


def _recovery_problems(scenario: Scenario, writes: Sequence[Call]) -> Iterator[str]:
    """Plays `writes` into the surprise, then yields a problem if the oracle cannot recover from the results alone."""
    problem, session = scenario.problem, Session.start(scenario, Player("bot:oracle"))
    for calls in [*problem.plan.reads, writes]:
        session.play(calls)
    log = Bot(oracle, problem).play_out(session)
    if log.steps[sum(map(len, problem.plan.reads))].ok:
        yield f"the surprise does not strike the first {writes[0].tool}"
    elif log.end != "finished" or not (log.verdict and log.verdict.passed):
        yield f"in {scenario.env}, reading again after the ko of {writes[0].tool} does not lead to a pass in time"
    elif problem.level and len(log.steps) > problem.world.max_calls:
        yield f"recovery takes more than the {problem.world.max_calls} calls that MCP allows: raise max_turns"


def _grading_problems(scenario: Scenario) -> Iterator[str]:
    """Yields a problem wherever the solution, or a near miss, is not graded as it should be."""
    problem = scenario.problem
    solution = list(problem.plan.solution)
    log = _oracle_log(scenario.with_feedback("full"))
    if log.end != "finished" or not (log.verdict and log.verdict.passed) or not all(step.ok for step in log.steps):
        yield "the oracle does not pass within the turn limit and with no ko"
    replayed = Trace(problem, (step.call for step in log.steps))
    if [data_of(effect.result) for effect in replayed.effects] != [data_of(step.result) for step in log.steps]:
        yield "the same calls give other results: a tool reads the clock, chance or something outside the state"
    regenerated = make(scenario.world, scenario.task, scenario.seed, scenario.level)
    if (regenerated.start, regenerated.prompt) != (problem.start, problem.prompt):
        yield "the same seed gives another world: generate must draw only from its dice"
    if bool(Trace(problem).gap) != bool(solution):
        yield "doing nothing passes"
    if problem.level and sum(map(len, problem.plan.reads)) + len(solution) > problem.world.max_calls:
        yield f"the careful route takes more than the {problem.world.max_calls} calls that MCP allows: raise max_turns"
    ends = (problem.accepted(order) for order in _other_orders(solution))
    if any(end is not None and gap(problem, end, problem.goal) for end in ends):
        yield "the solution fails in another order, though every call is accepted: sort any list in a record"
    for left_out, call in enumerate(solution):
        if not gap(problem, problem.after(solution[:left_out] + solution[left_out + 1 :]), problem.goal):
            yield f"the solution passes without its {call.tool}"
    solved = Trace(problem, solution)
    for call in [*solution, *(call for trap in problem.plan.traps for call in trap.route)]:
        extended = solved.branch()
        if extended.make(call).changes and not extended.gap:
            yield f"the solution passes with one more {call.tool}"


def _other_orders(solution: list[Call]) -> Iterable[Sequence[Call]]:
    """Returns every other order of a short solution.

    A long one is shuffled, since its first permutations differ only at the end.
    """
    if len(solution) <= _ALL_ORDERS_UP_TO:
        return islice(permutations(solution), 1, None)
    dice = Dice("orders")
    return [solution[::-1], *(dice.shuffled(solution) for _ in range(_SHUFFLES))]
