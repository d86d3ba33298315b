"""Builds the report: one set of figures, which every output format and the results screen show."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from operator import attrgetter
from statistics import fmean, pstdev

from banco.envs.catalog.registry import worlds
from banco.envs.contract.surprises import SURPRISES, Surprise
from banco.sessions.reports import effects, figures
from banco.sessions.reports.contrast import Contrast, Sides
from banco.sessions.reports.effects import LanguageGap, Recovery
from banco.sessions.reports.figures import Feedback, Score
from banco.sessions.reports.grouping import (
    NON_STANDARD_PROMPT,
    TRIALS,
    PlayerResults,
    Scope,
    Selection,
    by_surprise,
    describe_left_out,
    grouped,
    levels_in,
    select_sessions,
    task_and_level_of,
    task_of,
)
from banco.sessions.reports.levels import LevelRates, level_rates
from banco.sessions.reports.mistakes import Mistake, mistakes_in
from banco.sessions.reports.outcome_groups import Member, OutcomeGroup, members, size, treatments_in
from banco.sessions.reports.ranking import ranked
from banco.sessions.reports.treatments import TREATMENTS, USUAL, Treatment
from banco.sessions.store.database import Store

TaskKey = tuple[str, str]
"""The ids of a world and of a task."""
TaskAndLevel = tuple[str, str, int]
_MOST_NAMED = 2
"""A note counts the players whose sessions it sets apart, if there are more than this."""
_SURPRISES = (None, *SURPRISES)


@dataclass(frozen=True)
class Difficulty:
    """How players did at one level of a task. Every player weighs the same."""

    task: str
    groups: Sequence[OutcomeGroup]
    players: int
    pass_rate: float
    spread: float
    """The standard deviation of the players' rates."""


@dataclass(frozen=True)
class Report:
    """All the figures for one scope. Apart from `language` and `recovery`, they are all of one treatment."""

    scope: Scope
    treatment: Treatment
    set_apart: list[PlayerResults]
    """The results in every other treatment."""
    players: list[PlayerResults]
    """The best first, then those that are not ranked."""
    tasks: list[TaskKey]
    overall: list[Score]
    environments: list[Score]
    feedback: list[Feedback]
    """For each player, how its results differ when refused calls are explained (base) and when they are not (muto)."""
    feedback_by_task: list[Feedback]
    difficulty: list[Difficulty]
    """The tasks that best separate players come first."""
    left_out: dict[str, int]
    notes: list[str]
    ladders: list[LevelRates]
    """The pass rates by level."""
    mistakes: list[Mistake]
    language: list[LanguageGap]
    recovery: list[Recovery]
    climbs: list[PlayerResults]
    """The trials that are in `ladders`, since levels are measured on one task at a time. No other figure has any."""

    @property
    def all_players(self) -> list[PlayerResults]:
        return [*self.players, *self.set_apart, *self.climbs]

    @property
    def is_qualified(self) -> bool:
        """Whether a reader must be told the treatment: it is not Italian base and muto, or others were set apart."""
        return self.treatment != USUAL or bool(self.set_apart)

    @property
    def has_levels(self) -> bool:
        return any(group.item.level for player in self.players for group in player.groups)

    @property
    def has_surprises(self) -> bool:
        return any(player.surprise for player in self.players)

    def twin_pair(self, store: Store, groups: Sequence[OutcomeGroup]) -> tuple[Member, Member] | None:
        """Returns a base and a mute session of one player and variant, at least one of which is in these groups."""
        variants = (grouped(player.groups, attrgetter("item.in_base")).values() for player in self.players)
        return telling_pair(store, map(figures.twins, chain.from_iterable(variants)), groups)


def telling_pair(
    store: Store, problems: Iterable[Sides], groups: Sequence[OutcomeGroup]
) -> tuple[Member, Member] | None:
    """Returns a session from each side of one problem, at least one of which is in these groups.

    It prefers two with different outcomes, and then a second one that met a ko.
    """
    wanted = set(groups)
    pairs = (
        (first, second)
        for sides in problems
        if not wanted.isdisjoint(chain(*sides))
        for first, second in zip(*(list(members(store, side)) for side in sides), strict=False)
        if first.group in wanted or second.group in wanted
    )

    def preference(pair: tuple[Member, Member]) -> tuple[bool, bool]:
        first, second = pair
        return first.group.passed != second.group.passed, second.group.totals.kos > 0

    return max(pairs, key=preference, default=None)


