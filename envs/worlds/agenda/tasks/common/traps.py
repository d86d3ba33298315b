"""The traps of a search for a time. Each function yields its trap only if the book makes it tempting.

At level 0 a trap's explanation cites the gap. At level 1 it cites the slot, since the pause narrows each gap.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from banco.envs.contract.tasks import Trap, naming
from banco.envs.worlds.agenda.tasks.common.calendar import WHOLE_DAY
from banco.envs.worlds.agenda.tasks.common.search import Search, Slot, describe_slot

ArgumentTest = Callable[[Mapping[str, Any]], bool]


def slot_test(test: Callable[[Slot], bool]) -> ArgumentTest:
    """Turns a test of a slot into a trap's `alike`, which tests the arguments of a write."""
    return lambda args: test((str(args["data"]), args["ora"].hour * 60 + args["ora"].minute))


def same_appointment(search: Search, test: Callable[[Slot], bool]) -> ArgumentTest:
    """Returns a `slot_test` that matches only the service or appointment asked for. Another may have another length."""
    is_asked = naming(appuntamento_id=[search.moved_id]) if search.moved_id else naming(servizio=[search.service])
    return lambda args: is_asked(args) and slot_test(test)(args)


def is_worse_slot(search: Search) -> ArgumentTest:
    """Returns an `alike` that matches every free slot but the best."""
    return same_appointment(search, lambda slot: slot in search.slots[1:])


def short_gap_trap(search: Search) -> Iterator[Trap]:
    """Level 0: booking in the first gap, which is too short."""

    def overruns_gap(slot: Slot) -> bool:
        day, start = slot
        return any(on == day and gap.start <= start < gap.end < start + search.length for on, gap in search.gaps)

    best = search.best_slot()
    day, gap = search.gaps[0]
    if (slot := (day, gap.start)) < best:
        why = f"{describe_slot(slot)} is free, but for {gap.width} minutes, not {search.length}."
        evidence = search.touching(day, gap.start, gap.end)
        yield Trap("gap-too-short", [search.take(slot)], why, evidence, alike=same_appointment(search, overruns_gap))


def later_gap_trap(search: Search) -> Iterator[Trap]:
    """Level 0: booking in the second gap that is long enough."""
    best = search.best_slot()
    for day, gap in search.gaps:
        if (slot := (day, gap.start)) > best and gap.starts:
            why = f"{describe_slot(slot)} is accepted, and nothing says that an earlier time was free."
            evidence = search.touching(day, gap.start, gap.end)
            yield Trap("missed-first-slot", [search.take(slot)], why, evidence, alike=is_worse_slot(search))
            return


def wrong_band_trap(search: Search, slots: Sequence[Slot], why: str) -> Iterator[Trap]:
    """Level 0: booking the first of these slots, which are in the wrong half of the day."""
    is_closed = replace(search, hours=WHOLE_DAY).is_outside_hours
    for slot in slots[:1]:
        route, evidence = [search.take(slot)], search.touching(*slot, slot[1])
        alike = slot_test(lambda tried: search.is_outside_hours(tried) and not is_closed(tried))
        yield Trap("wrong-band", route, f"{describe_slot(slot)} {why}.", evidence, alike=alike)


def wrong_slot_trap(search: Search, label: str, slots: Sequence[Slot], why: str) -> Iterator[Trap]:
    """Level 1: taking any of these slots. `why` completes a sentence about the first."""
    for slot in slots[:1]:
        alike = same_appointment(search, slots.__contains__)
        yield Trap(label, [search.take(slot)], f"{describe_slot(slot)} {why}.", search.neighbours(slot), alike=alike)


def other_hours_trap(search: Search, label: str) -> Iterator[Trap]:
    """Level 1: taking a slot that has room, outside the hours that were asked for."""
    outside = [slot for slot in replace(search, hours=WHOLE_DAY).slots if slot not in search.slots]
    return wrong_slot_trap(search, label, outside, "has room, but is not in the hours that were asked for")


def pause_traps(search: Search, *task_traps: Trap) -> Iterator[Trap]:
    """Level 1: ignoring the pause, then the task's own traps, then a gap that is too short and a worse slot."""
    too_close = [slot for slot in search.accepted_slots() if slot not in search.slots]
    why = f"is accepted, but leaves under {search.pause} minutes next to an appointment"
    yield from wrong_slot_trap(search, "no-pause", too_close, why)
    yield from task_traps
    too_short = []
    for day, gap in search.gaps:
        if gap.starts:
            break
        if gap.width < search.length:
            too_short.append((day, gap.start))
    yield from wrong_slot_trap(search, "gap-too-short", too_short, f"is free, but not for {search.length} minutes")
    label, better = ("missed-last-slot", "a later") if search.latest else ("missed-first-slot", "an earlier")
    why = f"is accepted, and nothing says that {better} time had room"
    yield from wrong_slot_trap(search, label, search.slots[1:], why)
