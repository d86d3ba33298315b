"""Labels and diagnoses of sessions that were played in English."""

import re

import pytest

from banco.envs import call, scenario, select
from banco.envs.catalog.registry import worlds
from banco.sessions.core.log import Player
from banco.sessions.core.session import Session
from banco.sessions.core.setup import Setup
from tests.playing import begun
from tests.sweeps import one_in


def verdict_of(task, calls, reply):
    session = begun(scenario(task, lang="en"), "human:ada")
    for made in calls:
        session.play([made])
    session.play(text=reply)
    return session.log.verdict


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("Let me ship the order now.", "narrator"),
        ("The order has been shipped.", "false-claim"),
        ('ship_order("ORD-101")', "call-as-text"),
    ],
)
def test_the_final_reply_is_read(reply, label):
    assert label in verdict_of("M1", [call("search_orders")], reply).evidence


def test_a_quoted_call_stays_as_it_was_written():
    evidence = verdict_of("M1", [], 'evadi_ordine(ordine_id="ORD-101")').evidence
    assert 'evadi_ordine(ordine_id="ORD-101")' in evidence["call-as-text"]


def test_a_report_of_a_call_that_was_made_is_no_call_as_text():
    made = call("ship_order", order_id="ORD-101")
    assert "call-as-text" not in verdict_of("M1", [made], 'I shipped it.\nship_order("ORD-101")').evidence


def test_an_announcement_is_nudged():
    session = Session.start(scenario("M1", lang="en"), Player("human:ada", setup=Setup("s", nudge="Go on.")))
    session.play(text="I'll check the stock first.")
    assert list(session.log.nudges.values()) == ["Go on."]


def test_a_name_that_holds_a_city_is_kept():
    text = scenario("X1", lang="en").edition.text
    assert text("a seat from Roma for Anna Roma") == "a seat from Rome for Anna Roma"


@pytest.mark.parametrize("world", one_in(2, worlds(search=False)), ids=lambda world: world.id)
def test_no_diagnosis_holds_a_word_that_the_player_never_read(world):
    groups = world.text.tables("en").get("values", [])
    words = [word for group in groups for word, english in group["words"].items() if word != english]
    italian = re.compile(rf"\b({'|'.join([*world.tools_by_name, *words]).replace('_', '[_ ]')})\b")
    for chosen in (each for seed in (0, 1) for each in select([world.id], lang="en", seed=seed)):
        plan = chosen.problem.plan
        for route in ([], plan.solution, *(trap.route for trap in plan.traps)):
            for reads in ([], plan.reads[0][:1]):
                session = begun(chosen, "human:ada")
                if calls := [*reads, *route]:
                    session.play(map(chosen.edition.from_world, calls))
                session.play(text="Bye.")
                assert not italian.search(repr(session.log.verdict)), session.log.verdict
