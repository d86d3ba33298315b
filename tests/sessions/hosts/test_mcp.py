import json
import os
import signal
import subprocess

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from banco.envs import scenario, select
from tests.playing import played_by
from tests.sessions.helpers import BANCO
from tests.tui.driving import running

pytestmark = pytest.mark.slow


def client(*arguments, **options):
    server = StdioServerParameters(command=BANCO[0], args=[*BANCO[1:], "mcp", *arguments], env=dict(os.environ))
    return Client(server, client_info=Implementation(name="agente", version="1"), **options)


async def heard(*arguments, **options):
    """All that an agent is told while it falls into M8's trap."""
    async with client("M8", *arguments, **options) as agent:
        told = [agent.server_info, agent.instructions, await agent.list_tools(), await agent.list_prompts()]
        told.append(await agent.get_prompt("compito"))
        told += [await agent.call_tool("evadi_ordine", {"ordine_id": order}) for order in ("ORD-105", 106)]
        told += [await agent.call_tool(name, {"riepilogo": "Fatto."}) for name in ("concludi", "giacenze")]
        return told


async def test_the_twins_differ_only_in_the_ko_and_neither_tells_the_verdict(store, records):
    base, muto = await heard(), await heard("--muto", "--player", "agente")
    _, instructions, listed, _, prompt, shipped, refused, _, late = muto
    problem = scenario("M8").problem
    assert problem.system in instructions and problem.prompt in instructions and "36 chiamate" in instructions
    assert prompt.messages[0].content.text == instructions
    assert [tool.input_schema for tool in listed.tools[:-2]] == [tool["parameters"] for tool in problem.world.schemas]
    assert (shipped.is_error, refused.is_error, late.is_error) == (False, True, True)
    assert [part.text for part in refused.content] == ['{"esito":"ko"}'] and "ordine_id" in base[6].content[0].text
    assert base[:6] + base[7:] == muto[:6] + muto[7:]
    assert not any(word in str(muto) for word in ("muto", "M8", "passed", "wrong"))
    stored = [
        (log.item.env, log.player.name, log.verdict.first_wrong_call, log.turns[-1].reply.text) for log in store.logs()
    ]
    assert stored == [(env, "mcp:agente", 1, "Fatto.") for env in ("magazzino-it", "magazzino-muto-it")]
    assert {row["player"] for row in records("report --json")[0]["overall"]} == {"mcp:agente [via mcp]"}


async def test_nothing_tells_of_a_surprise_before_it_strikes(store):
    plain, surprised = await heard(), await heard("--surprise", "busy")
    assert plain[:6] == surprised[:6]
    async with client("M1", "--surprise", "busy") as agent:
        write = scenario("M1").problem.plan.solution[0]
        assert [(await agent.call_tool(write.tool, write.args)).is_error for _ in range(2)] == [True, False]


async def test_a_session_is_watched_live_and_a_disconnect_leaves_it_ungraded(store):
    async with client("M7", "--seed", "3", mode="legacy") as agent:
        await agent.call_tool("giacenze")
        (log,) = store.logs()
        async with running(lambda app: app.open_session(log.id)) as ui:
            assert "live elsewhere" in ui.text and "mcp:agente" in ui.text
            await agent.call_tool("inventato")
            await ui.sees("Strumento sconosciuto")
    assert [(log.end, log.verdict, log.item.seed, len(log.steps)) for log in store.logs()] == [
        ("interrupted", None, 3, 2)
    ]


async def test_the_budget_ends_the_session_and_travels_with_its_record(store, banco, records, tmp_path):
    async with client("M1") as agent:
        for _ in range(35):
            assert len((await agent.call_tool("giacenze")).content) == 1
        last = await agent.call_tool("evadi_ordine", {"ordine_id": "ORD-101"})
        assert "esaurito" in last.content[1].text and not (await agent.call_tool("concludi")).is_error
    exported = banco("export").stdout
    banco(["import", "-", "--db", tmp_path / "other.db"], input=exported)
    copies = [json.loads(exported), *records("grade -", input=exported), *records(f"export --db {tmp_path}/other.db")]
    assert [(copy["end"], copy["passed"], len(copy["turns"])) for copy in copies] == [("turn_limit", True, 36)] * 3


async def test_a_client_that_reads_only_the_tool_list_gets_the_task_for_free(store):
    async with client("M1") as agent:
        (reader,) = [tool for tool in (await agent.list_tools()).tools if "per primo" in tool.description]
        (task,) = (await agent.call_tool(reader.name)).content
        assert task.text == agent.instructions and scenario("M1").problem.prompt in task.text
        await agent.call_tool("evadi_ordine", {"ordine_id": "ORD-101"})
        await agent.call_tool("concludi")
    assert [(log.verdict.passed, len(log.steps), log.events + log.marks) for log in store.logs()] == [(True, 1, [])]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, None])
def test_a_server_that_is_stopped_says_why_there_is_no_grade(store, banco, stop):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*BANCO, "mcp", "M1"], **pipes, text=True) as server:
        try:
            for number, (method, params) in enumerate([("initialize", hello), ("tools/call", {"name": "giacenze"})]):
                message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
                print(json.dumps(message), file=server.stdin, flush=True)
                assert "result" in json.loads(server.stdout.readline())
            server.send_signal(stop) if stop else server.stdin.close()
            assert server.wait(30) == (1 if stop else 0)
        finally:
            server.kill()
        (told,) = server.stderr.readlines()
    (log,) = store.logs()
    assert log.id in told and "did not call concludi" in told and (log.end, log.assisted) == ("interrupted", False)
    assert "did not call concludi" in banco(f"show {log.id}").stdout


def test_the_budget_leaves_room_for_a_careful_player():
    for one in select():
        assert len(played_by("oracle", one.task.id).steps) <= one.world.max_calls / 2
