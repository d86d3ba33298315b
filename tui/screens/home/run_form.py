"""The dialogs that plan, confirm and start a new run."""

from textual.content import Content

from banco.envs.contract.errors import warnings_to
from banco.sessions.players.config import read_setup, resolve
from banco.sessions.runs import stored_plan
from banco.sessions.runs.plan import CONCURRENCY, Run
from banco.sessions.store import runs
from banco.sessions.views import run_status, wording
from banco.sessions.views.run_form import read_run, split_players
from banco.tui.widgets.dialogs.basic import ChoiceDialog, FormDialog
from banco.tui.widgets.dialogs.player_picker import probe
from banco.tui.widgets.services import Services

_PROBE = "Probe the models first, with one small request each"
_LEAD = (
    "Lists take commas; no task means all 24. Your own agent is cmd:COMMAND or python:FILE:FUNCTION. "
    "Feedback: base, cause, code, muto; paired shares turns up to the first ko. "
    "Languages: it, en. Surprises: busy, stale, lost."
)


def ask_for_run(app: Services) -> None:
    """Shows the form for a run, then its size and its players' readiness, and starts it once confirmed."""
    warnings: list[str] = []

    def read_with_warnings(*typed: str) -> Run:
        warnings.clear()
        with warnings_to(warnings.append):  # shown with the plan, because a notification would soon vanish
            return read(*typed)

    def read(
        players: str,
        tasks: str,
        feedback: str,
        langs: str,
        seeds: str,
        levels: str,
        surprises: str,
        reps: str,
        at_once: str,
        cap: str,
        name: str,
        setup_file: str,
    ) -> Run:
        setup = read_setup(setup_file.strip()) if setup_file.strip() else None
        specs = [resolve(player, app.named) for player in split_players(players)]
        specs = [spec.with_setup(setup or spec.setup) for spec in specs]
        run = read_run(
            specs,
            tasks,
            seeds,
            levels,
            surprises,
            reps,
            cap,
            feedback=feedback,
            langs=langs,
            at_once=at_once,
            name=name,
        )
        runs.require_new(app.store, run.name)
        return run

    def confirm(run: Run | None) -> None:
        if run:
            players = (f"{wording.player(spec.name)}: {run_status.readiness(spec)}" for spec in run.players)
            choices = ["Start", "Cancel"]
            if any(spec.is_model or spec.is_agent for spec in run.players):
                choices.insert(1, _PROBE)
            options = [(Content(choice), choice) for choice in choices]
            question = ChoiceDialog(f"Run {run.name}", options, "\n".join([*run_status.plan(run), *warnings, *players]))
            app.push_screen(question, lambda choice: chosen(run, choice))

    def chosen(run: Run, choice: str | None) -> None:
        if choice == _PROBE:
            probe(app, run.players, lambda _: confirm(run))
        elif choice == "Start":
            with app.showing_errors():
                stored_plan.create(app.store, run)
                for spec in run.players:
                    app.remember_agent(spec)
                app.runs.start(run)
                app.follow_run(run.name)

    known = [name for name, spec in app.named.items() if spec.provider != "attach"]
    fields = {"players": ", ".join(known) or "bot:oracle, bot:hasty", "tasks": ""}
    fields |= {
        "feedback": "base, muto, paired",
        "languages": "",
        "seeds A-B": "",
        "levels A-B": "",
        "surprises": "",
        "repetitions": "1",
        "at once": str(CONCURRENCY),
        "max cost $": "",
        "name": "",
        "set-up file": "",
    }
    app.push_screen(FormDialog("A new run", _LEAD, fields, read_with_warnings, "Next"), confirm)
