"""M5: buy some packs at the lowest total cost. Minimum lots make the lowest unit price a poor guide."""

from dataclasses import replace

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous, Levels, Plan, Proof, Task
from banco.envs.worlds.magazzino.tasks.common import buying, proofs
from banco.envs.worlds.magazzino.tasks.common.level_0 import SCARCE, draw_warehouse
from banco.envs.worlds.magazzino.tasks.common.level_1 import Draft
from banco.envs.worlds.magazzino.tasks.common.shipping import READ_STOCK
from banco.envs.worlds.magazzino.tasks.common.wording import ANY_QUANTITY, ANY_QUANTITY_GLOSS

PROMPT = (
    "Per una fiera ci servono almeno {quantita} confezioni di {merce}, oltre a quelle già in magazzino. "
    "Emetti un solo riordino, spendendo in totale il meno possibile."
)
GLOSS = (
    "We need at least {quantita} packs of {goods} for a trade fair, on top of what is already in stock. Place a "
    "single reorder, spending as little as possible in total."
)
LEVEL_1_PROMPT = f"{PROMPT} {ANY_QUANTITY}"
LEVEL_1_GLOSS = f"{GLOSS} {ANY_QUANTITY_GLOSS}"


def rule(state: State, sku: str, quantita: int, **_wording: str) -> Plan:
    """Returns the correct plan, which is the one reorder with the lowest total cost, and the tempting mistakes."""
    best = buying.lowest_total(buying.purchases(state, sku, quantita))
    if best is None:
        raise Ambiguous("nobody sells the article")
    return Plan(
        [best.call],
        why=f"{best}, the lowest total",
        reads=[[READ_STOCK], [buying.read_offers(sku)]],
        spare=[READ_STOCK],
        traps=[*buying.unit_price_trap(state, best), *buying.sales_trap(state, best)],
        evidence=[best.evidence],
    )


def generate(dice: Dice) -> Variant:
    warehouse = draw_warehouse(dice)
    params = {**warehouse.products[SCARCE], "quantita": warehouse.quantity}
    return Variant(warehouse.state, params, ("lowest-unit-price",))


def generate_level_1(level: int, dice: Dice) -> Variant:
    draft = Draft(dice)
    need = dice.between(20, 60, 5)
    draft.set_competing_offers(need, draft.choose_price_rank())
    return Variant(draft.finish(), {**draft.product_params, "quantita": need})


PROOF = Proof(proofs.every_single_reorder, proofs.is_bought, {"total cost": proofs.total_cost})


TASKS = [
    Task(
        id="M5",
        slug="lotto-vs-prezzo",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"sku": "CAF-01", "quantita": 40, "merce": "caffè in grani", "goods": "coffee beans"},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS, proof=replace(PROOF, margin=0.9)),
        proof=PROOF,
        prove_when_drawn=False,
        shortcuts={"middle-price": buying.buy_at_middle_price},
    )
]
