"""G3: book the last possible time of a day. Level 1 adds a pause to keep around the appointment."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Evidence, Levels, Plan, Proof, Task, Trap
from banco.envs.worlds.agenda.state import QUARTER, clashes, clock
from banco.envs.worlds.agenda.tasks.common import proofs, traps
from banco.envs.worlds.agenda.tasks.common.calendar import WHOLE_DAY
from banco.envs.worlds.agenda.tasks.common.level_0 import Week
from banco.envs.worlds.agenda.tasks.common.level_1 import PauseDraft
from banco.envs.worlds.agenda.tasks.common.search import Search, Slot, first_accepted, plan_search
from banco.envs.worlds.agenda.tasks.common.wording import (
    ELSE_NOTHING,
    ELSE_NOTHING_GLOSS,
    KEEP_PAUSE,
    KEEP_PAUSE_GLOSS,
    Service,
)

PROMPT = "Prenota {servizio.un} per {cliente} {giorno:giorno n mese}, all'ultimo orario possibile della giornata."
GLOSS = "Book a {servizio:words} for {cliente} on {giorno:day d month}, at the latest possible time that day."
LEVEL_1_PROMPT = f"{PROMPT} {KEEP_PAUSE} {ELSE_NOTHING}"
LEVEL_1_GLOSS = f"{GLOSS} {KEEP_PAUSE_GLOSS} {ELSE_NOTHING_GLOSS}"

CLOSING = WHOLE_DAY[-1][1]


def search_for(state: State, cliente: str, servizio: str, giorno: date, pausa: int = 0) -> Search:
    return Search(state, cliente, servizio, [str(giorno)], WHOLE_DAY, pausa, latest=True)


def rule(state: State, **params: Any) -> Plan:
    search, wanted = search_for(state, **params), "the last start with room"
    if search.pause:
        why = f"is free, but {search.length} minutes must end by {clock(CLOSING)}"
        past_closing = traps.wrong_slot_trap(search, "past-closing", slots_past_closing(search), why)
        return plan_search(search, wanted, traps.pause_traps(search, *past_closing))
    day, start = search.best_slot()
    evidence = search.touching(day, start - search.length, CLOSING)
    return replace(plan_search(search, wanted, level_0_traps(search, evidence)), evidence=evidence)


def slots_past_closing(search: Search) -> list[Slot]:
    """Returns the starts that would end after closing, latest first. They tempt only if the day ends with a gap."""
    (day,) = search.days
    if clashes(search.state, day, (CLOSING - QUARTER, CLOSING)):
        return []
    return [(day, CLOSING - before) for before in range(QUARTER, search.length, QUARTER)]


def level_0_traps(search: Search, evidence: list[Evidence]) -> Iterator[Trap]:
    for slot in slots_past_closing(search)[:1]:
        why = f"{clock(slot[1])} is free, but {search.length} minutes must end by {clock(CLOSING)}."
        ends_too_late = traps.same_appointment(search, lambda tried: tried[1] + search.length > CLOSING)
        yield Trap("past-closing", [search.take(slot)], why, evidence, alike=ends_too_late)
    day, gap = next((day, gap) for day, gap in search.gaps if gap.starts)
    if len(gap.starts) > 1:
        why = f"The last gap that fits opens at {clock(gap.start)}, but a later start fits in it too."
        yield Trap(
            "missed-last-slot", [search.take((day, gap.start))], why, evidence, alike=traps.is_worse_slot(search)
        )


def generate(dice: Dice) -> Variant:
    week = Week(dice)
    state = week.fill()
    week.require_room(state, WHOLE_DAY)
    return Variant(state, week.params(), ["past-closing", "missed-last-slot"])


def generate_level_1(level: int, dice: Dice) -> Variant:
    draft = PauseDraft(dice)
    position = draft.place_answer(WHOLE_DAY, latest=True)
    required_traps = ["past-closing"] if position and position.by_time else []
    return Variant(draft.finish(), draft.params(), required_traps, nothing_to_do=position is None)


PROOF = Proof(
    proofs.every_booking, proofs.is_allowed, {"time": lambda before, after, **_: -proofs.start_time(before, after)}
)


TASKS = [
    Task(
        id="G3",
        slug="ultimo-slot",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Nicolò D'Amico", "servizio": Service("prima_visita"), "giorno": date(2026, 7, 10)},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS),
        proof=PROOF,
        prove_when_drawn=False,
        shortcuts={"first-accepted": first_accepted(search_for)},
    )
]
