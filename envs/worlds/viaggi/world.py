"""Puts together the four travel environments, which share their tables and their system prompt."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from banco.envs.contract.call import Call
from banco.envs.contract.lazy_tasks import LazyTasks
from banco.envs.contract.state import State
from banco.envs.contract.tools import Tool
from banco.envs.contract.world import World, irreparable
from banco.envs.worlds.viaggi import tasks
from banco.envs.worlds.viaggi.knowledge import learn
from banco.envs.worlds.viaggi.picture import picture
from banco.envs.worlds.viaggi.state import DATA, build, describe
from banco.envs.worlds.viaggi.tools import SEARCH_AND_BOOK, TEXT, TOOLS, prenota_hotel, prenota_volo

_START = build(DATA)


def _taken_by_someone_else(state: State, call: Call) -> State | None:
    """Returns the state for the `stale` surprise: the flight has just sold out, or the hotel has left the list."""
    if call.tool == prenota_volo.name:
        _, booking = prenota_volo.run(state, call.args)
        return state.update("voli", booking["volo_id"], posti_disponibili=0)
    if call.tool == prenota_hotel.name:
        _, booking = prenota_hotel.run(state, call.args)
        return state.remove("hotel", booking["hotel_id"])
    return None


def _world(id: str, title: str, tools: Sequence[Tool]) -> World:
    return World(
        id=id,
        title=title,
        system=TEXT.prompt("system"),
        gloss=TEXT.prompt("system", language="en"),
        text=TEXT,
        start=_START,
        tools=tools,
        tasks=LazyTasks(tasks.__name__, tasks.INDEX[id]),
        max_turns=DATA["max_turns"],
        people=("passeggero", "ospite"),
        describe=describe,
        stale=_taken_by_someone_else,
        repair=irreparable,
        picture=picture,
        learn=learn,
    )


def _tour_world() -> World:
    from banco.envs.worlds.viaggi.tasks.x9_tour.tables import START

    return replace(_world("viaggi-scala", "Travel, by level", TOOLS), start=START, max_turns=120, first_level=1)


WORLDS = {
    "viaggi-xhard": partial(_world, "viaggi-xhard", "Travel", TOOLS),
    "viaggi-base": partial(_world, "viaggi-base", "Travel, first rung", SEARCH_AND_BOOK),
    "viaggi-hard": partial(_world, "viaggi-hard", "Travel, second rung", SEARCH_AND_BOOK),
    "viaggi-scala": _tour_world,
}
