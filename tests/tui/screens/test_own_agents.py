"""A user's own agent in the debugger, with real child processes."""

import asyncio
import json
import os
import re
import shlex
from pathlib import Path

import pytest

from banco.envs import scenario
from banco.sessions.debugging.breakpoints import Breakpoints
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.views.run_form import split_players
from tests.sessions.helpers import BANCO
from tests.tui.driving import SMALL, playing, running

pytestmark = pytest.mark.slow

CALL = f"{shlex.join(BANCO)} call"
SHIP_105 = f"""{CALL} evadi_ordine '{{"ordine_id": "ORD-105"}}'"""
COMMAND = "cmd:sh agent.sh"
FUNCTION = "python:agent.py:play"
SHIPS = """
from banco.envs import call
from banco.sessions import Reply

def play(conversation):
    return Reply("Fatto.") if conversation.history else Reply(calls=[call("evadi_ordine", ordine_id="ORD-105")])
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def script(*commands):
    Path("agent.sh").write_text("\n".join(["echo $$ > pid", *commands]) + "\n")
    return COMMAND


def function(source=SHIPS):
    Path("agent.py").write_text(source)
    return FUNCTION


def stop(ui, *conditions):
    ui.app.screen.debugger.breakpoints = Breakpoints(frozenset(conditions))


def written(name):
    return Path(name).exists() and Path(name).read_text().strip()


def is_alive(pid_file):
    try:
        os.kill(int(written(pid_file)), 0)
    except ProcessLookupError:
        return False
    return True


def words(ui):
    return " ".join(ui.text.replace("│", " ").split())


async def choose(ui, row):
    """Chooses the row of a dialog's list that has this text."""
    options = ui.app.focused
    options.highlighted = next(at for at, option in enumerate(options.options) if row in option.prompt.plain)
    await ui.press("enter")


async def test_a_command_waits_at_a_breakpoint_and_gets_the_result_of_the_edited_call(store):
    async with playing("M8", script(f"{SHIP_105} > result", "echo Fatto."), size=SMALL) as ui:
        stop(ui, "wrong")
        await ui.go("r")
        assert "pending call" in ui.text and "would be wrong" in ui.text and "no time is counted" in ui.text
        assert is_alive("pid") and not written("result") and not store.load(ui.log.id).steps
        await ui.press("e")
        assert "ask again" not in ui.text and ui.app.screen.can_view_entire(ui.app.focused)
        await ui.type("ORD-106")
        await ui.press("enter")
        await ui.go("r")
        stored = store.load(ui.log.id)
        assert stored.max_turns == ui.app.screen.scenario.world.max_calls
    assert stored.verdict.passed and stored.assisted and stored.turns[-1].reply.text == "Fatto."
    assert json.loads(written("result")) == stored.steps[0].result


@pytest.mark.parametrize("takes_over", [False, True])
async def test_a_call_that_is_dropped_or_taken_over_gets_a_plain_ko(takes_over):
    async with playing("M8", script(f"{SHIP_105} > result", "echo Fatto.")) as ui:
        stop(ui, "write")
        await ui.go("r")
        await ui.press("t" if takes_over else "d")
        if takes_over:
            await ui.call("evadi_ordine", "ORD-106")
            assert "t hands back" in ui.text
            await ui.press("t")
        await ui.go("r")
        assert ui.log.verdict.passed == takes_over and len(ui.log.steps) == takes_over
        assert ui.log.events[0].kind == "drop"
    assert json.loads(written("result")) == {"esito": "ko"}


async def test_a_dropped_call_gets_its_ko_in_the_language_of_the_session():
    spec = PlayerSpec.parse(script(f"""{CALL} ship_order '{{"order_id": "ORD-105"}}' > result"""))
    async with running(lambda app: app.play(scenario("M8", lang="en", feedback="code"), spec, False)) as ui:
        stop(ui, "write")
        await ui.go("r")
        await ui.press("d")
        await ui.go("r")
    assert json.loads(written("result")) == {"status": "ko"}


async def test_a_call_made_while_another_screen_is_open_is_played_afterwards():
    os.mkfifo("gate")
    async with playing("M8", script("echo penso >&2", "read _ < gate", SHIP_105)) as ui:
        await ui.press("r")
        await ui.sees("penso")
        await ui.press("v")
        await asyncio.to_thread(Path("gate").write_text, "\n")
        await ui.until(lambda: ui.app.agents.outside(ui.app.screen_stack[-2].debugger.log).connected)
        await ui.press("escape")
        assert "Paused" in ui.text and not ui.log.attempts
        await ui.go("r")
        assert [step.call.args for step in ui.log.steps] == [{"ordine_id": "ORD-105"}]
        assert ui.log.end == "finished" and not ui.log.assisted


