"""With the feedback `cause`, a ko says what was wrong and nothing of what would be accepted."""

import random
import re
from dataclasses import replace
from string import Formatter

import pytest

from banco.envs import Scenario
from banco.envs.contract.edition import edition_of
from banco.envs.contract.names import fold
from banco.envs.contract.results import LANGUAGES, explanation_of
from banco.envs.contract.wording import SHARED_TEXT
from banco.envs.worlds.practice import PRACTICE
from tests.envs.examples import KOS
from tests.envs.languages import RandomCalls, begin, leaves, scenarios, tables

ECHOED_FACTS = {"typed", "name", "order", "sku", "asked", "flight", "start", "book"}
"""The facts that only repeat a part of the player's call. The last tests check that they really do."""
ADVICE = re.compile(
    r"\d|AAAA|YYYY|HH|\b(valid[ie]|ammessi|formato|deve|usa|scegli\w*|cerca\w*|quart\w+|minore|massimo"
    r"|allowed|format|use|choose|search\w*|quarter|smaller|most|number|numero|text|testo)\b",
    re.IGNORECASE,
)
TEXTS = {"shared": SHARED_TEXT, **{world.id: world.text for world in (*KOS, PRACTICE)}}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("source", TEXTS)
def test_no_cause_is_written_with_advice_or_with_a_fact_about_the_world(source, language):
    for code, entry in TEXTS[source].tables(language)["kos"].items():
        parts = list(Formatter().parse(entry["cause"]))
        assert {field for _, field, _, _ in parts if field} <= ECHOED_FACTS, code
        assert not ADVICE.search(" ".join(fixed for fixed, *_ in parts)), code


def assert_tells_nothing_new(session, step):
    """Checks that every number, value and tool that a cause names was in the call, and that no other fact shapes it."""
    edition, cause = session.scenario.edition, explanation_of(step.result)
    sent = fold(f"{step.call.tool} {step.call.args}")
    # What the player typed is repeated as JSON and cut short, so it is left out of the comparison.
    refusal = replace(step.refusal, facts={**step.refusal.facts, "typed": ""})
    told = refusal.in_words(edition.language, cause_only=True)
    values = {value for _, value in leaves(edition.value("", tables(session.scenario.problem)))}
    known = {value for value in values | set(edition.tools_by_name) if isinstance(value, str)}
    named = {value for value in known if re.search(rf"\b{re.escape(value)}\b", told.replace("appointment book", ""))}
    assert [word for word in named if fold(word) not in sent] == [], cause
    assert [number for number in re.findall(r"[1-9]\d*", told) if number not in sent] == [], cause
    echoed = {name: fact for name, fact in step.refusal.facts.items() if name in ECHOED_FACTS}
    assert edition.explain(replace(step.refusal, facts=echoed), step.call, cause_only=True) == cause


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("world", KOS, ids=lambda world: world.id)
def test_the_cause_of_each_ko_repeats_only_what_the_player_sent(world, language):
    for calls, code, _ in KOS[world]:
        session = begin(Scenario(world, world.tasks[0]), language, "cause")
        session.play(map(edition_of(world, language).from_world, calls))
        assert session.log.steps[-1].code == code
        assert_tells_nothing_new(session, session.log.steps[-1])


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("world", KOS, ids=lambda world: world.id)
def test_the_causes_met_in_random_play_repeat_only_what_the_player_sent(world, language):
    rng, codes = random.Random(f"{world.id} {language}"), set()
    for chosen in scenarios(world, seeds=[1]):
        session, calls = begin(chosen, language, "cause"), RandomCalls(rng, chosen.problem, language)
        session.play([calls.draw() for _ in range(15)])
        for step in (step for step in session.log.steps if step.code):
            codes.add(step.code)
            assert_tells_nothing_new(session, step)
    assert len(codes) >= 7
