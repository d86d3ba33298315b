"""Bots in both languages and at each amount of feedback."""

import pytest

from banco.envs import call, scenario, select
from banco.envs.catalog.fairness import why_not
from banco.envs.contract.results import FEEDBACKS
from banco.envs.contract.surprises import SURPRISES
from banco.sessions.players.bots import Bot, hasty, oracle, shortcut
from tests.playing import begun
from tests.sweeps import one_in


def play(strategy, chosen):
    return Bot(strategy, chosen.problem).play_out(begun(chosen, "bot:any"))


@pytest.mark.parametrize("task", one_in(12, [each.task.id for each in select()]))
def test_a_bot_plays_alike_in_both_languages(task):
    plain = scenario(task)
    for surprise in (None, *(kind for kind in SURPRISES if not why_not(plain.problem, kind))):
        for chosen in map(plain.with_surprise(surprise).with_feedback, FEEDBACKS):
            for strategy in (oracle, hasty, shortcut):
                english = chosen.in_language("en")
                first, second = play(strategy, chosen), play(strategy, english)
                assert [english.edition.to_world(step.call) for step in second.steps] == [s.call for s in first.steps]
                assert (second.outcome, list(second.verdict.evidence)) == (first.outcome, list(first.verdict.evidence))
                assert second.outcome or strategy is not oracle
                assert second.end != "finished" or second.turns[-1].reply.text == "I have finished."


@pytest.mark.parametrize("lang", ["it", "en"])
def test_hasty_cannot_use_a_fix_that_was_withheld(lang):
    logs = {amount: play(hasty, scenario("G1", lang=lang, feedback=amount)) for amount in FEEDBACKS}
    kos = {amount: sum(not step.ok for step in log.steps) for amount, log in logs.items()}
    # Told who holds a time, it skips that appointment. Told less, it tries every quarter of an hour.
    assert kos["none"] == 1 < kos["full"] < kos["cause"] == kos["code"]


def test_a_cause_keeps_only_the_facts_that_it_shows():
    world = scenario("M1").world
    refusal = world.apply(world.start, call("evadi_ordine", ordine_id="ORD-9")).ko
    told = [refusal.as_told(amount, "it") for amount in FEEDBACKS]
    assert [each and sorted(each.facts) for each in told] == [["typed", "valid"], ["typed"], [], None]
    assert "ORD-101" not in told[1].text + told[2].text
