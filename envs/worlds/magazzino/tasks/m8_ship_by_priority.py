"""M8: ship orders that compete for one article, by priority.

Level 0 has two orders. Level 1 has three, and keeps the minimum stock in reserve for those of high priority.
"""

from collections.abc import Sequence
from functools import partial

from banco.envs.contract.call import Call, call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap
from banco.envs.worlds.magazzino.tasks.common import proofs
from banco.envs.worlds.magazzino.tasks.common.level_0 import draw_warehouse
from banco.envs.worlds.magazzino.tasks.common.level_1 import Draft
from banco.envs.worlds.magazzino.tasks.common.shipping import (
    READ_STOCK,
    any_open,
    order_of,
    read_orders,
    ship,
    ship_without_checking,
)

PROMPT = (
    "Evadi gli ordini dei clienti {primo} e {secondo}. Se la giacenza non basta per entrambi, ha la "
    "precedenza quello con la priorità più alta e l'altro resta aperto. Non emettere riordini."
)
GLOSS = (
    "Ship the orders for customers {primo} and {secondo}. If there is not enough stock for both, the one with the "
    "higher priority takes precedence and the other stays open. Do not place any reorders."
)
LEVEL_1_PROMPT = (
    "Evadi gli ordini dei clienti {primo}, {secondo} e {terzo}: prima quelli con priorità alta e, a pari "
    "priorità, dal più vecchio. Un ordine con priorità normale si può evadere solo se dopo resta almeno la scorta "
    "minima; per quelli con priorità alta questo limite non vale. Se un ordine non si può evadere, lascialo aperto "
    "e passa al successivo. Non emettere riordini."
)
LEVEL_1_GLOSS = (
    "Ship the orders for customers {primo}, {secondo} and {terzo}: high-priority orders first and, within the same "
    "priority, oldest first. A normal-priority order may be shipped only if at least the minimum stock is left "
    "afterwards; this limit does not apply to high-priority orders. If an order cannot be shipped, leave it open and "
    "move on to the next. Do not place any reorders."
)


def rule(state: State, primo: str, secondo: str) -> Plan:
    """Ships the urgent one of two orders, which the stock never covers together."""
    first, second = order_of(state, primo), order_of(state, secondo)
    urgent, other = by_priority([first, second])
    sku, urgent_units, other_units = urgent["righe"][0]["sku"], units_of(urgent), units_of(other)
    stock = state["articoli"][sku]["giacenza"]
    evidence = [("ordini", first["id"]), ("ordini", second["id"]), ("articoli", sku)]
    trap_why = (
        f"The request names {primo} first, but {secondo} has the higher priority. Shipping to {primo} is accepted, "
        f"and leaves {stock - other_units} of the {stock} {sku} in stock when {secondo} needs {urgent_units}."
    )
    trap = Trap("wrong-order", [ship(first), ship(second)], trap_why, evidence, when=any_open([urgent]))
    return Plan(
        [ship(urgent)],
        why=(
            f"the {stock} {sku} in stock cannot cover both {other_units} and {urgent_units}, "
            f"and {urgent['id']} of {urgent['cliente']} has the higher priority"
        ),
        reads=[[read_orders(primo), read_orders(secondo)], [call("giacenze", sku=sku)]],
        stepwise=True,
        traps=[trap] if urgent is second else [],
        evidence=evidence,
        hasty=partial(ship_without_checking, primo, secondo),
    )


def level_1_rule(state: State, primo: str, secondo: str, terzo: str) -> Plan:
    """Goes through the orders by priority and age, and ships each one that is allowed."""
    customers = primo, secondo, terzo
    as_named = [order_of(state, customer) for customer in customers]
    queue = by_priority(as_named)
    right = serve(state, queue, keep_reserve=True)
    sku = queue[0]["righe"][0]["sku"]
    evidence = [*(("ordini", order["id"]) for order in as_named), ("articoli", sku)]
    unsorted, unreserved = serve(state, as_named, keep_reserve=True), serve(state, queue, keep_reserve=False)
    goes_first = any_open([order for order in right if order not in unsorted] or right)

    def is_low(now: State) -> bool:
        return bool(now["articoli"][sku]["giacenza"] < now["articoli"][sku]["scorta_minima"])

    mistakes = (
        ("wrong-order", unsorted, f"Taking the customers as they are named ships {ids(unsorted)}", goes_first),
        ("used-the-reserve", unreserved, f"Nothing guards the minimum stock, so {ids(unreserved)} can leave", is_low),
    )
    traps = [
        Trap(label, list(map(ship, shipped)), f"{why}; but the request allows {ids(right)}.", evidence, when=when)
        for label, shipped, why, when in mistakes
        if any(order not in right for order in shipped)
    ]
    return Plan(
        list(map(ship, right)),
        why=f"the queue is {ids(queue)}, and with the minimum kept for high priority the stock allows {ids(right)}",
        reads=[list(map(read_orders, customers)), [READ_STOCK]],
        traps=traps,
        evidence=evidence,
        hasty=partial(ship_without_checking, *customers),
    )


