"""X9 and level 1 of X1-X8. BANCO_SEEDS raises the number of seeds."""

import json
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from operator import itemgetter
from statistics import mean
from typing import Any

import pytest

from banco.envs import scenario
from banco.envs.catalog.proving import objections
from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.worlds.viaggi.tasks.x9_tour.effort import effort
from banco.envs.worlds.viaggi.tasks.x9_tour.generator import SIZES
from banco.envs.worlds.viaggi.tasks.x9_tour.greedy import STRATEGIES, book_greedily
from banco.envs.worlds.viaggi.tasks.x9_tour.search import tour_of
from banco.graders.states.trace import Trace
from banco.graders.verdict import judge
from banco.sessions.runs.task_check import task_problems
from tests.sweeps import sample

SEEDS = int(os.environ.get("BANCO_SEEDS", "1"))
TRAPS = {
    "X1": "arrives-late",
    "X2": "over-budget",
    "X3": "wrong-branch",
    "X4": "trusted-estimate",
    "X5": "too-few-seats",
    "X6": "too-few-stars",
    "X7": "wrong-date",
    "X8": "sold-out",
}

# Fixed rules that book a row by its place in some order. No level above 0 should be easy for any of them.
Rule = Callable[..., Sequence[Call]]
Picker = Callable[[list[Record]], list[Record]]


def _at(field: str, rank: int) -> Picker:
    return lambda rows: sorted(rows, key=itemgetter(field))[rank:][:1]


def _pickers(price: str, *others: str) -> dict[str, Picker]:
    pickers: dict[str, Picker] = {"first row": lambda rows: rows[:1], "last row": lambda rows: rows[-1:]}
    ranks = {"cheapest": 0, "second cheapest": 1, "third cheapest": 2, "second dearest": -2, "dearest": -1}
    pickers |= {name: _at(price, rank) for name, rank in ranks.items()}
    for field in ("id", *others):
        pickers |= {f"lowest {field}": _at(field, 0), f"highest {field}": _at(field, -1)}
    return pickers


_FLIGHTS = _pickers("prezzo", "arrivo", "posti_disponibili", "prezzo_stimato")
_HOTELS = _pickers("prezzo_notte", "stelle")


def _fly(pick: Picker, direct: bool, later: int, state: State, chi: Any, giorno: date, **params: Any) -> list[Call]:
    rows = state.rows("voli", origine=params["da"], destinazione=params["a"], data=str(giorno + timedelta(later)))
    chosen = pick([row for row in rows if row["posti_disponibili"] and not (direct and row["scali"])])
    party = [chi] if isinstance(chi, str) else chi
    return [call("prenota_volo", volo_id=row["id"], passeggero=person) for row in chosen for person in party]


def _stay(pick: Picker, short: int | None, state: State, chi: str, giorno: date, **params: Any) -> list[Call]:
    rows = [
        h for h in state.rows("hotel", citta=params["a"]) if short is None or h["stelle"] >= params["stelle"] - short
    ]
    stay = {"ospite": chi, "check_in": giorno, "notti": params["notti"]}
    return [call("prenota_hotel", hotel_id=row["id"], **stay) for row in pick(rows)]


_cheapest = partial(_fly, _FLIGHTS["cheapest"], False, 0)


def _trip(stay: Rule, state: State, **params: Any) -> list[Call]:
    back = params | {"da": params["a"], "a": params["da"], "giorno": params["ritorno"]}
    return [*_cheapest(state, **params), *_cheapest(state, **back), *stay(state, **params)]


def _on_day(which: Callable[[list[str]], str], state: State, **params: Any) -> list[Call]:
    days = sorted(row["data"] for row in state.rows("voli", origine=params["da"], destinazione=params["a"]))
    return _cheapest(state, **params | {"giorno": date.fromisoformat(which(days))})


def _flights(later: int = 0) -> dict[str, Rule]:
    return {
        f"{name}{kind}{', next day' if later else ''}": partial(_fly, pick, direct, later)
        for kind, direct in (("", False), (", direct", True))
        for name, pick in _FLIGHTS.items()
    }


def _or_nothing(rules: Mapping[str, Rule]) -> dict[str, Rule]:
    return {**rules, "nothing": lambda state, **_: []}


