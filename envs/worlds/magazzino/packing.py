"""Which orders one stock can cover together: the exact search, its effort, and the greedy rules that fall short."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import le, sub

from banco.envs.contract.state import State

Units = Sequence[int]
"""A count for each article."""
_AT_ONCE = 13


def tabulate(state: State) -> tuple[list[Units], Units]:
    """What each order needs, and the stock."""
    orders = ({line["sku"]: line["quantita"] for line in order["righe"]} for order in state.rows("ordini"))
    needs: list[Units] = [[lines.get(sku, 0) for sku in state["articoli"]] for lines in orders]
    return needs, [item["giacenza"] for item in state.rows("articoli")]


def fits(need: Units, stock: Units) -> bool:
    return all(map(le, need, stock))


def less(stock: Units, need: Units) -> Units:
    return list(map(sub, stock, need))


def packings(needs: Sequence[Units], stock: Units, count: int) -> Iterator[list[int]]:
    """Every set of `count` orders that fits. The subsets of the first orders are tested together, a bit for each."""
    head = needs[:_AT_ONCE]
    within = [_within([need[article] for need in head], units) for article, units in enumerate(stock)]
    up_to = [0, *_within([1] * len(head), count)]
    tails: list[tuple[list[int], Units]] = [([], stock)]
    for n in range(len(head), len(needs)):
        tails += [([*tail, n], less(left, needs[n])) for tail, left in tails if fits(needs[n], left)]
    for tail, left in tails:
        wanted = count - len(tail)
        subsets = up_to[wanted + 1] ^ up_to[wanted] if wanted >= 0 else 0
        for table, units in zip(within, left, strict=True):
            subsets &= table[units]
        while subsets:
            subset = subsets.bit_length() - 1
            subsets ^= 1 << subset
            yield [n for n in range(len(head)) if subset >> n & 1] + tail


def _within(weights: Units, most: int) -> list[int]:
    """For each limit up to `most`, a number whose bit s is set if the subset s of the weights stays within it."""
    table = [1] * (most + 1)
    for n, weight in enumerate(weights):
        table = [old | table[limit - weight] << 2**n if limit >= weight else old for limit, old in enumerate(table)]
    return table


def effort(needs: Sequence[Units], stock: Units, count: int, most: int) -> int:
    """How many cases, up to `most`, a reasoner opens before it finds `count` orders that fit.

    It bounds each article and all together, drops the orders that the bounds bar, and splits on the longest line.
    """
    orders: list[Units] = sorted(([*need, sum(need)] for need in needs), key=lambda need: -max(need[:-1]))
    cases: list[tuple[list[Units], Units, int]] = [(orders, [*stock, sum(stock)], count)]
    opened = 0
    while cases and opened < most:
        opened += 1
        orders, left, wanted = cases.pop()
        if not wanted:
            break
        if orders := _unbarred(orders, left, wanted):
            cases += [(orders[1:], left, wanted), (orders[1:], less(left, orders[0]), wanted - 1)]
    return opened


def _unbarred(orders: list[Units], stock: Units, count: int) -> list[Units]:
    """The orders that fit beside the smallest lines of `count - 1` others, or none if they are too few."""
    while len(orders) >= count:
        room = less(stock, [sum(sorted(column)[: count - 1]) for column in zip(*orders, strict=True)])
        kept = [need for need in orders if fits(need, room)]
        if len(kept) == len(orders):
            return kept
        orders = kept
    return []


def _shares(need: Units, stock: Units) -> list[float]:
    return [units / held for units, held in zip(need, stock, strict=True) if units]


def _ranked(cost: Callable[[int, Units, Units], float], again: bool, needs: Sequence[Units], stock: Units) -> list[int]:
    """Takes the least costly order that fits, until none does; `again` costs it against the stock that is left."""
    taken: list[int] = []
    left = stock
    while fitting := [n for n, need in enumerate(needs) if n not in taken and fits(need, left)]:
        taken.append(min(fitting, key=lambda n: cost(n, needs[n], left if again else stock)))
        left = less(left, needs[taken[-1]])
    return taken


def _drop_the_worst(needs: Sequence[Units], stock: Units) -> list[int]:
    """Starts from all the orders, and drops the one that weighs most on what is short."""
    kept = list(range(len(needs)))
    while any(short := [max(0, sum(needs[n][a] for n in kept) - held) for a, held in enumerate(stock)]):
        kept.remove(max(kept, key=lambda n: sum(units * gap for units, gap in zip(needs[n], short, strict=True))))
    return kept


GREEDY: dict[str, Callable[[Sequence[Units], Units], list[int]]] = {
    "least-of-what-is-left": partial(_ranked, lambda n, need, stock: sum(_shares(need, stock)), True),
    "least-of-the-stock": partial(_ranked, lambda n, need, stock: sum(_shares(need, stock)), False),
    "least-of-the-scarcest": partial(_ranked, lambda n, need, stock: max(_shares(need, stock)), True),
    "drop-the-worst": _drop_the_worst,
    "smallest-first": partial(_ranked, lambda n, need, stock: sum(need), False),
    "largest-first": partial(_ranked, lambda n, need, stock: -sum(need), False),
    "shortest-line-first": partial(_ranked, lambda n, need, stock: max(need), False),
    "oldest-first": partial(_ranked, lambda n, need, stock: n, False),
    "newest-first": partial(_ranked, lambda n, need, stock: -n, False),
}
