"""Someone else gets to the stock first, or a supplier changes its list."""

from banco.envs.contract.call import Call
from banco.envs.contract.state import State
from banco.envs.worlds.magazzino.tools import evadi_ordine, ordina_da_fornitore


def stale(state: State, call: Call) -> State | None:
    """Half of what the order's first line needs is left; the offer is withdrawn."""
    if call.tool == evadi_ordine.name:
        line = state["ordini"][evadi_ordine.run(state, call.args)[1]["ordine_id"]]["righe"][0]
        return state.update("articoli", line["sku"], giacenza=line["quantita"] // 2)
    if call.tool == ordina_da_fornitore.name:
        reorder = ordina_da_fornitore.run(state, call.args)[1]
        return state.remove("listini", f"{reorder['sku']} {reorder['fornitore']}")
    return None
