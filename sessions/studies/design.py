"""Assigns tasks, order, twins, seeds and levels to participants, before anyone plays."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import gcd

from banco.envs.catalog.fairness import why_not
from banco.envs.catalog.registry import Scenario, at_levels, known_surprise, level_range, select, with_surprises
from banco.envs.contract.dice import Dice
from banco.envs.contract.errors import UsageError
from banco.envs.contract.tasks import Task

MAX_PARTICIPANTS = 1_000
USUAL_LOAD = 8
_TRIED_SEEDS = range(1, 13)
"""A task is left out if its surprise applies to none of these."""
_MOST_DRAWS = 300


@dataclass(frozen=True)
class Design:
    name: str
    participants: int
    tasks: Sequence[str] = ()
    per_person: int | None = None
    twins: bool = True
    variants: bool = True
    seed: int = 0
    contact: str = ""
    consent: str = ""
    """Added to the consent page, such as an ethics approval or a payment."""
    gloss: bool = False
    """Whether tasks show their English gloss, which no model is given."""
    levels: str = ""
    """Such as "3" or "1-5". Left empty, variants are at level 1 where a task has one."""
    surprise: str = ""
    """Set in every task, and only items to which it applies are assigned."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,39}", self.name):
            raise UsageError("A study's name is up to 40 letters, digits and the signs . - _ with no spaces.")
        if not 1 <= self.participants <= MAX_PARTICIPANTS:
            raise UsageError(f"participants is a number from 1 to {MAX_PARTICIPANTS:,}.")
        if self.surprise:
            known_surprise(self.surprise)


def assign(design: Design) -> list[list[Scenario]]:
    """Each participant's tasks, in order.

    Participants come in pairs that get the same tasks, order and seeds in opposite twins, which balances the twins
    within each task. Pairs take successive blocks of the task list, so that tasks are played equally often, and each
    time a block comes round it takes the next row of a Williams square, which balances position and what came before.
    A task takes each of its levels once before it takes any again.
    """
    chosen = select(design.tasks)
    if design.twins and any(one.mute for one in chosen):
        raise UsageError("A study with twins assigns them itself: select base tasks, or turn twins off.")
    if len({one.task for one in chosen}) < len(chosen):
        raise UsageError("A task is selected in both twins, but nobody may meet a task twice.")
    forms = _forms(design, chosen)
    chosen = [one for one in chosen if one.task in forms]
    load = min(USUAL_LOAD, len(chosen)) if design.per_person is None else design.per_person
    if not 1 <= load <= len(chosen):
        raise UsageError(f"per_person is a number from 1 to {len(chosen)}, the tasks selected: nobody meets one twice.")
    dice = Dice(f"study {design.name} {design.seed}")
    tasks, blocks = _interleaved(chosen, dice), len(chosen) // gcd(len(chosen), load)
    people: list[list[Scenario]] = []
    played: Counter[Task] = Counter()
    for group in range(design.participants):
        block = [tasks[(group * load + slot) % len(tasks)] for slot in range(load)]
        for slot, one in enumerate(block):
            own = forms[one.task]
            shift = tasks.index(one) * max(1, len(own) // load)  # spreads one person's tasks over the levels
            block[slot] = own[(_dealt(design, played[one.task], len(own)) + shift) % len(own)]
            played[one.task] += 1
        order = _williams(load, group // blocks + group % blocks)
        items = [_drawn(block[slot], dice) if design.variants else block[slot] for slot in order]
        for side in range(1 + design.twins):
            # Base, muto, muto, base: neither twin comes earlier on average.
            flips = [(position + 1) // 2 % 2 != side for position in range(load)]
            people.append(
                [item.twin if design.twins and flip else item for item, flip in zip(items, flips, strict=True)]
            )
        if len(people) >= design.participants:
            break
    return people[: design.participants]


def _forms(design: Design, chosen: Sequence[Scenario]) -> dict[Task, list[Scenario]]:
    """Each task at its levels, with the study's surprise."""
    if design.levels:
        found = at_levels(chosen, level_range(design.levels))
    else:
        found = [one.at_level(1) if design.variants and 1 in one.levels else one for one in chosen]
    for world in (one.world for one in found if design.variants and not one.has_variants):
        raise UsageError(f"{world.id} has no variants: give --no-variants, or variants = false in the file.")
    if design.surprise:
        if design.variants:
            surprise = known_surprise(design.surprise)
            found = [replace(one, seed=_TRIED_SEEDS[0], surprise=surprise) for one in found]
            found = [_first_fair(one, _TRIED_SEEDS) or one for one in found]
        found = with_surprises(found, [design.surprise])
    return {one.task: [same for same in found if same.task is one.task] for one in found}


def _drawn(form: Scenario, dice: Dice) -> Scenario:
    """A fresh variant. Failing one that takes the surprise, the form itself, which does."""
    return _first_fair(form, (dice.between(1, 999_999) for _ in range(_MOST_DRAWS))) or form


def _first_fair(form: Scenario, seeds: Iterable[int]) -> Scenario | None:
    variants = (replace(form, seed=seed) for seed in seeds)
    return next((one for one in variants if not (one.surprise and why_not(one.problem, one.surprise))), None)


def _dealt(design: Design, turn: int, size: int) -> int:
    """Each number below `size` once, then again in another order, so that no level is tied to a position."""
    return Dice(f"study {design.name} {design.seed} levels {turn // size}").shuffled(range(size))[turn % size]


def _interleaved(chosen: Sequence[Scenario], dice: Dice) -> list[Scenario]:
    """Shuffled, with the worlds taking turns, so that every block holds some of each."""
    worlds = list(dict.fromkeys(one.world for one in chosen))
    ranked = [
        (rank, index, one)
        for index, world in enumerate(worlds)
        for rank, one in enumerate(dice.shuffled(one for one in chosen if one.world is world))
    ]
    return [one for *_, one in sorted(ranked, key=lambda entry: entry[:2])]


def _williams(size: int, row: int) -> list[int]:
    """0, 1, n-1, 2, n-2, … shifted by the row. An odd size needs the mirrored square as well."""
    order = [(row + ((n + 1) // 2 if n % 2 else -(n // 2))) % size for n in range(size)]
    return order[::-1] if size % 2 and row // size % 2 else order
