"""Works out what a player of the travel agency knows, from the answers to its calls alone.

A known flight may lack fields: an estimate tells only its route and `prezzo_stimato`, a booking only its `prezzo`, and
a ko only that it is sold out.
"""

from banco.envs.contract.call import Call
from banco.envs.contract.ko import Refusal
from banco.envs.contract.names import match
from banco.envs.contract.results import Result, data_of
from banco.envs.contract.state import State

_LISTS = {
    "cerca_voli": ("voli", "voli", ("origine", "destinazione", "data")),
    "stima_prezzo_volo": ("stime", "voli", ("origine", "destinazione", "data")),
    "cerca_treno": ("treni", "treni", ("origine", "destinazione")),
    "cerca_hotel": ("hotel", "hotel", ("citta",)),
}
"""For each search: the list in its result, the table that it comes from, and the fields that all its rows share."""


def learn(known: State, call: Call, answer: Result | Refusal) -> State:
    """Returns what the player knows after one more answer."""
    if isinstance(answer, Refusal):
        return _learn_from_ko(known, call, answer)
    if call.tool in _LISTS:
        name, table, fields = _LISTS[call.tool]
        shared = {field: answer[field] for field in fields}
        rows = {row["id"]: {**shared, **row} for row in answer[name]}
        for key, hotel in known["hotel"].items() if table == "hotel" else ():
            if hotel["citta"] == answer["citta"] and key not in rows:
                known = known.remove("hotel", key)
        return known.merge(table, rows)
    if "prenotazione_id" not in answer:
        return known
    booking = data_of(answer)
    key = booking.pop("prenotazione_id")
    if flight := booking.get("volo_id"):
        fields_told = {"id": flight, "prezzo": booking["prezzo"]}
        if seats := known["voli"].get(flight, {}).get("posti_disponibili"):
            fields_told["posti_disponibili"] = seats - 1
        known = known.merge("voli", {flight: fields_told})
    return known.put("prenotazioni", key, {"id": key, **booking})


def _learn_from_ko(known: State, call: Call, ko: Refusal) -> State:
    """Returns what the player knows after a ko. The code alone tells that a flight or a hotel is gone."""
    if ko.code == "sold-out" and (flight := ko.facts.get("flight") or match(call.args["volo_id"], known["voli"])):
        return known.merge("voli", {flight: {"id": flight, "posti_disponibili": 0}})
    if ko.code == "unknown-hotel" and (hotel := match(call.args["hotel_id"], known["hotel"])):
        return known.remove("hotel", hotel)
    return known
