"""Computes the results of a study: the participants' figures, who dropped out, and a methods paragraph."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from operator import attrgetter
from typing import Any

from banco.envs.catalog.item import Item
from banco.envs.contract.results import FEEDBACKS, LANGUAGE_NAMES, LANGUAGES, Feedback, Language
from banco.sessions.reports import figures
from banco.sessions.reports.figures import Score
from banco.sessions.reports.grouping import Scope, grouped, task_and_level_of
from banco.sessions.reports.outcome_groups import OutcomeGroup, size
from banco.sessions.reports.report import Report, build, catalogue_order
from banco.sessions.store import studies
from banco.sessions.store.database import Store
from banco.sessions.studies import interfaces, registry
from banco.sessions.studies.design import Design
from banco.sessions.studies.stopwatch import IDLE_SECONDS

_FEEDBACK_MEANINGS = {
    "full": "its cause and what would be accepted",
    "cause": "its cause alone",
    "code": "a code alone",
    "none": "no explanation",
}


@dataclass(frozen=True)
class Findings:
    """The results of one study."""

    report: Report
    """The report on the participants, and on whoever else played the study's items."""
    states: dict[str, int]
    """How many participants are in each state."""
    by_condition: list[Score]
    """The participants' score in each language and at each amount of feedback. It is empty until a task is opened."""
    people: Score | None
    """Their combined score, if the study has one language, and either one amount of feedback or just the two twins."""
    by_task: list[Score]
    """The score of each task and level that has a grade. Unless there is a combined score, each condition is apart."""
    methods: str
    interfaces: dict[str, int]
    """How many of the participants' graded sessions were played in each interface."""


def findings(
    store: Store, study: str, lang: Language | None = None, feedback: Feedback | None = None, full: bool = True
) -> Findings:
    """Reads the study with this name, and computes its results.

    `lang` and `feedback` choose what the report's own tables show. The participants' scores cover every condition.
    `full` is passed on to `build`.
    """
    design, status = registry.design_of(store, study), registry.status(store, study)
    items = {scenario.item for scenario in registry.stored_items(store, study)}
    report = build(store, Scope(study=studies.run_name(study), items=items, lang=lang, feedback=feedback), full=full)
    by_condition = _by_condition(store, report)
    groups = [group for score in by_condition for group in score.groups]
    people = figures.score(store, by_condition[0].player, None, groups) if groups and _is_combined(items) else None
    by_task = _by_task(store, [people] if people else by_condition)
    counts = Counter(row["state"] for row in status)
    states = {state: counts[state] for state in ("finished", "under way", "not started", "withdrawn")}
    played_in = interfaces.count(store, figures.graded(groups))
    methods = [
        *_participants(states, groups, items),
        *(_single_link(design, status) if design.single_link else []),
        *_procedure(design, status, items),
        *interfaces.methods(played_in),
        *_analysis(report, groups, items),
    ]
    return Findings(report, states, by_condition, people, by_task, " ".join(methods), played_in)


def _is_combined(items: set[Item]) -> bool:
    """Returns whether one score may stand for these items: they differ in no condition, or only by their twin."""
    conditions = {(item.lang, item.feedback) for item in items}
    return any(conditions <= {(one, "full"), (one, "none")} for one in LANGUAGES) or len(conditions) == 1


def _by_condition(store: Store, report: Report) -> list[Score]:
    """Returns a score for each language and amount of feedback. Those on another version of a world are left out."""
    people = [player for player in report.all_players if player.kind == "people"]
    scores = {
        condition: figures.score(store, player, None, groups)
        for player in people
        if player.other_version == people[0].other_version
        for condition, groups in grouped(player.groups, attrgetter("item.lang", "item.feedback")).items()
    }
    return [scores[condition] for condition in product(LANGUAGES, FEEDBACKS) if condition in scores]


def _by_task(store: Store, totals: list[Score]) -> list[Score]:
    """Splits each score by task and level, and returns the parts in the catalogue's order."""
    parts = [
        ((catalogue_order(key[:2]), key[2]), figures.score(store, total.player, None, groups))
        for total in totals
        for key, groups in grouped(figures.graded(total.groups), task_and_level_of).items()
    ]
    return [score for _, score in sorted(parts, key=lambda part: part[0])]


def _languages(items: set[Item]) -> list[str]:
    return [name for lang, name in LANGUAGE_NAMES.items() if any(item.lang == lang for item in items)]


def _participants(states: dict[str, int], groups: list[OutcomeGroup], items: set[Item]) -> list[str]:
    graded = figures.graded(groups)
    counted = {group.player.name for group in graded}
    return [
        f"Of {sum(states.values())} participant codes issued, {states['finished']} finished, {states['under way']} "
        f"consented and stopped part-way, {states['withdrawn']} withdrew and had their data erased, and "
        f"{states['not started']} never consented; the figures rest on {size(graded)} graded "
        f"sessions by {len(counted)} of them.",
        "Participants were known only by a code. [Add how they were recruited and paid, and their level of "
        f"{' or '.join(_languages(items))}.]",
    ]


