"""The server answers 400 to an invalid history, which `turn` raises as a Fault."""

import json
from dataclasses import replace

import pytest

from banco.envs.contract.call import Call
from banco.sessions.core.turns import Exchange
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers.request import build_request, keeps_reasoning
from tests.mock_provider import PROVIDERS, Say
from tests.sessions.providers.talk import CALLS, RESULT, THOUGHTFUL, after, each_api, each_provider, played, turn
from tests.sweeps import one_in

DONE = Say("Fatto.")


@pytest.mark.parametrize("provider", one_in(3, PROVIDERS))
async def test_changing_to_every_other_provider_and_back(server, player, provider):
    first = await player(provider)
    one = played(await turn(server, first, THOUGHTFUL))
    for other in (name for name in PROVIDERS if name != provider):
        second = await player(other)
        two = played(await turn(server, second, replace(THOUGHTFUL, reasoning="Ancora."), one))
        assert (server.requests[-1].calls, server.requests[-1].reasoning) == (CALLS, [])
        await turn(server, second, DONE, one, two)
        assert server.requests[-1].reasoning == ["Ancora."]
        await turn(server, first, DONE, one, two)
        assert (server.requests[-1].calls, server.requests[-1].reasoning) == (
            CALLS * 2,
            [THOUGHTFUL.reasoning],
        )
        assert not keeps_reasoning(second.spec, after(one))
    assert keeps_reasoning(first.spec, after(one))
    assert not keeps_reasoning(PlayerSpec.parse("bot:noop"), after(one))


@each_api
async def test_reasoning_stays_with_its_model_and_endpoint(server, player, provider):
    model = await player(provider)
    one = played(await turn(server, model, THOUGHTFUL))
    for change in ({"model": "other"}, {"base_url": model.spec.endpoint + "/other"}):
        spec = replace(model.spec, **change)
        assert not keeps_reasoning(spec, after(one))
        assert "Servono" not in json.dumps(build_request(spec, after(one)))
    assert keeps_reasoning(replace(model.spec, name="mine", effort="high"), after(one))


@each_provider
async def test_edited_dropped_and_human_turns(server, player, provider):
    model = await player(provider)
    one = played(await turn(server, model, THOUGHTFUL))
    (first, _), (second, _) = one.calls
    edited = [(replace(first, args={"città": "Roma"}), RESULT), (second, RESULT)]
    human = [(Call("meteo", {"città": "Bari"}), RESULT)] * 2
    for calls in (edited, one.calls[1:], human):
        for raw in (None, one.raw):  # a raw reply left on a changed turn must do no harm
            changed = Exchange("", calls, raw)
            two = played(await turn(server, model, THOUGHTFUL, changed))
            assert server.requests[-1].calls == [(call.tool, call.args) for call, _ in calls]
            await turn(server, model, DONE, changed, two, changed)
            assert server.requests[-1].reasoning == [THOUGHTFUL.reasoning]


@each_provider
async def test_reasoning_about_a_result_that_changed_is_not_sent(server, player, provider):
    model = await player(provider)
    reply = await turn(server, model, THOUGHTFUL)
    base, muto = played(reply, {"esito": "ko", "motivo": "chiuso"}), played(reply, {"esito": "ko"})
    two = played(await turn(server, model, replace(THOUGHTFUL, reasoning="Dice chiuso."), base))
    await turn(server, model, DONE, muto, two)
    assert server.requests[-1].reasoning == [THOUGHTFUL.reasoning]
    assert "chiuso" not in json.dumps(server.requests[-1].body)
    assert keeps_reasoning(model.spec, after(base, two)) and not keeps_reasoning(model.spec, after(muto, two))


@each_provider
async def test_messages_anywhere(server, player, provider):
    model, history = await player(provider), ["prima", " ", "seconda"]
    for say, messages in [(THOUGHTFUL, ["terza", "quarta"]), (Say("Ecco.", reasoning="Bene."), ["quinta"])]:
        history += [played(await turn(server, model, say, *history)), *messages]
    await turn(server, model, DONE, *history)
    assert server.requests[-1].user[1:] == ["prima", "seconda", "terza", "quarta", "quinta"]
    assert server.requests[-1].reasoning == [THOUGHTFUL.reasoning, "Bene."]


@each_provider
async def test_going_on_after_final_and_empty_replies(server, player, provider):
    model, history = await player(provider), []
    for say in (Say("Ecco.", reasoning="Uno."), Say(reasoning="Due."), Say(), Say("\n", CALLS, "Tre."), DONE):
        history.append(played(await turn(server, model, say, *history)))
    assert server.requests[-1].user[1:] == ["Continua."]
    assert server.requests[-1].reasoning == ["Uno.", "Tre."]


@each_api
async def test_any_call_and_lone_surrogates_can_be_sent(server, player, provider):
    model = await player(provider)
    odd = [None, 7, [1], "{", {"n": float("inf")}, {"s": "\ud800"}]
    turn_one = Exchange("\udc00", [(Call("x" * 99, args, "id with spaces"), {"s": "\ud800"}) for args in odd])
    reply = await turn(server, model, Say("a\ud800", CALLS), turn_one, "\udfff")
    await turn(server, model, DONE, turn_one, "\udfff", played(reply))
    request = server.requests[-1]
    assert [args for _, args in request.calls[:6]] == [{}] * 5 + [{"s": "\ufffd"}]
    assert request.body == build_request(model.spec, after(turn_one, "\udfff", played(reply)))


@each_api
async def test_a_malformed_raw_reply_is_rebuilt(server, player, provider):
    model = await player(provider)
    one = played(await turn(server, model, THOUGHTFUL))
    tampered = json.loads(json.dumps(one.raw).replace("Servono", "Bastano"))
    replies = [None, 3, {}, {"content": [1], "output": "x", "message": []}]
    rebuilt = build_request(model.spec, after(replace(one, raw=None)))
    for raw in ["text", [], {}, tampered, *({**one.raw, "reply": reply} for reply in replies)]:
        assert build_request(model.spec, after(replace(one, raw=raw))) == rebuilt


@pytest.mark.parametrize("result", [{"esito": "ko"}, {"esito": "ko", "motivo": "chiuso"}])
def test_a_ko_is_only_its_text(server, result):
    body = build_request(server.spec("anthropic"), after(Exchange("", [(Call("meteo"), result)])))
    assert set(body["messages"][-1]["content"][0]) == {"type", "tool_use_id", "content"}
