import asyncio
import json
import re

import pytest

from banco.sessions.core.fault_rules import RULES
from banco.sessions.core.turns import Exchange, Fault
from banco.sessions.providers import model
from banco.sessions.providers.model import connect
from banco.sessions.providers.request import build_request
from tests.manual import ROOT
from tests.mock_provider import Say, errors
from tests.mock_provider.errors import ERRORS
from tests.sessions.providers.talk import CALLS, RESULT, START, after, each_api, fault_of, ignore, played, turn

EARLIER = Exchange("Guardo.", [])


async def test_real_errors_get_their_cause_and_their_fix(server, player):
    tuned = await player("local", effort="none", temperature=0.2)
    for name, (say, cause, words) in ERRORS.items():
        fault = await fault_of(server, tuned, say, EARLIER)
        assert (fault.cause, words in fault.message) == (cause, True), (name, fault.message)
    assert len(server.requests) == len(ERRORS)


async def test_before_any_turn_nothing_but_its_own_call_is_the_models_fault(server, player):
    for name, (say, cause, _) in ERRORS.items():
        if RULES[cause].blame == "model":
            fault = await fault_of(server, await player("local"), say)
            assert fault.cause == ("malformed_call" if cause == "malformed_call" else "setting"), name


async def test_an_unknown_refusal_is_the_set_ups_until_the_player_has_had_a_reply(server, player):
    local, refusal = await player("local"), Say(status=400, error="No.")
    assert (await fault_of(server, local, refusal)).cause == "setting"
    assert (await fault_of(server, local, Say(status=400, error="Your input was flagged"))).cause == "refusal"
    await turn(server, local, Say("Sì."))
    assert (await fault_of(server, local, refusal)).cause == "refusal"


@pytest.mark.parametrize(
    ("say", "seconds"),
    [
        (errors.error(429, "Please try again in 4.77s."), 4.77),
        (errors.error(429, "Please try again in 1m2.5s. Need more?"), 62.5),
        (errors.error(429, "Please try again in 250ms."), 0.25),
        (errors.error(429, "Please retry after 6 seconds."), 6),
        (errors.gemini_quota("Minute", "52s"), 52),
        (errors.error(402, "in-flight requests", metadata={"headers": {"Retry-After": "120"}}), 120),
        (errors.error(429, "Try again in a while."), None),
    ],
)
async def test_a_wait_in_the_body_is_honoured(server, player, say, seconds):
    fault = await fault_of(server, await player("local"), say)
    assert (fault.retryable, fault.retry_after) == (True, seconds)


@each_api
async def test_a_call_cut_at_the_cap_is_an_output_limit_whatever_the_server_calls_it(server, player, provider):
    say = Say(calls=[("meteo", '{"città": "For')], tokens=(50, 16))  # vllm 53269
    assert (await fault_of(server, await player(provider, max_tokens=16), say)).cause == "output_limit"