def build(store: Store, scope: Scope, with_mistakes: bool = True, full: bool = True) -> Report:
    """Reads the sessions of a scope and computes their report.

    Without `full`, `environments`, `feedback_by_task` and `difficulty` are empty, and no score has a time or a range.
    """
    selection = select_sessions(store, scope)
    played = treatments_in(group for player in selection.players for group in player.groups)
    treatment = next(one for one in (*played, *TREATMENTS) if one.fits(scope.lang, scope.feedback))
    parts = [part for one in played for player in selection.players if (part := player.within(one)).groups]
    set_apart = [part for part in parts if part.treatment != treatment]
    twin_scores = {
        player: [figures.score(store, player, None, twin, full) for twin in figures.twins(player.groups) if twin]
        for all_surprises in parts
        if all_surprises.treatment == treatment
        for player in by_surprise(all_surprises)
    }
    # A player is ranked by its first score: that of base, unless it played only muto.
    first_scores = grouped((scores[0] for scores in twin_scores.values()), attrgetter("player.surprise"))
    ranking = [score for surprise in _SURPRISES for score in ranked(first_scores.get(surprise, []))]
    players = [score.player for score in ranking]
    groups = [group for player in players for group in player.groups]
    tasks = sorted(set(map(task_of, groups)), key=catalogue_order)
    task_levels = sorted(set(map(task_and_level_of, groups)), key=lambda key: (tasks.index(key[:2]), key[2]))
    contrasts = {player: both for player in players if (both := figures.across_twins(store, player))}
    pooled = _pooled_players(players)
    pooled_contrasts = [contrasts[player] for player in pooled if player in contrasts]
    difficulties = list(_difficulties(pooled, task_levels)) if full else []
    places = {player.name: place for place, player in reversed(list(enumerate(players)))}
    best_first = sorted(selection.players, key=lambda player: (places.get(player.name, len(players)), player.name))
    language, recovery = effects.measure(store, best_first)
    climbs = list(_climbs(selection.trials, treatment, players))
    climbed = {task_of(group) for player in climbs for group in player.groups}
    return Report(
        scope,
        treatment,
        set_apart,
        players,
        tasks,
        overall=[score for first in ranking for score in (first, *twin_scores[first.player][1:])],
        environments=[score for player in players for score in _by_environment(store, player)] if full else [],
        feedback=[figures.feedback(player, None, both) for player, both in contrasts.items()],
        feedback_by_task=_feedback_by_task(store, pooled_contrasts, task_levels) if full else [],
        difficulty=sorted(difficulties, key=lambda task: (-round(task.spread, 9), round(task.pass_rate, 9))),
        left_out=dict(sorted(selection.left_out.items())),
        notes=[*_notes_on_treatments(treatment, set_apart), *_notes(ranking, pooled, selection)],
        ladders=[*level_rates(players, tasks), *level_rates(climbs, sorted(climbed, key=catalogue_order))],
        mistakes=mistakes_in(store, groups) if with_mistakes else [],
        language=language,
        recovery=recovery,
        climbs=climbs,
    )


def catalogue_order(key: TaskKey) -> tuple[int, str, list[str]]:
    """Returns a sort key that puts worlds in the catalogue's order, and T2 before T10."""
    world_id, task_id = key
    installed = [world.id for world in worlds()]
    padded = [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", task_id)]
    return installed.index(world_id) if world_id in installed else len(installed), world_id, padded


def _by_environment(store: Store, player: PlayerResults) -> list[Score]:
    def order(groups: list[OutcomeGroup]) -> tuple[object, ...]:
        item = groups[0].item
        return catalogue_order((item.world, "")), item.mute, item.level

    environments = sorted(grouped(player.groups, attrgetter("item.env", "item.level")).values(), key=order)
    return [figures.score(store, player, groups[0].item.env, groups) for groups in environments]


def _climbs(trials: list[PlayerResults], treatment: Treatment, players: list[PlayerResults]) -> Iterator[PlayerResults]:
    """Yields each player's trials that go up a task's levels, unless its own row has that task."""
    counted = {(player.base_name, task_of(group)) for player in players for group in player.groups}
    for player in (part for whole in trials for part in by_surprise(whole.within(treatment))):
        groups = []
        for task, of_task in grouped(figures.graded(player.groups), task_of).items():
            if len(levels := levels_in(of_task)) > 1 and levels[-1] > 1 and (player.base_name, task) not in counted:
                groups += of_task
        if groups:
            yield replace(player, groups=groups)


def _pooled_players(players: list[PlayerResults]) -> list[PlayerResults]:
    """Returns the players whose results say something about a task. Scripts count only if nobody else played."""
    standard = [player for player in players if not (player.other_version or player.other_words)]
    return [player for player in standard if player.kind != "script"] or standard


def _feedback_by_task(store: Store, contrasts: list[Contrast], task_levels: list[TaskAndLevel]) -> list[Feedback]:
    """Regroups each player's contrast of the twins by surprise, task and level."""
    by_task: dict[tuple[Surprise | None, TaskAndLevel], list[list[Sides]]]
    by_task = {key: [] for key in product(_SURPRISES, task_levels)}
    for both in contrasts:
        items = grouped(both.items, lambda sides: (sides[0][0].item.surprise, task_and_level_of(sides[0][0])))
        for key, items_of_player in items.items():
            by_task[key].append(items_of_player)
    return [
        figures.feedback(None, task, Contrast.of(store, players))
        for (_, (_, task, _)), players in by_task.items()
        if players
    ]


def _difficulties(players: list[PlayerResults], task_levels: list[TaskAndLevel]) -> Iterator[Difficulty]:
    played = {player: grouped(figures.graded(player.groups), task_and_level_of) for player in players}
    for surprise, key in product(_SURPRISES, task_levels):
        by_player = [tasks[key] for player, tasks in played.items() if player.surprise == surprise and key in tasks]
        if by_player:
            rates = [figures.rate(groups) or 0 for groups in by_player]
            all_groups = [group for groups in by_player for group in groups]
            yield Difficulty(key[1], all_groups, len(by_player), fmean(rates), pstdev(rates))


def _notes_on_treatments(shown: Treatment, set_apart: list[PlayerResults]) -> Iterator[str]:
    """Yields which language and feedback the tables are about, and what they set apart, if anything."""
    if not (by_treatment := grouped(set_apart, attrgetter("treatment"))):
        return
    twins = "" if shown.feedback else ", in base and muto"
    yield f"Unless a row says otherwise, these results are in {shown.name}{twins}."
    parts = []
    for treatment, players in by_treatment.items():
        groups = [group for player in players for group in player.groups]
        ungraded = size(groups) - size(figures.graded(groups))
        parts.append(f"{size(groups):,} in {treatment.name}" + (f" ({ungraded:,} ungraded)" if ungraded else ""))
    names = list(dict.fromkeys(player.name for player in set_apart))
    who = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names):,} players"
    flags = f"--lang {treatment.lang}" + (f" --feedback {treatment.feedback}" if treatment.feedback else "")
    how = f"{flags} shows" if len(parts) == 1 else "--lang and --feedback show"
    yield f"Set apart: {', '.join(parts)}, by {who}. {how} them."


