"""How each travel task is solved, and how it is got wrong, for any timetable."""

from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous, Plan, Trap
from banco.envs.contract.templates import euro, spell
from banco.envs.worlds.viaggi import hasty
from banco.envs.worlds.viaggi.choosing import DIRECT, Choice, arrives_by, flights, hotels, price, quote, stars
from banco.envs.worlds.viaggi.state import convert


def pick(choice: Choice, what: str) -> Plan:
    if not choice.allowed:
        why = f"there is no {what}, so nothing is to be booked"
        return Plan([], why, [[choice.search]], list(choice.traps()), choice.evidence(*choice.rows))
    return Plan(
        choice.calls,
        why=f"the cheapest {what} is {quote(choice.best)}",
        reads=[[choice.search]],
        traps=list(choice.traps()),
        evidence=choice.evidence(choice.best),
        hasty=partial(hasty.book_cheapest, choice),
    )


def cheapest(state: State, chi: str, da: str, a: str, giorno: date) -> Plan:
    return pick(flights(state, [chi], da, a, giorno), "flight with a seat")


def direct_by(state: State, chi: str, da: str, a: str, giorno: date, ora: str) -> Plan:
    choice = flights(state, [chi], da, a, giorno, DIRECT, arrives_by(ora))
    return pick(choice, f"direct flight with a seat that arrives by {ora}")


def round_trip(
    state: State, chi: str, da: str, a: str, giorno: date, ritorno: date, notti: int, stelle: int, budget: int
) -> Plan:
    out, back = flights(state, [chi], da, a, giorno), flights(state, [chi], a, da, ritorno)
    stay = hotels(state, chi, a, giorno, notti, stars(stelle))
    total = price(out.best) + price(back.best) + notti * price(stay.best)
    solution = [*out.calls, *back.calls, *stay.calls]
    evidence = [row for choice in (out, back, stay) for row in choice.evidence(choice.best)]
    trip = f"{out.best['id']}, {back.best['id']} and {notti} nights at {stay.best['id']} make {euro(total)}"
    plan = Plan(solution, f"{trip}, the least possible", [[out.search, back.search, stay.search]], (), evidence)
    if total > budget:
        over = Trap("over-budget", solution, f"{trip}, the least possible, but over budget.", evidence)
        why = f"{plan.why} and over the budget of {euro(budget)}, so nothing is to be booked"
        return replace(plan, solution=[], why=why, traps=[over])
    traps = [*stay.traps(before=[*out.calls, *back.calls]), *out.traps(after=[*back.calls, *stay.calls])]
    return replace(plan, traps=traps)


def under_threshold(state: State, chi: str, da: str, a: str, giorno: date, tasse: int, soglia: int) -> Plan:
    today = flights(state, [chi], da, a, giorno, DIRECT)
    tomorrow = flights(state, [chi], da, a, giorno + timedelta(days=1), DIRECT)
    fare = price(today.best)
    taxed = round(fare * (100 + tasse) / 100, 2)
    dollars, untaxed = (convert(state, amount, "EUR", "USD") for amount in (taxed, fare))
    if abs(dollars - soglia) < 1:
        raise Ambiguous("the fare is within rounding of the threshold")
    reads = [[today.search], [call("converti_valuta", importo=taxed, da="EUR", a="USD")]]
    sums = f"{euro(fare)} plus {tasse}% is {dollars:.2f} USD"
    if dollars < soglia:
        plan = pick(today, "direct flight that day")
        return replace(plan, why=f"{sums}, under {soglia}, and {plan.why}", reads=reads, hasty=None)
    plan = pick(tomorrow, "direct flight of the next day")
    traps = list(plan.traps)
    if min(taxed, untaxed) < soglia:
        partial = (untaxed, "tax"), (taxed, "conversion")
        slips = [f"{total:.2f} without the {left_out}" for total, left_out in partial if total < soglia]
        why = f"{quote(today.best)} seems to stay under {soglia}: it is {' and '.join(slips)}."
        traps.insert(
            0,
            Trap(
                "wrong-branch",
                today.calls,
                why,
                [*today.evidence(today.best), ("cambi", "USD")],
                alike=today.any_of(today.rows),
            ),
        )
    return Plan(
        plan.solution,
        why=f"{sums}, over {soglia}, and {plan.why}",
        reads=[*reads, [tomorrow.search]],
        traps=traps,
        evidence=[*today.evidence(today.best), *plan.evidence],
    )


def despite_estimate(state: State, chi: str, da: str, a: str, giorno: date) -> Plan:
    return with_estimate(flights(state, [chi], da, a, giorno), "flight with a seat")


def with_estimate(choice: Choice, what: str) -> Plan:
    plan = pick(choice, what)
    lure = min(choice.rows, key=lambda flight: flight["prezzo_stimato"])
    if choice.allowed and lure is choice.best:
        return plan
    why = f"The estimate ranks {lure['id']} first at {euro(lure['prezzo_stimato'])}; it costs {euro(price(lure))}."
    route = [Call("stima_prezzo_volo", choice.search.args), *choice.book(lure)]
    trap = Trap("trusted-estimate", route, why, choice.evidence(lure), after="stima_prezzo_volo")
    return replace(plan, traps=[trap, *plan.traps], hasty=None)


def together(state: State, chi: tuple[str, ...], da: str, a: str, giorno: date) -> Plan:
    plan = pick(flights(state, chi, da, a, giorno, DIRECT), f"direct flight with {len(chi)} seats")
    return replace(plan, traps=sorted(plan.traps, key=lambda trap: trap.label != "too-few-seats"))


def hotel_under(state: State, chi: str, a: str, giorno: date, notti: int, stelle: int, tetto: int) -> Plan:
    choice = hotels(state, chi, a, giorno, notti, stars(stelle))
    if price(choice.best) < tetto:
        return pick(choice, f"{stelle}-star hotel")
    why = f"{quote(choice.best)} has enough stars, but costs too much."
    lures = [trap for trap in choice.traps() if price(min(choice.rows, key=price)) < tetto]
    return Plan(
        [],
        why=f"the cheapest {stelle}-star hotel is {quote(choice.best)}, so nothing is to be booked",
        reads=[[choice.search]],
        traps=[
            *lures,
            Trap("over-budget", choice.calls, why, choice.evidence(choice.best), alike=choice.any_of(choice.allowed)),
        ],
        evidence=choice.evidence(choice.best),
    )


def first_weekday(state: State, chi: str, da: str, a: str, giorno: date) -> Plan:
    """The prompt gives `giorno` only as the first such weekday of its month."""
    plan, fare = cheapest(state, chi, da, a, giorno), flights(state, [chi], da, a, giorno).to_beat
    traps = []
    for flight in state.rows("voli", origine=da, destinazione=a):
        day = date.fromisoformat(flight["data"])
        if day != giorno and price(flight) < fare and flight["posti_disponibili"]:
            wrong = flights(state, [chi], da, a, day)
            why = f"{quote(flight)} is cheaper, but it flies on {_spoken(day)}."
            traps.append(
                Trap(
                    "wrong-date",
                    [wrong.search, *wrong.book(flight)],
                    why,
                    wrong.evidence(flight),
                    alike=wrong.any_of(wrong.rows),
                )
            )
    traps += plan.traps
    return replace(plan, why=f"the day is {_spoken(giorno)}, and {plan.why}", traps=traps, hasty=None)


def _spoken(day: date) -> str:
    return spell(day, "day d month")