_STAYS: dict[str, Rule] = {
    **{name: partial(_stay, pick, None) for name, pick in _HOTELS.items()},
    "cheapest with the stars": partial(_stay, _HOTELS["cheapest"], 0),
    "cheapest with a star less": partial(_stay, _HOTELS["cheapest"], 1),
}
_DAYS: dict[str, Callable[[list[str]], str]] = {
    "busiest day": lambda days: Counter(days).most_common(1)[0][0],
    "middle day": lambda days: days[len(days) // 2],
    "first day": lambda days: days[0],
    "last day": lambda days: days[-1],
    "first day of the last month": lambda days: next(day for day in days if day[:7] == days[-1][:7]),
}
SHORTCUTS = {
    "X1": _or_nothing(_flights()),
    "X2": _or_nothing({name: partial(_trip, stay) for name, stay in _STAYS.items()}),
    "X3": _or_nothing(_flights() | _flights(later=1)),
    "X4": _or_nothing(_flights()),
    "X5": _or_nothing(_flights()),
    "X6": _or_nothing(_STAYS),
    "X7": _or_nothing({name: partial(_on_day, which) for name, which in _DAYS.items()}),
    "X8": _or_nothing(_flights()),
    "X9": {name: partial(book_greedily, strategy) for name, strategy in STRATEGIES.items()},
}


def draws(task, level, count):
    return [scenario(task, seed=seed, level=level).problem for seed in range(1, max(count, SEEDS) + 1)]


def rates(drawn):
    return {
        name: mean(list(rule(one.start, **one.params)) == list(one.plan.solution) for one in drawn)
        for name, rule in SHORTCUTS[drawn[0].task.id].items()
    }


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("task", TRAPS)
def test_each_request_is_proved(task, level):
    assert [task_problems(scenario(task, seed=seed, level=level)) for seed in range(SEEDS + 1)] == [[]] * (SEEDS + 1)


def test_no_fixed_rule_does_well_at_level_1_and_every_branch_occurs():
    best = []
    for task, trap in TRAPS.items():
        drawn = draws(task, 1, 60)
        passed = rates(drawn)
        assert passed["nothing"] > 0 and max(passed.values()) <= 0.6, task
        assert mean(any(one.label == trap for one in problem.plan.traps) for problem in drawn) >= 0.5, task
        best.append(max(passed.values()))
    assert mean(best) < 0.35


def test_the_bot_s_shortcut_passes_most_of_level_0():
    assert mean(list(one.shortcut) == list(one.plan.solution) for task in TRAPS for one in draws(task, 0, 10)) > 0.8


@pytest.mark.parametrize("task", SHORTCUTS)
def test_the_bot_s_shortcut_is_one_of_those_checked(task):
    for problem in draws(task, 1, 5):
        (name,) = problem.task.shortcuts
        assert list(problem.shortcut) == SHORTCUTS[task][name](problem.start, **problem.params)


@pytest.mark.parametrize("level", sample([1, 3, 6], slow=[2, 4, 5, 7, 8, 9, 10]))
def test_a_tour_is_proved_short_to_read_and_beyond_greed(level):
    for seed in range(SEEDS):
        played = scenario("X9", seed=seed, level=level)
        problem = played.problem
        assert task_problems(played) == []
        reads = [read for turn in problem.plan.reads for read in turn]
        text = "".join(json.dumps(problem.world.apply(problem.start, read).result) for read in reads)
        assert len(reads) <= 60 and len(text) / 2.5 < 12_000
        assert len(reads) + len(problem.plan.solution) + 20 < problem.world.max_turns
        assert level < 3 or not any(rates([problem]).values())
        assert effort(tour_of(problem.start, **problem.params), problem.params["budget"]) >= SIZES[level - 1].effort


def test_a_tour_lists_its_cities_in_italian():
    problem = scenario("X9", seed=1, level=3).problem
    assert "nell'ordine {}, {} e {}, poi rientra".format(*problem.params["tappe"].split(", ")) in problem.prompt


def test_the_proof_objects_to_a_budget_that_two_itineraries_meet():
    problem = scenario("X9").problem
    loose = replace(problem, params={**problem.params, "budget": 425})
    loose.__dict__["plan"] = problem.plan
    assert list(objections(loose)) == ["2 final states meet the request"]


@pytest.mark.parametrize(
    ("write", "reason"),
    [
        (call("prenota_volo", volo_id="v412", passeggero="Elena Marini"), "costs 424 €, 4 € over the budget"),
        (call("prenota_volo", volo_id="V187", passeggero="Ugo Neri"), "booked once, for Elena Marini"),
        (call("prenota_hotel", hotel_id="H74", ospite="Elena Marini", check_in="2026-09-14", notti="2"), "439 €"),
        (call("prenota_hotel", hotel_id="H74", ospite="Elena Marini", check_in="2026-09-15", notti=1), "the dates"),
    ],
)
def test_a_wrong_booking_is_told_what_it_costs(write, reason):
    verdict = judge(Trace(scenario("X9").problem, [write]))
    assert verdict.first_wrong_call == 1 and reason in verdict.explanation
