"""Assembles the warehouse's two environments: the eight base tasks, and the task with ten levels."""

from dataclasses import replace

from banco.envs.contract.call import Call
from banco.envs.contract.lazy_tasks import LazyTasks
from banco.envs.contract.state import State
from banco.envs.contract.world import World, irreparable
from banco.envs.worlds.magazzino import tasks
from banco.envs.worlds.magazzino.knowledge import learn
from banco.envs.worlds.magazzino.picture import picture
from banco.envs.worlds.magazzino.state import DATA, build, describe
from banco.envs.worlds.magazzino.tools import TEXT, TOOLS, evadi_ordine, ordina_da_fornitore


def stale(state: State, call: Call) -> State | None:
    """Returns the state after someone else has got in the way of a write, for the `stale` surprise.

    Before a shipment, the stock drops to half of what its first line needs. Before a reorder, the offer is withdrawn.
    """
    if call.tool == evadi_ordine.name:
        _, shipment = evadi_ordine.run(state, call.args)
        line = state["ordini"][shipment["ordine_id"]]["righe"][0]
        return state.update("articoli", line["sku"], giacenza=line["quantita"] // 2)
    if call.tool == ordina_da_fornitore.name:
        _, reorder = ordina_da_fornitore.run(state, call.args)
        return state.remove("listini", f"{reorder['sku']} {reorder['fornitore']}")
    return None


def base_world() -> World:
    return World(
        id="magazzino-it",
        title="Warehouse",
        system=TEXT.prompt("system"),
        gloss=TEXT.prompt("system", language="en"),
        text=TEXT,
        start=build(DATA),
        tools=TOOLS,
        tasks=LazyTasks(tasks.__name__, tasks.INDEX["magazzino-it"]),
        max_turns=DATA["max_turns"],
        describe=describe,
        stale=stale,
        repair=irreparable,
        picture=picture,
        learn=learn,
    )


def world_by_level() -> World:
    return replace(
        base_world(),
        id="magazzino-scala",
        title="Warehouse, by level",
        start=build(DATA["scala"]),
        tasks=LazyTasks(tasks.__name__, tasks.INDEX["magazzino-scala"]),
        max_turns=DATA["scala"]["max_turns"],
        first_level=1,
    )


WORLDS = {"magazzino-it": base_world, "magazzino-scala": world_by_level}
