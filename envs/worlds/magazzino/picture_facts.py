"""Works out the facts that the warehouse's charts show: which orders matter, what is short and what to reorder."""

import re
from functools import cached_property

from banco.envs.contract.names import match
from banco.envs.contract.picture import Mark, Scene, Status
from banco.envs.contract.state import Record
from banco.envs.worlds.magazzino.tools import evadi_ordine, listino_fornitori, ordina_da_fornitore
from banco.envs.worlds.pictures import calls_to

_ASKS_TO_REORDER = re.compile(r"(?<!non )\briordin[ao]\b")


class Warehouse:
    """The facts of a scene that several charts need. A player's own picture may lack any record or field."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.articles = scene, scene.state["articoli"]
        self.stock: dict[str, int] = {sku: article["giacenza"] for sku, article in self.articles.items()}
        self.refused: dict[str, list[int]] = {}
        """The numbers of the refused calls, by the key of the order or the offer that they named."""
        every_order = scene.state["ordini"]
        for number, args in calls_to(scene, evadi_ordine, accepted=False):
            self.refused.setdefault(match(args["ordine_id"], every_order) or "", []).append(number)
        offers = {**scene.start["listini"], **scene.state["listini"]}
        for number, args in calls_to(scene, ordina_da_fornitore, accepted=False):
            self.refused.setdefault(match(f"{args['sku']} {args['fornitore']}", offers) or "", []).append(number)
        self.offers = list(offers.items())
        self.shipped = {key for key, order in every_order.items() if order["stato"] == "evaso" and self._was_open(key)}
        """The orders that were shipped in this session."""
        goal_orders = scene.goal.rows("ordini", stato="evaso") if scene.goal else ()
        self.to_ship = {order["id"] for order in goal_orders if self._was_open(order["id"])}
        self.orders = [order for order in every_order.values() if "righe" in order and self._matters(order)]
        # The request's own words say what matters, so that the task of a task file is drawn like a built-in one.
        request = scene.request.lower()
        self.asks_to_reorder = bool(_ASKS_TO_REORDER.search(request))
        self.minimums_matter = "scorta minima" in request
        self.unit_price_decides = "prezzo unitario" in request
        self.ordered = list(dict.fromkeys(line["sku"] for order in self.orders for line in order["righe"]))

    def _was_open(self, key: str) -> bool:
        if order := self.scene.start["ordini"].get(key):
            return bool(order["stato"] == "aperto")
        return any(match(args["ordine_id"], [key]) for _, args in calls_to(self.scene, evadi_ordine, accepted=True))

    def _matters(self, order: Record) -> bool:
        key, scene = order["id"], self.scene
        if key in self.shipped or key in self.refused or key in self.to_ship:
            return True
        return order["stato"] == "aperto" if "quanti" in scene.params else self.is_named(order)

    def is_named(self, order: Record) -> bool:
        if self.scene.params:
            return order["cliente"] in self.scene.params.values()
        return order["cliente"] in self.scene.request or order["id"] in self.scene.request

    @cached_property
    def lines(self) -> dict[str, list[tuple[Record, int]]]:
        """The orders that want each article, each with its quantity."""
        lines: dict[str, list[tuple[Record, int]]] = {}
        for order in self.orders:
            for line in order["righe"]:
                lines.setdefault(line["sku"], []).append((order, line["quantita"]))
        return lines

    @cached_property
    def short_of(self) -> dict[str, list[str]]:
        """For each open order, the articles of which too few are left."""
        return {
            order["id"]: [
                line["sku"] for line in order["righe"] if line["quantita"] > self.stock.get(line["sku"], float("inf"))
            ]
            for order in self.orders
            if order["stato"] == "aperto"
        }

    @cached_property
    def opening_stock(self) -> dict[str, int]:
        """The stock of each article before this session's shipments."""
        return {
            sku: units + sum(wanted for order, wanted in self.lines.get(sku, ()) if order["id"] in self.shipped)
            for sku, units in self.stock.items()
        }

    @cached_property
    def listed(self) -> list[str]:
        """The articles whose price list the player has read."""
        skus = [*self.articles, *(offer["sku"] for _, offer in self.offers)]
        typed = (args["sku"] for _, args in calls_to(self.scene, listino_fornitori, accepted=True))
        return [match(sku, skus) or sku for sku in typed]

    @cached_property
    def latest(self) -> str | None:
        """The order of the latest shipment, which may be the pending one."""
        typed = [args["ordine_id"] for _, args in calls_to(self.scene, evadi_ordine, accepted=True)]
        return match(typed[-1], self.shipped) if typed else None

    def is_pending(self, key: str) -> bool:
        if not (self.scene.pending and key == self.latest):
            return False
        call, accepted = self.scene.calls[-1]
        return accepted and call.tool == evadi_ordine.name

    def crowded_out(self, sku: str) -> list[str]:
        """Returns the open orders that the stock covered at first, and for which too little of this article is left."""
        return [
            order["id"]
            for order, _ in self.lines.get(sku, ())
            if sku in self.short_of.get(order["id"], ())
            and all(line["quantita"] <= self.opening_stock.get(line["sku"], float("inf")) for line in order["righe"])
        ]

    def need(self, sku: str) -> int:
        """Returns how many units of an article a reorder has to bring, or 0 if none or if that is not known."""
        params = self.scene.params
        if params.get("sku") == sku:
            return int(params["quantita"])
        if sku not in self.stock:
            return 0
        wanted = sum(units for order, units in self.lines.get(sku, ()) if order["stato"] == "aperto")
        left = self.stock[sku] - wanted
        if not self.minimums_matter:
            return max(0, -left)
        return max(0, int(self.articles[sku].get("scorta_minima", left)) - left)

    def to_buy(self) -> list[str]:
        """Returns the articles whose offers matter: those that the request may need, and those that a call named."""
        scene, skus = self.scene, []
        if "sku" in scene.params:
            skus = [scene.params["sku"]]
        elif self.asks_to_reorder:
            skus = [sku for sku in (self.ordered if scene.params else self.ordered or self.stock) if self.need(sku)]
        skus += [offer["sku"] for key, offer in self.offers if key in self.refused]
        skus += [row["sku"] for state in (scene.state, scene.goal) if state for row in state.rows("riordini")]
        return list(dict.fromkeys([*skus, *self.listed]))

    def title(self, sku: str) -> str:
        name = self.articles.get(sku, {}).get("nome")
        return f"{sku} {self.scene.word('nome', name)}" if name else sku

    def unless_read(self, table: str, key: str, *fields: str) -> Status:
        return "plain" if self.scene.has_read(table, key, *fields) else "unread"

    def refusals(self, key: str, at: float) -> list[Mark]:
        numbers = self.refused.get(key)
        return [Mark(at, f"call {', '.join(map(str, numbers))}", "refused")] if numbers else []