async def test_an_attached_agent_uses_the_line_that_is_shown_and_copied():
    async with playing("M8", "attach:mio", size=SMALL) as ui:
        await ui.sees("banco call --finish")
        shown = re.search(r"export BANCO_SESSION=\d+-[0-9a-f]{32}", ui.text)[0]
        await ui.press("p")
        ui.app.focused.highlighted = 5
        await ui.press("ctrl+r", "escape")
        assert "cannot be probed" in ui.notices[-1]
        ui.app.clear_notifications()
        await ui.press("y", "r")
        assert ui.app.clipboard == shown
        await ui.sees("Waiting for the agent to connect")
        agent = await asyncio.create_subprocess_shell(f"{shown}; {SHIP_105} > result; {CALL} --finish Ecco.")
        await ui.until(lambda: ui.log.verdict)
        assert await agent.wait() == 0
        assert ui.log.turns[-1].reply.text == "Ecco." and "BANCO_SESSION" not in ui.text
        assert json.loads(written("result")) == ui.log.steps[0].result


@pytest.mark.parametrize("keys", [["escape"], ["q"], ["ctrl+c"], ["p", "down", "enter"], ["t", "z", "enter"]], ids=str)
async def test_no_process_is_left(keys, monkeypatch):
    monkeypatch.setattr("banco.sessions.agents.command._SECONDS_TO_EXIT", 0.05)
    async with playing("M8", script("sleep 600 & echo $! > child", SHIP_105, "sleep 600")) as ui:
        stop(ui, "write")
        await ui.go("r")
        assert is_alive("pid") and is_alive("child")
        await ui.press(*keys)
        if keys in (["q"], ["ctrl+c"]):
            assert ui.app._exit
        else:
            await ui.until(lambda: not is_alive("pid") and not is_alive("child"))
    assert not is_alive("pid") and not is_alive("child")


async def test_the_inspector_shows_what_a_crashed_command_wrote_and_reported():
    report = f"""{CALL} --prompt 'Sii [b]breve.' --usage '{{"input_tokens": 120, "cost_usd": 0.25}}'"""
    async with playing("M8", script(report, SHIP_105, "echo 'riga 7: guasto' >&2", "exit 3"), size=SMALL) as ui:
        await ui.go("r")
        assert "status 3" in ui.text and "i shows its stderr · p goes on with another player" in ui.text
        await ui.press("space")
        assert "keeps its own memory" in ui.notices[-1] and ui.log.end == "error"
        ui.app.clear_notifications()
        await ui.press("i")
        assert "Stderr since the turn before ── riga 7: guasto" in words(ui)
        assert "The session: 120 tokens · $0.25" in ui.text and "Sii [b]breve." in ui.text
        await ui.press("left", "2")
        assert "ORD-105" in ui.text


async def test_the_inspector_shows_a_function_s_traceback_and_the_mended_function_goes_on():
    async with playing("M8", function("def play(conversation):\n    return {}['manca']\n")) as ui:
        await ui.go("r")
        await ui.press("i")
        assert 'agent.py", line 2, in play' in words(ui) and "KeyError: 'manca'" in ui.text
        function()
        await ui.press("escape")
        await ui.go("r")
        assert ui.log.end == "finished" and ui.log.events[-1].kind == "switch"


async def test_what_cannot_work_for_a_command_is_refused_with_the_reason():
    async with playing("M8", script(f"{CALL} giacenze", SHIP_105)) as ui:
        stop(ui, "write")
        await ui.go("r")
        for key in "as":
            ui.app.clear_notifications()
            await ui.press(key)
            assert "runs its own loop" in ui.notices[-1] and ui.app.screen.debugger.session.pending
        stop(ui)
        await ui.go("r")
        assert not ui.log.assisted
        ui.app.clear_notifications()
        for key in "hFWf":
            await ui.press(key)
            assert "keeps its own memory" in words(ui) and "cmd:…" not in ui.text, key
            await ui.press("escape")
        await ui.press("f", "enter")
        await choose(ui, "bot:noop")
        await ui.go("r")
        assert ui.log.provenance.parent and ui.log.turns[-1].actor.name == "bot:noop"


