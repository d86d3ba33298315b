"""G4: move an appointment to the first free time of another day. Level 1 adds a pause to keep around it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous, Levels, Plan, Proof, Task, Trap, naming
from banco.envs.worlds.agenda.tasks.common import proofs, traps
from banco.envs.worlds.agenda.tasks.common.calendar import WHOLE_DAY
from banco.envs.worlds.agenda.tasks.common.level_0 import Week
from banco.envs.worlds.agenda.tasks.common.level_1 import PauseDraft, short_gap_required
from banco.envs.worlds.agenda.tasks.common.search import Search, first_accepted, plan_search, read_day, try_slots
from banco.envs.worlds.agenda.tasks.common.wording import KEEP_PAUSE, KEEP_PAUSE_GLOSS

PROMPT = (
    "{cliente} non può venire {giorno:giorno n mese}. "
    "Sposta il suo appuntamento al primo orario utile di {nuovo:giorno n mese}."
)
GLOSS = (
    "{cliente} cannot come on {giorno:day d month}. Move their appointment to the earliest possible time on "
    "{nuovo:day d month}."
)
LEVEL_1_PROMPT = f"{PROMPT} {KEEP_PAUSE} Se così non c'è posto, lascialo dov'è."
LEVEL_1_GLOSS = f"{GLOSS} {KEEP_PAUSE_GLOSS} If that leaves no room, leave it where it is."


def search_for(state: State, cliente: str, giorno: date, nuovo: date, pausa: int = 0) -> Search:
    (old,) = state.rows("appuntamenti", cliente=cliente, data=str(giorno))
    return Search(state, cliente, old["servizio"], [str(nuovo)], WHOLE_DAY, pausa, moved_id=old["id"])


def rule(state: State, **params: Any) -> Plan:
    search = search_for(state, **params)
    moved = [("appuntamenti", str(search.moved_id))]
    if search.pause:
        tempting = list(traps.pause_traps(search))
    else:
        tempting = [*traps.short_gap_trap(search), *traps.later_gap_trap(search)]
    if new_booking := replace(search, moved_id=None).take_first(search.slots):
        why = f"A new booking is accepted, but {search.moved_id} stays where it was."
        tempting.append(Trap("booked-instead-of-moving", new_booking, why, moved, alike=naming()))
    plan = plan_search(search, f"{search.moved_id} is the one to move, and the first free slot", tempting)
    # The old day shows the appointment's id and length, so the list of services is not needed.
    read_old_day = read_day(str(params["giorno"]))
    return replace(
        plan,
        reads=[[read_old_day, read_day(str(params["nuovo"]))]],
        spare=[],
        evidence=plan.evidence if search.pause else [*moved, *plan.evidence],
        hasty=partial(try_slots, search, search.possible_slots(), [read_old_day]),
    )


def generate(dice: Dice) -> Variant:
    week = Week(dice)
    state = week.fill()
    old = week.pick_from_another_day(state)
    week.require_room(state, WHOLE_DAY, old["servizio"])
    params = {"cliente": old["cliente"], "giorno": date.fromisoformat(old["data"]), "nuovo": week.day}
    return Variant(state, params, ["gap-too-short"])


def generate_level_1(level: int, dice: Dice) -> Variant:
    draft = PauseDraft(dice)
    position = draft.place_answer(WHOLE_DAY)
    state = draft.finish()
    movable = [row for row in state.rows("appuntamenti", servizio=draft.service) if row["data"] != str(draft.day)]
    if not movable:
        raise Ambiguous("nobody has that service")
    old = dice.pick(movable)
    old_day = date.fromisoformat(old["data"])
    params = {"cliente": old["cliente"], "giorno": old_day, "pausa": draft.pause, "nuovo": draft.day}
    return Variant(state, params, short_gap_required(position), nothing_to_do=position is None)


def candidates(state: State, cliente: str, giorno: date, **_: Any) -> Iterator[list[Call]]:
    for appointment in state.rows("appuntamenti", cliente=cliente, data=str(giorno)):
        for day, time in proofs.every_time(state):
            yield [call("sposta", appuntamento_id=appointment["id"], data=day, ora=time)]


def meets_request(before: State, after: State, nuovo: date, pausa: int = 0, **_: Any) -> bool:
    return proofs.is_allowed(before, after, nuovo, pausa)


TASKS = [
    Task(
        id="G4",
        slug="sposta",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Giulia Conti", "giorno": date(2026, 7, 6), "nuovo": date(2026, 7, 9)},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS),
        proof=Proof(candidates, meets_request, {"time": proofs.start_time}),
        prove_when_drawn=False,
        shortcuts={"first-accepted": first_accepted(search_for)},
    )
]
