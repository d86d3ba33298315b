"""X3: add tax to a fare, convert it to dollars, and let a threshold decide on which day to fly."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Ambiguous, Levels, Plan, Proof, Task, Trap
from banco.envs.contract.templates import euro
from banco.envs.worlds.viaggi.state import convert
from banco.envs.worlds.viaggi.tasks.common.choice import DIRECT, Choice, flights, price, quote
from banco.envs.worlds.viaggi.tasks.common.level_0 import variant_for
from banco.envs.worlds.viaggi.tasks.common.level_1 import ROWS, SingleTrip
from banco.envs.worlds.viaggi.tasks.common.proofs import booked_flights, every_flight, money_spent
from banco.envs.worlds.viaggi.tasks.common.shortcuts import book_by_price
from banco.envs.worlds.viaggi.tasks.common.timetable import ONE_STOP, OVERSEAS, SOLD_OUT, TAX_RATES

PROMPT = (
    "{chi} deve volare da {da} a {a}. Cerca il volo diretto più economico {giorno:del n mese anno}: se il suo "
    "prezzo, maggiorato del {tasse}% di tasse e convertito in dollari, resta sotto i {soglia} USD, prenotalo. "
    "Altrimenti prenota il diretto più economico del giorno dopo."
)
GLOSS = (
    "{chi} needs to fly from {da} to {a}. Find the cheapest direct flight on {giorno:d month year}: if its price, "
    "with {tasse}% tax added and converted to dollars, is still under {soglia} USD, book it. Otherwise, book the "
    "cheapest direct flight on the following day."
)
# The threshold has no article here, because it can reach 800, which would take "gli" instead of "i".
LEVEL_1_PROMPT = (
    "{chi} deve volare da {da} a {a}. Cerca il volo diretto più economico {giorno:del n mese anno}: se il suo "
    "prezzo, maggiorato del {tasse}% di tasse e convertito in dollari, resta sotto {soglia} USD, prenotalo. "
    "Altrimenti prenota il diretto più economico del giorno dopo. Se però anche quello, così calcolato, supera la "
    "soglia, non prenotare nulla."
)
LEVEL_1_GLOSS = (
    f"{GLOSS} However, if that one is also over the limit when calculated the same way, do not book anything."
)
PARAMS = {
    "chi": "Alberto Leone",
    "da": "Milano",
    "a": "New York",
    "giorno": date(2026, 10, 5),
    "tasse": 12,
    "soglia": 600,
}


def rule(
    state: State, chi: str, da: str, a: str, giorno: date, tasse: int, soglia: int, check_next_day: bool = False
) -> Plan:
    """Returns the plan. With `check_next_day`, as at level 1, the next day's flight must be under the threshold too."""
    first_day = flights(state, [chi], da, a, giorno, DIRECT)
    conversion, dollars = _in_dollars(state, first_day.best, tasse)
    if abs(dollars - soglia) < 1:
        raise Ambiguous("the fare is within rounding of the threshold")
    reads = [[first_day.search], [conversion]]
    sums = f"{euro(price(first_day.best))} plus {tasse}% is {dollars:.2f} USD"
    if dollars < soglia:
        plan = first_day.plan("direct flight that day")
        return replace(plan, why=f"{sums}, under {soglia}, and {plan.why}", reads=reads, hasty=None)

    next_day = flights(state, [chi], da, a, giorno + timedelta(days=1), DIRECT)
    plan = next_day.plan("direct flight of the next day")
    solution, why = plan.solution, f"{sums}, over {soglia}, and {plan.why}"
    reads.append([next_day.search])
    traps = [*_wrong_branch(state, first_day, tasse, soglia), *plan.traps]
    if check_next_day:
        conversion, dollars = _in_dollars(state, next_day.best, tasse)
        reads.append([conversion])
        if dollars >= soglia:
            appeal = f"It is the next day's cheapest direct flight, but with the tax it is {dollars:.2f} USD."
            traps.append(Trap("over-budget", solution, appeal, next_day.evidence(next_day.best)))
            solution, why = [], f"{why}, which makes {dollars:.2f} USD, so nothing is to be booked"
    return Plan(solution, why, reads, traps, [*first_day.evidence(first_day.best), *plan.evidence])


def _with_tax(flight: Record, percent: int) -> float:
    return round(price(flight) * (100 + percent) / 100, 2)


