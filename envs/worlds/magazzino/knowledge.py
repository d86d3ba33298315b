"""Works out what a player of the warehouse knows, from the answers to its calls alone."""

from banco.envs.contract.call import Call
from banco.envs.contract.ko import Refusal
from banco.envs.contract.names import match
from banco.envs.contract.results import Result
from banco.envs.contract.state import State, keyed


def learn(known: State, call: Call, answer: Result | Refusal) -> State:
    """Returns what the player knows after one more answer."""
    if isinstance(answer, Refusal):
        return _learn_from_ko(known, call, answer)
    match call.tool:
        case "cerca_ordini":
            return known.merge("ordini", keyed(answer["ordini"], "id"))
        case "giacenze":
            return known.merge("articoli", keyed(answer["articoli"], "sku"))
        case "listino_fornitori":
            offers = keyed(({"sku": answer["sku"], **offer} for offer in answer["offerte"]), "sku", "fornitore")
            known = _without_offers(known, answer["sku"], [row["fornitore"] for row in offers.values()])
            return known.merge("listini", offers)
        case "ordina_da_fornitore":
            key = answer["riordino_id"]
            fields = {name: answer[name] for name in ("sku", "fornitore", "quantita", "totale")}
            return known.put("riordini", key, {"id": key, **fields})
        case "evadi_ordine":
            return _shipped(known, answer["ordine_id"], cliente=answer["cliente"])
    return known


def _learn_from_ko(known: State, call: Call, ko: Refusal) -> State:
    match ko.code, ko.facts:
        case "short-stock", {"short": short}:
            stock = {line["sku"]: {"sku": line["sku"], "giacenza": line["available"]} for line in short}
            return known.merge("articoli", stock)
        case "already-shipped", facts:  # the code alone tells it
            order = facts.get("order") or match(call.args["ordine_id"], known["ordini"])
            return _shipped(known, order) if order else known
        case "unknown-supplier", {"sku": sku, "valid": suppliers}:
            return _without_offers(known, sku, suppliers)
        case "below-lot", {"sku": sku, "supplier": supplier, "lot": lot}:
            offer = {"sku": sku, "fornitore": supplier, "lotto_minimo": lot}
            return known.merge("listini", {f"{sku} {supplier}": offer})
    return known


def _shipped(known: State, order_id: str, **fields: str) -> State:
    """Marks an order as shipped, and takes its goods from the stock as far as the player knows both."""
    order = known["ordini"].get(order_id, {})
    for line in order.get("righe", ()) if order.get("stato") == "aperto" else ():
        if article := known["articoli"].get(line["sku"]):
            known = known.update("articoli", line["sku"], giacenza=max(0, article["giacenza"] - line["quantita"]))
    return known.merge("ordini", {order_id: {"id": order_id, "stato": "evaso", **fields}})


def _without_offers(known: State, sku: str, suppliers: list[str]) -> State:
    """Forgets an article's offers from anyone but these suppliers, since they have been withdrawn."""
    for key, offer in known["listini"].items():
        if offer["sku"] == sku and offer["fornitore"] not in suppliers:
            known = known.remove("listini", key)
    return known
