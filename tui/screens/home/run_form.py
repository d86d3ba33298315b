"""The forms that plan a new run, or add to a stored one."""

from banco.envs.contract.errors import BancoError, warn
from banco.sessions.debugging.forking import require_ready
from banco.sessions.players.config import resolve
from banco.sessions.runs import stored_plan
from banco.sessions.runs.plan import CONCURRENCY, MAX_REPS, Run
from banco.sessions.runs.progress import progress
from banco.sessions.runs.resuming import load_for_resume
from banco.sessions.store import runs
from banco.sessions.views import run_status
from banco.sessions.views.run_form import read_run, split_players
from banco.sessions.views.typed_values import optional_setup, spending_cap, whole_number
from banco.tui.widgets.dialogs.run_plan import ask_and_start
from banco.tui.widgets.services import Services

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
        setup = optional_setup(setup_file)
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
    ask_and_start(app, "A new run", _LEAD, fields, read)


def ask_to_add(app: Services, name: str) -> None:
    """Asks for the players or repetitions to add to a run, and goes on with it once confirmed."""
    if app.runs.is_playing(name):
        raise BancoError(f"Run {name} is in play here: pause it before you add to it.")

    def read(players: str, reps: str, cap: str, setup_file: str) -> Run:
        if not (players.strip() or reps.strip()):
            raise BancoError("Name a player, or give a number of repetitions.")
        if setup_file.strip() and not players.strip():
            raise BancoError("A set-up is for the players that you name.")
        setup = optional_setup(setup_file)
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
    ask_and_start(app, f"Add to run {name}", _ADD_LEAD, fields, read, stored_plan.update)
