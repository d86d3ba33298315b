"""The installed `banco` command, reached as a shell reaches it, so that nothing here names a private module."""

import io
import shutil
import sys
from contextlib import asynccontextmanager
from importlib.metadata import entry_points
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner
from textual.app import App

from tests.tui.driving import WIDE, Driver

FULL = Path(__file__).parents[1] / "fixtures" / "format-1-full.db"
SCRIPT = Path(sys.executable).with_name("banco")


def root():
    (script,) = entry_points(group="console_scripts", name="banco")
    return script.load()


def printed(line, status=0, **how):
    result = CliRunner().invoke(root(), line, catch_exceptions=False, **how)
    assert result.exit_code == status, f"banco {line}: {result.output}"
    return result.stdout


def fill(folder):
    """Puts the release's full database where the tests' BANCO_DB points."""
    shutil.copyfile(FULL, folder / "banco.db")


class _Terminal(io.StringIO):
    def isatty(self):
        return True


@asynccontextmanager
async def opened(line, size=WIDE):
    """The app that a command line starts, under Textual's pilot instead of a terminal."""
    apps = []
    with (
        patch.object(App, "run", lambda app, **_: apps.append(app)),
        patch.multiple(sys, stdin=_Terminal(), stdout=_Terminal()),
    ):
        root().main(line.split(), "banco", standalone_mode=False)
    (app,) = apps
    async with app.run_test(size=size) as pilot:
        ui = Driver(pilot)
        await ui.settle()
        yield ui
