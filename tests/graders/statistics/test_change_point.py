import random

import pytest

from banco.graders.statistics.change_point import DeterministicSearch, Finding, Search
from banco.graders.statistics.intervals import Count
from tests.graders.statistics.simulated_search import measure, planted, search, step


@pytest.mark.slow
def test_it_finds_a_planted_turn_with_a_third_of_the_requests_of_a_sweep():
    rng = random.Random("test")
    cases = [case for size in (6, 12, 24) for case in planted(size, [(0.9, 0.1), (0.8, 0.3), (0.6, 0.05)], 12, rng)]
    accuracy, requests, as_accurate, _ = measure(cases, rng)
    assert accuracy >= 0.9 and requests <= as_accurate / 3


@pytest.mark.parametrize("rate", [0, 0.1, 0.45])
def test_no_turn_stands_out_on_a_flat_curve(rate):
    rng = random.Random(rate)
    findings = [search([rate] * 7, rng)[0] for _ in range(30)]
    assert sum(found.settled and found.turn is None for found in findings) >= 25
    assert sum(found.settled and found.turn is not None for found in findings) <= 2


@pytest.mark.parametrize("size", [1, 2, 3, 9])
def test_every_turn_can_be_found_even_the_first_and_the_last(size):
    for turn in range(1, size + 1):
        found, _ = search(step(size, turn, 1, 0), random.Random(0))
        assert (found.turn, found.settled) == (turn, True)


def test_a_rate_that_rises_until_the_losing_turn_blames_that_turn():
    found, _ = search([0, 0, 0.1, 1, 1, 1], random.Random(0))
    assert (found.turn, found.settled) == (6, True)


def test_of_two_points_that_tell_as_much_it_samples_the_cheaper():
    counts = [Count(9, 9), Count(0, 0), Count(0, 0), Count(0, 9)]
    assert set(Search(counts).next_round([50, 50, 1, 50])) == {2}
    assert set(Search(counts).next_round([50, 1, 50, 50])) == {1}


def test_very_many_outcomes_do_not_underflow():
    found = Search([Count(90_000, 100_000)] * 150 + [Count(0, 100_000)] * 50)
    assert found.finding.turn == 150 and found.next_round([1] * 200) == []


@pytest.mark.parametrize("turn", [None, 1, 8, 20])
def test_a_deterministic_player_never_plays_twice_from_one_turn(turn):
    counts = [Count(0, 0)] * 20
    while chosen := (found := DeterministicSearch(counts)).next_round([1] * 20):
        assert not found.finding.settled
        for at in chosen:
            assert not counts[at].tries
            counts[at] = Count(int(at < (turn or 0)), 1)
    assert found.finding == Finding(turn, 1.0, settled=True)
