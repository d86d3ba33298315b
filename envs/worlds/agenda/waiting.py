"""Level 1 of G5: a cancelled appointment goes to the first person on a waiting list who can take it."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Plan, Trap, naming
from banco.envs.worlds.agenda import rules
from banco.envs.worlds.agenda.state import Span, clock, minutes, span

Waiter = tuple[str, str, str]
"""A name, and from and to when they can come."""


class Waiting(tuple[Waiter, ...]):
    @property
    def italian(self) -> str:
        return "; ".join(f"{name}, dalle {since} alle {until}" for name, since, until in self)

    @property
    def english(self) -> str:
        return "; ".join(f"{name}, from {since} to {until}" for name, since, until in self)


def _hand_over(old: Record, heirs: Sequence[Waiter]) -> list[Call]:
    place = {name: old[name] for name in ("servizio", "data", "ora")}
    return [call("annulla", appuntamento_id=old["id"]), *(call("prenota", cliente=h[0], **place) for h in heirs[:1])]


def _free(waiting: Sequence[Waiter], during: Span) -> list[Waiter]:
    return [one for one in waiting if minutes(one[1]) <= during[0] and during[1] <= minutes(one[2])]


def first_who_can(state: State, cliente: str, giorno: date, attesa: Waiting) -> Plan:
    (old,) = state.rows("appuntamenti", cliente=cliente, data=str(giorno))
    start, end = span(state, old)
    able, evidence = _free(attesa, (start, end)), [("appuntamenti", old["id"])]
    solution, during = _hand_over(old, able), f"from {clock(start)} to {clock(end)}"
    unable = [one for one in attesa if one not in able]
    traps = [
        Trap(
            label, _hand_over(old, wrong), why.format(*wrong[0]), evidence, alike=naming(cliente=[w[0] for w in wrong])
        )
        for label, wrong, why in (
            (
                "patient-unavailable",
                _free(unable, (start, start)) + unable,
                f"The booking is accepted, but {{0}} is free from {{1}} to {{2}}, and it runs {during}.",
            ),
            ("jumped-the-queue", able[1:], "{0} can come, but is not the first on the list who can."),
        )
        if wrong
    ]
    for other in rules.substitute(state, cliente, giorno, attesa[0][0]).traps:
        route = [other.route[0], *solution]
        traps.append(Trap(other.label, route, other.why, other.evidence, alike=other.alike))
    heir = f"{able[0][0]} is the first on the list who" if able else "nobody on the list"
    why = f"only {old['id']} goes, and {heir} can stay {during}"
    return Plan(solution, why=why, reads=[[rules.read(old["data"])]], traps=traps, evidence=evidence)


Choice = Callable[[Sequence[Waiter], Span], Sequence[Waiter]]


def _shortcut(
    pick: Choice, state: State, cliente: str, giorno: date, sostituto: str = "", attesa: Sequence[Waiter] = ()
) -> list[Call]:
    (old,) = state.rows("appuntamenti", cliente=cliente, data=str(giorno))
    return _hand_over(old, pick(attesa or [(sostituto, "00:00", "24:00")], span(state, old)))


def _listed(rank: int) -> Choice:
    return lambda waiting, _: waiting[rank:]


_CHOICES: dict[str, Choice] = {
    **{f"listed-{rank + 1}": _listed(rank) for rank in range(5)},
    "only-cancel": lambda waiting, _: [],
    "free-at-the-start": lambda waiting, during: _free(waiting, (during[0], during[0] + 1)),
    "free-at-the-end": lambda waiting, during: _free(waiting, (during[1] - 1, during[1])),
    "free-longest": lambda waiting, _: sorted(waiting, key=lambda one: minutes(one[1]) - minutes(one[2])),
    "free-soonest": lambda waiting, _: sorted(waiting, key=lambda one: one[1]),
    "free-latest": lambda waiting, _: sorted(waiting, key=lambda one: -minutes(one[2])),
    "middle-start": lambda waiting, _: sorted(waiting, key=lambda one: one[1])[len(waiting) // 2 :],
}
SHORTCUTS = {name: partial(_shortcut, pick) for name, pick in _CHOICES.items()}
