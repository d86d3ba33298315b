"""What only a real process shows: signals, pipes and imports."""

import json
import signal
import subprocess
import sys
import threading

import pytest

from tests.mock_provider import Say
from tests.sessions.helpers import BANCO, LOOK, SHIP, wire

pytestmark = pytest.mark.slow

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
SLOW = {"anthropic", "openai", "genai_prices", "textual", "rich", "pydantic", "sqlite_utils"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_session_stopped_mid_stream_goes_on_from_its_last_turn(banco, records, server, stop):
    asked = threading.Event()

    def script(request):
        if request.turn == 1 and not asked.is_set():
            asked.set()
            return Say("Evado", wire(SHIP), gate=threading.Event())
        return [Say(calls=wire(LOOK)), Say(calls=wire(SHIP)), Say("Fatto.")][request.turn]

    server.script = script
    # A suite started in the background inherits an ignored SIGINT, and would hand that on.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*BANCO, "run", "M1", "-p", "local:m", "--base-url", server.url()], **PIPES) as process:
        try:
            assert asked.wait(60)
            assert server.requests[-1].held.wait(60)
            (live,) = records("sessions --json")
            assert "being played elsewhere" in banco(f"open {live['id']} --json", 1).stderr
            process.send_signal(stop)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
            signal.signal(signal.SIGINT, inherited)
    assert process.returncode == (1 if stop == signal.SIGINT else -stop)
    (left,) = records("sessions --json")
    assert (live["end"], left["end"], left["passed"], len(left["turns"])) == (None, "interrupted", None, 1)
    assert records(f"open {left['id']} --json")[0]["passed"]
    assert [request.turn for request in server.requests] == [0, 1, 1, 2]


def test_a_closed_pipe_stops_a_run_and_says_how_to_resume():
    with subprocess.Popen([*BANCO, "run", "-p", "bot:oracle", "--reps", "9", "--json"], **PIPES) as process:
        assert json.loads(process.stdout.readline())["passed"]
        process.stdout.close()
        _, told = process.stderr.readlines()
    assert process.returncode == 1 and "`banco run --resume " in told


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", SLOW | {"banco.envs", "banco.sessions.core", "asyncio"}),
        ("play M1 -p local:m", SLOW),
        ("run M1 -p bot:oracle", SLOW - {"sqlite_utils"}),
    ],
)
def test_a_command_loads_only_what_it_needs(command, unwanted):
    probe = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from banco.tui.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", probe, *command.split()], **PIPES)
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "click" in loaded
    assert not loaded & unwanted