@pytest.mark.parametrize("filler", [": keep-alive\n\n", 'data: {"choices": [{"delta": {}}]}\n\n'])
async def test_keep_alives_time_out_like_silence(server, monkeypatch, filler):
    async def chatter(reader, writer):  # aaif-goose/goose 11678
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n")
        await reader.readuntil(b"\r\n\r\n")
        while not writer.is_closing():
            writer.write(filler.encode())
            await asyncio.sleep(0)

    monkeypatch.setattr(model, "SILENCE_SECONDS", 0.2)
    async with await asyncio.start_server(chatter, "127.0.0.1") as listener:
        local = await connect(server.spec(base_url=f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"))
        with pytest.raises(Fault, match="timed out") as caught:
            await local.reply(START, ignore)
        await local.aclose()
    assert caught.value.retryable


@pytest.mark.parametrize(
    ("provider", "field", "refusal", "sent_instead"),
    [
        ("openai", "reasoning", errors.UNVERIFIED, set()),
        ("anthropic", "cache_control", errors.error(400, "cache_control: Extra inputs are not permitted"), set()),
        ("local", "stream_options", errors.reply(422, {"detail": [{"loc": ["body", "stream_options"]}]}), set()),
        ("local", "max_tokens", errors.error(400, "Use 'max_completion_tokens' instead."), {"max_completion_tokens"}),
    ],
)
async def test_what_banco_chose_is_given_up_and_told_once(server, provider, field, refusal, sent_instead):
    server.script, told = lambda request: refusal if field in request.body else Say("Sì."), []
    playing = await connect(server.spec(provider, "gpt-5.4"), told.append)
    replies = [*await asyncio.gather(*(playing.reply(START, ignore) for _ in range(3)))]
    refused = len(server.requests) - 3
    replies.append(await playing.reply(START, ignore))
    await playing.aclose()
    first, last = server.requests[0].body, server.requests[-1].body
    assert ([reply.text for reply in replies], len(told), len(server.requests)) == (["Sì."] * 4, 1, refused + 4)
    assert (first.keys() - last.keys(), last.keys() - first.keys()) == ({field}, sent_instead)
    assert build_request(playing.spec, START, replies[0].raw) == last


async def test_what_the_user_chose_is_kept(server, player):
    server.script = lambda request: errors.UNVERIFIED
    with pytest.raises(Fault, match="must be verified"):
        await (await player("openai", effort="high")).reply(START, ignore)
    assert [request.body["reasoning"] for request in server.requests] == [
        {"effort": "high", "summary": "auto"},
        {"effort": "high"},
    ]


@pytest.mark.parametrize(("counted", "cut"), [(5200, False), (4400, False), (4090, True), (3900, True), (700, True)])
async def test_a_prompt_that_ollama_cut_is_not_scored(server, player, counted, cut):
    ollama = await player("ollama")
    first = played(await turn(server, ollama, Say(calls=CALLS[:1], tokens=(4000, 9))), RESULT | {"ore": "x" * 3000})
    if not cut:
        assert (await turn(server, ollama, Say("Sì.", tokens=(counted, 9)), first)).text == "Sì."
        return
    fault = await fault_of(server, ollama, Say("Sì.", tokens=(counted, 9)), first)
    assert fault.fatal and "OLLAMA_CONTEXT_LENGTH" in fault.message


@pytest.mark.parametrize("context", [1024, 4096, None])
async def test_a_slight_cut_is_confirmed_by_the_servers_context(server, player, context):
    """The counts are a real Ollama's, whose whole prompt was 1,053 tokens: it had dropped only the request."""
    ollama, server.context = await player("ollama"), context
    first = played(await turn(server, ollama, Say(calls=CALLS[:1], tokens=(778, 39))), RESULT | {"ore": "x" * 500})
    if context == 1024:
        assert "cut the prompt" in (await fault_of(server, ollama, Say("Sì.", tokens=(1000, 9)), first)).message
    else:
        assert (await turn(server, ollama, Say("Sì.", tokens=(1000, 9)), first)).text == "Sì."


async def test_a_first_prompt_that_just_fills_a_context_was_cut(server, player):
    ollama, long = await player("ollama"), after("parola " * 1500)
    server.say(Say("Sì.", tokens=(2049, 9)), Say("Sì.", tokens=(2048, 9)))
    assert (await ollama.reply(long, ignore)).text == "Sì."
    with pytest.raises(Fault, match="cut the prompt to 2,048 tokens"):
        await ollama.reply(long, ignore)


async def test_a_server_gets_its_own_ids_back(server, player):
    local, signed = await player("local"), "call_1__thought__" + "Ab+/=" * 200  # litellm pull 16895
    reply = await turn(server, local, Say(calls=CALLS, call_ids=[signed, "functions.meteo:1"]))
    await turn(server, local, Say("Sì."), played(reply))
    results = [message["tool_call_id"] for message in server.requests[-1].body["messages"][-2:]]
    assert results == [signed, "functions.meteo:1"]


def test_openrouter_caches_claude_alone(server):
    bodies = [build_request(server.spec("openrouter", name), START) for name in ("anthropic/claude-x", "openai/gpt-x")]
    assert [json.dumps(body.get("cache_control")) for body in bodies] == ['{"type": "ephemeral"}', "null"]


def test_the_manual_has_the_rule_for_blame():
    manual = (ROOT / "docs/providers.md").read_text("utf-8")
    manual = manual.replace("| the agent's |", "| the model's |")  # an agent's fault counts as a model's does
    manual = manual.replace("| the user's |", "| the set-up's |")
    rows = re.findall(r"^\| `(\w+)` \|.*\| the (model|set-up|provider)'s \| (.*) \|$", manual, re.MULTILINE)
    assert {cause: blame for cause, blame, _ in rows} == {cause: rule.blame for cause, rule in RULES.items()}
    for cause, _, follows in rows:
        rule = RULES[cause]
        assert ("retried" in follows) == rule.retried
        assert {None: "counts", 1: "at once"}.get(rule.stops_after, f"{rule.stops_after} in a row") in follows


async def test_openrouter_is_not_allowed_to_drop_a_setting(server, player):
    def script(request):
        strict = request.body.get("provider") == {"require_parameters": True}
        return (
            Say(status=404, error="No endpoints found that can handle the requested parameters.")
            if strict
            else Say("Sì.")
        )

    server.script = script
    assert (await (await player("openrouter")).reply(START, ignore)).text == "Sì."
    for setting in ({"effort": "high"}, {"temperature": 0.0}):
        with pytest.raises(Fault, match="leave out --effort or --temperature"):
            await (await player("openrouter", **setting)).reply(START, ignore)
