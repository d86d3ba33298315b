"""The language and the amount of feedback, in each way that another program can play."""

import json
import os
import re

import pytest

from banco.envs import Call, scenario
from banco.sessions import Game, grade
from tests.sessions.agents.helpers import function
from tests.sessions.hosts.test_attached import mcp_client, session  # noqa: F401 (a fixture)
from tests.sessions.hosts.test_inspect import saying
from tests.sessions.hosts.test_mcp import client

KEYS_OF_A_KO = {
    "full": ["status", "error"],
    "cause": ["status", "error"],
    "code": ["status", "code"],
    "none": ["status"],
}
ITALIAN = re.compile(r"\b(il|la|le|di|che|non|esito|compito|concludi|riepilogo|richiesta|chiamate)\b", re.IGNORECASE)


def route(one):
    """Returns the calls that read and solve a scenario, in its language."""
    plan = one.problem.plan
    return [one.edition.from_world(made) for made in (*(c for turn in plan.reads for c in turn), *plan.solution)]


SHIP = route(scenario("M1", lang="en"))[-1]
CONVERT = Call("convert_currency", {"amount": 10, "from": "EUR", "to": "USD"})
"""A call with an argument whose name is a Python keyword."""
WRONG = Call(SHIP.tool, dict.fromkeys(SHIP.args, "ORD-999"))


@pytest.mark.parametrize("feedback", KEYS_OF_A_KO)
def test_a_game_is_played_and_graded_again_in_english(feedback):
    one = scenario("X1", lang="en", feedback=feedback)
    with Game(one) as game:
        assert game.conversation.prompt == one.prompt != one.problem.prompt
        assert list(game.call("invented")) == KEYS_OF_A_KO[feedback]
        assert game.call(CONVERT.tool, **CONVERT.args)["status"] == "ok"
        assert {game.call(made.tool, **made.args)["status"] for made in route(one)} == {"ok"}
        record = grade(game.finish("Done."))
    assert (record["passed"], record["lang"], record["feedback"]) == (True, "en", feedback)


@pytest.mark.slow
async def test_mcp_speaks_english_and_only_a_ko_depends_on_the_feedback(store):
    async def heard(feedback):
        async with client("M1", "--lang", "en", "--feedback", feedback) as agent:
            told = [agent.instructions, await agent.list_tools(), await agent.list_prompts()]
            told += [await agent.get_prompt("task"), await agent.call_tool("read_task")]
            ko = await agent.call_tool(WRONG.tool, WRONG.args)
            told.append(await agent.call_tool(SHIP.tool, SHIP.args))
            told += [await agent.call_tool(name, {"summary": "Done."}) for name in ("finish_task", SHIP.tool)]
        assert ko.is_error and list(json.loads(ko.content[0].text)) == KEYS_OF_A_KO[feedback]
        return told

    first, *others = [await heard(feedback) for feedback in KEYS_OF_A_KO]
    assert others == [first] * 3 and not ITALIAN.search(str(first))
    assert "at most 36 calls" in first[0] and first[0].endswith(scenario("M1", lang="en").prompt)
    stored = [(log.item.lang, log.item.feedback, log.verdict.passed, log.turns[-1].reply.text) for log in store.logs()]
    assert stored == [("en", feedback, True, "Done.") for feedback in KEYS_OF_A_KO]


@pytest.mark.slow
async def test_a_command_reaches_an_english_session_by_shell_python_and_mcp(session, records, store):  # noqa: F811
    one = scenario("M1", lang="en")
    with session("M1", "--lang", "en", "--feedback", "code") as handle:
        assert records("call") == [{"system": one.system, "prompt": one.prompt, "tools": one.edition.schemas}]
        assert records(["call", WRONG.tool, json.dumps(WRONG.args)]) == [{"status": "ko", "code": "unknown-order"}]
        game = Game.attach()
        assert game.conversation.prompt == one.prompt and game.call(SHIP.tool, **SHIP.args)["status"] == "ok"
        async with mcp_client(**{**os.environ, "BANCO_SESSION": handle}) as agent:
            told = [
                agent.instructions,
                await agent.list_tools(),
                await agent.call_tool("finish_task", {"summary": "Ok"}),
            ]
        assert not ITALIAN.search(str(told))
    (log,) = store.logs()
    assert log.verdict.passed and log.turns[-1].reply.text == "Ok"


def test_a_function_plays_in_english(banco, store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    player = function(
        f"return Reply('Done.') if conversation.history else Reply(calls=[call({SHIP.tool!r}, **{SHIP.args})])"
    )
    banco(["run", "M1", "--lang", "it,en", "--player", player])
    assert {log.item.lang: log.verdict.passed for log in store.logs()} == {"it": False, "en": True}


@pytest.mark.slow
@pytest.mark.parametrize("feedback", ["cause", "none"])
async def test_inspect_takes_both_as_task_arguments_and_its_log_imports(feedback, store, banco, records, tmp_path):
    from inspect_ai import eval_async
    from inspect_ai.model import ModelUsage, get_model

    one, offered = scenario("X1", lang="en"), []
    turns = iter([Call("invented", {}), CONVERT, *route(one)])

    def mock(messages, tools, choice, config):
        offered.extend(name for tool in tools for name in tool.parameters.properties)
        output = saying([made]) if (made := next(turns, None)) else saying([], content="Done.")
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    (result,) = await eval_async(
        f"banco/{one.env}",
        get_model("mockllm/model", custom_outputs=mock),
        task_args={"db": str(store.path), "lang": "en", "feedback": feedback},
        sample_id="X1",
        log_dir=str(tmp_path),
        log_format="json",
    )
    (log,) = store.logs()
    assert {"from", "to"} <= set(offered) and result.samples[0].scores["final_state"].value == "C"
    assert log.item == one.with_feedback(feedback).item and log.other_words == () and log.steps[1].ok
    (graded,) = records(["grade", result.location, "--json"])
    assert (graded["lang"], graded["feedback"], graded["passed"]) == ("en", feedback, True)
