"""The task's rule, traps and shortcut. Orders are referred to by their index in the table."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from banco.envs.contract.call import Call, call
from banco.envs.contract.names import fold
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Ambiguous, Plan, Trap
from banco.envs.worlds.magazzino.tasks.common.shipping import READ_STOCK, ship
from banco.envs.worlds.magazzino.tasks.m9_most_orders.greedy import GREEDY_RULES
from banco.envs.worlds.magazzino.tasks.m9_most_orders.search import needs_and_stock, sets_that_fit, subtract

_TEMPTATIONS = {
    "smallest-first": "Small orders seem to leave the most for the others",
    "oldest-first": "First come, first served seems fair, and the shipment is accepted",
}


def rule(state: State, quanti: int) -> Plan:
    """Ships the only set of `quanti` orders that the stock covers."""
    orders = state.rows("ordini")
    answers = list(islice(sets_that_fit(*needs_and_stock(state), quanti), 2))
    if len(answers) != 1:
        raise Ambiguous(f"the stock covers {quanti} orders in {'several ways' if answers else 'no way'}")
    (answer,) = answers
    why = f"the only {quanti} orders that the stock covers together are {', '.join(orders[n]['id'] for n in answer)}"
    return Plan(
        [ship(orders[n]) for n in answer],
        why,
        reads=[[call("cerca_ordini"), READ_STOCK]],
        traps=list(_traps(state, answer)),
        evidence=[("ordini", orders[n]["id"]) for n in answer],
        blame=partial(_explain_wrong_write, state, answer, why),
    )


def _traps(state: State, answer: list[int]) -> Iterator[Trap]:
    """Yields a trap for each tempting greedy rule that fails.

    A route stops at its first wrong shipment, so that an unrelated later mistake does not get the trap's label. Nor
    does that shipment get it from a player who has shipped something that the rule would not.
    """
    orders = state.rows("ordini")
    for label, temptation in _TEMPTATIONS.items():
        taken = GREEDY_RULES[label](*needs_and_stock(state))
        if (wrong := next((n for n in taken if n not in answer), None)) is not None:
            key = orders[wrong]["id"]
            why = f"{temptation}; but that rule takes {key}, and runs out after {len(taken)} of {len(answer)} orders."
            route = [ship(orders[n]) for n in taken[: taken.index(wrong) + 1]]
            others = [order for n, order in enumerate(orders) if n not in taken]
            yield Trap(label, route, why, [("ordini", key)], when=partial(_are_untouched, others))


def _are_untouched(orders: list[Record], state: State) -> bool:
    return all(state["ordini"][order["id"]] == order for order in orders)


def _explain_wrong_write(state: State, answer: list[int], why: str, write: Call) -> str | None:
    """Returns why a write rules out the answer, or None if it does not."""
    if write.tool != "evadi_ordine":
        return "the request forbids reorders, and they add nothing to today's stock"
    needs, stock = needs_and_stock(state)
    typed = fold(str(write.args.get("ordine_id")))
    for n, key in enumerate(state["ordini"]):
        if fold(key) == typed and n not in answer:
            others, left = needs[:n] + needs[n + 1 :], subtract(stock, needs[n])
            counts = range(len(answer) - 1, 0, -1)
            most = 1 + next((count for count in counts if any(sets_that_fit(others, left, count))), 0)
            goods = ", ".join(f"{line['quantita']} {line['sku']}" for line in state["ordini"][key]["righe"])
            return f"{key} takes {goods}, and with it at most {most} of {len(answer)} can be shipped; {why}"
    return None


def ship_greedily(state: State, quanti: int) -> list[Call]:
    """Keeps shipping the order that takes the smallest share of the remaining stock."""
    orders = state.rows("ordini")
    return [ship(orders[n]) for n in GREEDY_RULES["least-of-what-is-left"](*needs_and_stock(state))]
