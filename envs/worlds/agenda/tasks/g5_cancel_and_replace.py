"""G5: cancel an appointment and give its time to someone else.

Level 0 names that person. At level 1 it is the first on a waiting list who is free for the whole appointment.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Ambiguous, Levels, Plan, Proof, Task, Trap, naming
from banco.envs.worlds.agenda.state import QUARTER, Span, booked, clock, describe_time, minutes, span
from banco.envs.worlds.agenda.tasks.common import proofs
from banco.envs.worlds.agenda.tasks.common.calendar import WHOLE_DAY
from banco.envs.worlds.agenda.tasks.common.level_0 import Week
from banco.envs.worlds.agenda.tasks.common.level_1 import Draft
from banco.envs.worlds.agenda.tasks.common.search import read_day
from banco.envs.worlds.agenda.tasks.common.traps import slot_test

PROMPT = (
    "{cliente} disdice l'appuntamento di {giorno:giorno n mese}. "
    "Annullalo e prenota al suo posto {sostituto}, per lo stesso servizio e alla stessa ora."
)
GLOSS = (
    "{cliente} can no longer make their appointment on {giorno:day d month}. Cancel it and book {sostituto} in their "
    "place, for the same service and at the same time."
)
LEVEL_1_PROMPT = (
    "{cliente} disdice l'appuntamento di {giorno:giorno n mese}. Annullalo e prenota al suo posto, per lo "
    "stesso servizio e alla stessa ora, la prima persona in lista d'attesa che è libera per tutta la durata. "
    "Se nessuno lo è, annullalo soltanto. La lista, in ordine, con le disponibilità: {attesa.italian}."
)
LEVEL_1_GLOSS = (
    "{cliente} can no longer make their appointment on {giorno:day d month}. Cancel it and, for the same service and "
    "at the same time, book the first person on the waiting list who is free for its whole duration. If nobody is, "
    "just cancel it. Here is the list, in order, with each person's availability: {attesa.english}."
)
WAITING_LIST_LENGTH = 5

Patient = tuple[str, str, str]
"""A name, and the times from and until which that person is free."""


class WaitingList(tuple[Patient, ...]):
    """The patients who are waiting, in order, with their wording for the prompt and its gloss."""

    @property
    def italian(self) -> str:
        return "; ".join(f"{name}, dalle {since} alle {until}" for name, since, until in self)

    @property
    def english(self) -> str:
        return "; ".join(f"{name}, from {since} to {until}" for name, since, until in self)


def waiting_list(sostituto: str = "", attesa: Sequence[Patient] = (), **_: Any) -> Sequence[Patient]:
    """Returns the waiting list at either level. At level 0 it holds one person, who is always free."""
    return attesa or [(sostituto, "00:00", "24:00")]


def rule(state: State, cliente: str, giorno: date, **params: Any) -> Plan:
    (old,) = state.rows("appuntamenti", cliente=cliente, data=str(giorno))
    waiting, (start, end) = waiting_list(**params), span(state, old)
    available = free_during(waiting, (start, end))
    if "sostituto" in params:
        outcome = f"{params['sostituto']} takes its {old['servizio']} on {describe_time(old['data'], old['ora'])}"
    else:
        who = f"{available[0][0]} is the first on the list who" if available else "nobody on the list"
        outcome = f"{who} can stay from {clock(start)} to {clock(end)}"
    return Plan(
        hand_over(old, available),
        why=f"only {old['id']} goes, and {outcome}",
        reads=[[read_day(old["data"])]],
        traps=list(traps(state, old, waiting, available)),
        evidence=[("appuntamenti", old["id"])],
    )


def free_during(patients: Sequence[Patient], period: Span) -> list[Patient]:
    start, end = period
    return [(name, since, until) for name, since, until in patients if minutes(since) <= start <= end <= minutes(until)]


def hand_over(old: Record, patients: Sequence[Patient]) -> list[Call]:
    """Returns the calls that cancel an appointment and book the first of the patients, if any, in its place."""
    same_place = {field: old[field] for field in ("servizio", "data", "ora")}
    bookings = [call("prenota", cliente=name, **same_place) for name, _, _ in patients[:1]]
    return [call("annulla", appuntamento_id=old["id"]), *bookings]


def traps(state: State, old: Record, waiting: Sequence[Patient], available: list[Patient]) -> Iterator[Trap]:
    start, end = span(state, old)
    evidence = [("appuntamenti", old["id"])]

    def wrong_patient(label: str, patients: Sequence[Patient], why: str) -> Trap:
        is_patient = naming(cliente=[name for name, *_ in patients])
        is_same_time = slot_test(lambda slot: slot == (old["data"], start))
        route = hand_over(old, patients)
        return Trap(label, route, why, evidence, alike=lambda args: is_patient(args) and is_same_time(args))

    def is_first_still_waiting(now: State) -> bool:
        return not now.rows("appuntamenti", cliente=available[0][0], data=old["data"], ora=old["ora"])

    if unavailable := [patient for patient in waiting if patient not in available]:
        # Someone who is free when the appointment starts is the most tempting.
        unavailable = free_during(unavailable, (start, start)) + unavailable
        name, since, until = unavailable[0]
        why = (
            f"The booking is accepted, but {name} is free from {since} to {until}, "
            f"and it runs from {clock(start)} to {clock(end)}."
        )
        yield wrong_patient("patient-unavailable", unavailable, why)
    if later := available[1:]:
        why = f"{later[0][0]} can come, but is not the first on the list who can."
        yield replace(wrong_patient("jumped-the-queue", later, why), when=is_first_still_waiting)
    for other in [row for row in booked(state, old["data"]) if row is not old][:1]:
        yield Trap(
            "cancelled-another",
            [call("annulla", appuntamento_id=other["id"]), *hand_over(old, available)],
            f"{other['id']} is on the same day, but nobody asked to cancel it.",
            [*evidence, ("appuntamenti", other["id"])],
            alike=naming(appuntamento_id=state["appuntamenti"]),
        )


def generate(dice: Dice) -> Variant:
    week = Week(dice)
    state = week.fill()
    old = week.pick_from_another_day(state)
    week.require_room(state, WHOLE_DAY, old["servizio"])  # the request does not need this, but published seeds do
    params = {"cliente": old["cliente"], "giorno": date.fromisoformat(old["data"]), "sostituto": week.client}
    return Variant(state, params, ["cancelled-another"])


def generate_level_1(level: int, dice: Dice) -> Variant:
    """Draws a waiting list in which those who cannot come miss by a quarter hour or two, at either end."""
    draft = Draft(dice)
    state = draft.finish(names_in_prompt=WAITING_LIST_LENGTH)
    old = dice.pick(state.rows("appuntamenti"))
    start, end = span(state, old)
    opening, closing = WHOLE_DAY[0][0], WHOLE_DAY[-1][1]
    if end - start < 60 or start < opening + 60 or end > closing - 60:
        raise Ambiguous("there is no room for near misses")
    answer = int(dice.lot * (WAITING_LIST_LENGTH + 1))  # past the end of the list, nobody can come
    waiting = []
    for rank, name in enumerate(draft.names[:WAITING_LIST_LENGTH]):
        free_for = end - start + dice.between(0, 60, QUARTER)
        if rank == answer or (rank > answer and dice.chance(40)):
            since = dice.between(end - free_for, start, QUARTER)
        else:
            miss = dice.between(15, 30, QUARTER)
            since = start + miss if dice.chance(50) else end - miss - free_for
        waiting.append((name, clock(since), clock(since + free_for)))
    params = {"cliente": old["cliente"], "giorno": date.fromisoformat(old["data"]), "attesa": WaitingList(waiting)}
    return Variant(state, params, ["cancelled-another"])


def candidates(state: State, giorno: date, **params: Any) -> Iterator[list[Call]]:
    for row in state.rows("appuntamenti", data=str(giorno)):
        cancel = call("annulla", appuntamento_id=row["id"])
        yield [cancel]
        for name, _, _ in waiting_list(**params):
            for service in state["servizi"]:
                yield [cancel, call("prenota", cliente=name, servizio=service, data=row["data"], ora=row["ora"])]


def meets_request(before: State, after: State, cliente: str, **params: Any) -> bool:
    (cancelled,) = (row for key, row in before["appuntamenti"].items() if key not in after["appuntamenti"])
    period = proofs.period_of(before, cancelled)
    available = [
        name
        for name, since, until in waiting_list(**params)
        if proofs.parse_time(since) <= period.start and period.end <= proofs.parse_time(until)
    ]
    bookings = [(row["cliente"], proofs.period_of(after, row)) for row in proofs.new_or_moved(before, after)]
    return cancelled["cliente"] == cliente and bookings == [(name, period) for name in available[:1]]


def book_first_listed(state: State, cliente: str, giorno: date, **params: Any) -> list[Call]:
    (old,) = state.rows("appuntamenti", cliente=cliente, data=str(giorno))
    return hand_over(old, waiting_list(**params))


TASKS = [
    Task(
        id="G5",
        slug="annulla-e-sostituisci",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"cliente": "Marco Fontana", "giorno": date(2026, 7, 7), "sostituto": "Teresa Vitale"},
        rule=rule,
        generate=generate,
        levels=Levels(generate_level_1, prompt=LEVEL_1_PROMPT, gloss=LEVEL_1_GLOSS),
        proof=Proof(candidates, meets_request),
        prove_when_drawn=False,
        shortcuts={"listed-1": book_first_listed},
    )
]
