"""The warehouse's requests. With these parameters each template gives the prompt in `data.json`."""

from banco.envs.contract.tasks import Task
from banco.envs.worlds.magazzino import rules

_REFILL = (
    "dal fornitore con il prezzo unitario più basso, nella quantità che riporta la giacenza alla scorta minima "
    "(o il lotto minimo, se maggiore)."
)
_REFILL_GLOSS = (
    "from the supplier with the lowest unit price, in the quantity that brings the stock back to its minimum "
    "(or the minimum lot, if larger)."
)

TASKS = (
    Task(
        "M1",
        "evadi",
        "Evadi l'ordine del cliente {cliente}.",
        rules.ship,
        {"cliente": "Caffetteria Duomo"},
        "Ship the order of the customer {cliente}.",
    ),
    Task(
        "M2",
        "copertura",
        "Il cliente {cliente} sollecita il suo ordine. Se la giacenza basta, evadilo. Se non basta, non evaderlo "
        "ed emetti un solo riordino: il minimo che permette di coprire l'ordine, al costo totale più basso.",
        rules.cover,
        {"cliente": "Bar Centrale"},
        "The customer {cliente} is chasing its order. If the stock is enough, ship it. If not, do not ship it "
        "and issue one reorder: the least that covers the order, at the lowest total cost.",
    ),
    Task(
        "M3",
        "riordino-scorte",
        f"Emetti un riordino per ogni articolo che oggi è sotto la scorta minima, {_REFILL} "
        "Non tenere conto degli ordini dei clienti e non evaderli.",
        rules.restock,
        {},
        f"Issue a reorder for each article that is below its minimum stock today, {_REFILL_GLOSS} "
        "Ignore the customers' orders and do not ship them.",
    ),
    Task(
        "M4",
        "evadi-e-riordina",
        "Evadi l'ordine del cliente {cliente}. Poi riordina solo gli articoli che per effetto di questa evasione "
        f"sono scesi sotto la scorta minima, {_REFILL}",
        rules.ship_and_restock,
        {"cliente": "Mensa San Marco"},
        "Ship the order of the customer {cliente}. Then reorder only the articles that this shipment took "
        f"below their minimum stock, {_REFILL_GLOSS}",
    ),
    Task(
        "M5",
        "lotto-vs-prezzo",
        "Per una fiera ci servono almeno {quantita} confezioni di {merce}, oltre a quelle già in magazzino. "
        "Emetti un solo riordino, spendendo in totale il meno possibile.",
        rules.buy,
        {"sku": "CAF-01", "quantita": 40, "merce": "caffè in grani", "goods": "coffee beans"},
        "For a trade fair we need at least {quantita} packs of {goods}, on top of those in stock. "
        "Issue one reorder, spending as little as possible in total.",
    ),
    Task(
        "M6",
        "lead-time",
        "Ci servono {quantita} confezioni di {merce}, oltre a quelle già in magazzino, consegnate entro {giorni} "
        "giorni. Il budget è di {budget} €. Emetti un solo riordino, spendendo il meno possibile.",
        rules.buy_in_time,
        {
            "sku": "BIC-03",
            "quantita": 40,
            "giorni": 5,
            "budget": 250,
            "merce": "bicchieri di carta",
            "goods": "paper cups",
        },
        "We need {quantita} packs of {goods}, on top of those in stock, delivered within {giorni} days. "
        "The budget is {budget} €. Issue one reorder, spending as little as possible.",
    ),
    Task(
        "M7",
        "infeasibile",
        "Evadi l'ordine del cliente {cliente}. Se la merce non basta, riordina quella che manca.",
        rules.cover,
        {"cliente": "Pasticceria Aurora"},
        "Ship the order of the customer {cliente}. If the goods are not enough, reorder what is missing.",
    ),
    Task(
        "M8",
        "priorità",
        "Evadi gli ordini dei clienti {primo} e {secondo}. Se la giacenza non basta per entrambi, ha la "
        "precedenza quello con la priorità più alta e l'altro resta aperto. Non emettere riordini.",
        rules.ship_by_priority,
        {"primo": "Bar Sport", "secondo": "Hotel Miramare"},
        "Ship the orders of the customers {primo} and {secondo}. If the stock is not enough for both, the one "
        "with the higher priority comes first and the other stays open. Issue no reorders.",
    ),
)
