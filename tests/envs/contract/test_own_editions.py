"""A user's own world: in English, with marked kos, and with English for its readers."""

from dataclasses import replace
from datetime import date
from typing import Annotated

import pytest

from banco import envs
from banco.envs import BancoError, Call, Ko, Plan, Scenario, State, Task, World, call, choose, reads, scenario, writes
from banco.envs.catalog import registry
from banco.envs.catalog.vetting import vet
from banco.envs.contract.edition import gloss_of
from banco.sessions.core.session import Session, scenario_of
from banco.sessions.players.bots import Bot, oracle
from banco.sessions.runs.task_check import task_problems
from tests.playing import begun


@reads("Lists the bikes.")
def bikes(state: State, due: Annotated[date | None, "Due on"] = None):
    return {"bikes": state.rows("bikes")}


@writes("Repairs a bike.", gloss="Mends one.")
def repair(state: State, bike: Annotated[str, "Its code"]):
    waiting = [key for key, row in state["bikes"].items() if not row["ready"]]
    key = choose(bike, waiting, "no-bike", "No bike {typed}.", fix="Waiting: {valid}.", gloss="Not {typed}: {valid}.")
    return state.update("bikes", key, ready=True), {"bike": key}


TASK = Task("B1", "repair", "Repair it.", lambda state: Plan([call("repair", bike="K1")], reads=[[call("bikes")]]))
ENGLISH = World(
    "shop", "You mend bikes.", State(bikes={"K1": {"ready": False}}), [bikes, repair], [TASK], language="en"
)
ITALIAN = replace(ENGLISH, tools=[bikes, repair], language="it", glossary={"bike": "cycle", "Due on": "When"})


def result_of(chosen, *calls):
    return begun(chosen, "human:ada").play(calls)[-1]


def with_tool(function):
    return Scenario(replace(ENGLISH, tools=[bikes, repair, reads("Tries.")(function)]), TASK)


@pytest.mark.parametrize(
    ("feedback", "told"),
    [
        ("full", {"error": 'No bike "K9". Waiting: K1.'}),
        ("cause", {"error": 'No bike "K9".'}),
        ("code", {"code": "no-bike"}),
        ("none", {}),
    ],
)
def test_a_marked_ko_at_each_feedback(feedback, told):
    chosen = Scenario(ENGLISH, TASK).with_feedback(feedback)
    assert result_of(chosen, call("repair", bike="K9")) == {"status": "ko", **told}


def test_what_banco_adds_to_an_english_world_is_english():
    chosen, mend = Scenario(ENGLISH, TASK), call("repair", bike="K1")
    assert result_of(chosen, mend) == {"status": "ok", "bike": "K1"}
    assert result_of(chosen, mend, mend)["error"].endswith("Waiting: none.")
    assert "YYYY-MM-DD" in result_of(chosen, call("bikes", due="soon"))["error"]
    assert replace(ENGLISH).schemas[0]["parameters"]["properties"]["due"]["description"] == "Due on (YYYY-MM-DD)"
    assert ITALIAN.schemas[0]["parameters"]["properties"]["due"]["description"] == "Due on (AAAA-MM-GG)"


@pytest.mark.parametrize("surprise", [None, "busy", "lost"])
def test_an_english_world_is_checked_played_and_found_again(monkeypatch, surprise):
    monkeypatch.setattr(registry, "_worlds", [ENGLISH])
    chosen = scenario("B1", surprise=surprise)
    log = Bot(oracle, chosen.problem).play_out(begun(chosen, "bot:oracle"))
    assert (task_problems(chosen), log.outcome, log.item.lang) == ([], True, "en")
    assert scenario_of(log) == chosen and registry.locate("shop", "B1").lang == "en"


def test_the_other_language_is_refused():
    with pytest.raises(BancoError, match="shop is written only in English"):
        Scenario(ENGLISH, TASK).in_language("it")
    with pytest.raises(BancoError, match="shop is written only in Italian"):
        Scenario(ITALIAN, TASK).in_language("en")
    with pytest.raises(BancoError, match="The language of shop"):
        vet(replace(ENGLISH, language="fr"))


def test_a_change_of_language_is_another_version():
    italian = replace(ENGLISH, language="it")
    assert italian.schemas == ENGLISH.schemas and Scenario(italian, TASK).digest != Scenario(ENGLISH, TASK).digest


