"""G6: book the first free time on any morning of the week. Level 1 adds a pause to keep around the appointment."""

from dataclasses import replace
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Plan, Task
from banco.envs.worlds.agenda.state import QUARTER
from banco.envs.worlds.agenda.tasks.common import proofs, traps
from banco.envs.worlds.agenda.tasks.common.calendar import AFTERNOON, MORNING
from banco.envs.worlds.agenda.tasks.common.level_0 import Week
from banco.envs.worlds.agenda.tasks.common.level_1 import PauseDraft, short_gap_required
from banco.envs.worlds.agenda.tasks.common.search import Gap, Search, first_accepted, plan_search
from banco.envs.worlds.agenda.tasks.common.wording import KEEP_PAUSE, KEEP_PAUSE_GLOSS, Service

PROMPT = (
    "Prenota {servizio.un} per {cliente} nella prima mattina della settimana in cui c'è posto, al primo orario libero."
)
GLOSS = (
    "Book a {servizio:words} for {cliente} on the earliest morning of the week on which there is room, at the "
    "earliest available time."
)
LEVEL_1_PROMPT = f"{PROMPT} {KEEP_PAUSE} Se così non c'è posto in nessuna mattina, non prenotare nulla."
LEVEL_1_GLOSS = f"{GLOSS} {KEEP_PAUSE_GLOSS} If that leaves no room on any morning, do not book anything."


def search_for(state: State, cliente: str, servizio: str, pausa: int = 0) -> Search:
    return Search(state, cliente, servizio, list(state["giorni"]), MORNING, pausa)


def rule(state: State, **params: Any) -> Plan:
    search = search_for(state, **params)
    if search.pause:
        tempting = list(traps.pause_traps(search, *traps.other_hours_trap(search, "wrong-band")))
    else:
        sooner = [slot for slot in replace(search, hours=AFTERNOON).slots if slot < search.best_slot()]
        tempting = [
            *traps.wrong_band_trap(search, sooner, "comes sooner and saves reading more days, but it is not a morning"),
            *traps.later_gap_trap(search),
            *traps.short_gap_trap(search),
        ]
    return plan_search(search, "the week's first free morning slot", tempting)


def generate(dice: Dice) -> Variant:
    """Puts the answer on a day from Tuesday on, and fills the mornings before it."""
    week = Week(dice, day_index=1 + int(dice.lot * 4))
    state = week.fill(full_mornings=[day for day in week.days if day < week.day])
    week.require_room(state, MORNING)
    return Variant(state, {"cliente": week.client, "servizio": week.service}, ["gap-too-short"])


def generate_level_1(level: int, dice: Dice) -> Variant:
    """Leaves no room on the mornings before the answer's, or on any morning if there is to be no answer."""
    draft = PauseDraft(dice)
    position = draft.place_answer(MORNING)
    gap_widths = (0, QUARTER, draft.length, draft.length + draft.pause, draft.length + draft.pause)
    for day in draft.days:
        if day < draft.day or (day > draft.day and position is None):
            draft.taken[day] = draft.draw_day_until(MORNING, has_no_room, gap_widths)
    params = {"cliente": draft.names[0], "servizio": draft.service, "pausa": draft.pause}
    return Variant(draft.finish(), params, short_gap_required(position), nothing_to_do=position is None)


def has_no_room(gaps: list[Gap]) -> bool:
    return not any(gap.starts for gap in gaps)


TASKS = [
    Task(
        id="G6",
        slug="scansione-giorni",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Alberto Leone", "servizio": Service("prima_visita")},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS),
        proof=proofs.earliest_booking(until="13:00"),
        prove_when_drawn=False,
        shortcuts={"first-accepted": first_accepted(search_for)},
    )
]
