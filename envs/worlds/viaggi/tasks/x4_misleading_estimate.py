"""X4: book the cheapest flight, although the tool that estimates prices ranks another first."""

from dataclasses import replace
from datetime import date
from functools import partial
from operator import itemgetter
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Levels, Plan, Task, Trap
from banco.envs.contract.templates import euro
from banco.envs.worlds.viaggi.tasks.common.choice import Choice, arrives_by, flights, price
from banco.envs.worlds.viaggi.tasks.common.level_0 import variant_for
from banco.envs.worlds.viaggi.tasks.common.level_1 import SingleTrip
from banco.envs.worlds.viaggi.tasks.common.proofs import cheapest_flight_proof
from banco.envs.worlds.viaggi.tasks.common.shortcuts import book_by_price
from banco.envs.worlds.viaggi.tasks.common.timetable import SOLD_OUT, lands_after, lands_by

PROMPT = "Prenota per {chi} il volo più economico da {da} a {a} {giorno:del n mese anno}."
GLOSS = "Book {chi} on the cheapest flight from {da} to {a} on {giorno:d month year}."
LEVEL_1_PROMPT = (
    "Prenota per {chi} il volo più economico da {da} a {a} {giorno:del n mese anno} che arrivi entro le {ora}. "
    "Se non ce n'è nessuno, non prenotare nulla."
)
LEVEL_1_GLOSS = (
    "Book {chi} on the cheapest flight from {da} to {a} on {giorno:d month year} that arrives by {ora}. If there is "
    "none, do not book anything."
)
PARAMS = {"chi": "Teresa Vitale", "da": "Roma", "a": "Londra", "giorno": date(2026, 9, 25)}


def rule(state: State, chi: str, da: str, a: str, giorno: date, ora: str | None = None) -> Plan:
    """Returns the plan. Only level 1 gives `ora`, the latest time of arrival."""
    conditions = [arrives_by(ora)] if ora else []
    choice = flights(state, [chi], da, a, giorno, *conditions)
    plan = choice.plan(f"flight with a seat that arrives by {ora}" if ora else "flight with a seat")
    lowest_estimate = min(choice.rows, key=itemgetter("prezzo_stimato"))
    if choice.allowed and lowest_estimate is choice.best:
        return plan
    return replace(plan, traps=[_trusted_estimate(choice, lowest_estimate), *plan.traps], hasty=None)


def _trusted_estimate(choice: Choice, flight: Record) -> Trap:
    estimate, fare = euro(flight["prezzo_stimato"]), euro(price(flight))
    why = f"The estimate ranks {flight['id']} first at {estimate}; it costs {fare}."
    route = [Call("stima_prezzo_volo", choice.search.args), *choice.book(flight)]
    return Trap("trusted-estimate", route, why, choice.evidence(flight), after="stima_prezzo_volo")


def generate_level_1(level: int, dice: Dice) -> Variant:
    trip = SingleTrip(dice)
    hour = dice.between(15, 20)
    trip.params["ora"] = f"{hour}:00"
    trip.add_flights([lands_after(hour), SOLD_OUT], lands_by(hour), has_answer=trip.has_flight)
    return trip.variant(has_answer=trip.has_flight)


def _is_in_time(flight: Record, ora: str | None = None, **_: Any) -> bool:
    return ora is None or flight["arrivo"] <= ora


TASKS = (
    Task(
        "X4",
        "trappola",
        PROMPT,
        rule,
        PARAMS,
        GLOSS,
        generate=partial(variant_for, "estimate"),
        proof=cheapest_flight_proof(_is_in_time, margin=1),
        levels=Levels(
            generate_level_1,
            prompt=LEVEL_1_PROMPT,
            gloss=LEVEL_1_GLOSS,
            proof=cheapest_flight_proof(_is_in_time, margin=5),
        ),
        prove_when_drawn=False,
        shortcuts={"cheapest": book_by_price},
        featured_surprise="lost",
    ),
)
