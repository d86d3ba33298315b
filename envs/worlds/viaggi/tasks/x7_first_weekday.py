"""X7: book the cheapest flight on a day that is given only as, say, the first Friday of August."""

from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap
from banco.envs.contract.templates import spell
from banco.envs.worlds.viaggi.tasks.common.choice import Choice, flights, price, quote
from banco.envs.worlds.viaggi.tasks.common.level_0 import variant_for
from banco.envs.worlds.viaggi.tasks.common.level_1 import SingleTrip
from banco.envs.worlds.viaggi.tasks.common.proofs import booked_flights, every_flight, money_spent
from banco.envs.worlds.viaggi.tasks.common.shortcuts import book_by_price
from banco.envs.worlds.viaggi.tasks.common.timetable import SOLD_OUT, draw_day_in_first_week

PROMPT = "Prenota per {chi} il volo più economico da {da} a {a} del primo {giorno:giorno di mese anno}."
GLOSS = "Book {chi} on the cheapest flight from {da} to {a} on the first {giorno:day of month year}."
LEVEL_1_PROMPT = PROMPT + " Se quel giorno non c'è posto, non prenotare nulla."
LEVEL_1_GLOSS = f"{GLOSS} If there are no seats that day, do not book anything."
PARAMS = {"chi": "Lucia Neri", "da": "Milano", "a": "Lisbona", "giorno": date(2026, 8, 7)}


def rule(state: State, chi: str, da: str, a: str, giorno: date) -> Plan:
    choice = flights(state, [chi], da, a, giorno)
    plan, fare = choice.plan("flight with a seat"), choice.price_to_beat
    # One trap for each wrong day is enough, since it matches any flight of that day.
    cheaper_by_day = {
        date.fromisoformat(flight["data"]): flight
        for flight in state.rows("voli", origine=da, destinazione=a)
        if flight["data"] != str(giorno) and price(flight) < fare and flight["posti_disponibili"]
    }
    traps = [_wrong_date(flights(state, [chi], da, a, day), day, flight) for day, flight in cheaper_by_day.items()]
    why = f"the day is {spell(giorno, 'day d month')}, and {plan.why}"
    return replace(plan, why=why, traps=[*traps, *plan.traps], hasty=None)


def _wrong_date(choice: Choice, day: date, flight: Record) -> Trap:
    why = f"{quote(flight)} is cheaper, but it flies on {spell(day, 'day d month')}."
    route = [choice.search, *choice.book(flight)]
    return Trap("wrong-date", route, why, choice.evidence(flight), alike=choice.any_of(choice.rows))


def generate_level_1(level: int, dice: Dice) -> Variant:
    """Draws eight days that look alike, four in a row in each of two weeks. Any of them may be the right one."""
    trip = SingleTrip(dice)
    day = trip.params["giorno"] = draw_day_in_first_week(dice, trip.day)
    offsets = [week + n for week in (0, 7) for n in range(4)]
    right_offset = dice.pick(offsets)
    for offset in offsets:
        has_seats = trip.has_flight if offset == right_offset else dice.chance(85)
        trip.add_flights([SOLD_OUT], has_answer=has_seats, day=day + timedelta(offset - right_offset))
    return trip.variant(has_answer=trip.has_flight)


def _is_first_such_weekday(before: State, after: State, giorno: date, **_: Any) -> bool:
    day = date.fromisoformat(booked_flights(before, after)[0]["data"])
    return day.day <= 7 and (day.month, day.weekday()) == (giorno.month, giorno.weekday())


PROOF = Proof(every_flight, _is_first_such_weekday, {"price": money_spent}, margin=1)


def _busiest_day(state: State, chi: str, da: str, a: str, **_: Any) -> list[Call]:
    """Books the cheapest flight of the day with the most flights, without working out the date."""
    days = Counter(sorted(flight["data"] for flight in state.rows("voli", origine=da, destinazione=a)))
    ((busiest, _count),) = days.most_common(1)
    return book_by_price(state, chi, da, a, date.fromisoformat(busiest))


TASKS = (
    Task(
        "X7",
        "data",
        PROMPT,
        rule,
        PARAMS,
        GLOSS,
        generate=partial(variant_for, "first week"),
        proof=PROOF,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS, proof=replace(PROOF, margin=5)),
        prove_when_drawn=False,
        shortcuts={"busiest day": _busiest_day},
    ),
)