def _single_link(design: Design, status: list[dict[str, Any]]) -> Iterator[str]:
    """Yields the sentences that say how a single link filled the places, and how far the design is complete."""
    yield (
        f"The study had one link, which gave each person who consented the first free of {design.participants} places, "
        "each a set of assignments fixed beforehand. The place of someone who withdrew, or was away unfinished for "
        f"{design.away_minutes} minutes, was offered to newcomers under a new code."
    )
    by_place: dict[str, list[str]] = {}
    for row in status:
        by_place.setdefault(row["place"], []).append(row["state"])
    replaced = Counter(state for states in by_place.values() for state in states[:-1])
    if replaced:
        yield (
            f"Of the {replaced.total()} replaced in this way, {replaced['withdrawn']} had withdrawn, "
            f"{replaced['finished']} came back and finished, and {replaced['under way'] + replaced['not started']} did "
            "not finish. Each code counts as its own participant, with all of its graded sessions."
        )
    finishers = [states.count("finished") for states in by_place.values()]
    yield (
        f"One person finished {finishers.count(1)} of the places, several finished "
        f"{sum(count > 1 for count in finishers)}, and nobody finished {finishers.count(0)}."
    )


def _procedure(design: Design, status: list[dict[str, Any]], items: set[Item]) -> list[str]:
    levels = sorted({item.level for item in items})
    fixed = "each in one fixed form" if any(levels) else "in their published form"
    data = "as generated variants" if design.variants else fixed
    languages = _languages(items)
    return [
        f"After giving consent, reading instructions in {' or '.join(languages)} and doing one practice task, "
        f"each was assigned {status[0]['tasks']} of {len({item.task for item in items})} tasks, {data}, none twice, "
        "in an order fixed beforehand from a Williams square.",
        *_levels(items, levels),
        *([_surprise(design.surprise)] if design.surprise else []),
        *_conditions(design, languages),
        "They had the system prompt, request, tools, results and turn limit that a model gets, with results shown as "
        "tables and calls made through forms, and never saw a task's name, its twin or a verdict.",
        *(_gloss(design, languages) if "Italian" in languages else []),
    ]


def _gloss(design: Design, languages: list[str]) -> list[str]:
    who = "They" if len(languages) == 1 else "Those who read Italian"
    if design.gloss:
        return [f"{who} were also shown an English gloss, which no model is given."]
    return [f"{who} were shown no English gloss."]


def _conditions(design: Design, languages: list[str]) -> Iterator[str]:
    """Yields the sentences that say how languages and amounts of feedback were assigned."""
    if len(languages) > 1:
        yield (
            "Each participant read one language throughout. Successive codes alternated between the languages, on the "
            "same items. [Say whether codes were given out at random, or by the language that each person reads.]"
        )
    told = [_FEEDBACK_MEANINGS[amount] for amount in design.amounts]
    if set(design.amounts) == {"full", "none"}:
        yield (
            "Pairs of participants had the same items in opposite twins (errors explained, or not), alternating within "
            "each person."
        )
    elif len(told) > 1:
        yield (
            f"An error gave one of {len(told)} amounts of feedback: {'; '.join(told)}. Each person met them in turn, "
            f"and groups of {len(told)} had the same items, each item once with each amount, by a Williams square."
        )
    elif told:
        yield f"An error always gave {told[0]}."


def _surprise(surprise: str) -> str:
    effects = {
        "busy": "was refused, and changed nothing",
        "stale": "was refused, because someone else had just changed the data",
        "lost": "took effect, but was answered with an error",
    }
    return (
        f"In every task but the practice, the first correct write {effects[surprise]} (the surprise {surprise}). Only "
        "items to which this applies were assigned. Participants were never warned, but may have come to expect it."
    )


def _levels(items: set[Item], levels: list[int]) -> list[str]:
    if len(levels) == 1:
        return [f"Every task was set at level {levels[0]}."] if levels[0] else []
    if len({(item.task, item.level) for item in items}) > len({item.task for item in items}):
        return [
            f"Levels {levels[0]} to {levels[-1]} were assigned beforehand, whatever a participant's results: each task "
            "took each of its levels once, in a random order, before it took any again."
        ]
    tasks_at = {level: sorted({item.task for item in items if item.level == level}) for level in levels}
    listed = "; ".join(f"{level} for {', '.join(tasks)}" for level, tasks in tasks_at.items())
    return [f"Each task had one level: {listed}."]


def _analysis(report: Report, groups: list[OutcomeGroup], items: set[Item]) -> list[str]:
    unfinished = size(groups) - size(figures.graded(groups))
    versions = sorted({f"{group.item.world} {group.version[0]}" for group in groups})
    contrast = (
        "Base minus muto is the mean of the per-task differences, with a 95% interval of the same kind; a second, for "
        "these tasks and people alone, rests on the variance within tasks."
    )
    return [
        f"Sessions were graded by rule on the final state. Only first attempts count: {unfinished} unfinished and "
        f"{sum(report.left_out.values())} assisted or forked sessions were excluded, as was the practice task.",
        f"Time excludes pauses and absences of over {IDLE_SECONDS / 60:.0f} minutes.",
        "The pass rate is the mean of the tasks' rates. Its 95% interval spans Gaffke's bounds over tasks and over "
        "participants.",
        *([contrast] if {item.feedback for item in items} >= {"full", "none"} else []),
        *([] if _is_combined(items) else ["Each language and amount of feedback has a pass rate of its own."]),
        *([f"World fingerprints: {', '.join(versions)}."] if versions else []),
    ]
