"""X2: book the cheapest flights both ways and a hotel, but only if the total is within a budget."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from itertools import product
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap
from banco.envs.contract.templates import euro
from banco.envs.worlds.viaggi.tasks.common.choice import flights, hotels, min_stars, price
from banco.envs.worlds.viaggi.tasks.common.level_0 import variant_for
from banco.envs.worlds.viaggi.tasks.common.level_1 import SingleTrip
from banco.envs.worlds.viaggi.tasks.common.one_star_less import plan_with_fallback, proof_with_fallback
from banco.envs.worlds.viaggi.tasks.common.proofs import (
    booked_flights,
    booked_hotels,
    every_flight,
    every_hotel,
    money_spent,
)
from banco.envs.worlds.viaggi.tasks.common.shortcuts import book_by_price
from banco.envs.worlds.viaggi.tasks.common.timetable import SOLD_OUT

PROMPT = (
    "{chi} va da {da} a {a} {giorno:il n mese anno} e torna {ritorno:il n}. Prenota il volo di andata, quello "
    "di ritorno e un hotel di almeno {stelle} stelle per le {notti} notti: scegli la combinazione più "
    "economica, purché il totale resti entro {budget} €."
)
GLOSS = (
    "{chi} is travelling from {da} to {a} on {giorno:d month year} and returning on {ritorno:the nth}. Book the "
    "outbound flight, the return flight and a hotel with at least {stelle} stars for the {notti} nights: choose the "
    "cheapest combination, provided the total stays within €{budget}."
)
LEVEL_1_PROMPT = PROMPT + " Se non ci sta, accetta una stella in meno; se non basta nemmeno così, non prenotare nulla."
LEVEL_1_GLOSS = f"{GLOSS} If it does not, accept one star fewer; if even that is not enough, do not book anything."
PARAMS = {
    "chi": "Lucia Neri",
    "da": "Roma",
    "a": "Barcellona",
    "giorno": date(2026, 9, 18),
    "ritorno": date(2026, 9, 22),
    "notti": 4,
    "stelle": 3,
    "budget": 550,
}


def rule(
    state: State, chi: str, da: str, a: str, giorno: date, ritorno: date, notti: int, stelle: int, budget: int
) -> Plan:
    out, back = flights(state, [chi], da, a, giorno), flights(state, [chi], a, da, ritorno)
    stay = hotels(state, chi, a, giorno, notti, min_stars(stelle))
    total = price(out.best) + price(back.best) + notti * price(stay.best)
    bookings = [*out.calls, *back.calls, *stay.calls]
    reads = [[out.search, back.search, stay.search]]
    evidence = [row for choice in (out, back, stay) for row in choice.evidence(choice.best)]
    trip = f"{out.best['id']}, {back.best['id']} and {notti} nights at {stay.best['id']}"
    why = f"{trip} make {euro(total)}, the least possible"
    if total > budget:
        trap = Trap("over-budget", bookings, f"{why}, but over budget.", evidence)
        why += f" and over the budget of {euro(budget)}, so nothing is to be booked"
        return Plan([], why, reads, [trap], evidence)
    traps = [*stay.traps(before=[*out.calls, *back.calls]), *out.traps(after=[*back.calls, *stay.calls])]
    return Plan(bookings, why, reads, traps, evidence)


def generate_level_1(level: int, dice: Dice) -> Variant:
    trip = SingleTrip(dice)
    nights = trip.params["notti"] = dice.between(2, 6)
    last_day = trip.params["ritorno"] = trip.day + timedelta(nights)
    fares = trip.add_flights([SOLD_OUT]) + trip.add_flights([SOLD_OUT], day=last_day, homeward=True)
    nightly_cap = trip.add_hotels()
    trip.params["budget"] = fares + nights * nightly_cap + 5
    return trip.variant(has_answer=trip.affordable)


def _every_trip(state: State, **params: Any) -> Iterator[list[Call]]:
    returns = every_flight(state, params["chi"], params["a"], params["da"])
    for out, back, stay in product(every_flight(state, **params), returns, every_hotel(state, **params)):
        yield [*out, *back, *stay]


def _money_left(
    before: State, after: State, giorno: date, ritorno: date, stelle: int, budget: int, **_: Any
) -> bool | float:
    """Returns what is left of the budget, or False if the days or the stars are wrong."""
    days = [flight["data"] for flight in booked_flights(before, after)]
    if days != [str(giorno), str(ritorno)] or booked_hotels(before, after)[0]["stelle"] < stelle:
        return False
    return budget - money_spent(before, after)


PROOF = Proof(_every_trip, _money_left, {"price": money_spent}, margin=1)


def _ignore_budget(
    state: State, chi: str, da: str, a: str, giorno: date, ritorno: date, notti: int, stelle: int, **_: Any
) -> list[Call]:
    """Books the cheapest flights and the cheapest hotel with enough stars, whatever they cost."""
    stay = hotels(state, chi, a, giorno, notti, min_stars(stelle))
    calls = [*book_by_price(state, chi, da, a, giorno), *book_by_price(state, chi, a, da, ritorno)]
    return calls + (stay.book(min(stay.allowed, key=price)) if stay.allowed else [])


TASKS = (
    Task(
        "X2",
        "round-trip-budget",
        PROMPT,
        rule,
        PARAMS,
        GLOSS,
        generate=partial(variant_for, "round trip"),
        proof=PROOF,
        levels=Levels(
            generate_level_1,
            prompt=LEVEL_1_PROMPT,
            gloss=LEVEL_1_GLOSS,
            rule=partial(plan_with_fallback, rule),
            proof=proof_with_fallback(PROOF),
        ),
        prove_when_drawn=False,
        shortcuts={"cheapest with the stars": _ignore_budget},
    ),
)
