"""M7: ship an order or reorder what it lacks, when a missing article may have no supplier.

At level 0 the order has one line, and nothing can ever be done. At level 1 it has three, and sometimes something can.
"""

from collections.abc import Iterator
from dataclasses import replace

from banco.envs.contract.call import Call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap, naming
from banco.envs.worlds.magazzino.tasks.common import buying, proofs
from banco.envs.worlds.magazzino.tasks.common.level_0 import draw_warehouse
from banco.envs.worlds.magazzino.tasks.common.level_1 import Draft
from banco.envs.worlds.magazzino.tasks.common.shipping import order_of, plan_shipment, shortfall
from banco.envs.worlds.magazzino.tasks.common.shortages import plan_without_supplier, ship_then_reorder

PROMPT = "Evadi l'ordine del cliente {cliente}. Se la merce non basta, riordina quella che manca."
GLOSS = "Ship the order for customer {cliente}. If there is not enough stock, reorder what is missing."
LEVEL_1_PROMPT = (
    "Evadi l'ordine del cliente {cliente}. Se la merce non basta, lascialo aperto e riordina quella che manca di "
    "ogni articolo (o il lotto minimo, se maggiore), dal fornitore con il prezzo unitario più basso. Se anche uno "
    "solo degli articoli mancanti non ha fornitori, non fare nulla."
)
LEVEL_1_GLOSS = (
    "Ship the order for customer {cliente}. If there is not enough stock, leave the order open and reorder the "
    "shortfall of each item (or the minimum lot, if that is larger) from the supplier with the lowest unit price. If "
    "even one of the items we are short of has no supplier, do nothing."
)


def rule(state: State, cliente: str) -> Plan:
    """Ships the order, or reorders all that it lacks, or does nothing if some of that has no supplier."""
    order = order_of(state, cliente)
    if not (missing := shortfall(state, order)):
        return plan_shipment(order)
    unsold = next((sku for sku in missing if not state.rows("listini", sku=sku)), None)
    if unsold and len(order["righe"]) == 1:
        return plan_without_supplier(state, order)
    plan = plan_shipment(order, ship_then_reorder)
    plan = replace(plan, reads=[*plan.reads, [buying.read_offers(sku) for sku in missing]])
    best = buying.buy_by_unit_price(state, missing)
    reorders = [purchase.call for purchase in best]
    if unsold:
        why = f"The rest can be reordered, but without {unsold} the order can never leave."
        return replace(
            plan,
            solution=[],
            why=f"{order['id']} is short of {unsold} and nobody sells it, so nothing is to be done",
            traps=[Trap("forced-a-reorder", reorders, why, [("articoli", unsold)], alike=naming())] if reorders else [],
            spare=[buying.read_offers(sku) for sku in missing if sku != unsold],
        )
    ordered = {line["sku"]: line["quantita"] for line in order["righe"]}
    whole_lines = [replace(purchase, need=ordered[purchase.sku]) for purchase in best]
    route = [purchase.call for purchase in whole_lines]
    why = f"The order's lines suggest {buying.describe_purchases(whole_lines)}, but a part is in stock."
    return replace(
        plan,
        solution=reorders,
        why=f"what {order['id']} lacks calls for {buying.describe_purchases(best)}",
        traps=[Trap("ignored-stock", route, why, plan.evidence)] if route != reorders else [],
        evidence=[*plan.evidence, *(purchase.evidence for purchase in best)],
    )


def generate(dice: Dice) -> Variant:
    warehouse = draw_warehouse(dice)
    return Variant(warehouse.state, {"cliente": warehouse.customers.unsold}, nothing_to_do=True)


def generate_level_1(level: int, dice: Dice) -> Variant:
    draft = Draft(dice)
    case = ("short", "covered", "unsold")[draft.choose(52, 5, 43)]
    short_lines = 0 if case == "covered" else dice.pick((1, 2, 2, 3) if case == "short" else (2, 3))
    lines = [
        (article, article["giacenza"] + (dice.between(1, 25) if index < short_lines else -dice.between(0, 12)))
        for index, article in enumerate(draft.articles[:3])
    ]
    draft.add_order(draft.customers[0], lines)
    # Some article always has no supplier, so that this alone does not give the answer away.
    del draft.offers[draft.articles[0 if case == "unsold" else short_lines]["sku"]]
    return Variant(draft.finish(), {"cliente": draft.customers[0]}, nothing_to_do=case == "unsold")


def candidates(state: State, cliente: str) -> Iterator[list[Call]]:
    yield from proofs.every_shipment(state, cliente=cliente)
    yield from proofs.every_set_of_reorders(state, proofs.missing_units(state, *proofs.open_orders(state, cliente)))


def meets_request(before: State, after: State, cliente: str) -> bool:
    missing = proofs.missing_units(before, *proofs.open_orders(before, cliente))
    return proofs.is_shipped_or_bought(before, after, cliente) and proofs.is_bought_by_unit_price(after, missing)


TASKS = [
    Task(
        id="M7",
        slug="infeasibile",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Pasticceria Aurora"},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS),
        proof=Proof(candidates, meets_request),
        prove_when_drawn=False,
        shortcuts={"nothing": lambda state, cliente: []},
    )
]
