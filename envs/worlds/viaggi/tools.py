"""What a player can do at the travel agency."""

import zlib
from datetime import date
from typing import Annotated

from banco.envs.contract.arguments import Amount, Count
from banco.envs.contract.ko import Ko, choose
from banco.envs.contract.state import Record, State
from banco.envs.contract.tools import Result, reads, writes
from banco.envs.worlds.viaggi.state import convert

Origin = Annotated[str, "Città di partenza"]
Destination = Annotated[str, "Città di arrivo"]
City = Annotated[str, "Nome della città"]
Day = Annotated[date, "Giorno, nel formato AAAA-MM-GG"]

_FLIGHT = ("id", "compagnia", "partenza", "arrivo", "scali", "prezzo", "posti_disponibili")
_SKIES = ("sereno", "poco nuvoloso", "nuvoloso", "pioggia", "temporale")


@reads(
    "Cerca i voli tra due città in un giorno, con orari, scali, prezzo in euro e posti disponibili.",
    gloss="Searches a day's flights between two cities: times, stops, price in euros and seats left.",
)
def cerca_voli(state: State, origine: Origin, destinazione: Destination, data: Day) -> Result:
    route = _route(state, origine, destinazione, data)
    return {**route, "voli": [_only(flight, *_FLIGHT) for flight in state.rows("voli", **route)]}


@reads(
    "Cerca gli hotel di una città, con stelle e prezzo per notte in euro.",
    gloss="Searches a city's hotels, with stars and nightly price in euros.",
)
def cerca_hotel(state: State, citta: City) -> Result:
    city = _city(state, citta)
    hotels = state.rows("hotel", citta=city)
    return {
        "citta": city,
        "hotel": [_only(hotel, "id", "nome", "stelle", "prezzo_notte") for hotel in hotels],
    }


@writes(
    "Prenota un posto su un volo per un passeggero.",
    gloss="Books one seat on a flight for one passenger.",
    did="Booked {volo_id} for {passeggero} at {prezzo:euro}",
)
def prenota_volo(
    state: State,
    volo_id: Annotated[str, "Identificativo del volo"],
    passeggero: Annotated[str, "Nome e cognome del passeggero"],
) -> tuple[State, Result]:
    text = "Volo {typed} inesistente. Cerca prima i voli con cerca_voli e usa uno dei loro id."
    flight = state["voli"][choose(volo_id, state["voli"], "unknown-flight", text)]
    if not flight["posti_disponibili"]:
        raise Ko("sold-out", f"Il volo {flight['id']} è esaurito: scegline uno con posti disponibili.")
    state = state.update("voli", flight["id"], posti_disponibili=flight["posti_disponibili"] - 1)
    return _book(state, {"volo_id": flight["id"], "passeggero": passeggero, "prezzo": flight["prezzo"]})


@writes(
    "Prenota un soggiorno in un hotel per un ospite.",
    gloss="Books a stay in a hotel for one guest.",
    did="Booked {hotel_id} for {ospite}, a {notti}-night stay from {check_in}, at {totale:euro}",
)
def prenota_hotel(
    state: State,
    hotel_id: Annotated[str, "Identificativo dell'hotel"],
    ospite: Annotated[str, "Nome e cognome dell'ospite"],
    check_in: Annotated[date, "Giorno di arrivo, nel formato AAAA-MM-GG"],
    notti: Annotated[Count, "Numero di notti"],
) -> tuple[State, Result]:
    text = "Hotel {typed} inesistente. Cerca prima gli hotel con cerca_hotel e usa uno dei loro id."
    hotel = state["hotel"][choose(hotel_id, state["hotel"], "unknown-hotel", text)]
    stay = {"hotel_id": hotel["id"], "ospite": ospite, "check_in": check_in.isoformat(), "notti": notti}
    return _book(state, {**stay, "totale": round(notti * hotel["prezzo_notte"], 2)})


@reads("Converte un importo da una valuta a un'altra.", gloss="Converts an amount from one currency to another.")
def converti_valuta(
    state: State,
    importo: Annotated[Amount, "Importo da convertire"],
    da: Annotated[str, "Codice della valuta di partenza"],
    a: Annotated[str, "Codice della valuta di arrivo"],
) -> Result:
    text = "Valuta {typed} sconosciuta. Valute valide: {valid}."
    source, target = (choose(code, state["cambi"], "unknown-currency", text) for code in (da, a))
    try:
        converted = convert(state, importo, source, target)
    except OverflowError:
        raise Ko("too-large", "Il risultato è troppo grande: indica un importo minore.") from None
    return {"importo": importo, "da": source, "a": target, "risultato": converted}


@reads(
    "Dà una stima approssimativa del prezzo in euro dei voli tra due città in un giorno.",
    gloss="Gives a rough estimate of the price in euros of a day's flights between two cities.",
)
def stima_prezzo_volo(state: State, origine: Origin, destinazione: Destination, data: Day) -> Result:
    route = _route(state, origine, destinazione, data)
    return {
        **route,
        "stime": [_only(flight, "id", "prezzo_stimato") for flight in state.rows("voli", **route)],
    }


@reads(
    "Dà le previsioni del tempo per una città in un giorno.",
    gloss="Gives a city's weather forecast for a day.",
)
def meteo(state: State, citta: City, data: Day) -> Result:
    city = _city(state, citta)
    degrees, sky = divmod(zlib.crc32(f"{city} {data}".encode()), len(_SKIES))
    return {
        "citta": city,
        "data": data.isoformat(),
        "previsione": _SKIES[sky],
        "temperatura": 14 + degrees % 16,
    }


@reads(
    "Cerca i treni tra due città in un giorno, con orari e prezzo in euro.",
    gloss="Searches a day's trains between two cities, with times and price in euros.",
)
def cerca_treno(state: State, origine: Origin, destinazione: Destination, data: Day) -> Result:
    route = _route(state, origine, destinazione, data)
    trains = state.rows("treni", origine=route["origine"], destinazione=route["destinazione"])
    return {**route, "treni": [_only(train, "id", "partenza", "arrivo", "prezzo") for train in trains]}


def _city(state: State, typed: str) -> str:
    cities = {flight[end] for flight in state["voli"].values() for end in ("origine", "destinazione")}
    return choose(typed, sorted(cities), "unknown-city", "Città {typed} sconosciuta. Città valide: {valid}.")


def _route(state: State, origin: str, destination: str, day: date) -> dict[str, str]:
    return {
        "origine": _city(state, origin),
        "destinazione": _city(state, destination),
        "data": day.isoformat(),
    }


def _book(state: State, booking: Record) -> tuple[State, Result]:
    key = f"P{state.next_number('prenotazioni'):03}"
    return state.put("prenotazioni", key, {"id": key, **booking}), {"prenotazione_id": key, **booking}


def _only(record: Record, *fields: str) -> Record:
    return {field: record[field] for field in fields}


SEARCH_AND_BOOK = (cerca_voli, cerca_hotel, prenota_volo, prenota_hotel)
TOOLS = (*SEARCH_AND_BOOK, converti_valuta, stima_prezzo_volo, meteo, cerca_treno)
