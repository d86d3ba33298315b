"""The arithmetic of a reorder, shared by the warehouse's rules and its hasty player."""

from collections.abc import Iterable
from dataclasses import dataclass

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Evidence, only_best
from banco.envs.contract.templates import euro


@dataclass(frozen=True)
class Purchase:
    """The least that can be ordered from one offer to cover a need."""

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
    def call(self) -> Call:
        return call("ordina_da_fornitore", sku=self.sku, fornitore=self.supplier, quantita=self.quantity)

    @property
    def evidence(self) -> Evidence:
        return "listini", f"{self.sku} {self.supplier}"

    def __str__(self) -> str:
        return f"{self.quantity} from {self.supplier} cost {euro(self.total)}"


def purchases(state: State, sku: str, need: int) -> list[Purchase]:
    return [Purchase(sku, offer, need) for offer in state.rows("listini", sku=sku)]


def lowest_total(options: Iterable[Purchase]) -> Purchase | None:
    return only_best(options, lambda purchase: purchase.total)


def lowest_unit_price(options: Iterable[Purchase]) -> Purchase | None:
    return only_best(options, lambda purchase: purchase.unit_price)
