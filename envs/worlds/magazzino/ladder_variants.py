"""M9's warehouses: an answer is planted, then other orders are drawn again until it has no rival."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, reduce
from itertools import islice, pairwise

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous
from banco.envs.worlds.magazzino.packing import GREEDY, Units, fits, less, packings
from banco.envs.worlds.magazzino.state import build
from banco.envs.worlds.magazzino.variants import CLIENTS, GOODS, SUPPLIERS, numbered, sales

RUNGS = (
    *((4, 3, 2, 2), (7, 3, 3, 2), (12, 3, 6, 3), (14, 4, 7, 3), (16, 5, 8, 3)),
    *((18, 5, 9, 3), (20, 6, 10, 3), (21, 7, 10, 4), (23, 7, 11, 4), (24, 8, 12, 4)),
)
"""By level: orders, articles, orders to ship, lines in an order."""
_MORE_CLIENTS = (
    *("Bar Belvedere", "Caffè del Teatro", "Forno San Rocco", "Hotel Airone", "Latteria Moderna", "Lido Azzurro"),
    *("Pizzeria Vesuvio", "Ristorante Il Faro"),
)
_REDRAWS = 25
_RIVALS_COUNTED = 40
_GUESSABLE = 8
"""Past this many orders to ship, luck is too small to be worth working out."""


def generate(level: int, dice: Dice) -> Variant:
    orders, articles, count, lines = RUNGS[level - 1]
    needs = [_need(dice, articles, lines) for _ in range(orders)]
    right = sorted(dice.some(range(orders), count))
    # A little to spare, so that the answer cannot be read off exact sums.
    stock = [sum(needs[n][article] for n in right) + dice.between(0, 1) for article in range(articles)]
    for _ in range(_REDRAWS):
        rivals = Counter(n for found in islice(packings(needs, stock, count), _RIVALS_COUNTED) for n in found)
        intruders = [n for n, _ in rivals.most_common() if n not in right]
        intruders += [n for n, need in enumerate(needs) if not fits(need, stock)]
        if not intruders:
            break
        needs[intruders[0]] = _need(dice, articles, lines)
    else:
        raise Ambiguous("the planted answer has a rival")
    # Among few orders, barring every rule would itself point at the answer.
    for name in GREEDY if level >= 3 else ["smallest-first"]:
        if len(GREEDY[name](needs, stock)) == count:
            raise Ambiguous(f"the rule {name} finds the answer")
    if level >= 3 and count <= _GUESSABLE and _luck(needs, stock, right) >= 0.02:
        raise Ambiguous("shipping at random finds the answer too often")
    return Variant(_warehouse(dice, needs, stock), {"quanti": count}, ["smallest-first"])


def _luck(needs: Sequence[Units], stock: Units, right: list[int]) -> float:
    """The chance of passing by trying the orders at random, since a refusal costs nothing."""

    @cache
    def chance(taken: frozenset[int]) -> float:
        left = reduce(less, (needs[n] for n in taken), stock)
        fitting = [n for n, need in enumerate(needs) if n not in taken and fits(need, left)]
        return sum(chance(taken | {n}) for n in fitting if n in right) / len(fitting) if fitting else 1.0

    return chance(frozenset())


def _need(dice: Dice, articles: int, lines: int) -> Units:
    """Orders are of nearly one size, so that size says little about the answer."""
    total = 6 * lines + dice.between(-1, 1)
    cuts = [0, *sorted(dice.some(range(1, total), lines - 1)), total]
    return dice.shuffled([*(high - low for low, high in pairwise(cuts)), *[0] * (articles - lines)])


def _warehouse(dice: Dice, needs: Sequence[Units], stock: Units) -> State:
    goods = {f"{good[0]}-{n:02}": good[1] for n, good in enumerate(dice.some(GOODS, len(stock)), 1)}
    headers = [{"cliente": name, "priorita": "normale", "righe": []} for name in CLIENTS + _MORE_CLIENTS]
    orders = numbered(dice, dice.some(headers, len(needs)))
    for order, need in zip(orders, needs, strict=True):
        order["righe"] = [{"sku": sku, "quantita": units} for sku, units in zip(goods, need, strict=True) if units]
    articles = [
        {"sku": sku, "nome": name, "giacenza": units, "scorta_minima": dice.between(2, 6)}
        for (sku, name), units in zip(goods.items(), stock, strict=True)
    ]
    offers = [
        {"sku": sku, "fornitore": dice.pick(SUPPLIERS), "prezzo_unitario": dice.between(20, 160) / 10}
        | {"lotto_minimo": dice.between(5, 20, 5), "giorni_consegna": dice.between(2, 9)}
        for sku in goods
    ]
    history = [sales(dice, sku, 90) for sku in goods]
    return build({"articoli": articles, "ordini": orders, "listini": offers, "vendite": history})


START = _warehouse(Dice("magazzino-scala"), [(4, 3, 0), (6, 0, 5), (0, 7, 4), (5, 6, 0)], (7, 8, 9))