async def test_a_function_is_asked_again_reads_a_message_and_forks_with_its_edited_code():
    async with playing("M8", function(SHIPS.replace('"Fatto."', "str(conversation.history[-1])"))) as ui:
        stop(ui, "write", "final")
        await ui.go("r")
        await ui.go("a")
        await ui.go("r")
        await ui.press("s")
        await ui.type("Manca un ordine.")
        await ui.press("enter")
        stop(ui)
        await ui.go("r")
        parent = ui.log
        assert parent.turns[-1].reply.text == "Manca un ordine."
        function()
        await ui.press("f", "enter")
        await ui.go("r")
        assert ui.log.turns[-1].reply.text == "Fatto." and ui.log.player.settings != parent.player.settings


async def test_a_function_plays_continuations_and_tries_a_fix(store):
    async with playing("M8", function()) as ui:
        await ui.go("r")
        await ui.press("h")
        await ui.type("2")
        await ui.press("enter", "enter")
        await ui.sees("0 of 2 pass")
        await ui.press("escape", "F", "x", "ctrl+g", "enter")
        await ui.until(lambda: ui.text.count("0/8") == 2)


async def test_a_stored_session_runs_no_code_until_the_player_is_chosen_again():
    async with playing("M8", function("open('ran', 'w').close()" + SHIPS)) as ui:
        await ui.go("space")
        session_id = ui.log.id
    Path("ran").unlink()
    async with running(lambda app: app.open_session(session_id)) as ui:
        assert "p names the player again" in ui.text
        await ui.go("r")
        assert "never says which code to run" in ui.notices[-1]
        ui.app.clear_notifications()
        for key in "hFf":
            await ui.press(key)
            assert "never says which code to run" in words(ui), key
            await ui.press("escape")
        assert not Path("ran").exists()
        await ui.press("p")
        await choose(ui, "python:…")
        await ui.type("agent.py:play")
        await ui.press("enter")
        await ui.go("r")
        assert ui.log.end == "finished" and not ui.log.assisted


async def test_a_function_that_was_named_in_this_app_goes_on_when_its_session_is_opened_again():
    async with playing("M8", function()) as ui:
        await ui.go("space")
        session_id = ui.log.id
        await ui.press("escape")
        ui.app.open_session(session_id)
        await ui.settle()
        await ui.go("r")
        assert ui.log.end == "finished" and not ui.log.assisted


async def test_the_picker_explains_a_command_that_cannot_start_and_plays_one_that_can():
    script("echo Niente.")
    async with playing("M8", size=SMALL) as ui:
        await ui.press("p")
        await choose(ui, "cmd:…")
        await ui.type("no-such-program")
        await ui.press("enter")
        assert "cannot be started" in words(ui)
        await ui.type("sh agent.sh")
        await ui.press("enter")
        await ui.go("r")
        assert (ui.log.player.name, ui.log.turns[0].reply.text, ui.log.assisted) == (COMMAND, "Niente.", False)
        assert ui.log.max_turns == ui.app.screen.scenario.world.max_calls


async def test_a_run_of_commands_is_started_in_the_form_and_watched_live():
    os.mkfifo("gate")
    script(f"{CALL} giacenze", "read _ < gate", SHIP_105)
    async with running(lambda app: app.home("runs")) as ui:
        await ui.press("N")
        for typed in (f"{COMMAND} 'a,b'", "M8"):
            await ui.type(typed)
            await ui.press("tab")
        await ui.press("enter")
        assert "leave out paired" in words(ui)
        await ui.type("base")
        await ui.press("enter")
        await choose(ui, "Start")
        await ui.until(lambda: "M8" in ui.text)
        await ui.press("enter")
        await ui.sees("live elsewhere")
        await asyncio.to_thread(Path("gate").write_text, "\n")
        await ui.until(lambda: ui.log.verdict)
        assert [step.call.tool for step in ui.log.steps] == ["giacenze", "evadi_ordine"]


def test_a_comma_inside_quotes_does_not_separate_players():
    typed = """bot:noop,cmd:run --tags "a, b" 'c,d' , human:D'Amico,"""
    assert split_players(typed) == ["bot:noop", """cmd:run --tags "a, b" 'c,d'""", "human:D'Amico"]
