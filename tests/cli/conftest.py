import json

import pytest
from click.testing import CliRunner

from banco.tui.cli import main
from tests.sessions.conftest import server  # noqa: F401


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
