"""M1: ship a customer's order. At level 1 the customer has six, and the oldest that the stock covers is wanted."""

from dataclasses import replace

from banco.envs.contract.call import Call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap
from banco.envs.worlds.magazzino.tasks.common import proofs
from banco.envs.worlds.magazzino.tasks.common.level_0 import draw_warehouse
from banco.envs.worlds.magazzino.tasks.common.level_1 import Draft
from banco.envs.worlds.magazzino.tasks.common.shipping import (
    READ_STOCK,
    any_open,
    order_evidence,
    order_of,
    plan_shipment,
    read_orders,
    ship,
    shortfall,
)

PROMPT = "Evadi l'ordine del cliente {cliente}."
GLOSS = "Ship the order for customer {cliente}."
LEVEL_1_PROMPT = (
    "Evadi un solo ordine del cliente {cliente}: il più vecchio tra quelli aperti che la giacenza copre per "
    "intero. Se non ne copre nessuno, non fare nulla."
)
LEVEL_1_GLOSS = (
    "Ship just one order for customer {cliente}: the oldest of their open orders that can be filled in full from "
    "stock. If none can, do nothing."
)


def rule(state: State, cliente: str) -> Plan:
    """Ships the order. The request sets no condition on the stock, so reading it is optional."""
    return replace(plan_shipment(order_of(state, cliente)), spare=[READ_STOCK])


def level_1_rule(state: State, cliente: str) -> Plan:
    """Ships the oldest open order that the stock covers, if there is one."""
    orders = state.rows("ordini", cliente=cliente, stato="aperto")
    covered = [order for order in orders if not shortfall(state, order)]
    reads = [[read_orders(cliente), READ_STOCK]]
    if not covered:
        short_skus = dict.fromkeys(sku for order in orders for sku in shortfall(state, order))
        evidence = [("articoli", sku) for sku in short_skus]
        return Plan([], f"the stock covers no open order of {cliente}", reads, evidence=evidence)
    oldest = min(covered, key=lambda order: order["data"])
    traps = []
    if (first := covered[0]) is not oldest:
        why = f"{first['id']} is listed earlier and the stock covers it, but it dates from {first['data']}."
        traps.append(Trap("first-listed", [ship(first)], why, [("ordini", first["id"])], when=any_open([oldest])))
    why = f"{oldest['id']}, of {oldest['data']}, is the oldest open order of {cliente} that the stock covers"
    return Plan([ship(oldest)], why, reads, traps, order_evidence(oldest))


def generate(dice: Dice) -> Variant:
    warehouse = draw_warehouse(dice)
    return Variant(warehouse.state, {"cliente": warehouse.customers.covered})


def generate_level_1(level: int, dice: Dice) -> Variant:
    """Gives the customer one order per article. The stock falls short for each order older than the one to ship."""
    draft = Draft(dice)
    customer = draft.customers[0]
    answer = draft.choose(18, 19, 19, 19, 19, 0, 6)  # the last index stands for no order at all
    for age_rank, article in enumerate(draft.articles):
        is_covered = age_rank == answer or (age_rank > answer and dice.chance(85))
        quantity = article["giacenza"] + (-dice.between(3, 9) if is_covered else dice.between(1, 6))
        draft.add_order(customer, [(article, quantity), (draft.articles[age_rank - 1], dice.between(1, 3))])
    return Variant(draft.finish(), {"cliente": customer}, nothing_to_do=answer == len(draft.articles))


def meets_request(before: State, after: State, cliente: str) -> bool:
    """Tells whether one order was shipped, and the stock covered no older one."""
    shipped = proofs.shipped_orders(before, after)
    if len(shipped) != 1:
        return False
    older = [order for order in proofs.open_orders(before, cliente) if order["data"] < shipped[0]["data"]]
    return all(proofs.missing_units(before, order) for order in older)


def ship_first_listed(state: State, cliente: str) -> list[Call]:
    return [ship(order) for order in state.rows("ordini", cliente=cliente)[:1]]


TASKS = [
    Task(
        id="M1",
        slug="evadi",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Caffetteria Duomo"},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS, rule=level_1_rule),
        proof=Proof(proofs.every_shipment, meets_request),
        prove_when_drawn=False,
        shortcuts={"first-by-mention": ship_first_listed},
        featured_surprise="busy",
    )
]
