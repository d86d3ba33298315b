"""Compares side B with side A, on the items that both played."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import unified_diff
from functools import cached_property
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple

from banco.envs.catalog.item import Item, feedback_name
from banco.envs.contract.errors import BancoError, UsageError
from banco.envs.contract.results import LANGUAGE_NAMES
from banco.envs.contract.surprises import Surprise
from banco.graders.statistics.intervals import Count, Difference
from banco.sessions.core.log_json import fields_of
from banco.sessions.reports import figures
from banco.sessions.reports.contrast import Contrast, Sides, contrast, count
from banco.sessions.reports.grouping import grouped, levels_in, task_and_level_of
from banco.sessions.reports.outcome_groups import OutcomeGroup, members, size
from banco.sessions.reports.sides import Side, sides
from banco.sessions.reports.treatments import in_italian, treatment_of
from banco.sessions.reports.versions import other_versions, shared_versions
from banco.sessions.store.database import Store

MARGIN = 0.05
"""The default for a difference too small to matter."""
_MAX_TASKS_NAMED = 50
_EXIT_NO_LOSS, _EXIT_WORSE, _EXIT_UNCLEAR = 0, 3, 4


class Flip(NamedTuple):
    """A task whose rate changed at one level, with a session of each side that shows the change."""

    env: str
    task: str
    rate_a: float
    rate_b: float
    sessions: tuple[str, str]
    level: int
    surprise: Surprise | None
    twin: str
    """The amount of feedback that A had, as lists name it."""
    counts: tuple[Count, Count]
    """The passes and tries of A and of B, over all the seeds."""

    @property
    def is_loss(self) -> bool:
        return self.rate_b < self.rate_a

    @property
    def failure(self) -> str:
        """The id of the one of `sessions` that failed."""
        return self.sessions[self.is_loss]


class Means(NamedTuple):
    """Means for one session of a side, weighed as the pass rate is."""

    cost_usd: float | None
    tokens: float | None
    turns: float
    labels: dict[str, float]
    """The share of sessions that have each label."""


@dataclass(frozen=True)
class Comparison:
    """The result of comparing B with A."""

    a: Side
    b: Side
    contrast: Contrast
    margin: float
    flips: list[Flip]
    """The largest change first, and a loss before an equal gain."""
    ungraded_items: Sequence[Item]
    """The items that A attempted, and that lack a grade on either side."""
    outdated_items: Sequence[Item]
    """The items that A played only on a withdrawn draw, or in another version of the problem."""
    set_apart_items: Sequence[Item]
    """The items that A attempted in another language or with other feedback, unless the names ask about those."""
    bounds: tuple[Difference, Difference] | None
    """If grades are missing: the difference had they all gone against B, and had they all gone against A."""

    @property
    def sides(self) -> dict[str, Side]:
        return {"A": self.a, "B": self.b}

    @property
    def not_compared(self) -> list[Item]:
        return [*self.ungraded_items, *self.outdated_items, *self.set_apart_items]

    @property
    def verdict(self) -> str:
        """The verdict on what was compared. It is `unclear` unless it would hold whatever the missing grades were."""
        verdict = self.contrast.difference.verdict(self.margin)
        deleted = {"better": [self.b], "worse": [self.a]}.get(verdict, [self.a, self.b])
        if (verdict == "same" and self.not_compared) or any(side.player.deleted for side in deleted):
            return "unclear"
        return verdict if all(bound.verdict(self.margin) == verdict for bound in self.bounds or ()) else "unclear"

    @property
    def rules_out_loss(self) -> bool:
        """Whether B is at most the margin below A on all that A attempted, even if the missing grades go against B."""
        differences = (self.contrast.difference, *(self.bounds or ()))
        is_whole = not (self.not_compared or self.b.player.deleted)
        return is_whole and all(difference.these_tasks[0] >= -self.margin for difference in differences)

    @property
    def status(self) -> int:
        """The exit status of `--check`."""
        return _EXIT_NO_LOSS if self.rules_out_loss else _EXIT_WORSE if self.verdict == "worse" else _EXIT_UNCLEAR

    @property
    def compared(self) -> tuple[int, int]:
        """How many sessions of each side were compared."""
        items = self.contrast.items
        return sum(size(a) for a, _ in items), sum(size(b) for _, b in items)

    @property
    def set_apart_by(self) -> str:
        """What the items that were set apart differ in: "language", "feedback" or "language and feedback"."""
        items = [self.a.groups[0].item, *self.set_apart_items]
        differs = {
            "language": len({item.lang for item in items}) > 1,
            "feedback": len({treatment_of(item).feedback for item in items}) > 1,
        }
        return " and ".join(name for name in differs if differs[name])

    @cached_property
    def levels(self) -> list[int]:
        return levels_in(a[0] for a, _ in self.contrast.items)

    @cached_property
    def means(self) -> tuple[Means, Means]:
        return _means(self.contrast, 0), _means(self.contrast, 1)

    @property
    def label_shares(self) -> dict[str, tuple[float, float]]:
        """The share of A's and of B's sessions that have each label. The largest change comes first."""
        a, b = (means.labels for means in self.means)
        labels = sorted(a | b, key=lambda label: (-round(abs(b.get(label, 0) - a.get(label, 0)), 6), label))
        return {label: (a.get(label, 0.0), b.get(label, 0.0)) for label in labels}

    @property
    def differences(self) -> dict[str, tuple[Any, Any]]:
        """The traits in which the two players differ. None stands for a default."""
        a, b = _traits(self.a), _traits(self.b)
        return {name: (a.get(name), b.get(name)) for name in a | b if a.get(name) != b.get(name)}

    @property
    def setup_diff(self) -> list[str]:
        """The lines of a diff from A's set-up to B's."""
        setups = (side.groups[0].player.setup for side in (self.a, self.b))
        a, b = (setup.toml().splitlines() if setup else [] for setup in setups)
        return ["…" if text.startswith("@@") else text for text in list(unified_diff(a, b, lineterm=""))[3:]]

    @cached_property
    def warnings(self) -> list[str]:
        """The facts without which the verdict would mislead."""
        warnings = []
        items_of_a = len(self.not_compared) + len(self.contrast.items)
        for why, items in (
            ("for want of a grade on both sides", self.ungraded_items),
            ("because they have changed since A played them", self.outdated_items),
            (f"because they differ in {self.set_apart_by}", self.set_apart_items),
        ):
            if items:
                share = f"{len(items):,} of the {items_of_a:,} items of A"
                warnings.append(f"Not compared, {why}: {_task_names(items)} ({share}).")
        for letter, side in self.sides.items():
            if missing := size(group for group in side.groups if group.is_missing):
                warnings.append(f"{missing:,} of the {size(side.groups):,} sessions of {letter} are ungraded.")
            if side.player.deleted:
                warnings.append(f"Results deleted from the runs of {letter}: {side.player.deleted:,}.")
        for letter, side in self.sides.items():
            if side.player.other_words:
                warnings.append(f"{letter} saw prompts, tools or results that are not Banco's.")
        return warnings

    @cached_property
    def left_out(self) -> dict[str, Counter[str]]:
        """How many sessions of each side were not compared, by reason."""
        return {
            letter: side.left_out + _unused(side, compared)
            for (letter, side), compared in zip(self.sides.items(), self.compared, strict=True)
        }


def compare(store: Store, a: str, b: str, margin: float = MARGIN) -> Comparison:
    """Compares the sides that two typed names stand for."""
    if not 0 <= margin <= 1:
        raise UsageError("The margin is a number of points from 0 to 100.")
    side_a, side_b = sides(store, a, b)
    across_languages = len({side_a.meaning.lang, side_b.meaning.lang} - {None}) == 2
    across_feedback = len({side_a.meaning.feedback, side_b.meaning.feedback} - {None}) == 2
    # A participant meets a variant only once, so people are matched on task and level, as in a report.
    by_task = (across_languages or across_feedback) and side_a.player.kind == side_b.player.kind == "people"
    version_names: Mapping[Any, Hashable] = {}
    if {group.version for group in side_a.groups} != {group.version for group in side_b.groups}:
        played = (group.latest for group in (*side_a.groups, *side_b.groups))
        version_names = shared_versions(store, played) if across_languages else other_versions(store, played)

    def item_of(group: OutcomeGroup) -> Hashable:
        item = group.item.in_base if across_feedback else group.item
        item = in_italian(item) if across_languages else item
        return (task_and_level_of(group), item.lang, item.feedback) if by_task else item

    def problem_of(group: OutcomeGroup) -> Hashable:
        return item_of(group), version_names.get((group.item, group.version)) if version_names else None

    both = contrast(store, side_a.groups, side_b.groups, problem_of)
    if both is None:
        raise BancoError(f"{a!r} and {b!r} have no graded item in common. {_why_nothing_in_common(side_a, side_b)}")
    attempted = _attempted(side_a.groups)
    set_apart = [] if across_languages or across_feedback else _attempted(side_a.set_apart)
    return Comparison(
        side_a,
        side_b,
        both,
        margin,
        flips=_flips(store, both),
        ungraded_items=_items_not_in(attempted, [of_a[0] for of_a, _ in both.items], problem_of),
        outdated_items=_items_not_in(_attempted(side_a.outdated), attempted, item_of),
        set_apart_items=list(dict.fromkeys(group.item for group in set_apart)),
        bounds=_bounds(store, side_a, side_b, problem_of),
    )


def _attempted(groups: Sequence[OutcomeGroup]) -> list[OutcomeGroup]:
    """Returns the groups that have a grade, or should have one."""
    return [group for group in groups if group.passed is not None or group.is_missing]


def _items_not_in(
    groups: Sequence[OutcomeGroup], others: Sequence[OutcomeGroup], key: Callable[[OutcomeGroup], Hashable]
) -> list[Item]:
    """Returns an item for each key that `groups` have and `others` lack."""
    covered = set(map(key, others))
    return [same_key[-1].item for value, same_key in grouped(groups, key).items() if value not in covered]


def _bounds(
    store: Store, a: Side, b: Side, key: Callable[[OutcomeGroup], Hashable]
) -> tuple[Difference, Difference] | None:
    """Returns the differences with every missing grade against B, and against A. None if no grade is missing."""
    if not any(group.is_missing for side in (a, b) for group in side.groups):
        return None

    def filled(side: Side, passed: int) -> list[OutcomeGroup]:
        return [group.with_outcome(passed) if group.is_missing else group for group in side.groups]

    against_b = contrast(store, filled(a, 1), filled(b, 0), key)
    against_a = contrast(store, filled(a, 0), filled(b, 1), key)
    assert against_b and against_a  # they hold at least the items that were compared
    return against_b.difference, against_a.difference


def to_data(comparison: Comparison) -> dict[str, Any]:
    """Returns a comparison as JSON values."""
    difference, (a, b) = comparison.contrast.difference, comparison.means
    return {
        "a": comparison.a.typed,
        "b": comparison.b.typed,
        "items": len(comparison.contrast.items),
        "tasks": len(comparison.contrast.tasks),
        "level": comparison.levels[0] if len(comparison.levels) == 1 else None,
        "levels": comparison.levels,
        "rate_a": _rounded(difference.rate_a),
        "rate_b": _rounded(difference.rate_b),
        "difference": _rounded(difference.value),
        "interval_these_tasks": difference.these_tasks,
        "interval": comparison.contrast.on_similar_tasks,
        "margin": comparison.margin,
        "verdict": comparison.verdict,
        "more_sessions": difference.more_tries(comparison.margin),
        "not_compared": [fields_of(item) for item in comparison.not_compared],
        "flips": [_flip_data(flip) for flip in comparison.flips],
        "players": _by_side(comparison.a.player.name, comparison.b.player.name),
        "sessions": _by_side(*comparison.compared),
        **{name: _by_side(getattr(a, name), getattr(b, name)) for name in ("cost_usd", "tokens", "turns")},
        "labels": {label: _by_side(*shares) for label, shares in comparison.label_shares.items()},
        "differences": {name: _by_side(*values) for name, values in comparison.differences.items()},
        "setup_diff": comparison.setup_diff,
        "lang": _by_side(comparison.a.lang, comparison.b.lang),
        "feedback": _by_side(comparison.a.feedback, comparison.b.feedback),
        "left_out": _by_side(*comparison.left_out.values()),
        "warnings": comparison.warnings,
    }


def _flip_data(flip: Flip) -> dict[str, Any]:
    data = flip._asdict()
    passes, tries = zip(*data.pop("counts"), strict=True)
    return data | {"passed": _by_side(*passes), "graded": _by_side(*tries)}


def _means(both: Contrast, side: int) -> Means:
    """Returns the means of side A (0) or B (1)."""
    cost = tokens = turns = 0.0
    shares: dict[str, float] = {}
    for weight, group in _weights(both, side):
        cost += weight * group.totals.cost_usd
        tokens += weight * group.totals.tokens
        turns += weight * group.totals.turns
        for label in group.labels:
            shares[label] = shares.get(label, 0) + weight * group.size
    groups = [group for item in both.items for group in item[side]]
    return Means(
        round(cost, 10) if figures.cost_is_known(groups) else None,
        _rounded(tokens) if figures.tokens_are_known(groups) else None,
        _rounded(turns),
        {label: _rounded(share) for label, share in shares.items()},
    )


def _weights(both: Contrast, side: int) -> Iterator[tuple[float, OutcomeGroup]]:
    """Yields each group of a side, with the weight of one of its sessions."""
    for items in both.tasks:
        for item in items:
            weight = 1 / (len(both.tasks) * len(items) * size(item[side]))
            yield from ((weight, group) for group in item[side])


def _flips(store: Store, both: Contrast) -> list[Flip]:
    flips = []
    for item, seeds in grouped(both.items, lambda sides: replace(sides[0][0].item, seed=0)).items():
        rate_a, rate_b = (round(fmean(count(sides[side]).rate for sides in seeds), 8) for side in (0, 1))
        if rate_a != rate_b:
            example = _example(store, seeds, gained=rate_b > rate_a)
            a, b = (count([group for sides in seeds for group in sides[side]]) for side in (0, 1))
            flips.append(
                Flip(item.env, item.task, rate_a, rate_b, example, item.level, item.surprise, item.twin_name, (a, b))
            )
    return sorted(flips, key=lambda flip: (-round(abs(flip.rate_b - flip.rate_a), 6), flip.rate_b > flip.rate_a))


def _example(store: Store, items: Sequence[Sides], gained: bool) -> tuple[str, str]:
    """Returns the ids of a session of A and one of B, with opposite outcomes, at the item that changed most.

    It prefers a session and its fork, and then two sessions of the same seed.
    """
    sign = 1 if gained else -1
    a, b = max(items, key=lambda item: sign * (count(item[1]).rate - count(item[0]).rate))
    a, b = [group for group in a if group.passed != gained], [group for group in b if group.passed == gained]
    if forked := [group for group in b if group.is_forked]:
        forks = {fork.parent: fork.id for fork in members(store, forked)}
        if parents := [session.id for session in members(store, a) if session.id in forks]:
            return parents[0], forks[parents[0]]
    by_seed = grouped(b, lambda group: group.item.seed)
    same_seed = ((group.id, by_seed[group.item.seed][0].id) for group in a if group.item.seed in by_seed)
    return next(same_seed, (a[0].id, b[0].id))


def _traits(side: Side) -> dict[str, Any]:
    player, setup = side.player, side.groups[0].player.setup
    return {
        "player": player.base_name,
        "language": LANGUAGE_NAMES[side.lang],
        "twin": side.feedback and feedback_name(side.feedback),
        "harness": player.harness,
        **{"endpoint" if name == "base_url" else name: value for name, value in player.settings.items()},
        "setup": setup and f"{setup.name} ({setup.digest[:6]})",
        "words": "not Banco's" if player.other_words else None,
    }


def _task_names(items: Sequence[Item]) -> str:
    names = list(dict.fromkeys(item.task for item in items))
    more = len(names) - _MAX_TASKS_NAMED
    return ", ".join(names[:_MAX_TASKS_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _ungraded(side: Side) -> int:
    return size(group for group in side.groups if group.passed is None)


def _unused(side: Side, compared: int) -> Counter[str]:
    """Counts, by reason, the sessions of a side that count in a report but were not compared."""
    ungraded = _ungraded(side)
    unmatched = size(side.groups) - ungraded - compared
    set_apart = grouped(side.set_apart, attrgetter("treatment.name"))
    counts = {f"in {treatment}": size(groups) for treatment, groups in set_apart.items()}
    return +Counter({"ungraded": ungraded, "on items that the other side has no grade for": unmatched, **counts})


def _why_nothing_in_common(a: Side, b: Side) -> str:
    for side in (a, b):
        if _ungraded(side) == size(side.groups):
            return f"No session of {side.typed!r} has a grade: `banco sessions` shows how they ended."
    items_a, items_b = ({group.item for group in figures.graded(side.groups)} for side in (a, b))
    problems_a, problems_b = ({in_italian(item.in_base) for item in items} for items in (items_a, items_b))
    if not problems_a & problems_b:
        return "Play the same tasks, twins, seeds, levels and surprises on both sides."
    if a.lang != b.lang and not (a.meaning.lang and b.meaning.lang):
        return f"They played in different languages: to compare those, end A in :{a.lang} and B in :{b.lang}."
    same_feedback = set(map(in_italian, items_a)) & set(map(in_italian, items_b))
    if not (same_feedback or (a.meaning.feedback and b.meaning.feedback)):
        if not (a.player.treatment.feedback or b.player.treatment.feedback):
            return "They played opposite twins: to compare those, add :base to one name and :muto to the other."
        first, second = (side.groups[0].item.twin_name for side in (a, b))
        return f"They had different feedback: to compare those, end A in :{first} and B in :{second}."
    return "The tasks changed between them: play the older side again or, if only a rule was mended, regrade it."


def _by_side(a: Any, b: Any) -> dict[str, Any]:
    return {"a": a, "b": b}


def _rounded(value: float) -> float:
    return round(value, 8) + 0.0  # adding zero turns -0.0 into 0.0
