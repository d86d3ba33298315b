"""Asks for the plan of a run, has it confirmed, and starts it."""

from collections.abc import Callable, Mapping
from functools import partial
from operator import call

from banco.envs.contract.errors import warnings_to
from banco.sessions.runs import stored_plan
from banco.sessions.runs.plan import Run
from banco.sessions.store.database import Store
from banco.sessions.views import run_status, wording
from banco.tui.widgets.dialogs.basic import ChoiceDialog, FormDialog
from banco.tui.widgets.dialogs.player_picker import probe
from banco.tui.widgets.services import Services

_PROBE = "Probe the models first, with one small request each"


def ask_and_start(
    app: Services,
    title: str,
    lead: str,
    fields: Mapping[str, str],
    read: Callable[..., Run],
    save: Callable[[Store, Run], None] = stored_plan.create,
    then: Callable[[Run], None] | None = None,
) -> None:
    """Shows a form that `read` turns into a run, asks to confirm that run, then saves its plan and starts it.

    The run's own screen opens, unless `then` is given the run instead.
    """
    warnings: list[str] = []

    def read_with_warnings(*typed: str) -> Run:
        warnings.clear()
        with warnings_to(warnings.append):  # shown with the plan, because a notification would soon vanish
            return read(*typed)

    def confirm(run: Run) -> None:
        players = (f"{wording.player(spec.name)}: {run_status.readiness(spec)}" for spec in run.active_players)
        options = [("Start", partial(start, run)), ("Cancel", None)]
        if any(spec.is_model or spec.is_agent for spec in run.active_players):
            options.insert(1, (_PROBE, partial(probe, app, run.active_players, lambda _: confirm(run))))
        ChoiceDialog(f"Run {run.name}", options, "\n".join([*run_status.plan(run), *warnings, *players])).ask(call)

    def start(run: Run) -> None:
        save(app.store, run)
        for spec in run.players:
            app.remember_agent(spec)
        app.runs.start(run)
        if then:
            then(run)
        else:
            app.follow_run(run.name)

    FormDialog(title, lead, fields, read_with_warnings, "Next").ask(confirm)