def without_flags(note: str) -> str:
    """Returns a note without its advice on which flag to add, for a reader who is not at the command line."""
    return re.sub(r": --\w+ tells them apart(?=\.$)| --lang [\w -]+ shows? them\.$", "", note)


def _note_on_left_out(selection: Selection) -> str:
    """Counts what was left out. It says how many trials failed, so that setting them apart hides nothing."""
    others = {reason: count for reason, count in selection.left_out.items() if reason != TRIALS}
    parts = [describe_left_out(others)] if others else []
    if groups := [group for player in selection.trials for group in player.groups]:
        failed = size(group for group in groups if group.passed == 0)
        parts.append(f"{describe_left_out({TRIALS: size(groups)})} outside a full run ({failed:,} failed)")
    return f"Left out: {'; '.join(parts)}."


def _notes(ranking: list[Score], pooled: list[PlayerResults], selection: Selection) -> Iterator[str]:
    """Yields what a reader must know about which sessions count."""
    players = [score.player for score in ranking]
    if selection.left_out:
        yield _note_on_left_out(selection)
    if ungraded := size(group for player in players for group in player.groups if group.passed is None):
        yield f"{ungraded:,} ungraded (a provider's fault, interrupted, or in play): attempted, but in no rate."
    names_by_note: dict[str, dict[str, None]] = {}
    for name, note in _notes_on_players(ranking):
        names_by_note.setdefault(note, {})[name] = None
    everyone = {player.name for player in players}
    for note, names in names_by_note.items():
        yield note.format("every player" if len(names) > 1 and names.keys() == everyone else ", ".join(names))
    if any(player.other_version for player in players):
        yield "A player marked [world …] played another version of that world, and is kept apart."
    if any(player.other_words for player in players):
        yield (
            f"A player marked [{NON_STANDARD_PROMPT}] saw prompts, tools or results that are not Banco's, "
            "and is kept apart."
        )
    if any(player.kind == "script" and player not in pooled for player in players):
        yield "Scripts are left out of the figures that pool players."


def _notes_on_players(ranking: list[Score]) -> Iterator[tuple[str, str]]:
    """Yields a player's name with a note. The `{}` in the note is for the names of all the players that have it."""
    for score in ranking:
        name, groups = score.player.name, score.player.groups
        if score.apart:
            under = f" under {score.player.surprise}" if score.player.surprise else ""
            yield f"{name} ({score.apart})", f"Not ranked{under}, since their rates are not like for like: {{}}."
        if {bool(group.item.seed) for group in groups} == {False, True}:
            yield name, "For {}, each figure pools the published tasks with variants: --seeds tells them apart."
        if len(levels := levels_in(groups)) > 1:
            listed = ", ".join(map(str, levels))
            yield name, f"For {{}}, each overall figure pools levels {listed}: --level tells them apart."
