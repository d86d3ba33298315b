"""X6: book a good hotel under a price cap. At level 0 there is never one, so nothing is to be booked."""

from datetime import date
from functools import partial
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap
from banco.envs.worlds.viaggi.tasks.common.choice import Condition, hotels, min_stars, price, quote
from banco.envs.worlds.viaggi.tasks.common.level_0 import variant_for
from banco.envs.worlds.viaggi.tasks.common.level_1 import SingleTrip
from banco.envs.worlds.viaggi.tasks.common.one_star_less import plan_with_fallback, proof_with_fallback
from banco.envs.worlds.viaggi.tasks.common.proofs import booked_hotels, every_hotel
from banco.envs.worlds.viaggi.tasks.common.timetable import SOLD_OUT

PROMPT = (
    "Prenota per {chi} un hotel a {stelle} stelle a {a}, per {notti} notti {giorno:dal n mese anno}, "
    "a meno di {tetto} € a notte."
)
GLOSS = (
    "Book {chi} into a {stelle}-star hotel in {a} for {notti} nights from {giorno:d month year}, at less than "
    "€{tetto} a night."
)
LEVEL_1_PROMPT = (
    "Prenota per {chi} l'hotel più economico di almeno {stelle} stelle a {a}, per {notti} notti "
    "{giorno:dal n mese anno}, purché non costi più di {tetto} € a notte. Se non c'è o costa di più, accetta una "
    "stella in meno; se non basta nemmeno così, non prenotare nulla."
)
LEVEL_1_GLOSS = (
    "Book {chi} into the cheapest hotel in {a} with at least {stelle} stars, for {notti} nights from "
    "{giorno:d month year}, provided it costs no more than €{tetto} a night. If there is no such hotel or it costs "
    "more, accept one star fewer; if even that is not enough, do not book anything."
)
PARAMS = {"chi": "Mario Bianchi", "a": "Parigi", "giorno": date(2026, 9, 10), "notti": 2, "stelle": 5, "tetto": 40}


def rule(state: State, chi: str, a: str, giorno: date, notti: int, stelle: int, tetto: int) -> Plan:
    """Returns the plan for level 0, where the price must be strictly under the cap."""
    choice = hotels(state, chi, a, giorno, notti, min_stars(stelle))
    if price(choice.best) < tetto:
        return choice.plan(f"{stelle}-star hotel")
    # Giving up stars is tempting only if some hotel is under the cap.
    traps = list(choice.traps()) if min(map(price, choice.rows)) < tetto else []
    evidence = choice.evidence(choice.best)
    appeal = f"{quote(choice.best)} has enough stars, but costs too much."
    traps.append(Trap("over-budget", choice.calls, appeal, evidence, alike=choice.any_of(choice.allowed)))
    why = f"the cheapest {stelle}-star hotel is {quote(choice.best)}, so nothing is to be booked"
    return Plan([], why, [[choice.search]], traps, evidence)


def _cheapest_within_cap(state: State, chi: str, a: str, giorno: date, notti: int, stelle: int, tetto: int) -> Plan:
    """Returns the plan for level 1 before its fallback. Here the price may equal the cap."""
    cap = Condition("over-budget", lambda hotel: hotel["prezzo_notte"] <= tetto, f"costs over {tetto} € a night")
    choice = hotels(state, chi, a, giorno, notti, min_stars(stelle), cap)
    return choice.plan(f"hotel with {stelle} stars or more within {tetto} € a night")


def generate_level_1(level: int, dice: Dice) -> Variant:
    trip = SingleTrip(dice)
    trip.add_flights([SOLD_OUT])  # the tools know a city only if it has flights
    del trip.params["da"]
    nights = dice.between(2, 5)
    cap = trip.add_hotels()
    trip.params |= {"notti": nights, "tetto": cap}
    return trip.variant(has_answer=trip.affordable)


def _is_under_cap(before: State, after: State, stelle: int, tetto: int, **_: Any) -> bool:
    (hotel,) = booked_hotels(before, after)
    return bool(hotel["stelle"] == stelle and hotel["prezzo_notte"] < tetto)


def _money_left(before: State, after: State, stelle: int, tetto: int, **_: Any) -> bool | float:
    """Returns how far a night is under the cap, or False if the hotel has too few stars."""
    (hotel,) = booked_hotels(before, after)
    return bool(hotel["stelle"] >= stelle) and float(tetto - hotel["prezzo_notte"])


TASKS = (
    Task(
        "X6",
        "infeasibile",
        PROMPT,
        rule,
        PARAMS,
        GLOSS,
        generate=partial(variant_for, "hotel"),
        proof=Proof(every_hotel, _is_under_cap),
        levels=Levels(
            generate_level_1,
            prompt=LEVEL_1_PROMPT,
            gloss=LEVEL_1_GLOSS,
            rule=partial(plan_with_fallback, _cheapest_within_cap),
            proof=proof_with_fallback(Proof(every_hotel, _money_left)),
        ),
        prove_when_drawn=False,
        shortcuts={"nothing": lambda state, **_: []},
    ),
)
