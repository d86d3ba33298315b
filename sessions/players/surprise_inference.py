"""Works out what lay behind the results that a bot received, since bots are not told which surprise occurred."""

from collections.abc import Iterator, Sequence

from banco.envs.contract.call import Call
from banco.envs.contract.edition import Edition, edition_of
from banco.envs.contract.ko import Refusal
from banco.envs.contract.problem import Problem
from banco.envs.contract.results import Result, code_of, explanation_of, feedback_in, is_ok
from banco.envs.contract.surprises import SURPRISES, Surprise
from banco.graders.states.trace import Effect, Trace
from banco.sessions.core.turns import Exchange

Refusals = dict[tuple[int, int], Refusal | None]


def infer_surprise(problem: Problem, turns: Sequence[Exchange]) -> Trace | None:
    """Replays the turns under each surprise, and returns the first trace that matches every result so far.

    Returns None if the results can be explained without a surprise, or if no surprise explains them.
    """
    if all(is_ok(result) for turn in turns for _, result in turn.calls):
        return None
    trace = next(_matching_traces(problem, _own_edition(problem), turns), None)
    return trace if trace and trace.surprise else None


def explained_kos(problem: Problem, turns: Sequence[Exchange]) -> Refusals:
    """Returns as much of each refusal as the player was told, keyed by turn and position in the turn.

    A stored session keeps only a refusal's message, so the calls are replayed to recover its code and facts.
    """
    if not any(explanation_of(result) or code_of(result) for turn in turns for _, result in turn.calls):
        return {}
    refusals: Refusals = {}
    state, edition = problem.start, _own_edition(problem)
    for turn_index, turn in enumerate(turns):
        for position, (call, result) in enumerate(turn.calls):
            outcome = problem.world.apply(state, call, position)
            state = outcome.state
            if (ko := outcome.ko) and outcome.result == result:
                refusals[turn_index, position] = ko
            elif ko and not is_ok(result):
                feedback = feedback_in(result, edition.explain(ko, call))
                if edition.ko(ko, call, feedback) == result:
                    refusals[turn_index, position] = ko.as_told(feedback, edition.language)
    return refusals


def in_world_words(problem: Problem, edition: Edition, turns: Sequence[Exchange]) -> Sequence[Exchange]:
    """Returns turns that were played in an edition as they would read in the world's own, with the same feedback.

    Results cannot be translated back, so they are taken from a replay that gives exactly what the player was given.
    """
    if edition.language == problem.world.language:
        return turns
    own = _own_edition(problem)
    trace = next(_matching_traces(problem, edition, turns), None)
    effects = iter(trace.effects if trace else ())

    def translated(call: Call, result: Result) -> tuple[Call, Result]:
        if (effect := next(effects, None)) is None:
            return edition.to_world(call), result
        if effect.refusal is None:
            return effect.call, effect.result
        feedback = feedback_in(result, edition.explain(effect.refusal, call))
        return effect.call, own.ko(effect.refusal, effect.call, feedback)

    return [Exchange(turn.text, [translated(*answered) for answered in turn.calls]) for turn in turns]


def _own_edition(problem: Problem) -> Edition:
    return edition_of(problem.world, problem.world.language)


def _matching_traces(problem: Problem, edition: Edition, turns: Sequence[Exchange]) -> Iterator[Trace]:
    """Yields each replay of the turns that reproduces every result: with no surprise, and then with each."""
    surprises: tuple[Surprise | None, ...] = (None, *SURPRISES)
    for surprise in surprises:
        trace = Trace(problem, surprise=surprise)
        answered = ((position, *pair) for turn in turns for position, pair in enumerate(turn.calls))
        if all(
            _reads_as(trace.make(edition.to_world(call), position), edition, call, result)
            for position, call, result in answered
        ):
            yield trace


def _reads_as(effect: Effect, edition: Edition, call: Call, result: Result) -> bool:
    """Returns whether a player of the edition could have been given `result` for this effect."""
    if effect.refusal is None or is_ok(result):
        return effect.refusal is None and result == edition.ok(effect.result)
    return result == edition.ko(effect.refusal, call, feedback_in(result, edition.explain(effect.refusal, call)))
