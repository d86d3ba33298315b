"""Gathers the details that the report's page adds to its tables, for a reader who cannot open the database."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, zip_longest
from operator import attrgetter

from banco.envs.contract.errors import BancoError
from banco.sessions.core.session import scenario_of
from banco.sessions.reports.grouping import grouped, levels_in, task_of
from banco.sessions.reports.outcome_groups import Member, OutcomeGroup, members, size
from banco.sessions.reports.report import Report
from banco.sessions.store.database import Store
from banco.sessions.store.verdicts import diagnoses
from banco.sessions.views import glossary, interval_plots, wording
from banco.sessions.views.safe_text import LIMIT, line
from banco.sessions.views.tables import name, percent

MAX_LISTED = 20
"""How many sessions a page lists for one cell."""
_OUTCOMES = {0: "failed", None: "ungraded", 1: "passed"}
"""In the order listed."""


@dataclass(frozen=True)
class SimilarSessions:
    """Sessions of a cell that have the same outcome, explanation and labels."""

    outcome: str
    explanation: str
    labels: Sequence[str]
    sessions: Sequence[Member]


@dataclass(frozen=True)
class CellSessions:
    """The sessions that a page lists for one cell, with the counts of all of them and of those not listed."""

    totals: str
    groups: list[SimilarSessions]
    unlisted: str


@dataclass(frozen=True)
class TaskRequest:
    """What a task asks, in one of the variants that were played."""

    task: str
    world: str
    request: str
    gloss: str
    variants: str
    """Says which variant this is, if several were played."""


@dataclass(frozen=True)
class ReportDetails:
    """Looks up the details of a report in the store, as its page asks for them."""

    store: Store
    report: Report

    @cached_property
    def groups(self) -> list[OutcomeGroup]:
        return [group for player in self.report.players for group in player.groups]

    @cached_property
    def plots(self) -> dict[str, interval_plots.IntervalPlot]:
        return interval_plots.plots(self.report)

    @property
    def totals(self) -> dict[str, int]:
        """The counts at the top of the page, by their captions."""
        outcomes = _count_outcomes(self.groups)
        players = len({player.name for player in self.report.players})
        by_noun = {"player": players, "task": len(self.report.tasks), "session": size(self.groups)}
        counts = {noun + "s" * (number != 1): number for noun, number in by_noun.items()}
        counts |= {_OUTCOMES[passed]: outcomes[passed] for passed in (1, 0, None)}
        if self.report.set_apart:
            counts["set apart"] = sum(size(player.groups) for player in self.report.set_apart)
        return counts | {"left out": sum(self.report.left_out.values())}

    @property
    def leaders(self) -> Iterator[str]:
        """A sentence on who is first, for each surprise under which several players are ranked."""
        for surprise, scores in grouped(self.report.overall, attrgetter("player.surprise")).items():
            if sum(bool(score.rank) for score in scores) < 2:
                continue
            best = [score for score in scores if score.rank == 1]
            text = "Tied first" if len(best) > 1 else "First"
            if surprise:
                text += f" under the surprise “{surprise}”"
            text += f": {', '.join(name(score.player) for score in best)}, with {percent(best[0].pass_rate)} passed."
            if unranked := sum(bool(score.apart) for score in scores):
                text += f" Not ranked: {wording.count(unranked, 'player')}, for the reasons under the leaderboard."
            yield text

    def behind(self, groups: Sequence[OutcomeGroup]) -> CellSessions:
        """Returns the sessions to list for a cell: failures first, and as many different sets of labels as fit."""
        groups = sorted(groups, key=_listing_order)
        sessions = list(members(self.store, groups))
        kind_of = attrgetter("passed", "labels")
        by_kind = grouped(sessions, lambda session: kind_of(session.group))
        in_turn = zip_longest(*(by_kind.get(kind, ()) for kind in grouped(groups, kind_of)))
        chosen = list(islice(filter(None, chain.from_iterable(in_turn)), MAX_LISTED))
        stored = diagnoses(self.store, [session.id for session in chosen])
        listed = [session for session in sessions if session.id in stored]
        listed.sort(key=lambda session: _listing_order(session.group))

        def description(session: Member) -> tuple[str, str, Sequence[str]]:
            return _OUTCOMES[session.group.passed], line(stored[session.id].explanation, LIMIT), session.group.labels

        similar = [
            SimilarSessions(outcome, explanation, labels, same)
            for (outcome, explanation, labels), same in grouped(listed, description).items()
        ]
        totals = _count_outcomes(groups)
        unlisted = totals - Counter(session.group.passed for session in listed)
        return CellSessions(_word_outcomes(totals), similar, _word_outcomes(unlisted))

    @property
    def requests(self) -> dict[str, str]:
        """What each task asks, by its id, in English where there is a gloss."""
        return {task.task: task.gloss or task.request for task in reversed(self.tasks)}

    @cached_property
    def tasks(self) -> list[TaskRequest]:
        played = grouped(self.groups, task_of)
        return [_task_request(self.store, played[task]) for task in self.report.tasks]


def _task_request(store: Store, groups: Sequence[OutcomeGroup]) -> TaskRequest:
    log = store.load(min(groups, key=lambda group: (bool(group.other_words), group.item.level, group.item.seed)).id)
    item, request, gloss, world = log.item, log.brief.prompt, "", log.item.world
    with suppress(BancoError):
        scenario = scenario_of(log)
        request, world = scenario.prompt, scenario.world.title or world
        gloss = scenario.problem.gloss if item.lang == "it" else ""
    levels, seeds = levels_in(groups), {group.item.seed for group in groups}
    shown_at = [f"level {item.level} of {wording.levels(levels)}"] if len(levels) > 1 else []
    shown_at += [f"seed {item.seed}, one of {len(seeds):,} played"] if len(seeds) > 1 else []
    variants = f"Shown at {', '.join(shown_at)}." if shown_at else ""
    return TaskRequest(line(item.task), line(world), line(request, LIMIT), line(gloss, LIMIT), variants)


def meanings(store: Store, groups: Sequence[OutcomeGroup]) -> dict[str, str]:
    """Explains every label of these sessions. A trap is explained by one session's evidence, so no world is needed."""
    examples = {label: group for group in reversed(groups) for label in group.labels}
    traps = {label: group for label, group in examples.items() if label not in glossary.LABELS}
    stored, explained = diagnoses(store, [group.id for group in traps.values()]), dict(glossary.LABELS)
    for label, group in traps.items():
        evidence = str(stored[group.id].evidence.get(label, "")) if group.id in stored else ""
        why = line(evidence.partition(". ")[2] or evidence, LIMIT)
        explained[label] = f"A trap. For example, in {line(group.item.task)}: {why}" if why else glossary.TRAP
    return {line(label): explained[label] for label in sorted(examples)}


def _listing_order(group: OutcomeGroup) -> int:
    return list(_OUTCOMES).index(group.passed)


def _count_outcomes(groups: Sequence[OutcomeGroup]) -> Counter[int | None]:
    return Counter({passed: size(same) for passed, same in grouped(groups, attrgetter("passed")).items()})


def _word_outcomes(outcomes: Counter[int | None]) -> str:
    return ", ".join(f"{count:,} {_OUTCOMES[passed]}" for passed, count in outcomes.items())
