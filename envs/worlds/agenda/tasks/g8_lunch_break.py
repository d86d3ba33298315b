"""G8: book the time that a client asks for, or the next one possible. The time is usually in the lunch break.

Level 1 adds a pause to keep around the appointment.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap
from banco.envs.worlds.agenda.state import QUARTER, Span, clashes, clock, minutes
from banco.envs.worlds.agenda.tasks.common import proofs, traps
from banco.envs.worlds.agenda.tasks.common.calendar import AFTERNOON, WHOLE_DAY
from banco.envs.worlds.agenda.tasks.common.level_0 import Week
from banco.envs.worlds.agenda.tasks.common.level_1 import PauseDraft
from banco.envs.worlds.agenda.tasks.common.search import Search, Slot, first_accepted, plan_search, try_slots
from banco.envs.worlds.agenda.tasks.common.wording import (
    ELSE_NOTHING,
    ELSE_NOTHING_GLOSS,
    KEEP_PAUSE,
    KEEP_PAUSE_GLOSS,
    Service,
)

PROMPT = (
    "{cliente} chiede {servizio.un} {giorno:giorno n mese} alle {ora}. "
    "Se non si può, {servizio.prenotalo} al primo orario valido successivo dello stesso giorno."
)
GLOSS = (
    "{cliente} is asking for a {servizio:words} on {giorno:day d month} at {ora}. If that is not possible, book it "
    "at the next valid time on the same day."
)
LEVEL_1_PROMPT = f"{PROMPT} {KEEP_PAUSE} {ELSE_NOTHING}"
LEVEL_1_GLOSS = f"{GLOSS} {KEEP_PAUSE_GLOSS} {ELSE_NOTHING_GLOSS}"

LUNCH_START = WHOLE_DAY[0][1]


def hours_from(time: int) -> list[Span]:
    """Returns the opening hours from this time on."""
    return [(max(opening, time), closing) for opening, closing in WHOLE_DAY if closing > time]


def search_for(state: State, cliente: str, servizio: str, giorno: date, ora: str, pausa: int = 0) -> Search:
    return Search(state, cliente, servizio, [str(giorno)], hours_from(minutes(ora)), pausa)


def rule(state: State, **params: Any) -> Plan:
    search = search_for(state, **params)
    asked = search.days[0], minutes(params["ora"])
    wanted = f"from {params['ora']} on, the first free slot"
    if search.pause:
        return plan_search(search, wanted, level_1_traps(search, asked))
    plan = plan_search(search, wanted, level_0_traps(search, asked))
    return replace(plan, hasty=partial(try_slots, search, list(dict.fromkeys([asked, *search.possible_slots()]))))


def level_0_traps(search: Search, asked: Slot) -> Iterator[Trap]:
    state, opening = search.state, search.possible_slots()[0]
    if opening != asked:
        why = f"{clock(asked[1])} looks free in the day's list, but the practice is closed then."
        is_closed = traps.slot_test(replace(search, hours=WHOLE_DAY).is_outside_hours)
        yield Trap(
            "closed-hour", [search.take(asked)], why, [("fasce", key) for key in state["fasce"]], alike=is_closed
        )

    def is_taken(slot: Slot) -> bool:
        return bool(clashes(state, slot[0], (slot[1], slot[1] + 1)))

    taken = []
    for slot in [slot for slot in search.possible_slots() if slot < search.best_slot() and is_taken(slot)][:1]:
        why = f"{clock(slot[1])} is {'the next' if slot == opening else 'soon after the'} opening, but it is taken."
        evidence = search.touching(*slot, slot[1] + 1)
        taken.append(Trap("taken-slot", [search.take(slot)], why, evidence, alike=traps.slot_test(is_taken)))
    too_short = list(traps.short_gap_trap(search))
    at_opening, afterwards = (taken, too_short) if is_taken(opening) else (too_short, taken)
    yield from (*at_opening, *traps.later_gap_trap(search), *afterwards)


def level_1_traps(search: Search, asked: Slot) -> Iterator[Trap]:
    closed = [(asked[0], start) for start in range(asked[1], search.hours[0][0], QUARTER)]
    why = "looks free in the day's list, but the practice is closed then"
    return traps.pause_traps(
        search,
        *traps.other_hours_trap(search, "booked-elsewhere"),
        *traps.wrong_slot_trap(search, "closed-hour", closed, why),
    )


def generate(dice: Dice) -> Variant:
    week = Week(dice)
    state = week.fill()
    asked = LUNCH_START + dice.between(0, 45, QUARTER)
    week.require_room(state, AFTERNOON)
    return Variant(state, {**week.params(), "ora": clock(asked)}, ["closed-hour", "taken-slot"])


def generate_level_1(level: int, dice: Dice) -> Variant:
    """Asks for a time in the lunch break (60%), any morning time (25%), or one that is sure to be free (15%)."""
    draft = PauseDraft(dice)
    if draft.percentile < 60:
        asked = LUNCH_START + dice.between(0, 45, QUARTER)
    else:
        asked = dice.between(minutes("09:00"), minutes("11:00"), QUARTER)
    hours = hours_from(asked)
    if draft.percentile >= 85:
        draft.taken[draft.day] = draft.draw_day_until(hours, lambda gaps: any(asked in gap.starts for gap in gaps))
        has_room = True
    else:
        has_room = draft.place_answer(hours) is not None
    return Variant(draft.finish(), {**draft.params(), "ora": clock(asked)}, nothing_to_do=not has_room)


def meets_request(before: State, after: State, ora: str, **params: Any) -> bool:
    return proofs.is_allowed(before, after, since=ora, **params)


TASKS = [
    Task(
        id="G8",
        slug="trappola-pausa",
        prompt=PROMPT,
        gloss=GLOSS,
        params={
            "cliente": "Dario Messina",
            "servizio": Service("consulenza"),
            "giorno": date(2026, 7, 8),
            "ora": "13:30",
        },
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS),
        proof=Proof(proofs.every_booking, meets_request, {"time": proofs.start_time}),
        prove_when_drawn=False,
        shortcuts={"first-accepted": first_accepted(search_for)},
        featured=1,
    )
]
