import gc
import json
import os
import shutil
import sys

import pytest
from click.testing import CliRunner

from banco.sessions.locations import database
from banco.sessions.players.vendors import VENDORS
from banco.sessions.store.connection import WaitingConnection
from banco.sessions.store.database import Store
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.tui.cli import main
from tests.mock_provider import MockProvider


def pytest_configure():
    # Many containers turn bytecode files off. Each worker and subprocess would compile the SDKs and Textual again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    gc.set_threshold(50_000)  # as the command does


def pytest_collection_modifyitems(items):
    # Inspect swaps asyncio's tasks for slower ones, for the rest of the process.
    items.sort(key=lambda item: item.path.name == "test_inspect.py")
    gc.freeze()  # what is imported stays, and need not be walked again


def pytest_unconfigure():
    gc.freeze()


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test sees the developer's database, config or keys."""
    monkeypatch.setenv("BANCO_DB", str(tmp_path / "banco.db"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("LOGNAME", "ada")
    for variable in ("BANCO_CONFIG", "NO_COLOR", *(vendor.key_env for vendor in VENDORS.values())):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(request, monkeypatch):
    """Only a power cut would show whether a commit waited, so none does unless the test is marked `durable`."""

    def execute(connection, sql, *parameters, execute=WaitingConnection.execute):
        is_setting = sql.startswith("PRAGMA synchronous =")
        return execute(connection, "PRAGMA synchronous = OFF" if is_setting else sql, *parameters)

    if not request.node.get_closest_marker("durable"):
        monkeypatch.setattr(WaitingConnection, "execute", execute)


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("empty") / "banco.db") as made:
        return made.path


@pytest.fixture
def store(empty_database):
    if not (path := database()).exists():
        shutil.copyfile(empty_database, path)  # quicker than creating the tables again
    with Store() as opened:
        yield opened


@pytest.fixture
def banco():
    """Runs a command line in this process, and checks its exit status."""

    def invoke(command, status=0, **how):
        result = CliRunner().invoke(main, command, catch_exceptions=False, **how)
        assert status in (None, result.exit_code), result.output
        return result

    return invoke


@pytest.fixture
def records(banco):
    return lambda *args, **how: [json.loads(line) for line in banco(*args, **how).stdout.splitlines()]


@pytest.fixture
def server():
    with MockProvider() as server:
        yield server
    assert not server.rejections


@pytest.fixture
def pilot(store):
    registry.create(store, Design("pilota", 2, ["M8", "G8"], contact="[b]scrivici", levels="0"))
    return store
