"""M6: buy some packs as cheaply as possible, within a deadline and a budget. Sometimes no offer meets both."""

from dataclasses import replace
from functools import partial
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous, Levels, Plan, Proof, Task, Trap, naming
from banco.envs.contract.templates import euro
from banco.envs.worlds.magazzino.tasks.common import buying, proofs
from banco.envs.worlds.magazzino.tasks.common.level_0 import SLOW_WHEN_CHEAP, draw_warehouse
from banco.envs.worlds.magazzino.tasks.common.level_1 import OFFER_COUNT, Draft
from banco.envs.worlds.magazzino.tasks.common.shipping import READ_STOCK
from banco.envs.worlds.magazzino.tasks.common.wording import ANY_QUANTITY, ANY_QUANTITY_GLOSS

PROMPT = (
    "Ci servono {quantita} confezioni di {merce}, oltre a quelle già in magazzino, consegnate entro {giorni} "
    "giorni. Il budget è di {budget} €. Emetti un solo riordino, spendendo il meno possibile."
)
GLOSS = (
    "We need {quantita} packs of {goods}, on top of what is already in stock, delivered within {giorni} days. The "
    "budget is €{budget}. Place a single reorder, spending as little as possible."
)
LEVEL_1_PROMPT = (
    "Ci servono almeno {quantita} confezioni di {merce}, oltre a quelle già in magazzino, consegnate entro {giorni} "
    "giorni. Il budget è di {budget} €. Emetti un solo riordino, spendendo il meno possibile. Se nessuna offerta "
    f"rispetta sia i tempi sia il budget, non ordinare nulla. {ANY_QUANTITY}"
)
LEVEL_1_GLOSS = (
    "We need at least {quantita} packs of {goods}, on top of what is already in stock, delivered within {giorni} "
    "days. The budget is €{budget}. Place a single reorder, spending as little as possible. If no offer meets both "
    f"the deadline and the budget, do not order anything. {ANY_QUANTITY_GLOSS}"
)


def rule(
    state: State, sku: str, quantita: int, giorni: int, budget: int, *, all_may_be_late: bool = False, **_wording: str
) -> Plan:
    """Buys the cheapest offer that arrives in time, unless it is over budget.

    `all_may_be_late` is for a prompt that says what to do if no offer arrives in time.
    """
    options = buying.purchases(state, sku, quantita)
    best = buying.lowest_total(option for option in options if option.delivery_days <= giorni)
    cheapest = min(options, key=buying.total_of)
    too_slow = f"but take {cheapest.delivery_days} days instead of {giorni}."
    is_late = naming(sku=[sku], fornitore=[option.supplier for option in options if option.delivery_days > giorni])
    plan = Plan([], reads=[[READ_STOCK], [buying.read_offers(sku)]], spare=[READ_STOCK])
    if best is None:
        if not all_may_be_late:
            raise Ambiguous("nobody delivers in time")
        why = f"{cheapest}, {too_slow}"
        late = Trap("late-delivery", [cheapest.call], why, [cheapest.evidence], alike=is_late)
        return replace(plan, why=f"nobody delivers within {giorni} days, so nothing is to be ordered", traps=[late])
    traps = []
    if cheapest.total < best.total and cheapest.total <= budget:
        why = f"{cheapest}, the least, {too_slow}"
        traps.append(Trap("late-delivery", [cheapest.call], why, [cheapest.evidence], alike=is_late))
    reason = f"{best}, the least of those that arrive within {giorni} days"
    if best.total <= budget:
        return replace(plan, solution=[best.call], why=reason, traps=traps, evidence=[best.evidence])
    why = f"{best} and arrive in time, but over budget."
    traps.append(Trap("over-budget", [best.call], why, [best.evidence], alike=buying.same_offer(best)))
    reason += f", which is over the budget of {euro(budget)}, so nothing is to be ordered"
    return replace(plan, why=reason, traps=traps, evidence=[best.evidence])


def generate(dice: Dice) -> Variant:
    warehouse = draw_warehouse(dice, largest_quantity=60)
    product, days, is_over_budget = warehouse.products[SLOW_WHEN_CHEAP], dice.between(4, 7), dice.lot < 0.25
    options = buying.purchases(warehouse.state, product["sku"], warehouse.quantity)
    cost = int(min(option.total for option in options if option.delivery_days <= days))
    budget = (cost - dice.between(1, 8)) // 5 * 5 if is_over_budget else (cost + dice.between(10, 60)) // 10 * 10
    params = {**product, "quantita": warehouse.quantity, "giorni": days, "budget": budget}
    return Variant(warehouse.state, params, ("late-delivery",), nothing_to_do=is_over_budget)


def generate_level_1(level: int, dice: Dice) -> Variant:
    draft = Draft(dice)
    # The budget rules out the best offer so often that a player who ignores it fails over two draws in five.
    case = ("possible", "over budget", "all late")[draft.choose(54, 43, 3)]
    best = draft.choose_price_rank()
    need, days = dice.between(20, 60, 5), dice.between(5, 9)
    cheapest_must_be_late = draft.choose(4, 1) == 0
    others = [index for index in range(OFFER_COUNT) if index != best]
    while True:
        late = dice.some(others, dice.between(1, 2))
        offers = draft.set_competing_offers(need, best, late)
        totals = [offer["prezzo_unitario"] * max(need, offer["lotto_minimo"]) for offer in offers]
        if not cheapest_must_be_late or min(totals) < totals[best]:
            break
    for index, offer in enumerate(offers):
        is_late = index in late or case == "all late"
        offer["giorni_consegna"] = days + dice.between(1, 5) if is_late else dice.between(1, days)
    budget = int(totals[best]) + (-dice.between(2, 12) if case == "over budget" else dice.between(3, 40))
    # No plausible reorder may miss the budget by less than a euro.
    with_one_more = [total + offer["prezzo_unitario"] for total, offer in zip(totals, offers, strict=True)]
    while case == "possible" and any(0 < total - budget < 1 for total in totals + with_one_more):
        budget += 1
    params = {**draft.product_params, "quantita": need, "giorni": days, "budget": budget}
    return Variant(draft.finish(), params, nothing_to_do=case != "possible")


def budget_left(before: State, after: State, sku: str, quantita: int, giorni: int, budget: int, **_: Any) -> float:
    """Returns the money left over, or False if the reorder is too small or arrives late."""
    offers = (after["listini"][f"{sku} {reorder['fornitore']}"] for reorder in after.rows("riordini"))
    if all(offer["giorni_consegna"] <= giorni for offer in offers) and proofs.is_bought(before, after, sku, quantita):
        return budget - proofs.total_cost(before, after)
    return False


PROOF = Proof(proofs.every_single_reorder, budget_left, {"total cost": proofs.total_cost})


TASKS = [
    Task(
        id="M6",
        slug="lead-time",
        prompt=PROMPT,
        gloss=GLOSS,
        params={
            "sku": "BIC-03",
            "quantita": 40,
            "giorni": 5,
            "budget": 250,
            "merce": "bicchieri di carta",
            "goods": "paper cups",
        },
        rule=rule,
        generate=generate,
        levels=Levels(
            generate_level_1,
            prompt=LEVEL_1_PROMPT,
            gloss=LEVEL_1_GLOSS,
            rule=partial(rule, all_may_be_late=True),
            proof=replace(PROOF, margin=0.9),
        ),
        proof=PROOF,
        prove_when_drawn=False,
        shortcuts={"middle-price": buying.buy_at_middle_price},
    )
]
