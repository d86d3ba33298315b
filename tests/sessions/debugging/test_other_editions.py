"""Forking, aligning and debugging sessions in English, and with less than full feedback."""

import json

import pytest

from banco.envs import BancoError, call, scenario, select
from banco.sessions.core.forks import fork, replayed_in_twin
from banco.sessions.core.log import Player
from banco.sessions.core.setup import Setup
from banco.sessions.core.turns import Reply
from banco.sessions.debugging.breakpoints import Breakpoints
from banco.sessions.debugging.inspection import request_of
from banco.sessions.debugging.loss_search import LossSearch
from banco.sessions.debugging.pairing import traces_at
from banco.sessions.debugging.side_by_side import SideBySide
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers.agent_pool import AgentPool
from tests.playing import begun
from tests.sessions.helpers import LOOK, SHIP

UNKNOWN = call("evadi_ordine", ordine_id="ORD-9")


def played_hastily(chosen, *save):
    return Bot(STRATEGIES["hasty"], chosen.problem, bool(chosen.surprise)).play_out(begun(chosen, "bot:hasty", *save))


def talkative(feedback="full"):
    """Plays M1 with a ko at turn 2, a message before turn 3, and an edited call in turn 3."""
    session = begun(scenario("M1", feedback=feedback), "local:m")
    for number, proposed in enumerate([LOOK, UNKNOWN, UNKNOWN], 1):
        if number == 3:
            session.intervene("message", "Riprova.")
        session.propose(Reply(f"parole {number}", [proposed], "penso", raw={"turno": number}))
        if number == 3:
            session.edit(SHIP)
        session.finish_turn()
    return session


@pytest.mark.parametrize(
    ("before", "after", "turns_with_words"), [("full", "cause", 2), ("code", "full", 2), ("code", "code", 3)]
)
def test_a_fork_into_other_feedback_keeps_words_only_up_to_the_first_ko(before, after, turns_with_words):
    parent = talkative(before)
    child = fork(parent.log, 3, feedback=after)
    assert child.log.item.feedback == after and child.state == parent.state
    kept = [turn.turn for turn in child.log.turns if turn.reply.text or turn.reply.reasoning or turn.reply.raw]
    assert kept == list(range(1, turns_with_words + 1))
    assert ("ORD-101" in json.dumps(child.log.steps[1].result)) == (after == "full")


def test_a_fork_into_english_shows_the_player_no_italian_and_translates_back():
    parent = talkative("cause")
    child = fork(parent.log, 3, lang="en")
    assert (child.log.item.lang, child.log.item.feedback, child.state) == ("en", "cause", parent.state)
    child.play(text="Done.")
    sent = json.dumps(request_of(child.log, 3))
    assert "ship_order" in sent and child.log.verdict.passed and child.log.assisted
    assert not [word for word in ("parole", "penso", "turno", "Riprova", "ordine", "giacenze", "esito") if word in sent]
    assert child.log.turns[2].proposed(0).args == {"order_id": "ORD-9"}
    assert fork(child.log, 3, lang="it").log.steps == parent.log.steps


def test_a_fork_refuses_a_set_up_whose_tool_text_is_for_the_other_language():
    player = Player("local:m+cauto", setup=Setup("cauto", tools=(("giacenze", "Leggi."),)))
    with pytest.raises(BancoError, match="add a text for stock_levels"):
        fork(talkative().log, 1, player=player, lang="en")


@pytest.mark.parametrize(
    "chosen",
    [*select(), scenario("M1", surprise="lost"), scenario("G1", surprise="stale")],
    ids=lambda one: one.task.id,
)
def test_a_session_and_its_translation_align_call_by_call(chosen):
    italian = played_hastily(chosen)
    english = replayed_in_twin(italian, lang="en")
    assert english.item.lang == "en" and english.item.feedback == "full"
    for pair in (SideBySide(italian, english), SideBySide(english, italian)):
        assert [row.kind for row in pair.rows] == ["same"] * len(italian.steps) + ["end"]
        left, right = traces_at(pair, pair.rows[-1])
        assert left.state == right.state


def test_across_languages_another_call_and_another_amount_of_feedback_still_differ():
    english = begun(scenario("M1", lang="en", feedback="code"), "local:m")
    for one in (call("stock_levels"), call("ship_order", order_id="ORD-9"), call("ship_order", order_id="ORD-103")):
        english.play([one])
    assert [row.kind for row in SideBySide(talkative().log, english.log).rows] == ["same", "result", "call", "end"]


def test_a_breakpoint_on_writes_and_an_edit_work_in_english():
    session, on_writes = begun(scenario("M1", lang="en"), "local:m"), Breakpoints(frozenset({"write"}))
    session.propose(Reply(calls=[call("stock_levels"), call("ship_order", order_id="ORD-9")]))
    assert on_writes.before(session) is None
    session.advance()
    assert on_writes.before(session) == "before any write"
    session.edit(call("ship_order", order_id="ORD-101"))
    assert session.preview().result["status"] == "ok"


async def test_the_search_for_the_lost_turn_keeps_the_language_and_the_feedback(store):
    failed = played_hastily(scenario("M8", lang="en", feedback="code"), store.save)
    search = LossSearch(store, failed, PlayerSpec.parse("bot:oracle"))
    async with AgentPool() as agents:
        await search.play(agents, search.limit)
    continuations = [log for log in store.logs() if log.id != failed.id]
    assert {log.item for log in continuations} == {failed.item} and all(log.outcome for log in continuations)


def test_the_fork_command_changes_language_and_feedback(banco, records):
    (parent,) = records("run M8 -p bot:hasty --json")
    (child,) = records(f"fork {parent['id']} --at 1 --lang en --feedback cause -p bot:oracle --json")
    assert (child["lang"], child["feedback"], child["parent"], child["passed"]) == ("en", "cause", parent["id"], True)
    (twin,) = records(f"fork {child['id']} --at 1 --twin --json")
    assert (twin["lang"], twin["feedback"]) == ("en", "full")
    assert "either --twin or --feedback" in banco(f"fork {child['id']} --at 1 --twin --feedback code", status=2).stderr
    assert "leave out --lang" in banco(f"fork {child['id']} --where-lost --lang it", status=2).stderr
