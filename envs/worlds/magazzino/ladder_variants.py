"""M9's warehouses: an answer is planted, then other orders are drawn again until it has no rival."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, reduce
from itertools import islice, pairwise
from typing import NamedTuple

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous
from banco.envs.worlds.magazzino.packing import GREEDY, Units, effort, fits, less, packings
from banco.envs.worlds.magazzino.state import build
from banco.envs.worlds.magazzino.variants import CLIENTS, GOODS, SUPPLIERS, numbered, sales


class Rung(NamedTuple):
    orders: int
    articles: int
    to_ship: int
    lines: int
    """In each order."""
    longest: int = 0
    """The most units on a line of a wholesale order; 0 where orders are small."""
    spare: int = 0
    """The units, of all articles together, that a wholesale answer leaves."""
    least_effort: int = 0


RUNGS = (
    *(Rung(4, 3, 2, 2), Rung(7, 3, 3, 2), Rung(12, 3, 6, 3), Rung(14, 4, 7, 3), Rung(16, 5, 8, 3)),
    Rung(18, 5, 9, 5, longest=30, spare=12, least_effort=300),
    Rung(20, 6, 10, 6, longest=40, spare=22, least_effort=500),
    Rung(22, 7, 11, 7, longest=50, spare=34, least_effort=800),
    Rung(23, 8, 11, 8, longest=60, spare=46, least_effort=1200),
    Rung(24, 8, 12, 8, longest=80, spare=52, least_effort=2000),
)
_MORE_CLIENTS = (
    *("Bar Belvedere", "Caffè del Teatro", "Forno San Rocco", "Hotel Airone", "Latteria Moderna", "Lido Azzurro"),
    *("Pizzeria Vesuvio", "Ristorante Il Faro"),
)
_ANSWERS_DRAWN = 60
_REDRAWS = 25
_RIVALS_COUNTED = 40
_GUESSABLE = 8
"""Past this many orders to ship, luck is too small to be worth working out."""


def generate(level: int, dice: Dice) -> Variant:
    rung = RUNGS[level - 1]
    count = rung.to_ship
    needs = [_need(dice, rung) for _ in range(rung.orders)]
    drawn = (sorted(dice.some(range(rung.orders), count)) for _ in range(_ANSWERS_DRAWN if rung.longest else 1))
    right = min(drawn, key=lambda chosen: _skew(needs, chosen))
    stock = [sum(needs[n][article] for n in right) + spare for article, spare in enumerate(_spare(dice, rung))]
    for _ in range(_REDRAWS):
        rivals = Counter(n for found in islice(packings(needs, stock, count), _RIVALS_COUNTED) for n in found)
        intruders = [n for n, _ in rivals.most_common() if n not in right]
        intruders += [n for n, need in enumerate(needs) if not fits(need, stock)]
        if not intruders:
            break
        needs[intruders[0]] = _need(dice, rung)
    else:
        raise Ambiguous("the planted answer has a rival")
    # Among few orders, barring every rule would itself point at the answer.
    for name in GREEDY if level >= 3 else ["smallest-first"]:
        if len(GREEDY[name](needs, stock)) == count:
            raise Ambiguous(f"the rule {name} finds the answer")
    if level >= 3 and count <= _GUESSABLE and _luck(needs, stock, right) >= 0.02:
        raise Ambiguous("shipping at random finds the answer too often")
    if effort(needs, stock, count, rung.least_effort) < rung.least_effort:
        raise Ambiguous("a short search finds the answer")
    return Variant(_warehouse(dice, needs, stock), {"quanti": count}, ["smallest-first"])


def _skew(needs: Sequence[Units], chosen: Sequence[int]) -> float:
    """An article of which the answer takes far from its share would rank the orders for the player."""
    share = len(chosen) / len(needs)
    return max(abs(sum(units[n] for n in chosen) - share * sum(units)) for units in zip(*needs, strict=True))


def _luck(needs: Sequence[Units], stock: Units, right: list[int]) -> float:
    """The chance of passing by trying the orders at random, since a refusal costs nothing."""

    @cache
    def chance(taken: frozenset[int]) -> float:
        left = reduce(less, (needs[n] for n in taken), stock)
        fitting = [n for n, need in enumerate(needs) if n not in taken and fits(need, left)]
        return sum(chance(taken | {n}) for n in fitting if n in right) / len(fitting) if fitting else 1.0

    return chance(frozenset())


def _need(dice: Dice, rung: Rung) -> Units:
    """Orders are of nearly one size, so that size says little about the answer."""
    if rung.longest:
        lines = _even_lines(dice, rung.lines, rung.longest)
    else:
        lines = _split(dice, 6 * rung.lines + dice.between(-1, 1), rung.lines)
    return dice.shuffled([*lines, *[0] * (rung.articles - rung.lines)])


def _even_lines(dice: Dice, count: int, longest: int) -> Units:
    """No line towers over the others, since a search would start from it."""
    total = count * longest // 2 + dice.between(-1, 1)
    while True:
        lines = [dice.between(1, longest) for _ in range(count - 1)]
        if 1 <= total - sum(lines) <= longest:
            return [*lines, total - sum(lines)]


def _spare(dice: Dice, rung: Rung) -> Units:
    """So that the answer cannot be read off exact sums; at the top, not off nearly exact ones either."""
    if rung.spare:
        return _split(dice, rung.spare, rung.articles)
    return [dice.between(0, 1) for _ in range(rung.articles)]


def _split(dice: Dice, total: int, parts: int) -> Units:
    cuts = [0, *sorted(dice.some(range(1, total), parts - 1)), total]
    return [high - low for low, high in pairwise(cuts)]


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
