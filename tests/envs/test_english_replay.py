"""Any session, with its calls translated, reaches the same state and verdict in the other language."""

import json
import random
from collections import Counter

import pytest

from banco.envs import call, scenario
from banco.envs.catalog.fairness import why_not
from banco.envs.contract.edition import edition_of
from banco.envs.contract.results import FEEDBACKS, data_of, explanation_of, is_ok
from banco.envs.contract.surprises import SURPRISES
from tests.envs.languages import WORLDS, RandomCalls, begin, leaves, scenarios
from tests.sweeps import one_in, sample


def course(session):
    """Returns all that must not depend on the language. Numbers in results stand for the results."""
    steps = [
        (
            (step.code, step.standing, step.wrong, step.changes, step.others, is_ok(step.result)),
            [value for _, value in leaves(data_of(step.result)) if not isinstance(value, str)],
        )
        for step in session.log.steps
    ]
    verdict = session.log.verdict
    return steps, dict(session.state), verdict.passed, verdict.first_wrong_call, list(verdict.evidence)


def play_in_both(rng, chosen, language):
    """Plays random turns in one language and their translations in the other, and returns the first session."""
    english, feedback = edition_of(chosen.world, "en"), rng.choice(FEEDBACKS)
    translate, other = (english.from_world, "en") if language == "it" else (english.to_world, "it")
    original, translated = begin(chosen, language, feedback), begin(chosen, other, feedback)
    calls = RandomCalls(rng, chosen.problem, language)
    turns = [[calls.draw() for _ in range(rng.randint(1, 3))] for _ in range(rng.randrange(6))]
    if rng.random() < 0.6:
        turns.insert(rng.randint(0, len(turns)), calls.solution)
    for turn in filter(None, turns):
        original.play(turn)
        translated.play([translate(step.call) for step in original.log.turns[-1].steps])
    original.play()
    translated.play()
    assert course(original) == course(translated), (chosen.item, language, turns)
    return original


@pytest.mark.parametrize("wide", sample([False], slow=[True]))
@pytest.mark.parametrize("language", sample(["en"], slow=["it"]))
@pytest.mark.parametrize("world", one_in(3, WORLDS), ids=lambda world: world.id)
def test_a_random_session_takes_the_same_course_in_the_other_language(world, language, wide):
    rng, met = random.Random(f"{world.id} {language}"), Counter()
    rounds = 6 if len(world.tasks) == 1 else 2 if wide else 1
    for chosen in scenarios(world, seeds=(0, 1, 2) if wide else (0,)):
        surprises = [None, *(kind for kind in SURPRISES if not why_not(chosen.problem, kind))]
        for surprise in surprises * rounds:
            log = play_in_both(rng, chosen.with_surprise(surprise), language).log
            met.update([log.verdict.passed, *(step.code for step in log.steps)])
    # The sessions must be varied enough for their agreement to mean something.
    assert {True, False, None, "busy", "unknown-tool", "unknown-argument", "bad-argument"} <= set(met)


@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.id)
def test_every_task_can_be_solved_in_english(world):
    english = edition_of(world, "en")
    for chosen in scenarios(world, seeds=(0, 1, 2)):
        session, plan = begin(chosen, "en"), chosen.problem.plan
        for turn in filter(None, [*plan.reads, plan.solution]):
            assert all(map(is_ok, session.play(map(english.from_world, turn)))), chosen.item
        session.play()
        assert session.log.verdict.passed, chosen.item


@pytest.mark.parametrize(
    ("task", "calls"),
    [
        ("M2", [call("order_from_supplier", sku="CAF-01", supplier="TorrefazioneNord", quantity=5)]),
        ("G3", [call("book", client="Nicolò D'Amico", service="First visit", date="2026-07-10", time="16:30")]),
        ("X8", [call("book_flight", flight_id="V803", passenger="Dario Messina")]),
    ],
)
def test_an_answer_written_in_english_passes_only_in_english(task, calls):
    for language in ("it", "en"):
        session = begin(scenario(task), language)
        session.play(calls)
        session.play()
        assert session.log.verdict.passed == (language == "en")


@pytest.mark.parametrize(
    ("language", "tool", "argument", "own", "foreign"),
    [("it", "cerca_hotel", "citta", "Parigi", "Paris"), ("en", "search_hotels", "city", "Paris", "Parigi")],
)
def test_each_language_refuses_the_words_of_the_other(language, tool, argument, own, foreign):
    session = begin(scenario("X1"), language)
    accepted, refused = session.play([call(tool, **{argument: city}) for city in (own.upper(), foreign)])
    assert accepted[argument] == own
    assert json.dumps(foreign) in explanation_of(refused).partition(".")[0]