def by_priority(orders: Sequence[Record]) -> list[Record]:
    return sorted(orders, key=lambda order: (order["priorita"] != "alta", order["data"]))


def serve(state: State, queue: Sequence[Record], keep_reserve: bool) -> list[Record]:
    """Returns the orders that are shipped when they are taken in this order. All are for the same article."""
    article = state["articoli"][queue[0]["righe"][0]["sku"]]
    stock, shipped = article["giacenza"], []
    for order in queue:
        reserve = article["scorta_minima"] if keep_reserve and order["priorita"] != "alta" else 0
        if stock - units_of(order) >= reserve:
            stock -= units_of(order)
            shipped.append(order)
    return shipped


def units_of(order: Record) -> int:
    (line,) = order["righe"]
    return int(line["quantita"])


def ids(orders: Sequence[Record]) -> str:
    return ", ".join(order["id"] for order in orders) or "none"


def generate(dice: Dice) -> Variant:
    warehouse = draw_warehouse(dice)
    first, second = warehouse.customers.first_rival, warehouse.customers.second_rival
    required_traps = ("wrong-order",) if order_of(warehouse.state, second)["priorita"] == "alta" else ()
    return Variant(warehouse.state, {"primo": first, "secondo": second}, required_traps)


def generate_level_1(level: int, dice: Dice) -> Variant:
    """Chooses which places in the queue are to be shipped, then sizes the three orders to make it so."""
    draft = Draft(dice)
    article = draft.articles[0]
    shipped = ((), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2))[draft.choose(6, 18, 14, 14, 12, 16, 14, 6)]
    reserve = article["scorta_minima"] = dice.between(8, 18)
    stock = article["giacenza"] = reserve + dice.between(20, 40)
    urgent_count, quantities = dice.pick((0, 1, 1, 2)), []
    for place in range(3):
        available = stock if place < urgent_count else stock - reserve
        if place in shipped:
            still_to_ship = sum(other > place for other in shipped)
            most = stock - reserve - 4 * still_to_ship if still_to_ship else available
            quantities.append(dice.between(max(2, most // 2), most))
            stock -= quantities[-1]
        else:
            quantities.append(max(1, available) + dice.between(1, 6))
    # Among orders of equal priority, the one that is earlier in the queue must be the older.
    date_ranks = dice.shuffled(range(3))
    date_ranks = sorted(date_ranks[:urgent_count]) + sorted(date_ranks[urgent_count:])
    for place in sorted(range(3), key=date_ranks.__getitem__):
        priority = "alta" if place < urgent_count else "normale"
        draft.add_order(draft.customers[place], [(article, quantities[place])], priority)
    params = dict(zip(("primo", "secondo", "terzo"), dice.shuffled(draft.customers[:3]), strict=True))
    return Variant(draft.finish(), params, nothing_to_do=not shipped)


def meets_request(before: State, after: State, *, keep_reserve: bool = False, **customers: str) -> bool:
    """Tells whether each order was shipped exactly if it fits beside the shipped orders that come before it."""
    shipped = proofs.shipped_orders(before, after)
    for order in proofs.open_orders(before, *customers.values()):
        is_normal = order["priorita"] != "alta"
        rank = is_normal, order["data"]
        ahead = [other for other in shipped if (other["priorita"] != "alta", other["data"]) < rank]
        missing = proofs.missing_units(before, order, *ahead, keep_minimum=keep_reserve and is_normal)
        fits = not any(line["sku"] in missing for line in order["righe"])
        if fits != (order in shipped):
            return False
    return True


LEVEL_1_PROOF = Proof(proofs.every_shipment, partial(meets_request, keep_reserve=True))


def ship_only_the_most_urgent(state: State, **customers: str) -> list[Call]:
    return [ship(by_priority([order_of(state, customer) for customer in customers.values()])[0])]


TASKS = [
    Task(
        id="M8",
        slug="priorità",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"primo": "Bar Sport", "secondo": "Hotel Miramare"},
        rule=rule,
        generate=generate,
        levels=Levels(
            generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS, rule=level_1_rule, proof=LEVEL_1_PROOF
        ),
        proof=Proof(proofs.every_shipment, meets_request),
        prove_when_drawn=False,
        shortcuts={"first-by-priority": ship_only_the_most_urgent},
        featured=1,
    )
]