def test_an_english_result_may_not_have_a_status_of_its_own():
    def peek(state: State):
        return {"status": "open"}

    with pytest.raises(BancoError, match='may not set "status"'):
        result_of(with_tool(peek), call("peek"))


def refuse():
    raise Ko("secret", "Try K1.")


class Rules:
    def refuse(self):
        raise envs.Ko(code="secret", text="Try K1.")


def through_a_helper(state: State):
    refuse()


def through_a_class(state: State):
    Rules().refuse()


def with_the_names_in_the_cause(state: State):
    choose("x", ["K1"], "secret", "Not one of {valid}.", fix="")


@pytest.mark.parametrize("tool", [through_a_helper, through_a_class, with_the_names_in_the_cause])
def test_an_unmarked_ko_is_refused_cause_before_play(tool):
    chosen = with_tool(tool)
    with pytest.raises(BancoError, match=r'shop .* its ko secret at \S+test_own_editions.py:\d+ .*fix=""'):
        chosen.with_feedback("cause")
    assert result_of(chosen.with_feedback("code"), call(tool.__name__)) == {"status": "ko", "code": "secret"}


def test_an_unmarked_ko_that_the_source_hides_is_never_shown():
    hidden = [refuse]

    def peek(state: State):
        hidden[0]()

    session = begun(with_tool(peek).with_feedback("cause"), "human:ada")
    with pytest.raises(BancoError, match="its ko secret") as refused:
        session.play([call("peek")])
    assert "K1" not in str(refused.value) and session.log.steps == session.trace.effects == []


def test_the_gloss_of_an_own_world():
    gloss, wrong = gloss_of(ITALIAN, "it"), call("repair", bike="K9")
    refusal = ITALIAN.apply(ITALIAN.start, wrong).ko
    assert (gloss.explain(refusal, wrong), gloss.explain(refusal, wrong, cause_only=True)) == ('Not "K9": K1.', "")
    assert gloss.explain(ITALIAN.apply(ITALIAN.start, Call("x")).ko, Call("x")).startswith("Unknown tool")
    assert [tool.description for tool in gloss.tools] == ["", "Mends one."]
    assert gloss.tools[0].parameters[0].description == "When (YYYY-MM-DD)"
    assert (gloss.name("bike"), gloss.name("ready")) == ("cycle", "ready")
    assert gloss_of(ENGLISH, "en") is gloss_of(replace(ITALIAN, tools=[bikes], glossary={}), "it") is None


def test_a_glossary_is_no_part_of_what_a_player_reads():
    bare = replace(ITALIAN, glossary={})
    assert (bare.schemas, bare.fingerprint) == (ITALIAN.schemas, ITALIAN.fingerprint)


@pytest.mark.parametrize("glossary", [["libri"], {"libri": 1}])
def test_a_bad_glossary_is_refused(glossary):
    with pytest.raises(BancoError, match="The glossary of shop"):
        vet(replace(ITALIAN, glossary=glossary))


@pytest.mark.parametrize(
    ("task", "sent", "echoed"),
    [
        ("M1", call("ship_order", order_id="evadi_ordine"), '"evadi_ordine"'),
        ("M1", call("ship_order", order_id="ordine_id"), '"ordine_id"'),
        ("M1", call("ship_order", ordine_id="ORD-101"), '"ordine_id"'),
        ("M1", call("evadi_ordine", order_id="ORD-101"), '"evadi_ordine"'),
        ("X1", call("search_flights", origin=" MILANO ", destination="Paris", date="2026-09-10"), '"MILANO"'),
        ("X1", call("search_flights", origin="Milan", destination="Paris", date="Milano"), '"Milano"'),
    ],
)
def test_an_english_ko_repeats_what_was_typed(task, sent, echoed):
    assert echoed in result_of(scenario(task, lang="en"), sent)["error"]


def test_a_withdrawn_draw_has_its_own_version_in_english():
    english = next(each for seed in range(3000) if (each := scenario("M2", seed=seed, lang="en")).problem.withdrawn)
    first_draw = english.as_drawn(english.problem.withdrawn.digest)
    log = begun(first_draw, "human:ada").log
    assert log.problem not in (english.digest, first_draw.in_language("it").digest)
    assert Session(log).scenario.problem is english.problem.withdrawn
