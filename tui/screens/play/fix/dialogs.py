"""Dialogs that save a fix as a set-up file, and that start the suite with and without it."""

from collections.abc import Callable
from pathlib import Path

from banco.envs.catalog.item import Item
from banco.envs.catalog.registry import select
from banco.envs.contract.errors import warnings_to
from banco.sessions.core.setup import Setup
from banco.sessions.debugging.setup_draft import setup_path, write
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs import stored_plan
from banco.sessions.runs.plan import Run
from banco.sessions.views import run_status
from banco.sessions.views.run_form import read_run
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import styled
from banco.tui.widgets.dialogs.basic import ChoiceDialog, FormDialog
from banco.tui.widgets.services import Services

_ONE_WORLD = "The edit rewrites this world's system prompt, so it suits no other world."


def ask_to_save(app: Services, setup: Setup, one_world: bool, then: Callable[[Setup, Path], None]) -> None:
    """Asks for a file name, writes the set-up, and calls `then`. `one_world` warns that it suits only this world."""

    def read(typed: str) -> tuple[Setup | None, Path]:
        file = setup_path(typed)
        return write(setup, file), file

    def written(answer: tuple[Setup | None, Path] | None) -> None:
        if answer is None:
            return
        named, file = answer
        if named:
            then(named, file)
        else:
            options = [(styled("Choose another name"), False), (styled("Overwrite it"), True)]
            app.push_screen(ChoiceDialog(f"{line(file.name)} exists", options), lambda sure: overwrite(file, sure))

    def overwrite(file: Path, sure: bool | None) -> None:
        with app.showing_errors():
            if sure:
                written((write(setup, file, overwrite=True), file))
            elif sure is not None:
                ask(str(file))

    def ask(name: str) -> None:
        lead = f"The set-up takes the file's name, and --setup FILE uses it. {_ONE_WORLD if one_world else ''}"
        app.push_screen(FormDialog("Save the set-up", lead, {"file": name}, read, "Save"), written)

    ask(f"{setup.name}.toml")


def ask_for_suite(
    app: Services, spec: PlayerSpec, setup: Setup, failed: Item, one_world: bool, then: Callable[[Run], None]
) -> None:
    """Asks what to run with and without the edit, starts that run, and passes it to `then`.

    The form starts with the level and surprise of the `failed` item, and the run has its language and feedback, since
    otherwise it might not show the fix.
    """
    warnings: list[str] = []
    feedback = failed.feedback if failed.feedback in ("cause", "code") else ""  # the others come with the environment
    langs = "" if failed.lang == "it" else failed.lang

    def read(*typed: str) -> Run:
        warnings.clear()
        with warnings_to(warnings.append):
            return read_run([spec, spec.with_setup(setup)], *typed, feedback=feedback, langs=langs)

    def confirm(run: Run | None) -> None:
        if run:
            summary = [
                *run_status.plan(run),
                *warnings,
                " against ".join(line(player.name) for player in run.players),
                run_status.readiness(spec),
            ]
            options = [(styled("Start"), run), (styled("Cancel"), None)]
            app.push_screen(ChoiceDialog(f"Run {run.name}", options, "\n".join(summary)), start)

    def start(run: Run | None) -> None:
        if run:
            with app.showing_errors():
                stored_plan.create(app.store, run)
                app.runs.start(run)
                then(run)

    lead = f"It plays in the background. No task means all 24. {_ONE_WORLD if one_world else ''}"
    in_suite = select([failed.env])[0].world.first_level == 0
    tasks = failed.env if one_world or failed.mute else ""
    fields = {"tasks": tasks if in_suite else failed.task, "seeds A-B": "", "levels A-B": str(failed.level or "")}
    fields |= {"surprises": failed.surprise or "", "repetitions": "3", "max cost $": ""}
    app.push_screen(FormDialog("The suite, with and without the edit", lead, fields, read, "Next"), confirm)
