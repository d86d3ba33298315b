"""The dialogs that plan, confirm and start a new run, or add to a stored one."""

from collections.abc import Callable, Mapping

from textual.content import Content

from banco.envs.contract.errors import BancoError, warn, warnings_to
from banco.sessions.debugging.forking import require_ready
from banco.sessions.players.config import read_setup, resolve
from banco.sessions.runs import stored_plan
from banco.sessions.runs.plan import CONCURRENCY, MAX_REPS, Run
from banco.sessions.runs.progress import progress
from banco.sessions.runs.resuming import load_for_resume
from banco.sessions.store import runs
from banco.sessions.store.database import Store
from banco.sessions.views import run_status, wording
from banco.sessions.views.run_form import read_run, split_players
from banco.sessions.views.typed_numbers import spending_cap, whole_number
from banco.tui.widgets.dialogs.basic import ChoiceDialog, FormDialog
from banco.tui.widgets.dialogs.player_picker import probe
from banco.tui.widgets.services import Services

_PROBE = "Probe the models first, with one small request each"
_LEAD = (
    "Lists take commas; no task means all 24. Your own agent is cmd:COMMAND or python:FILE:FUNCTION. "
    "Feedback: base, cause, code, muto; paired shares turns up to the first ko. "
    "Languages: it, en. Surprises: busy, stale, lost."
)
_ADD_LEAD = (
    "New players play the run's own items, and nothing is played twice. Repetitions is the new total for the players "
    "that you name, or for all if you name none. The cost includes what the run has already spent."
)


def ask_for_run(app: Services) -> None:
    """Shows the form for a run, then its size and its players' readiness, and starts it once confirmed."""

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
    _ask(app, "A new run", _LEAD, fields, read, stored_plan.create)


def ask_to_add(app: Services, name: str) -> None:
    """Asks for the players or repetitions to add to a run, and goes on with it once confirmed."""
    if app.runs.is_playing(name):
        raise BancoError(f"Run {name} is in play here: pause it before you add to it.")

    def read(players: str, reps: str, cap: str, setup_file: str) -> Run:
        if not (players.strip() or reps.strip()):
            raise BancoError("Name a player, or give a number of repetitions.")
        if setup_file.strip() and not players.strip():
            raise BancoError("A set-up is for the players that you name.")
        setup = read_setup(setup_file.strip()) if setup_file.strip() else None
        run = load_for_resume(
            app.store,
            name,
            app.named,
            split_players(players),
            whole_number(reps, "The number of repetitions", 1, MAX_REPS) if reps.strip() else None,
            configure=lambda specs: [spec.with_setup(setup or spec.setup) for spec in specs],
            max_cost=spending_cap(cap),
        )
        require_ready(spec for spec in run.players if spec.name in run.joined)
        current = progress(app.store, name, stored_plan.as_json(run))
        warn(run_status.left_to_play(run, current))
        return run

    fields = dict.fromkeys(("players", "repetitions", "max cost $", "set-up file"), "")
    _ask(app, f"Add to run {name}", _ADD_LEAD, fields, read, stored_plan.update)


def _ask(
    app: Services,
    title: str,
    lead: str,
    fields: Mapping[str, str],
    read: Callable[..., Run],
    save: Callable[[Store, Run], None],
) -> None:
    """Shows a form that `read` turns into a run, asks to confirm that run, then saves its plan and starts it."""
    warnings: list[str] = []

    def read_with_warnings(*typed: str) -> Run:
        warnings.clear()
        with warnings_to(warnings.append):  # shown with the plan, because a notification would soon vanish
            return read(*typed)

    def confirm(run: Run | None) -> None:
        if run:
            players = (f"{wording.player(spec.name)}: {run_status.readiness(spec)}" for spec in run.active_players)
            choices = ["Start", "Cancel"]
            if any(spec.is_model or spec.is_agent for spec in run.active_players):
                choices.insert(1, _PROBE)
            options = [(Content(choice), choice) for choice in choices]
            question = ChoiceDialog(f"Run {run.name}", options, "\n".join([*run_status.plan(run), *warnings, *players]))
            app.push_screen(question, lambda choice: chosen(run, choice))

    def chosen(run: Run, choice: str | None) -> None:
        if choice == _PROBE:
            probe(app, run.active_players, lambda _: confirm(run))
        elif choice == "Start":
            with app.showing_errors():
                save(app.store, run)
                for spec in run.players:
                    app.remember_agent(spec)
                app.runs.start(run)
                app.follow_run(run.name)

    app.push_screen(FormDialog(title, lead, fields, read_with_warnings, "Next"), confirm)
