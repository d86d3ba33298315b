"""One week in the appointment book of a physiotherapy practice."""

from banco.envs.agenda.state import DATA, build, describe, repair, week
from banco.envs.agenda.tasks import TASKS
from banco.envs.agenda.tools import TOOLS
from banco.envs.world import World

WORLD = World(
    id="agenda-it",
    title="Appointment book",
    system=DATA["system"],
    gloss=(
        "You are the front desk of a physiotherapy practice with one therapist. The book covers the week from "
        "Monday 6 to Friday 10 July 2026. The practice is open from 09:00 to 13:00 (morning) and from 14:00 to "
        "18:00 (afternoon); appointments start on the quarter hour and must end by closing time. Carry out the "
        "request with the tools, without asking for confirmation and without touching the other appointments. "
        "When you have finished, reply with a short summary."
    ),
    start=build(DATA),
    tools=TOOLS,
    tasks=TASKS,
    max_turns=DATA["max_turns"],
    people=("cliente",),
    describe=describe,
    repair=repair,
    grid=week,
    featured=("G8",),
)