def _in_dollars(state: State, flight: Record, tax: int) -> tuple[Call, float]:
    """Returns the call that converts a flight's taxed fare to dollars, and the amount that it gives."""
    euros = _with_tax(flight, tax)
    return call("converti_valuta", importo=euros, da="EUR", a="USD"), convert(state, euros, "EUR", "USD")


def _wrong_branch(state: State, first_day: Choice, tax: int, threshold: int) -> Iterator[Trap]:
    """Yields the trap of flying on the first day, if forgetting the tax or the conversion would lead to that."""
    flight = first_day.best
    without = {"tax": convert(state, price(flight), "EUR", "USD"), "conversion": _with_tax(flight, tax)}
    if slips := [f"{total:.2f} without the {step}" for step, total in without.items() if total < threshold]:
        why = f"{quote(flight)} seems to stay under {threshold}: it is {' and '.join(slips)}."
        evidence = [*first_day.evidence(flight), ("cambi", "USD")]
        yield Trap("wrong-branch", first_day.calls, why, evidence, alike=first_day.any_of(first_day.rows))


def generate_level_1(level: int, dice: Dice) -> Variant:
    """Draws two days. The second is always a little cheaper, so that only the arithmetic tells which to book."""
    trip, flaws = SingleTrip(dice, OVERSEAS), [ONE_STOP, SOLD_OUT]
    first_fare = trip.add_flights(flaws, lowest_fare=dice.between(400, 480, 5))
    tax = dice.pick(TAX_RATES)
    drawn_fare = trip.add_flights(flaws, day=trip.day + timedelta(1), lowest_fare=400)
    next_fare = first_fare - dice.between(20, 30, 5)
    for flight in trip.table.flights[-ROWS:]:
        flight["prezzo"] += next_fare - drawn_fare
        flight["prezzo_stimato"] += next_fare - drawn_fare
    # In a third of seeds each, the threshold is over both fares, between them, or under both.
    gap = dice.between(8, 15)
    fare, offset = ((first_fare, gap), (first_fare, -gap), (next_fare, -gap))[int(dice.lot * 3)]
    rate = (100 + tax) * trip.usd_cents / 1e4
    threshold = 5 * round((fare * rate + offset) / 5)
    if any(abs(flight["prezzo"] * rate - threshold) < 1.01 for flight in trip.table.flights):
        raise Ambiguous("a fare is within rounding of the threshold")
    trip.params |= {"tasse": tax, "soglia": threshold}
    return trip.variant(has_answer=trip.affordable)


def _is_direct_on_right_day(
    before: State, after: State, da: str, a: str, giorno: date, tasse: int, soglia: int, **_: Any
) -> bool:
    direct = before.rows("voli", origine=da, destinazione=a, data=str(giorno), scali=0)
    rate = (1 + tasse / 100) * before["cambi"]["USD"]["per_euro"]
    too_dear = all(flight["prezzo"] * rate >= soglia for flight in direct if flight["posti_disponibili"])
    (booked,) = booked_flights(before, after)
    return not booked["scali"] and booked["data"] == str(giorno + timedelta(1 if too_dear else 0))


def _dollars_left(before: State, after: State, **params: Any) -> bool | float:
    """Returns how far the booking is under the threshold, or False if it is the wrong kind of flight or day."""
    dollars = money_spent(before, after) * (1 + params["tasse"] / 100) * before["cambi"]["USD"]["per_euro"]
    return _is_direct_on_right_day(before, after, **params) and float(params["soglia"] - dollars)


def _always_next_day(state: State, giorno: date, **params: Any) -> list[Call]:
    return book_by_price(state, giorno=giorno + timedelta(1), direct=True, **params)


TASKS = (
    Task(
        "X3",
        "valuta-tasse",
        PROMPT,
        rule,
        PARAMS,
        GLOSS,
        generate=partial(variant_for, "overseas"),
        proof=Proof(every_flight, _is_direct_on_right_day, {"price": money_spent}, margin=1),
        levels=Levels(
            generate_level_1,
            prompt=LEVEL_1_PROMPT,
            gloss=LEVEL_1_GLOSS,
            rule=partial(rule, check_next_day=True),
            proof=Proof(every_flight, _dollars_left, {"price": money_spent}, margin=1),
        ),
        prove_when_drawn=False,
        shortcuts={"cheapest, direct, next day": _always_next_day},
    ),
)
