"""M4: ship an order, then reorder only the articles that this shipment took below their minimum stock."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from banco.envs.contract.call import Call, call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap, naming
from banco.envs.worlds.magazzino.tasks.common import buying, proofs
from banco.envs.worlds.magazzino.tasks.common.level_0 import draw_warehouse
from banco.envs.worlds.magazzino.tasks.common.level_1 import Draft
from banco.envs.worlds.magazzino.tasks.common.shipping import order_of, plan_shipment, ship, shortfall
from banco.envs.worlds.magazzino.tasks.common.wording import HOW_TO_RESTOCK, HOW_TO_RESTOCK_GLOSS

PROMPT = (
    "Evadi l'ordine del cliente {cliente}. Poi riordina solo gli articoli che per effetto di questa evasione "
    f"sono scesi sotto la scorta minima, {HOW_TO_RESTOCK}"
)
GLOSS = (
    "Ship the order for customer {cliente}. Then reorder only the items that have dropped below their minimum stock "
    f"level as a result of this shipment, {HOW_TO_RESTOCK_GLOSS}"
)
LEVEL_1_PROMPT = (
    f"{PROMPT} Non riordinare quelli che erano già sotto. Se la giacenza non copre l'ordine, non fare nulla."
)
LEVEL_1_GLOSS = (
    f"{GLOSS} Do not reorder items that were already below the minimum. If there is not enough stock for the order, "
    "do nothing."
)


def rule(state: State, cliente: str, *, may_be_short: bool = False) -> Plan:
    """Ships and restocks. `may_be_short` is for a prompt that says what to do if the stock does not cover the order."""
    order = order_of(state, cliente)
    plan = plan_shipment(order)
    if may_be_short and (missing := shortfall(state, order)):
        why = f"the stock of {' and '.join(missing)} does not cover {order['id']}, so nothing is to be done"
        return replace(plan, solution=[], why=why)
    needs = {}
    for line in order["righe"]:
        # A need larger than the line means that the article was below its minimum already.
        if 0 < (need := need_after_shipping(state, line)) <= line["quantita"]:
            needs[line["sku"]] = need
    best = buying.buy_by_unit_price(state, needs)
    return Plan(
        [ship(order), *(purchase.call for purchase in best)],
        why=f"shipping {order['id']} calls for {buying.describe_purchases(best)} and nothing else",
        reads=[*plan.reads, [buying.read_offers(sku) for sku in needs]] if needs else plan.reads,
        stepwise=True,
        traps=list(traps(state, order, best)),
        evidence=[*plan.evidence, *(purchase.evidence for purchase in best)],
    )


def need_after_shipping(state: State, line: Record) -> int:
    """Returns how far below its minimum the article is once the line is shipped. It is negative if above."""
    article = state["articoli"][line["sku"]]
    return int(article["scorta_minima"] - (article["giacenza"] - line["quantita"]))


def traps(state: State, order: Record, best: list[buying.Purchase]) -> Iterator[Trap]:
    if best:
        sku = best[0].sku
        why = f"The shipment's ok does not say that {sku} is down to {minimum_stock(state, sku) - best[0].need}."
        yield Trap("broken-chain", [ship(order)], why, [("articoli", sku)])
    at_minimum = [line["sku"] for line in order["righe"] if need_after_shipping(state, line) == 0]
    for needless in buying.buy_by_unit_price(state, dict.fromkeys(at_minimum[:1], 1)):
        sku = needless.sku
        why = f"{sku} lands on its minimum of {minimum_stock(state, sku)}, which is not below it."
        route = [ship(order), *(purchase.call for purchase in (*best, needless))]
        yield Trap("reordered-at-minimum", route, why, [("articoli", sku)], alike=naming(sku=[sku]))


def minimum_stock(state: State, sku: str) -> int:
    return int(state["articoli"][sku]["scorta_minima"])


def generate(dice: Dice) -> Variant:
    warehouse = draw_warehouse(dice)
    params = {"cliente": warehouse.customers.depleting}
    return Variant(warehouse.state, params, ("broken-chain", "reordered-at-minimum"))


def generate_level_1(level: int, dice: Dice) -> Variant:
    """Draws an order of four lines, of which up to two take their article below its minimum."""
    draft = Draft(dice)
    to_reorder, is_short = ((0, False), (1, False), (2, False), (0, True))[draft.choose(10, 35, 45, 10)]
    lines = []
    for index, article in enumerate(draft.articles[:4]):
        if index < to_reorder:
            quantity = article["giacenza"] - article["scorta_minima"] + dice.between(1, 19)
        elif index == 3 and dice.chance(60):  # this article is low already
            article["giacenza"] = article["scorta_minima"] - dice.between(1, 5)
            quantity = dice.between(2, 14)
        else:  # the third article lands exactly on its minimum, and the others just above it
            quantity = dice.between(9, 45)
            article["giacenza"] = article["scorta_minima"] + quantity + (0 if index == 2 else dice.between(1, 5))
        lines.append((article, quantity))
    if is_short:
        lines[0] = draft.articles[0], draft.articles[0]["giacenza"] + dice.between(1, 5)
    draft.add_order(draft.customers[0], lines)
    return Variant(draft.finish(), {"cliente": draft.customers[0]}, nothing_to_do=is_short)


def candidates(state: State, cliente: str) -> Iterator[list[Call]]:
    (order,) = proofs.open_orders(state, cliente)
    missing = proofs.missing_units(state, order, keep_minimum=True)
    needs = {line["sku"]: missing.get(line["sku"], 0) for line in order["righe"]}
    for reorders in proofs.every_set_of_reorders(state, needs):
        yield [call("evadi_ordine", ordine_id=order["id"]), *reorders]


def meets_request(before: State, after: State, cliente: str) -> bool:
    low_before = proofs.below_minimum(before)
    newly_low = {sku: need for sku, need in proofs.below_minimum(after).items() if sku not in low_before}
    is_shipped = proofs.shipped_orders(before, after) == proofs.open_orders(before, cliente)
    return is_shipped and proofs.is_bought_by_unit_price(after, newly_low)


def restock_largest_line(state: State, cliente: str) -> list[Call]:
    """Ships, then reorders the article of the largest line from the offer with the highest minimum lot."""
    order = order_of(state, cliente)
    line = max(order["righe"], key=lambda line: line["quantita"])
    needs = {line["sku"]: need_after_shipping(state, line)}
    return [ship(order), *buying.buy_by_rank(state, needs, "lotto_minimo", -1)]


TASKS = [
    Task(
        id="M4",
        slug="evadi-e-riordina",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Mensa San Marco"},
        rule=rule,
        generate=generate,
        levels=Levels(
            generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS, rule=partial(rule, may_be_short=True)
        ),
        proof=Proof(candidates, meets_request),
        prove_when_drawn=False,
        shortcuts={"highest-lot": restock_largest_line},
    )
]
