"""The hasty player in the warehouse: it never looks at the stock."""

import re

from banco.envs.contract.call import call
from banco.envs.contract.tasks import Script
from banco.envs.worlds.magazzino.buying import Purchase


def ship_or_reorder(client: str) -> Script:
    """Tries to ship; reorders what the ko says is missing or, told nothing, the whole line."""
    (found,) = yield [call("cerca_ordini", cliente=client)]
    order = found["ordini"][0]
    (shipment,) = yield [call("evadi_ordine", ordine_id=order["id"])]
    if shipment["esito"] == "ok":
        return
    sku, need = order["righe"][0]["sku"], order["righe"][0]["quantita"]
    if short := re.search(r"(\S+): servono (\d+), disponibili (\d+)", shipment.get("errore", "")):
        sku, need = short[1], int(short[2]) - int(short[3])
    (prices,) = yield [call("listino_fornitori", sku=sku)]
    if options := [Purchase(sku, offer, need) for offer in prices["offerte"]]:
        yield [min(options, key=lambda purchase: purchase.total).call]


def ship_as_named(*clients: str) -> Script:
    found = yield [call("cerca_ordini", cliente=client) for client in clients]
    for result in found:
        yield [call("evadi_ordine", ordine_id=result["ordini"][0]["id"])]
