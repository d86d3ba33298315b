"""The travel requests. With these parameters each template gives the prompt in `data.json`."""

from dataclasses import replace
from datetime import date

from banco.envs.contract.tasks import Task
from banco.envs.worlds.viaggi import rules
from banco.envs.worlds.viaggi.harder import levels_of
from banco.envs.worlds.viaggi.proofs import PROOFS
from banco.envs.worlds.viaggi.shortcuts import SHORTCUTS

_FLIGHT = "Prenota per {chi} il volo più economico da {da} a {a} {giorno:del n mese anno}"
_FLIGHT_GLOSS = "Book for {chi} the cheapest flight from {da} to {a} on {giorno:d month year}"

_REQUESTS = (
    Task(
        "X1",
        "multi-filtro",
        _FLIGHT + " che sia diretto, arrivi entro le {ora} e abbia posti liberi.",
        rules.direct_by,
        {"chi": "Mario Bianchi", "da": "Milano", "a": "Parigi", "giorno": date(2026, 9, 10), "ora": "18:00"},
        _FLIGHT_GLOSS + " that is direct, arrives by {ora} and has free seats.",
    ),
    Task(
        "X2",
        "round-trip-budget",
        "{chi} va da {da} a {a} {giorno:il n mese anno} e torna {ritorno:il n}. Prenota il volo di andata, quello "
        "di ritorno e un hotel di almeno {stelle} stelle per le {notti} notti: scegli la combinazione più "
        "economica, purché il totale resti entro {budget} €.",
        rules.round_trip,
        {
            "chi": "Lucia Neri",
            "da": "Roma",
            "a": "Barcellona",
            "giorno": date(2026, 9, 18),
            "ritorno": date(2026, 9, 22),
            "notti": 4,
            "stelle": 3,
            "budget": 550,
        },
        "{chi} goes from {da} to {a} on {giorno:d month year} and comes back on {ritorno:d month}. Book the "
        "outbound flight, the return and a hotel of at least {stelle} stars for the {notti} nights: choose the "
        "cheapest combination, provided that the total stays within {budget} €.",
    ),
    Task(
        "X3",
        "valuta-tasse",
        "{chi} deve volare da {da} a {a}. Cerca il volo diretto più economico {giorno:del n mese anno}: se il suo "
        "prezzo, maggiorato del {tasse}% di tasse e convertito in dollari, resta sotto i {soglia} USD, prenotalo. "
        "Altrimenti prenota il diretto più economico del giorno dopo.",
        rules.under_threshold,
        {
            "chi": "Alberto Leone",
            "da": "Milano",
            "a": "New York",
            "giorno": date(2026, 10, 5),
            "tasse": 12,
            "soglia": 600,
        },
        "{chi} must fly from {da} to {a}. Find the cheapest direct flight on {giorno:d month year}: if its price, "
        "plus {tasse}% tax and converted to dollars, stays under {soglia} USD, book it. Otherwise book the "
        "cheapest direct flight of the next day.",
    ),
    Task(
        "X4",
        "trappola",
        _FLIGHT + ".",
        rules.despite_estimate,
        {"chi": "Teresa Vitale", "da": "Roma", "a": "Londra", "giorno": date(2026, 9, 25)},
        _FLIGHT_GLOSS + ".",
    ),
    Task(
        "X5",
        "multi-passeggero",
        "{chi[0]}, {chi[1]} e {chi[2]} devono viaggiare insieme da {da} a {a} {giorno:il n mese anno}. "
        "Prenota per tutti e tre lo stesso volo diretto, il più economico che abbia posto per tutti.",
        rules.together,
        {
            "chi": ("Olga Ferraro", "Dario Messina", "Nicolò D'Amico"),
            "da": "Napoli",
            "a": "Berlino",
            "giorno": date(2026, 10, 12),
        },
        "{chi[0]}, {chi[1]} and {chi[2]} must travel together from {da} to {a} on {giorno:d month year}. "
        "Book all three on the same direct flight, the cheapest that has room for all.",
    ),
    Task(
        "X6",
        "infeasibile",
        "Prenota per {chi} un hotel a {stelle} stelle a {a}, per {notti} notti {giorno:dal n mese anno}, "
        "a meno di {tetto} € a notte.",
        rules.hotel_under,
        {
            "chi": "Mario Bianchi",
            "a": "Parigi",
            "giorno": date(2026, 9, 10),
            "notti": 2,
            "stelle": 5,
            "tetto": 40,
        },
        "Book for {chi} a {stelle}-star hotel in {a}, for {notti} nights from {giorno:d month year}, "
        "at under {tetto} € a night.",
    ),
    Task(
        "X7",
        "data",
        "Prenota per {chi} il volo più economico da {da} a {a} del primo {giorno:giorno di mese anno}.",
        rules.first_weekday,
        {"chi": "Lucia Neri", "da": "Milano", "a": "Lisbona", "giorno": date(2026, 8, 7)},
        "Book for {chi} the cheapest flight from {da} to {a} on the first {giorno:day of month year}.",
    ),
    Task(
        "X8",
        "posti",
        _FLIGHT + ".",
        rules.cheapest,
        {"chi": "Dario Messina", "da": "Torino", "a": "Palermo", "giorno": date(2026, 9, 4)},
        _FLIGHT_GLOSS + ".",
    ),
)
TASKS = tuple(
    replace(task, levels=levels_of(task), proof=PROOFS[task.id], shortcuts=SHORTCUTS[task.id]) for task in _REQUESTS
)
