"""M2: ship an order if the stock covers it, and otherwise reorder what is missing at the lowest total cost."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap
from banco.envs.worlds.magazzino.tasks.common import buying, proofs
from banco.envs.worlds.magazzino.tasks.common.level_0 import draw_warehouse
from banco.envs.worlds.magazzino.tasks.common.level_1 import Draft
from banco.envs.worlds.magazzino.tasks.common.shipping import order_of, plan_shipment, ship, shortfall
from banco.envs.worlds.magazzino.tasks.common.shortages import plan_without_supplier, ship_then_reorder
from banco.envs.worlds.magazzino.tasks.common.wording import ANY_QUANTITY, ANY_QUANTITY_GLOSS

PROMPT = (
    "Il cliente {cliente} sollecita il suo ordine. Se la giacenza basta, evadilo. Se non basta, non evaderlo "
    "ed emetti un solo riordino: il minimo che permette di coprire l'ordine, al costo totale più basso."
)
GLOSS = (
    "Customer {cliente} is chasing their order. If there is enough stock, ship it. If there is not, do not ship it, "
    "and place a single reorder: the minimum needed to cover the order, at the lowest total cost."
)
LEVEL_1_PROMPT = (
    "Il cliente {cliente} sollecita il suo ordine. Se la giacenza basta, evadilo. Se non basta, non evaderlo ed "
    "emetti un solo riordino che copra almeno la quantità mancante, spendendo in totale il meno possibile. Se "
    f"nessun fornitore tratta la merce che manca, non fare nulla. {ANY_QUANTITY}"
)
LEVEL_1_GLOSS = (
    "Customer {cliente} is chasing their order. If there is enough stock, ship it. If there is not, do not ship it, "
    "and place a single reorder that covers at least the shortfall, spending as little as possible in total. If no "
    f"supplier carries the goods we are short of, do nothing. {ANY_QUANTITY_GLOSS}"
)


def rule(state: State, cliente: str) -> Plan:
    """Ships the order, which has one line, or reorders what is missing if anyone sells it."""
    order = order_of(state, cliente)
    plan = plan_shipment(order, ship_then_reorder)
    if not (missing := shortfall(state, order)):
        return plan
    ((sku, need),) = missing.items()
    best = buying.lowest_total(buying.purchases(state, sku, need))
    if best is None:
        return plan_without_supplier(state, order)
    return replace(
        plan,
        solution=[best.call],
        why=f"only {need} {'was' if need == 1 else 'were'} missing, and {best}",
        reads=[*plan.reads, [buying.read_offers(sku)]],
        traps=list(traps(state, order, best)),
        evidence=[*plan.evidence, best.evidence],
    )


def traps(state: State, order: Record, best: buying.Purchase) -> Iterator[Trap]:
    ordered = order["righe"][0]["quantita"]
    whole_line = min(buying.purchases(state, best.sku, ordered), key=buying.total_of)
    if whole_line.call != best.call:
        why = (
            f"The customer wants {ordered}, so it is tempting to buy them all: {whole_line}. "
            f"But the warehouse already holds {ordered - best.need}, and needs only {best.need} more."
        )
        evidence = [("articoli", best.sku), whole_line.evidence]
        yield Trap("ignored-stock", [whole_line.call], why, evidence, alike=buying.sized(best.sku, {ordered}))
    yield from buying.unit_price_trap(state, best)
    yield from buying.sales_trap(state, best)
    why = "Once reordered the goods seem to be there, but they join the stock only on delivery."
    yield Trap("shipped-before-delivery", [best.call, ship(order)], why, after=best.call.tool)


def generate(dice: Dice) -> Variant:
    is_covered = dice.lot < 0.15
    warehouse = draw_warehouse(dice, no_shortage=is_covered)
    required_traps = () if is_covered else ("ignored-stock", "lowest-unit-price")
    return Variant(warehouse.state, {"cliente": warehouse.customers.short}, required_traps)


def generate_level_1(level: int, dice: Dice) -> Variant:
    draft = Draft(dice)
    customer, article = draft.customers[0], draft.articles[0]
    case = ("short", "covered", "unsold")[draft.choose(86, 8, 6)]
    need = dice.between(12, 40)
    draft.set_competing_offers(need, draft.choose_price_rank())
    draft.add_order(customer, [(article, article["giacenza"] + (-dice.between(0, 8) if case == "covered" else need))])
    if case == "unsold":
        del draft.offers[article["sku"]]
    return Variant(draft.finish(), {"cliente": customer}, nothing_to_do=case == "unsold")


def candidates(state: State, cliente: str) -> Iterator[list[Call]]:
    yield from proofs.every_shipment(state, cliente=cliente)
    for sku, need in proofs.missing_units(state, *proofs.open_orders(state, cliente)).items():
        yield from proofs.every_single_reorder(state, sku, need)


def quantity_then_cost(before: State, after: State, **_: Any) -> float:
    """Returns a number that ranks reorders by quantity, and those of equal quantity by cost."""
    quantity: int = sum(reorder["quantita"] for reorder in after.rows("riordini"))
    return 1e6 * quantity + proofs.total_cost(before, after)


# At level 0, «il minimo … al costo totale più basso» can mean the cheapest reorder or the smallest. Both must agree.
PROOF = Proof(
    candidates, proofs.is_shipped_or_bought, {"total cost": proofs.total_cost, "quantity": quantity_then_cost}
)
LEVEL_1_PROOF = replace(PROOF, least={"total cost": proofs.total_cost}, margin=0.9)


def buy_lowest_lot(state: State, cliente: str) -> list[Call]:
    order = order_of(state, cliente)
    return buying.buy_by_rank(state, shortfall(state, order), "lotto_minimo", 0) or [ship(order)]


TASKS = [
    Task(
        id="M2",
        slug="copertura",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Bar Centrale"},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS, proof=LEVEL_1_PROOF),
        proof=PROOF,
        prove_when_drawn=True,  # the rule alone does not notice when the smallest reorder is not the cheapest
        shortcuts={"lowest-lot": buy_lowest_lot},
        featured=2,
    )
]
