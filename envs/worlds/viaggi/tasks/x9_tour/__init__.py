"""X9: book a tour of several cities, whose dates, flights and hotels are tied together by one budget.

This file has the words. `rule` solves a tour with `search`, and `proof` checks the answer without it. `generator`
draws the ten levels, using `decoys`, `effort` and `greedy` to keep them hard, and `tables` to build the state.
"""

from datetime import date
from functools import partial

from banco.envs.contract.tasks import Levels, Task
from banco.envs.worlds.viaggi.tasks.x9_tour.generator import BUDGET_MARGIN, SIZES, generate
from banco.envs.worlds.viaggi.tasks.x9_tour.greedy import STRATEGIES, book_greedily
from banco.envs.worlds.viaggi.tasks.x9_tour.proof import proof
from banco.envs.worlds.viaggi.tasks.x9_tour.rule import only_itinerary
from banco.envs.worlds.viaggi.tasks.x9_tour.tables import Cities

PROMPT = (
    "{chi} parte da {da} {giorno:il n mese anno}, visita nell'ordine {giro}, poi rientra a {da} {ritorno:il n mese}, "
    "sempre in aereo. In ogni città si ferma da 1 a {notti} notti, in un solo hotel, con un'unica prenotazione dal "
    "giorno dell'arrivo a quello della partenza. In tutto il viaggio il numero degli scali non deve superare {scali}, "
    "le stelle degli hotel, sommate, devono essere almeno {stelle} e non si possono prendere più di 2 voli della "
    "stessa compagnia. Per voli e hotel ci sono {budget} €, e con questi vincoli un solo itinerario rientra nel "
    "budget: trovalo e prenotalo."
)
GLOSS = (
    "{chi} leaves {da} on {giorno:d month year}, visits {tappe.english} in that order, then returns to {da} on "
    "{ritorno:d month}, flying every leg. In each city the stay is 1 to {notti} nights in one hotel, with one hotel "
    "booking from the day of arrival to the day of departure. Over the whole trip, the number of stops (layovers) on "
    "the flights must not exceed {scali}, the hotels' stars must add up to at least {stelle}, and no more than 2 "
    "flights may be with the same airline. There is €{budget} for flights and hotels, and under these constraints "
    "only one itinerary is within budget: find it and book it."
)
PARAMS = {
    "chi": "Elena Marini",
    "da": "Milano",
    "tappe": Cities("Vienna, Praga"),
    "giro": "Vienna e Praga",
    "giorno": date(2026, 9, 14),
    "ritorno": date(2026, 9, 17),
    "notti": 2,
    "scali": 1,
    "stelle": 7,
    "budget": 420,
}

TASKS = (
    Task(
        "X9",
        "tour",
        PROMPT,
        only_itinerary,
        PARAMS,
        GLOSS,
        levels=Levels(generate, top=len(SIZES)),
        proof=proof(BUDGET_MARGIN),
        prove_when_drawn=False,
        shortcuts={"weigh stars and stops": partial(book_greedily, STRATEGIES["weigh stars and stops"])},
    ),
)
