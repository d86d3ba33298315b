"""What holds for any calls at all."""

import json
from functools import cache

import pytest

from banco.envs import Call, Scenario, State, World, call, reads
from banco.envs.contract.names import fold
from banco.envs.contract.state import plain
from banco.graders.states.trace import Trace
from banco.graders.verdict import judge
from tests.envs.examples import OKS
from tests.envs.random_play import MEGABYTE, ODD, sessions


def wire(result):
    """Fails for anything that is not strict JSON in UTF-8."""
    return json.dumps(result, allow_nan=False, ensure_ascii=False).encode()


def outcomes(problem, calls):
    state = problem.start
    for step in calls:
        outcome = problem.world.apply(state, step)
        yield state, outcome
        state = outcome.state


def wreck(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            wreck(item)
        value.clear()


def test_random_calls_give_strict_json_and_a_ko_changes_nothing():
    codes = set()
    for name, problem, calls in sessions(6):
        for before, outcome in outcomes(problem, calls):
            codes.add(outcome.code)
            assert json.loads(wire(outcome.result)) == outcome.result, name
            assert outcome.result["esito"] == ("ko" if outcome.code else "ok"), name
            assert not outcome.code or outcome.state is before, name
    assert {None, "taken", "sold-out", "short-stock", "bad-argument", "not-an-object", "unknown-tool"} <= codes


def test_replay_gives_the_same_bytes_whatever_was_done_to_the_results():
    for name, problem, calls in sessions(2):
        start, first = plain(problem.start), []
        for _, outcome in outcomes(problem, calls):
            first.append(wire(outcome.result))
            wreck(outcome.result)
        assert [wire(outcome.result) for _, outcome in outcomes(problem, calls)] == first, name
        assert plain(problem.start) == start, name


FOLD_ONCE = cache(fold)  # the same megabyte is folded hundreds of times


@pytest.mark.parametrize(("world", "sound"), [pytest.param(w, ok, id=ok.tool) for w in OKS for ok in OKS[w]])
def test_every_odd_value_in_every_argument_is_answered_and_graded(world, sound, monkeypatch):
    for module in ("names", "arguments", "problem"):
        monkeypatch.setattr(f"banco.envs.contract.{module}.fold", FOLD_ONCE)
    problem = Scenario(world, world.tasks[0]).problem
    calls = [Call(sound.tool, {**sound.args, name: odd}) for name in sound.args for odd in [*ODD, MEGABYTE]]
    calls += [Call(sound.tool, odd) for odd in ODD] + [Call(sound.tool, {MEGABYTE: 1, "\ud800": 2})]
    for odd in calls:
        played = Trace(problem, [odd])
        (made,) = played.effects
        assert len(wire(made.result)) < 500 or not made.code
        verdict = judge(played)
        told = [verdict.explanation, verdict.missing, verdict.extra, verdict.evidence]
        assert json.loads(wire(told))[0] == verdict.explanation and (verdict.passed or verdict.explanation)


def test_a_state_cannot_be_written_to():
    state = State(rows={"a": {"n": 1}})
    with pytest.raises(TypeError):
        state["rows"]["a"]["n"] = 2
    assert (state.update("rows", "a", n=2)["rows"]["a"]["n"], state["rows"]["a"]["n"]) == (2, 1)


def test_a_bug_in_a_tool_is_a_crash_and_never_a_ko():
    @reads("Rotto.")
    def rotto(state: State):
        raise ValueError("bug")

    world = World("rotto", "", State(), [rotto], [])
    with pytest.raises(ValueError, match="bug"):
        world.apply(world.start, call("rotto"))
