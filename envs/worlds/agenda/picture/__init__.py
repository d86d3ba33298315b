"""Draws the appointment book. `week` draws the days, and `patients` those who are to be moved."""

from banco.envs.contract.picture import Chart, Scene
from banco.envs.worlds.agenda.picture import patients, week
from banco.envs.worlds.agenda.picture.days import days_of


def picture(scene: Scene) -> list[Chart]:
    """Returns the week, followed by the patients to move if the request lists any."""
    days = days_of(scene.state)
    charts = [week.chart(scene, days)]
    return [*charts, patients.chart(scene, days)] if "pazienti" in scene.params else charts
