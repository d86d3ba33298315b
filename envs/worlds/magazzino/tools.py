"""What a player can do in the warehouse."""

from typing import Annotated

from banco.envs.contract.arguments import Count
from banco.envs.contract.ko import Ko, choose
from banco.envs.contract.names import fold
from banco.envs.contract.state import State
from banco.envs.contract.tools import Result, reads, writes

Sku = Annotated[str, "Codice dell'articolo"]


def _sku(state: State, typed: str) -> str:
    return choose(typed, state["articoli"], "unknown-sku", "SKU {typed} inesistente. SKU validi: {valid}.")


@reads(
    "Elenca gli ordini dei clienti, con righe, priorità e stato.",
    gloss="Lists customers' orders with their lines, priority and status.",
)
def cerca_ordini(
    state: State, cliente: Annotated[str, "Nome del cliente, anche parziale; se assente, tutti"] = ""
) -> Result:
    wanted = fold(cliente)
    return {"ordini": [order for order in state.rows("ordini") if wanted in fold(order["cliente"])]}


@reads(
    "Elenca gli articoli, con giacenza e scorta minima.",
    gloss="Lists articles with their stock and minimum stock.",
)
def giacenze(state: State, sku: Annotated[str, "Codice dell'articolo; se assente, tutti"] = "") -> Result:
    return {"articoli": [state["articoli"][_sku(state, sku)]] if sku else state.rows("articoli")}


@reads(
    "Elenca le offerte dei fornitori per un articolo: prezzo unitario in euro, lotto minimo, giorni di consegna.",
    gloss="Lists suppliers' offers for an article: unit price in euros, minimum lot, days to deliver.",
)
def listino_fornitori(state: State, sku: Sku) -> Result:
    sku = _sku(state, sku)
    offers = [{k: v for k, v in offer.items() if k != "sku"} for offer in state.rows("listini", sku=sku)]
    return {"sku": sku, "offerte": offers}


@writes(
    "Evade un ordine per intero e scala la merce dalla giacenza.",
    gloss="Ships a whole order and takes the goods out of stock.",
    did="Shipped {ordine_id} to {cliente}",
)
def evadi_ordine(state: State, ordine_id: Annotated[str, "Identificativo dell'ordine"]) -> tuple[State, Result]:
    ordine_id = choose(
        ordine_id, state["ordini"], "unknown-order", "Ordine {typed} inesistente. Ordini validi: {valid}."
    )
    order = state["ordini"][ordine_id]
    if order["stato"] == "evaso":
        raise Ko("already-shipped", f"L'ordine {ordine_id} è già stato evaso.")
    short = []
    for line in order["righe"]:
        stock = state["articoli"][line["sku"]]["giacenza"]
        if stock < line["quantita"]:
            short.append(f"{line['sku']}: servono {line['quantita']}, disponibili {stock}")
        state = state.update("articoli", line["sku"], giacenza=stock - line["quantita"])
    if short:
        raise Ko("short-stock", f"Giacenza insufficiente per {ordine_id}. {'; '.join(short)}.")
    shipped = state.update("ordini", ordine_id, stato="evaso")
    return shipped, {"ordine_id": ordine_id, "cliente": order["cliente"], "stato": "evaso"}


@writes(
    "Emette un riordino di un articolo presso un fornitore.",
    gloss="Issues a reorder of an article from a supplier.",
    did="Ordered {quantita} {sku} from {fornitore} for {totale:euro}",
)
def ordina_da_fornitore(
    state: State,
    sku: Sku,
    fornitore: Annotated[str, "Nome del fornitore"],
    quantita: Annotated[Count, "Numero di unità da ordinare"],
) -> tuple[State, Result]:
    sku = _sku(state, sku)
    offers = {offer["fornitore"]: offer for offer in state.rows("listini", sku=sku)}
    text = f"Il fornitore {{typed}} non tratta {sku}. Fornitori di {sku}: {{valid}}."
    fornitore = choose(fornitore, offers, "unknown-supplier", text)
    if quantita < (lot := offers[fornitore]["lotto_minimo"]):
        raise Ko("below-lot", f"Il lotto minimo di {fornitore} per {sku} è {lot}; quantità richiesta: {quantita}.")
    key = f"RIO-{state.next_number('riordini'):03}"
    total = round(quantita * offers[fornitore]["prezzo_unitario"], 2)
    reorder = {"sku": sku, "fornitore": fornitore, "quantita": quantita, "totale": total}
    return state.put("riordini", key, {"id": key, **reorder}), {"riordino_id": key, **reorder}


@reads(
    "Mostra le unità vendute di un articolo negli ultimi tre mesi.",
    gloss="Shows the units of an article sold in the last three months.",
)
def storico_vendite(state: State, sku: Sku) -> Result:
    sales = state["vendite"][_sku(state, sku)]
    months = [{"mese": month, "unita": units} for month, units in sales.items() if month != "sku"]
    return {"sku": sales["sku"], "vendite": months}


TOOLS = (cerca_ordini, giacenze, listino_fornitori, evadi_ordine, ordina_da_fornitore, storico_vendite)
