"""Other warehouses of the same shape: six articles, each with its part to play, and six orders."""

from datetime import date, timedelta
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.worlds.magazzino.buying import purchases
from banco.envs.worlds.magazzino.state import build

GOODS = (
    ("CAF", "Caffè in grani 1 kg", "caffè in grani", "coffee beans"),
    ("ZUC", "Zucchero in bustine, scatola", "zucchero in bustine", "sugar sachets"),
    ("BIC", "Bicchieri di carta, confezione", "bicchieri di carta", "paper cups"),
    ("TOV", "Tovaglioli, pacco", "tovaglioli", "napkins"),
    ("CAC", "Cacao in polvere 1 kg", "cacao in polvere", "cocoa powder"),
    ("ORZ", "Orzo solubile 500 g", "orzo solubile", "instant barley"),
    ("CAN", "Cannucce di carta, scatola", "cannucce di carta", "paper straws"),
    ("PAL", "Palette di legno, scatola", "palette di legno", "wooden stirrers"),
    ("BIS", "Biscotti monoporzione, scatola", "biscotti monoporzione", "single biscuits"),
    ("MIE", "Miele in bustine, scatola", "miele in bustine", "honey sachets"),
    ("TIS", "Tisane assortite, scatola", "tisane assortite", "herbal teas"),
    ("SOT", "Sottobicchieri, pacco", "sottobicchieri", "coasters"),
)
_MACHINES = (("MAC", "Macinacaffè professionale"), ("SPR", "Spremiagrumi elettrico"), ("FRU", "Frullatore da banco"))
CLIENTS = (
    *("Bar Aurora", "Bar del Porto", "Bar Stazione", "Caffè Garibaldi", "Caffetteria Verdi", "Hotel Bellavista"),
    *("Hotel Tre Pini", "Mensa Santa Chiara", "Pasticceria Dolcevita", "Trattoria da Nino", "Gelateria Polo Nord"),
    *("Circolo Canottieri", "Albergo Città Alta", "Osteria dell'Orso", "Chiosco Lungomare", "Rifugio Stella Alpina"),
)
SUPPLIERS = (
    *("AlpiForniture", "BarIngrosso", "CentroHoreca", "DeltaImport", "EtnaDistribuzione", "FornItalia"),
    *("GranRiserva", "LagunaTrade", "MareMonti", "NovaDispensa", "PadanaService", "TirrenoScorte"),
)
Row = dict[str, Any]


def generate(task: str, dice: Dice) -> Variant:
    goods = dice.some(GOODS, 5)
    kinds = [*(good[:2] for good in goods), dice.pick(_MACHINES)]
    skus = [f"{prefix}-{number:02}" for (prefix, _), number in zip(kinds, dice.shuffled(range(1, 7)), strict=True)]
    clients = dice.some(CLIENTS, 6)
    stocks, lines = _stock_and_orders(dice, enough=task == "M2" and dice.lot < 0.15)
    urgent = 4 if dice.lot < 0.3 else 5
    orders = [
        {"cliente": client, "priorita": "alta" if n == urgent else "normale", "righe": rows}
        for n, (client, wanted) in enumerate(zip(clients, lines, strict=True))
        for rows in [[{"sku": skus[article], "quantita": quantity} for article, quantity in dice.shuffled(wanted)]]
    ]
    articles = [
        {"sku": sku, "nome": name, "giacenza": stock, "scorta_minima": least}
        for sku, (_, name), (stock, least) in zip(skus, kinds, stocks, strict=True)
    ]
    state = build(
        {
            "articoli": sorted(articles, key=lambda article: str(article["sku"])[-2:]),
            "ordini": numbered(dice, orders),
            "listini": dice.shuffled(_offers(dice, skus)),
            "vendite": [sales(dice, sku, 4 if n > 3 else 90) for n, sku in enumerate(skus)],
        }
    )
    wording = [{"sku": sku, "merce": good[2], "goods": good[3]} for sku, good in zip(skus, goods, strict=False)]
    if task == "M6":
        return _in_time(dice, state, wording[2])
    covered = lines[1][0][1] <= stocks[0][0]
    return {
        "M1": Variant(state, {"cliente": clients[0]}),
        "M2": Variant(state, {"cliente": clients[1]}, () if covered else ("ignored-stock", "lowest-unit-price")),
        "M3": Variant(state, {}, ("total-over-unit-price", "no-supplier")),
        "M4": Variant(state, {"cliente": clients[2]}, ("broken-chain", "reordered-at-minimum")),
        "M5": Variant(state, {**wording[0], "quantita": dice.between(20, 55, 5)}, ("lowest-unit-price",)),
        "M7": Variant(state, {"cliente": clients[3]}, nothing_to_do=True),
        "M8": Variant(state, {"primo": clients[4], "secondo": clients[5]}, ("wrong-order",) if urgent == 5 else ()),
    }[task]


