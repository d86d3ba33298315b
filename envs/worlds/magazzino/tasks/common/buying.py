"""Works out what a reorder costs and which offer is best, and builds the traps that come with choosing one."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Evidence, Trap, naming, only_best
from banco.envs.contract.templates import euro


@dataclass(frozen=True)
class Purchase:
    """The smallest reorder from one offer that covers a need. It is never below the offer's minimum lot."""

    sku: str
    offer: Record
    need: int

    @property
    def quantity(self) -> int:
        return max(self.need, int(self.offer["lotto_minimo"]))

    @property
    def unit_price(self) -> float:
        return float(self.offer["prezzo_unitario"])

    @property
    def total(self) -> float:
        return round(self.quantity * self.unit_price, 2)

    @property
    def supplier(self) -> str:
        return str(self.offer["fornitore"])

    @property
    def delivery_days(self) -> int:
        return int(self.offer["giorni_consegna"])

    @property
    def call(self) -> Call:
        return call("ordina_da_fornitore", sku=self.sku, fornitore=self.supplier, quantita=self.quantity)

    @property
    def evidence(self) -> Evidence:
        return "listini", f"{self.sku} {self.supplier}"

    def __str__(self) -> str:
        return f"{self.quantity} from {self.supplier} cost {euro(self.total)}"


def read_offers(sku: str) -> Call:
    return call("listino_fornitori", sku=sku)


def purchases(state: State, sku: str, need: int) -> list[Purchase]:
    """Returns one purchase for each supplier of the article."""
    return [Purchase(sku, offer, need) for offer in state.rows("listini", sku=sku)]


def total_of(purchase: Purchase) -> float:
    return purchase.total


def lowest_total(options: Iterable[Purchase]) -> Purchase | None:
    """Returns the purchase that costs least, or None if there is none. Raises `Ambiguous` on a tie."""
    return only_best(options, total_of)


def lowest_unit_price(options: Iterable[Purchase]) -> Purchase | None:
    """Returns the purchase with the lowest unit price, or None if there is none. Raises `Ambiguous` on a tie."""
    return only_best(options, lambda purchase: purchase.unit_price)


def buy_by_unit_price(state: State, needs: Mapping[str, int]) -> list[Purchase]:
    """Returns the purchase with the lowest unit price for each article. Articles that nobody sells are skipped."""
    return [best for sku, need in needs.items() if (best := lowest_unit_price(purchases(state, sku, need)))]


def buy_by_rank(state: State, needs: Mapping[str, int], column: str, rank: int | None) -> list[Call]:
    """Returns a shortcut's reorders: for each article, the offer at index `rank` when sorted by `column`.

    A rank of None means the middle offer.
    """
    reorders = []
    for sku, need in needs.items():
        if ranked := sorted(purchases(state, sku, need), key=lambda purchase: purchase.offer[column]):
            reorders.append(ranked[len(ranked) // 2 if rank is None else rank % len(ranked)].call)
    return reorders


def buy_at_middle_price(state: State, sku: str, quantita: int, **_other_params: Any) -> list[Call]:
    """Returns the reorder of the shortcut that always takes the offer with the middle unit price."""
    return buy_by_rank(state, {sku: quantita}, "prezzo_unitario", None)


def describe_purchases(chosen: Sequence[Purchase]) -> str:
    phrases = (f"{purchase.quantity} {purchase.sku} from {purchase.supplier}" for purchase in chosen)
    return " and ".join(phrases) or "no reorder"


def same_offer(purchase: Purchase) -> Callable[[Mapping[str, Any]], bool]:
    """Returns a trap's `alike` test, which matches any quantity of this article from this supplier."""
    return naming(sku=[purchase.sku], fornitore=[purchase.supplier])


def sized(sku: str, quantities: Container[int]) -> Callable[[Mapping[str, Any]], bool]:
    """Returns a trap's `alike` test, which matches one of these quantities of this article from any supplier."""
    is_article = naming(sku=[sku])
    return lambda args: is_article(args) and args["quantita"] in quantities


def unit_price_trap(state: State, best: Purchase) -> Iterator[Trap]:
    """Yields the trap of taking the lowest unit price, if a large minimum lot makes that offer cost more."""
    lure = min(purchases(state, best.sku, best.need), key=lambda purchase: purchase.unit_price)
    is_offer = same_offer(lure)

    def is_dear(args: Mapping[str, Any]) -> bool:
        """For a larger quantity the offer may really be the cheapest, and then only the quantity is wrong."""
        return is_offer(args) and (
            args["quantita"] <= lure.quantity
            or min(purchases(state, best.sku, args["quantita"]), key=total_of).supplier != lure.supplier
        )

    if lure.unit_price < best.unit_price:
        why = f"{lure.supplier} has the lowest unit price, {euro(lure.unit_price)}, but with its minimum lot, {lure}."
        yield Trap("lowest-unit-price", [lure.call], why, [lure.evidence], alike=is_dear)


def sales_trap(state: State, best: Purchase) -> Iterator[Trap]:
    """Yields the trap of sizing the reorder from past sales, if last month's exceed what is needed."""
    _, *months = state["vendite"][best.sku].values()
    last_month, total = months[-1], sum(months)
    # A month's sales, their total, or their mean rounded either way.
    tempting_sizes = {*months, total, total // len(months), -(-total // len(months))}
    lure = min(purchases(state, best.sku, last_month), key=total_of)
    if lure.quantity == last_month > best.quantity:
        yield Trap(
            "sized-from-sales",
            [call("storico_vendite", sku=best.sku), lure.call],
            f"Last month {last_month} were sold, but the request does not ask to cover sales.",
            [("vendite", best.sku)],
            after="storico_vendite",
            alike=sized(best.sku, tempting_sizes),
        )
