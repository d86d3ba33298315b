"""Dialogs that save a fix as a set-up file, and that start the suite with and without it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from banco.envs.catalog.item import Item
from banco.envs.catalog.registry import select
from banco.sessions.core.setup import Setup
from banco.sessions.debugging.setup_draft import setup_path, write
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs.plan import Run
from banco.sessions.views.run_form import read_run
from banco.sessions.views.safe_text import line
from banco.tui.widgets.dialogs.basic import ChoiceDialog, FormDialog
from banco.tui.widgets.dialogs.run_plan import ask_and_start
from banco.tui.widgets.services import Services

_ONE_WORLD = "The edit rewrites this world's system prompt, so it suits no other world."


def ask_to_save(setup: Setup, one_world: bool, then: Callable[[Setup, Path], None]) -> None:
    """Asks for a file name, writes the set-up, and calls `then`. `one_world` warns that it suits only this world."""

    def read(typed: str) -> tuple[Setup | None, Path]:
        file = setup_path(typed)
        return write(setup, file), file

    def written(answer: tuple[Setup | None, Path]) -> None:
        named, file = answer
        if named:
            then(named, file)
        else:
            options = [("Choose another name", False), ("Overwrite it", True)]
            ChoiceDialog(f"{line(file.name)} exists", options).ask(partial(overwrite, file))

    def overwrite(file: Path, sure: bool) -> None:
        if sure:
            written((write(setup, file, overwrite=True), file))
        else:
            ask(str(file))

    def ask(name: str) -> None:
        lead = f"The set-up takes the file's name, and --setup FILE uses it. {_ONE_WORLD if one_world else ''}"
        FormDialog("Save the set-up", lead, {"file": name}, read, "Save").ask(written)

    ask(f"{setup.name}.toml")


def ask_for_suite(
    app: Services, spec: PlayerSpec, setup: Setup, failed: Item, one_world: bool, then: Callable[[Run], None]
) -> None:
    """Asks what to run with and without the edit, starts that run, and passes it to `then`.

    The form starts with the level and surprise of the `failed` item, and the run has its language and feedback, since
    otherwise it might not show the fix.
    """
    feedback = failed.feedback if failed.feedback in ("cause", "code") else ""  # the others come with the environment
    langs = "" if failed.lang == "it" else failed.lang
    read = partial(read_run, [spec, spec.with_setup(setup)], feedback=feedback, langs=langs)
    lead = f"It plays in the background. No task means all 24. {_ONE_WORLD if one_world else ''}"
    in_suite = select([failed.env])[0].world.first_level == 0
    tasks = failed.env if one_world or failed.mute else ""
    fields = {"tasks": tasks if in_suite else failed.task, "seeds A-B": "", "levels A-B": str(failed.level or "")}
    fields |= {"surprises": failed.surprise or "", "repetitions": "3", "max cost $": ""}
    ask_and_start(app, "The suite, with and without the edit", lead, fields, read, then=then)