def _stock_and_orders(dice: Dice, enough: bool) -> tuple[list[tuple[int, int]], list[list[tuple[int, int]]]]:
    """Each article's (stock, minimum), and each order's lines as (article, quantity)."""
    least = [dice.between(3, 9), dice.between(15, 35), dice.between(20, 45), dice.between(15, 30), dice.between(2, 6)]
    spare, machines = dice.between(1, 3), dice.between(4, 9)
    stock = [least[0] + spare, least[1] + dice.between(8, 25), dice.between(2, 15), dice.between(4, 13), 0]
    first = dice.between(2, machines - 1)
    lines = [
        [(1, dice.between(3, stock[1] - least[1]))],
        [(0, dice.between(2, stock[0]) if enough else stock[0] + dice.between(2, 7))],
        [(1, stock[1] - dice.between(2, least[1] - 3)), (0, spare)],
        [(4, dice.between(1, 5))],
        *([(5, count)] for count in dice.shuffled([first, dice.between(machines - first + 1, machines - 1)])),
    ]
    return [*zip(stock, least, strict=True), (machines, 1)], lines


def numbered(dice: Dice, orders: list[Row]) -> list[Row]:
    first, day = dice.between(201, 990), date(2026, 6, dice.between(1, 22))
    return [
        {
            "id": f"ORD-{first + n}",
            "cliente": order["cliente"],
            "data": str(day + timedelta(days=n)),
            "priorita": order["priorita"],
            "stato": "aperto",
            "righe": order["righe"],
        }
        for n, order in enumerate(dice.shuffled(orders))
    ]


def _offers(dice: Dice, skus: list[str]) -> list[Row]:
    """By article: each offer's price in percent of the usual one, its minimum lot and its days, as ranges."""
    terms = {
        0: [((100, 100), (8, 16), (2, 5)), ((85, 95), (40, 70), (8, 15)), ((108, 125), (3, 7), (1, 4))],
        1: [((105, 120), (2, 6), (2, 6)), ((85, 100), (8, 20), (3, 9))],
        2: [((100, 130), (4, 12), (1, 4)), ((80, 95), (8, 15), (8, 14)), ((100, 130), (4, 12), (1, 7))],
        3: [((105, 125), (3, 8), (2, 6)), ((80, 100), (20, 35), (5, 12))],
        5: [((100, 100), (1, 3), (10, 20))],
    }
    rows = []
    for article, offers in terms.items():
        tenths = dice.between(900, 2500, 50) if article == 5 else dice.between(20, 160)
        for supplier, (percent, lot, days) in zip(dice.some(SUPPLIERS, len(offers)), offers, strict=True):
            price = tenths * dice.between(*percent) // 100 / 10
            row = {"sku": skus[article], "fornitore": supplier, "prezzo_unitario": price}
            rows.append({**row, "lotto_minimo": dice.between(*lot), "giorni_consegna": dice.between(*days)})
    return rows


def sales(dice: Dice, sku: str, most: int) -> Row:
    return {"sku": sku, **{month: dice.between(most // 3, most) for month in ("aprile", "maggio", "giugno")}}


def _in_time(dice: Dice, state: State, wording: Row) -> Variant:
    quantity, days, binds = dice.between(20, 60, 5), dice.between(4, 7), dice.lot < 0.25
    options = purchases(state, wording["sku"], quantity)
    needed = int(min(option.total for option in options if option.offer["giorni_consegna"] <= days))
    budget = (needed - dice.between(1, 8)) // 5 * 5 if binds else (needed + dice.between(10, 60)) // 10 * 10
    params = {**wording, "quantita": quantity, "giorni": days, "budget": budget}
    return Variant(state, params, ("late-delivery",), nothing_to_do=binds)
