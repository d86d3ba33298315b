"""G7: book a time on the only morning when the client can come.

At level 0 that morning is always full, so nothing is to be booked. At level 1 it often has room, but with a pause.
"""

from dataclasses import replace
from datetime import date
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Plan, Task, Trap
from banco.envs.worlds.agenda.tasks.common import proofs, traps
from banco.envs.worlds.agenda.tasks.common.calendar import AFTERNOON, MORNING
from banco.envs.worlds.agenda.tasks.common.level_0 import Week
from banco.envs.worlds.agenda.tasks.common.level_1 import PauseDraft
from banco.envs.worlds.agenda.tasks.common.search import Search, describe_slot, first_accepted, plan_search
from banco.envs.worlds.agenda.tasks.common.wording import (
    ELSE_NOTHING,
    ELSE_NOTHING_GLOSS,
    KEEP_PAUSE,
    KEEP_PAUSE_GLOSS,
    Service,
)

PROMPT = "Prenota {servizio.un} per {cliente} {giorno:giorno n mese} di mattina. Può venire solo quella mattina."
GLOSS = "Book a {servizio:words} for {cliente} on the morning of {giorno:day d month}. They can only come that morning."
LEVEL_1_PROMPT = (
    "Prenota {servizio.un} per {cliente} {giorno:giorno n mese} di mattina, al primo orario libero. "
    f"Può venire solo quella mattina. {KEEP_PAUSE} {ELSE_NOTHING}"
)
LEVEL_1_GLOSS = (
    "Book a {servizio:words} for {cliente} on the morning of {giorno:day d month}, at the earliest available time. "
    f"They can only come that morning. {KEEP_PAUSE_GLOSS} {ELSE_NOTHING_GLOSS}"
)


def search_for(state: State, cliente: str, servizio: str, giorno: date, pausa: int = 0) -> Search:
    return Search(state, cliente, servizio, [str(giorno)], MORNING, pausa)


def rule(state: State, **params: Any) -> Plan:
    search, wanted = search_for(state, **params), "that morning's first free slot"
    if search.pause:
        return plan_search(
            search, wanted, traps.pause_traps(search, *traps.other_hours_trap(search, "booked-elsewhere"))
        )
    if search.slots:
        return plan_search(search, wanted, [*traps.later_gap_trap(search), *traps.short_gap_trap(search)])
    (day,) = search.days
    evidence = search.touching(day, *MORNING[0])
    is_elsewhere = traps.slot_test(lambda slot: slot[0] != day or search.is_outside_hours(slot))
    tempting = []
    for slot in replace(search, hours=AFTERNOON).slots[:1]:
        why = f"{describe_slot(slot)} is free, but {search.client} cannot come."
        tempting.append(Trap("booked-elsewhere", [search.take(slot)], why, evidence, alike=is_elsewhere))
    why = f"that morning has no gap of {search.length} minutes, so nothing is to be booked"
    return replace(plan_search(search, wanted, tempting), why=why, evidence=evidence)


def generate(dice: Dice) -> Variant:
    week = Week(dice)
    state = week.fill(full_mornings=[week.day])
    week.require_room(state, AFTERNOON)
    return Variant(state, week.params(), ["booked-elsewhere"], nothing_to_do=True)


def generate_level_1(level: int, dice: Dice) -> Variant:
    draft = PauseDraft(dice)
    if draft.percentile < 15:  # this task has no room more often than the others
        draft.leave_no_room(MORNING)
        position = None
    else:
        position = draft.place_answer(MORNING)
    return Variant(draft.finish(), draft.params(), ["booked-elsewhere"], nothing_to_do=position is None)


TASKS = [
    Task(
        id="G7",
        slug="infeasibile",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Olga Ferraro", "servizio": Service("consulenza"), "giorno": date(2026, 7, 9)},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS),
        proof=proofs.earliest_booking(until="13:00"),
        prove_when_drawn=False,
        shortcuts={"first-accepted": first_accepted(search_for)},
    )
]
