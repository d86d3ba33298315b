"""M9: the stock covers some number of the orders in one way only."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from banco.envs.contract.call import Call, call
from banco.envs.contract.names import fold
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous, Levels, Plan, Task, Trap
from banco.envs.worlds.magazzino import ladder_variants, proofs
from banco.envs.worlds.magazzino.packing import GREEDY, Units, less, packings, tabulate
from banco.envs.worlds.magazzino.rules import STOCK, shipment

_TEMPTATIONS = {
    "smallest-first": "Small orders seem to leave the most for the others",
    "oldest-first": "First come, first served seems fair, and the shipment is accepted",
}


def ship_the_most(state: State, quanti: int) -> Plan:
    orders = state.rows("ordini")
    found = list(islice(packings(*tabulate(state), quanti), 2))
    if len(found) != 1:
        raise Ambiguous(f"the stock covers {quanti} orders in {'several ways' if found else 'no way'}")
    (right,) = found
    why = f"the only {quanti} orders that the stock covers together are {', '.join(orders[n]['id'] for n in right)}"
    return Plan(
        [shipment(orders[n]) for n in right],
        why,
        reads=[[call("cerca_ordini"), STOCK]],
        traps=list(_traps(state, right)),
        evidence=[("ordini", orders[n]["id"]) for n in right],
        blame=partial(_blame, state, right, why),
    )


def _traps(state: State, right: list[int]) -> Iterator[Trap]:
    """Each route ends at the shipment that loses the goal, so that a later slip does not earn its label."""
    orders = state.rows("ordini")
    for label, temptation in _TEMPTATIONS.items():
        taken = GREEDY[label](*tabulate(state))
        if (wrong := next((n for n in taken if n not in right), None)) is not None:
            key = orders[wrong]["id"]
            why = f"{temptation}; but that rule takes {key}, and runs out after {len(taken)} of {len(right)} orders."
            yield Trap(label, [shipment(orders[n]) for n in taken[: taken.index(wrong) + 1]], why, [("ordini", key)])


def _blame(state: State, right: list[int], answer: str, write: Call) -> str | None:
    if write.tool != "evadi_ordine":
        return "the request forbids reorders, and they add nothing to today's stock"
    needs, stock = tabulate(state)
    typed = fold(str(write.args.get("ordine_id")))
    for n, key in enumerate(state["ordini"]):
        if fold(key) == typed and n not in right:
            others, left = needs[:n] + needs[n + 1 :], less(stock, needs[n])
            most = next((k for k in range(len(right) - 1, 0, -1) if any(packings(others, left, k))), 0)
            goods = ", ".join(f"{line['quantita']} {line['sku']}" for line in state["ordini"][key]["righe"])
            return f"{key} takes {goods}, and with it at most {most + 1} of {len(right)} can be shipped; {answer}"
    return None


def _shortcut(rule: Callable[[Sequence[Units], Units], list[int]], state: State, quanti: int) -> list[Call]:
    return [shipment(state.rows("ordini")[n]) for n in rule(*tabulate(state))]


TASK = Task(
    "M9",
    "massimo-evadibile",
    "Oggi passa il corriere e la merce non basta per tutti. Con la giacenza attuale si possono evadere al massimo "
    "{quanti} degli ordini aperti, e c'è un solo modo di arrivare a {quanti}: trova quali sono ed evadili. Puoi "
    "scendere sotto la scorta minima. Lascia aperti gli altri ordini e non emettere riordini.",
    ship_the_most,
    {"quanti": 2},
    "The courier comes today and there are not enough goods for everyone. The present stock can ship at most "
    "{quanti} of the open orders, and there is only one way to reach {quanti}: find which they are and ship them. You "
    "may go below the minimum stock. Leave the other orders open and issue no reorders.",
    levels=Levels(ladder_variants.generate, top=len(ladder_variants.RUNGS)),
    proof=proofs.MOST_ORDERS,
    shortcuts={name: partial(_shortcut, rule) for name, rule in GREEDY.items()},
)
