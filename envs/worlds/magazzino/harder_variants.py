"""Level 1 of the warehouse's requests: the branch and the answer's place are drawn first, the numbers to fit them."""

from collections.abc import Callable, Sequence

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous
from banco.envs.worlds.magazzino import harder
from banco.envs.worlds.magazzino.state import build
from banco.envs.worlds.magazzino.variants import CLIENTS, GOODS, SUPPLIERS, Row, numbered, sales

_OFFERS = 5
Lines = Sequence[tuple[Row, int]]


class _Draft:
    """A warehouse of six well-stocked articles, which each task then bends to its purpose."""

    def __init__(self, dice: Dice) -> None:
        self.dice, self._lot = dice, dice.lot
        goods, numbers = dice.some(GOODS, 6), dice.shuffled(range(1, 7))
        self.items: list[Row] = [
            {"sku": f"{good[0]}-{number:02}", "nome": good[1]}
            | {"giacenza": least + dice.between(8, 30), "scorta_minima": least}
            for good, number in zip(goods, numbers, strict=True)
            for least in [dice.between(20, 45)]
        ]
        self.wording = {"sku": self.items[0]["sku"], "merce": goods[0][2], "goods": goods[0][3]}
        self.clients = dice.some(CLIENTS, 7)
        self.orders: list[Row] = []
        self.offers = {item["sku"]: self._any_offers(4) for item in self.items}

    def branch(self, *weights: int) -> int:
        """One of these, by the seed's lot, so that a refused draw biases nothing. Each call uses a new part of it."""
        point, n = self._lot * sum(weights), 0
        while n < len(weights) - 1 and point >= weights[n]:
            point, n = point - weights[n], n + 1
        self._lot = point / weights[n]
        return n

    def order(self, client: int, lines: Lines, priority: str | None = None) -> None:
        rows = [{"sku": item["sku"], "quantita": units} for item, units in self.dice.shuffled(lines)]
        priority = priority or ("alta" if self.dice.chance(30) else "normale")
        self.orders.append({"cliente": self.clients[client], "priorita": priority, "righe": rows})

    def _any_offers(self, number: int) -> list[Row]:
        dice, usual = self.dice, self.dice.between(30, 140)
        tenths = dice.some(range(usual * 3 // 4, usual * 5 // 4), number)
        return [self._offer(price, lot) for price, lot in zip(tenths, dice.some(range(2, 22), number), strict=True)]

    def _offer(self, tenths: int, lot: int) -> Row:
        return {"prezzo_unitario": tenths / 10, "lotto_minimo": lot, "giorni_consegna": self.dice.between(1, 14)}

    def trade_offs(self, need: int, place: int, late: Sequence[int] = ()) -> list[Row]:
        """Offers for the first article, prices rising as lots fall; `place` has the lowest total of those not late."""
        dice = self.dice
        above = dice.between(place, min(place + 3, _OFFERS))
        while True:
            usual = dice.between(40, 120)
            tenths = sorted(dice.some(range(usual * 6 // 10, usual * 14 // 10), _OFFERS))
            lots = dice.some(range(need + 1, need * 2), above) + dice.some(range(need // 3, need), _OFFERS - above)
            lots.sort(reverse=True)
            totals = [price * max(need, lot) for price, lot in zip(tenths, lots, strict=True)]
            if all(total >= totals[place] + 10 for n, total in enumerate(totals) if n != place and n not in late):
                self.offers[self.items[0]["sku"]] = offers = list(map(self._offer, tenths, lots))
                return offers

    def state(self) -> State:
        """Adds other customers' orders. Dates do not follow the ids, so that neither stands in for the other."""
        dice = self.dice
        for client in range(3, 3 + min(4, 8 - len(self.orders))):
            self.order(client, [(item, dice.between(2, 40)) for item in dice.some(self.items, dice.between(1, 2))])
        orders = numbered(dice, self.orders)
        for order, day in zip(orders, dice.shuffled(order["data"] for order in orders), strict=True):
            order["data"] = day
        offers = [
            {"sku": sku, "fornitore": supplier, **offer}
            for sku, terms in self.offers.items()
            for supplier, offer in zip(dice.shuffled(SUPPLIERS), terms, strict=False)
        ]
        items = sorted(self.items, key=lambda item: str(item["sku"])[-2:])
        history = [sales(dice, item["sku"], 90) for item in items]
        return build({"articoli": items, "ordini": orders, "listini": dice.shuffled(offers), "vendite": history})


def _oldest(draft: _Draft) -> Variant:
    dice, none = draft.dice, draft.branch(9, 1) == 1
    covered = 0 if none else dice.between(3, 4)
    for n in range(6):
        first, second = dice.some(draft.items, 2)
        units = first["giacenza"] + (-dice.between(0, 6) if n < covered else dice.between(1, 6))
        draft.order(0, [(first, units), (second, dice.between(2, second["giacenza"]))])
    return Variant(draft.state(), {"cliente": draft.clients[0]}, nothing_to_do=none)


def _cover(draft: _Draft) -> Variant:
    dice, item, branch = draft.dice, draft.items[0], draft.branch(80, 12, 8)
    need = dice.between(12, 40)
    draft.trade_offs(need, draft.branch(*[1] * _OFFERS))
    draft.order(0, [(item, item["giacenza"] + (-dice.between(0, 8) if branch == 1 else need))])
    if branch == 2:
        del draft.offers[item["sku"]]
    return Variant(draft.state(), {"cliente": draft.clients[0]}, nothing_to_do=branch == 2)


def _restock(draft: _Draft) -> Variant:
    low, (unsold, level, *others) = draft.branch(10, 15, 45, 30), draft.items
    level["giacenza"] = level["scorta_minima"]
    for item in [unsold, *others[:low]]:
        item["giacenza"] = item["scorta_minima"] - draft.dice.between(1, 19)
    del draft.offers[unsold["sku"]]
    traps = ["total-over-unit-price"] if low and draft.branch(3, 1) == 0 else []
    return Variant(draft.state(), {}, traps, nothing_to_do=not low)


def _ship_and_restock(draft: _Draft) -> Variant:
    dice, branch = draft.dice, draft.branch(10, 35, 45, 10)
    lines = []
    for n, item in enumerate(draft.items[:4]):
        spare = item["giacenza"] - item["scorta_minima"]
        if n < branch % 3:
            lines.append((item, spare + dice.between(1, 19)))
        elif n == 3 and dice.chance(60):  # it was low already, and not through this shipment
            item["giacenza"] = item["scorta_minima"] - dice.between(1, 5)
            lines.append((item, dice.between(2, 14)))
        else:
            units = dice.between(9, 45)
            item["giacenza"] = item["scorta_minima"] + units + (0 if n == 2 else dice.between(1, 5))
            lines.append((item, units))
    if branch == 3:
        lines[0] = lines[0][0], lines[0][0]["giacenza"] + dice.between(1, 5)
    draft.order(0, lines)
    return Variant(draft.state(), {"cliente": draft.clients[0]}, nothing_to_do=branch == 3)


def _buy(draft: _Draft) -> Variant:
    need = draft.dice.between(20, 60, 5)
    draft.trade_offs(need, draft.branch(*[1] * _OFFERS))
    return Variant(draft.state(), {**draft.wording, "quantita": need})


def _buy_in_time(draft: _Draft) -> Variant:
    dice, branch, place = draft.dice, draft.branch(67, 28, 5), draft.branch(*[1] * _OFFERS)
    need, days, lure = dice.between(20, 60, 5), dice.between(5, 9), draft.branch(4, 1) == 0
    others = [n for n in range(_OFFERS) if n != place]
    while True:
        late = dice.some(others, dice.between(1, 2))
        offers = draft.trade_offs(need, place, late)
        totals = [offer["prezzo_unitario"] * max(need, offer["lotto_minimo"]) for offer in offers]
        if not lure or min(totals) < totals[place]:
            break
    for n, offer in enumerate(offers):
        offer["giorni_consegna"] = days + dice.between(1, 5) if n in late or branch == 2 else dice.between(1, days)
    budget = int(totals[place]) + (-dice.between(2, 12) if branch == 1 else dice.between(3, 40))
    params = {**draft.wording, "quantita": need, "giorni": days, "budget": budget}
    return Variant(draft.state(), params, nothing_to_do=branch > 0)


def _cover_every_line(draft: _Draft) -> Variant:
    dice, branch, items = draft.dice, draft.branch(70, 10, 20), draft.items[:3]
    short = 0 if branch == 1 else dice.pick((1, 2, 2, 3) if branch == 0 else (2, 3))
    gaps = [dice.between(1, 25) if n < short else -dice.between(0, 12) for n in range(3)]
    draft.order(0, [(item, item["giacenza"] + gap) for item, gap in zip(items, gaps, strict=True)])
    # An article that nobody sells is no sign in itself: it may be one that is not lacking.
    del draft.offers[draft.items[0 if branch == 2 else short]["sku"]]
    return Variant(draft.state(), {"cliente": draft.clients[0]}, nothing_to_do=branch == 2)


def _by_priority(draft: _Draft) -> Variant:
    dice, item, shipped = draft.dice, draft.items[0], draft.branch(8, 42, 42, 8)
    lure = shipped in (1, 2) and draft.branch(4, 1) == 0
    item["scorta_minima"] = dice.between(8, 18)
    item["giacenza"] = stock = item["scorta_minima"] + dice.between(15, 30)
    for client in range(3):
        units = dice.between(3, stock + 6 if shipped < 2 else stock // 2)
        draft.order(client, [(item, units)], "alta" if dice.chance(35) else "normale")
    params = dict(zip(("primo", "secondo", "terzo"), draft.clients, strict=False))
    state = draft.state()
    plan = harder.ship_by_priority(state, **params)
    if len(plan.solution) != shipped or (lure and not plan.traps):
        raise Ambiguous("the draw missed its branch")
    return Variant(state, params, nothing_to_do=not shipped)


_MAKERS: dict[str, Callable[[_Draft], Variant]] = {
    "M1": _oldest,
    "M2": _cover,
    "M3": _restock,
    "M4": _ship_and_restock,
    "M5": _buy,
    "M6": _buy_in_time,
    "M7": _cover_every_line,
    "M8": _by_priority,
}


def generate(task: str, level: int, dice: Dice) -> Variant:
    return _MAKERS[task](_Draft(dice))
