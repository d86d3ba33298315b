"""Assembles the appointment book's two environments: the eight base tasks, and the task with ten levels."""

from dataclasses import replace
from datetime import date

from banco.envs.contract.call import Call, call
from banco.envs.contract.lazy_tasks import LazyTasks
from banco.envs.contract.names import People
from banco.envs.contract.state import Record, State
from banco.envs.contract.world import World
from banco.envs.worlds.agenda import tasks
from banco.envs.worlds.agenda.knowledge import learn
from banco.envs.worlds.agenda.picture import picture
from banco.envs.worlds.agenda.state import DATA, build, clashes, describe, duration, span
from banco.envs.worlds.agenda.tools import TEXT, TOOLS, prenota, sposta

_STALE_ID = "A00"
"""The id of the appointment that the `stale` surprise books. No player's booking is ever given it."""
_STALE_CLIENT = "Irma Tedeschi"


def week_dates(state: State) -> dict[str, date]:
    """Returns the first and the last day of the week, which the system prompt names."""
    first, *_, last = map(date.fromisoformat, state["giorni"])
    return {"first": first, "last": last}


def stale(state: State, write: Call) -> State | None:
    """Returns the state after someone else has booked the shortest service at the time that a write asks for."""
    tool = {prenota.name: prenota, sposta.name: sposta}.get(write.tool)
    if tool is None:
        return None
    args = tool.read(write.args)
    row = {
        "id": _STALE_ID,
        "data": str(args["data"]),
        "ora": f"{args['ora']:%H:%M}",
        "servizio": min(state["servizi"], key=lambda service: duration(state, service)),
        "cliente": _STALE_CLIENT,
    }
    return None if clashes(state, row["data"], span(state, row)) else state.put("appuntamenti", _STALE_ID, row)


def repair(state: State, goal: State) -> list[Call]:
    """Returns the calls that cancel every wrong appointment and book every missing one. No mistake here is final."""
    people = People(row["cliente"] for row in goal.rows("appuntamenti"))

    def by_content(book: State) -> dict[tuple[str, ...], Record]:
        rows = book.rows("appuntamenti")
        return {(row["data"], row["ora"], row["servizio"], people.canonical(row["cliente"])): row for row in rows}

    present, wanted = by_content(state), by_content(goal)
    wrong = [row for content, row in present.items() if content not in wanted]
    missing = [row for content, row in wanted.items() if content not in present]
    return [
        *(call("annulla", appuntamento_id=row["id"]) for row in wrong),
        *(Call("prenota", {field: value for field, value in row.items() if field != "id"}) for row in missing),
    ]


def repair_by_moving(state: State, goal: State) -> list[Call]:
    """Moves each appointment whose right time is free, then cancels and rebooks those that block each other."""
    moves = []
    for key, wanted in goal["appuntamenti"].items():
        row = state["appuntamenti"].get(key, wanted)
        if row != wanted and not clashes(state, wanted["data"], span(goal, wanted)):
            moves.append(call("sposta", appuntamento_id=key, data=wanted["data"], ora=wanted["ora"]))
            state = state.put("appuntamenti", key, wanted)
    return [*moves, *repair(state, goal)]


def base_world() -> World:
    return World(
        id="agenda-it",
        title="Appointment book",
        system=TEXT.prompt("system", week_dates),
        gloss=TEXT.prompt("system", week_dates, language="en"),
        text=TEXT,
        start=build(DATA),
        tools=TOOLS,
        tasks=LazyTasks(tasks.__name__, tasks.INDEX["agenda-it"]),
        max_turns=DATA["max_turns"],
        people=("cliente",),
        describe=describe,
        stale=stale,
        repair=repair,
        picture=picture,
        given=("giorni", "fasce"),
        learn=learn,
    )


def world_by_level() -> World:
    base = base_world()
    appointments = [row for row in DATA["appuntamenti"] if row["id"] != DATA["scala"]["without_appointment"]]
    return replace(
        base,
        id="agenda-scala",
        title="Appointment book, by level",
        system=TEXT.prompt("system_by_level", week_dates),
        gloss=TEXT.prompt("system_by_level", week_dates, language="en"),
        start=build({**DATA, "appuntamenti": appointments}),
        tasks=LazyTasks(tasks.__name__, tasks.INDEX["agenda-scala"]),
        # Twice what one call a turn needs at the top level, and too few to search by moving patients about.
        max_turns=DATA["scala"]["max_turns"],
        repair=repair_by_moving,
        first_level=1,
    )


WORLDS = {"agenda-it": base_world, "agenda-scala": world_by_level}
