"""G1: book the first free time of a day. Level 1 adds a pause to keep around the appointment."""

from datetime import date
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Plan, Task
from banco.envs.worlds.agenda.tasks.common import proofs, traps
from banco.envs.worlds.agenda.tasks.common.calendar import WHOLE_DAY
from banco.envs.worlds.agenda.tasks.common.level_0 import Week
from banco.envs.worlds.agenda.tasks.common.level_1 import PauseDraft, short_gap_required
from banco.envs.worlds.agenda.tasks.common.search import Search, first_accepted, plan_search
from banco.envs.worlds.agenda.tasks.common.wording import (
    ELSE_NOTHING,
    ELSE_NOTHING_GLOSS,
    KEEP_PAUSE,
    KEEP_PAUSE_GLOSS,
    Service,
)

PROMPT = "Prenota {servizio.un} per {cliente} {giorno:giorno n mese}, al primo orario libero della giornata."
GLOSS = "Book a {servizio:words} for {cliente} on {giorno:day d month}, at the earliest available time that day."
LEVEL_1_PROMPT = f"{PROMPT} {KEEP_PAUSE} {ELSE_NOTHING}"
LEVEL_1_GLOSS = f"{GLOSS} {KEEP_PAUSE_GLOSS} {ELSE_NOTHING_GLOSS}"


def search_for(state: State, cliente: str, servizio: str, giorno: date, pausa: int = 0) -> Search:
    return Search(state, cliente, servizio, [str(giorno)], WHOLE_DAY, pausa)


def rule(state: State, **params: Any) -> Plan:
    search = search_for(state, **params)
    if search.pause:
        tempting = list(traps.pause_traps(search))
    else:
        tempting = [*traps.short_gap_trap(search), *traps.later_gap_trap(search)]
    return plan_search(search, "the day's first free slot", tempting)


def generate(dice: Dice) -> Variant:
    week = Week(dice)
    state = week.fill()
    week.require_room(state, WHOLE_DAY)
    return Variant(state, week.params(), ["gap-too-short"])


def generate_level_1(level: int, dice: Dice) -> Variant:
    draft = PauseDraft(dice)
    position = draft.place_answer(WHOLE_DAY)
    return Variant(draft.finish(), draft.params(), short_gap_required(position), nothing_to_do=position is None)


TASKS = [
    Task(
        id="G1",
        slug="primo-slot",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Mario Bianchi", "servizio": Service("consulenza"), "giorno": date(2026, 7, 6)},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS),
        proof=proofs.earliest_booking(),
        prove_when_drawn=False,
        shortcuts={"first-accepted": first_accepted(search_for)},
        featured_surprise="stale",
    )
]
