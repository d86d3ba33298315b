import pytest

from banco.envs import call, scenario
from banco.sessions.demos.tries import IDLE_SECONDS, MAX_CALLS, TRIES_PER_VISITOR, NoRoom, Result, TooLarge, Tries, Try

M8 = scenario("M8")
BEGUN = Try(M8).after([([call("giacenze")], "")], {})


def test_only_a_visitor_who_has_long_been_away_makes_room():
    now = [0]
    tries = Tries(lambda: now[0])
    for visitor in "ab":
        tries.keep(visitor, M8, BEGUN, 2)
    now[0] = IDLE_SECONDS - 1
    with pytest.raises(NoRoom):
        tries.keep("c", M8, BEGUN, 2)
    tries.of("a", M8)
    now[0] += 1
    tries.keep("c", M8, BEGUN, 2)
    assert [bool(tries.of(visitor, M8).turns) for visitor in "abc"] == [True, False, True]


def test_a_visitor_keeps_their_latest_tries():
    tries, tasks = Tries(), [scenario(f"M{number + 1}") for number in range(TRIES_PER_VISITOR + 1)]
    for task in [*tasks[:-1], tasks[0], tasks[-1]]:
        tries.keep("a", task, Try(task, draft={"tool": None}), 1)
    assert [task.task.id for task in tasks if not tries.of("a", task).draft] == ["M2"]


def test_the_number_of_calls_is_limited():
    full = Try(M8).after([([call("giacenze")] * MAX_CALLS, "")], {})
    with pytest.raises(TooLarge):
        full.after(BEGUN.turns, {})
    assert full.after([([], "")], {}).session().over


def test_a_try_that_runs_out_of_turns_is_graded_in_both_twins():
    result = Result(Try(M8).after([*BEGUN.turns] * (M8.world.max_turns + 1), {}))
    assert [(route.log.item.mute, route.log.end, route.passed) for route in result.twins] == [
        (False, "turn_limit", False),
        (True, "turn_limit", False),
    ]
