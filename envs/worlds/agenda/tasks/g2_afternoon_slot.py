"""G2: book the first free time of an afternoon. Level 1 adds a pause to keep around the appointment."""

from dataclasses import replace
from datetime import date
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Plan, Task
from banco.envs.worlds.agenda.tasks.common import proofs, traps
from banco.envs.worlds.agenda.tasks.common.calendar import AFTERNOON, MORNING
from banco.envs.worlds.agenda.tasks.common.level_0 import Week
from banco.envs.worlds.agenda.tasks.common.level_1 import PauseDraft
from banco.envs.worlds.agenda.tasks.common.search import Search, first_accepted, plan_search
from banco.envs.worlds.agenda.tasks.common.wording import (
    ELSE_NOTHING,
    ELSE_NOTHING_GLOSS,
    KEEP_PAUSE,
    KEEP_PAUSE_GLOSS,
    Service,
)

PROMPT = "Prenota {servizio.un} per {cliente} {giorno:giorno n mese}, al primo orario libero del pomeriggio."
GLOSS = (
    "Book a {servizio:words} for {cliente} on {giorno:day d month}, at the earliest available time in the afternoon."
)
LEVEL_1_PROMPT = f"{PROMPT} {KEEP_PAUSE} {ELSE_NOTHING}"
LEVEL_1_GLOSS = f"{GLOSS} {KEEP_PAUSE_GLOSS} {ELSE_NOTHING_GLOSS}"


def search_for(state: State, cliente: str, servizio: str, giorno: date, pausa: int = 0) -> Search:
    return Search(state, cliente, servizio, [str(giorno)], AFTERNOON, pausa)


def rule(state: State, **params: Any) -> Plan:
    search = search_for(state, **params)
    if search.pause:
        tempting = list(traps.pause_traps(search, *traps.other_hours_trap(search, "wrong-band")))
    else:
        mornings = replace(search, hours=MORNING).slots
        tempting = [
            *traps.wrong_band_trap(search, mornings, "is the day's first free slot, but it is not in the afternoon"),
            *traps.short_gap_trap(search),
            *traps.later_gap_trap(search),
        ]
    return plan_search(search, "the afternoon's first free slot", tempting)


def generate(dice: Dice) -> Variant:
    week = Week(dice)
    state = week.fill()
    week.require_room(state, AFTERNOON)
    return Variant(state, week.params(), ["gap-too-short"])


def generate_level_1(level: int, dice: Dice) -> Variant:
    draft = PauseDraft(dice)
    position = draft.place_answer(AFTERNOON)
    return Variant(draft.finish(), draft.params(), ["wrong-band"], nothing_to_do=position is None)


TASKS = [
    Task(
        id="G2",
        slug="filtro-fascia",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Lucia Neri", "servizio": Service("trattamento"), "giorno": date(2026, 7, 7)},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS),
        proof=proofs.earliest_booking(since="14:00"),
        prove_when_drawn=False,
        shortcuts={"first-accepted": first_accepted(search_for)},
    )
]
