"""M3: reorder every article that is below its minimum stock, from the supplier with the lowest unit price."""

from collections.abc import Iterator

from banco.envs.contract.call import Call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap, naming
from banco.envs.worlds.magazzino.tasks.common import buying, proofs
from banco.envs.worlds.magazzino.tasks.common.level_0 import draw_warehouse
from banco.envs.worlds.magazzino.tasks.common.level_1 import Draft
from banco.envs.worlds.magazzino.tasks.common.shipping import READ_STOCK
from banco.envs.worlds.magazzino.tasks.common.wording import HOW_TO_RESTOCK, HOW_TO_RESTOCK_GLOSS

PROMPT = (
    f"Emetti un riordino per ogni articolo che oggi è sotto la scorta minima, {HOW_TO_RESTOCK} "
    "Non tenere conto degli ordini dei clienti e non evaderli."
)
GLOSS = (
    f"Place a reorder for every item that is below its minimum stock level today, {HOW_TO_RESTOCK_GLOSS} Do not take "
    "customer orders into account, and do not ship them."
)
LEVEL_1_PROMPT = f"{PROMPT} Salta gli articoli senza fornitori; se non resta niente da riordinare, non fare nulla."
LEVEL_1_GLOSS = f"{GLOSS} Skip items that have no supplier; if that leaves nothing to reorder, do nothing."


def rule(state: State) -> Plan:
    """Reorders each low article that has a supplier."""
    needs = low_articles(state)
    best = buying.buy_by_unit_price(state, needs)
    return Plan(
        [purchase.call for purchase in best],
        why=f"by unit price the reorders are {buying.describe_purchases(best)}",
        reads=[[READ_STOCK], [buying.read_offers(sku) for sku in needs]],
        stepwise=True,
        traps=list(traps(state, needs, best)),
        evidence=[*(("articoli", sku) for sku in needs), *(purchase.evidence for purchase in best)],
    )


def low_articles(state: State) -> dict[str, int]:
    """Returns the units that would bring each low article back to its minimum stock."""
    needs = {sku: article["scorta_minima"] - article["giacenza"] for sku, article in state["articoli"].items()}
    return {sku: need for sku, need in needs.items() if need > 0}


def traps(state: State, needs: dict[str, int], best: list[buying.Purchase]) -> Iterator[Trap]:
    by_total = [min(buying.purchases(state, right.sku, right.need), key=buying.total_of) for right in best]
    for cheaper, right in zip(by_total, best, strict=True):
        if cheaper.total < right.total:
            why = f"For {cheaper.sku}, {cheaper} and {right}; but the request goes by unit price."
            route, evidence = [purchase.call for purchase in by_total], [cheaper.evidence, right.evidence]
            yield Trap("total-over-unit-price", route, why, evidence, alike=buying.same_offer(cheaper))
            break
    unsold = [sku for sku in needs if not state.rows("listini", sku=sku)]
    if unsold and best:
        sku = unsold[0]
        route = [purchase.call for purchase in (*best, buying.Purchase(sku, best[0].offer, needs[sku]))]
        why = f"{sku} is low too, but nobody sells it."
        yield Trap("no-supplier", route, why, [("articoli", sku)], alike=naming(sku=[sku]))


def generate(dice: Dice) -> Variant:
    return Variant(draw_warehouse(dice).state, {}, ("total-over-unit-price", "no-supplier"))


def generate_level_1(level: int, dice: Dice) -> Variant:
    """Draws up to three articles to reorder, one that is low but has no supplier, and one exactly at its minimum."""
    draft = Draft(dice)
    to_reorder = draft.choose(10, 15, 45, 30)
    unsold, at_minimum, *others = draft.articles
    at_minimum["giacenza"] = at_minimum["scorta_minima"]
    for article in [unsold, *others[:to_reorder]]:
        article["giacenza"] = article["scorta_minima"] - dice.between(1, 19)
    del draft.offers[unsold["sku"]]
    required_traps = ["total-over-unit-price"] if to_reorder and draft.choose(3, 1) == 0 else []
    return Variant(draft.finish(), {}, required_traps, nothing_to_do=not to_reorder)


def candidates(state: State) -> Iterator[list[Call]]:
    return proofs.every_set_of_reorders(state, proofs.below_minimum(state, by_at_least=0))


def meets_request(before: State, after: State) -> bool:
    return proofs.is_bought_by_unit_price(after, proofs.below_minimum(before))


def buy_slowest(state: State) -> list[Call]:
    return buying.buy_by_rank(state, low_articles(state), "giorni_consegna", -1)


TASKS = [
    Task(
        id="M3",
        slug="riordino-scorte",
        prompt=PROMPT,
        gloss=GLOSS,
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS),
        proof=Proof(candidates, meets_request),
        prove_when_drawn=False,
        shortcuts={"highest-days": buy_slowest},
    )
]
