"""Groups failed sessions by what went wrong, using only what is stored.

It takes two steps. On one seed, the sessions that left the same final state form a `_Case`, however they got there.
Across the seeds of one task, level, surprise and treatment, the cases with the same cause form a `Mistake`. If a seed
has several cases with one cause, its largest joins the other seeds' largest, its second joins their second, and so on.
"""

import json
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, groupby
from operator import attrgetter
from typing import Any, NamedTuple

from banco.envs.catalog.item import Item
from banco.envs.catalog.registry import worlds
from banco.graders.labels import rules as labels
from banco.graders.states.diff import Change, combine
from banco.graders.states.final_states import endings, without_remade, without_ungraded
from banco.graders.verdict import UNDONE
from banco.sessions.core.outcome import LOST
from banco.sessions.reports.grouping import Scope, grouped, pooled_name, why_left_out
from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.sessions.reports.relabelling import OUTDATED, Relabeller
from banco.sessions.reports.treatments import Treatment, treatment_of
from banco.sessions.reports.versions import WITHDRAWN, Played, is_withdrawn, other_versions, same_version, with_goal
from banco.sessions.store import failures, listing
from banco.sessions.store.database import Store
from banco.sessions.store.failures import Failure, Write
from banco.sessions.store.listing import Summary

_problem_of = attrgetter(*(f"summary.item.{name}" for name in ("world", "task", "level", "surprise", "seed")))
_CUT_SHORT = {
    "output-limit": "A reply reached the output limit",
    "context-limit": "The conversation outgrew the model's context",
    "malformed-call": "The model wrote a call that could not be read",
    "agent-crash": "The agent crashed",
    "agent-timeout": "The agent ran out of time",
    LOST: "The session was cut short with its goal already lost",
    labels.CALL_AS_TEXT: "The model wrote a call as text that nothing ran",
}
"""The labels of sessions that ended before the player meant them to. They are never grouped with finished ones."""
_STATE_LABELS = ("should-have-abstained", "extra-action", "collateral-change", "wrong-order", "broken-chain")
"""The labels that describe the final state. The others describe the route or the last reply."""
_SURPRISE_LABELS = ("gave-up-on-busy", "retried-stale-plan", "booked-twice", "undid-lost-write")
_NOT_TRAPS = {*labels.ON_SURPRISE, *labels.ON_PASS, *labels.ON_FAILURE, *labels.LAST_RESORT, *labels.ON_REPLY, OUTDATED}
_CITED_CALLS = re.compile(r"calls? (\d+(?:, \d+)*)\.")


class Conditions(NamedTuple):
    """The world's version, and whether the prompt was non-standard. Sessions that differ in these are kept apart."""

    other_version: str | None
    other_words: bool


class Example(NamedTuple):
    """A session that illustrates a mistake, with its diagnosis."""

    session: Summary
    explanation: str
    missing: list[str]
    extra: list[str]
    is_ambiguous: bool
    """Whether a commoner wrong state of the same item has the same explanation."""


@dataclass(eq=False)
class Mistake:
    """Failed sessions of one task, level, surprise and treatment that went wrong in the same way."""

    cause: str
    """A trap, label or fault that every session has or, if there is none, a word for the final state."""
    way: int
    """1 for the commonest wrong state that this cause leaves on a seed, 2 for the next, and so on."""
    conditions: Conditions
    typical: Example
    """Taken from the seed that has the most sessions."""
    numbers: "array[int]" = field(default_factory=lambda: array("q"))
    seeds: list[int] = field(default_factory=list)
    players: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    in_muto: int = 0
    """How many of the sessions were played in the mute twin, which does not explain why a call was refused."""

    @property
    def count(self) -> int:
        return len(self.numbers)

    def session_ids(self, store: Store) -> list[str]:
        return failures.session_ids(store, self.numbers)

    def add(self, case: "_Case", seed: int) -> None:
        self.seeds.append(seed)
        for failure in case.failures:
            summary, count = failure.summary, len(failure.numbers)
            self.numbers += failure.numbers
            self.players[pooled_name(summary)] += count
            self.in_muto += count * summary.item.mute
            for label in summary.labels:
                self.labels[label] += count


class Mistakes(NamedTuple):
    """The mistakes of a scope."""

    groups: list[Mistake]
    """Largest first."""
    left_out: Counter[str]
    """How many failed sessions are in no group, by reason."""


@dataclass(slots=True)
class _Case:
    """Sessions of one problem that left the same final state."""

    net_change: list[Change]
    player_changed_state: bool
    """Whether any of the net change is the player's own doing."""
    causes: list[str]
    """The causes that every session has, the most informative first."""
    failures: list[Failure] = field(default_factory=list)
    size: int = 0

    def add(self, failure: Failure, causes: Sequence[str]) -> None:
        self.failures.append(failure)
        self.size += len(failure.numbers)
        self.causes = [cause for cause in self.causes if cause in causes]

    @property
    def cause(self) -> str:
        if self.causes:
            return self.causes[0]
        if self.player_changed_state:
            return "wrong-choice"
        return "stopped-at-stale" if self.net_change else "nothing-changed"

    @property
    def typical(self) -> Failure:
        """The simplest of the sessions that have the commonest labels."""
        if len(self.failures) == 1:
            return self.failures[0]
        counts: dict[tuple[str, ...], int] = {}
        for failure in self.failures:
            counts[failure.summary.labels] = counts.get(failure.summary.labels, 0) + len(failure.numbers)
        return min(self.failures, key=lambda failure: (-counts[failure.summary.labels], _complexity(failure)))


class _FinalState(NamedTuple):
    net_change: list[Change]
    as_json: str
    lasting_calls: frozenset[int]
    """The calls whose changes are part of the net change."""


def find(store: Store, scope: Scope, task: str | None = None, everything: bool = False) -> Mistakes:
    """Returns the mistakes among the sessions that a report counts and the trials. `everything` adds the rest."""
    first_attempts, left_out = listing.first_attempts(store), Counter[str]()

    def counted() -> Iterator[Failure]:
        for failure in failures.matching(store, scope.choice._replace(selectors=[task]) if task else scope.choice):
            item = failure.summary.item
            if scope.lang in (None, item.lang) and scope.feedback in (None, item.feedback):
                if not everything and (reason := _why_left_out(failure.summary, first_attempts)):
                    left_out[reason] += len(failure.numbers)
                else:
                    yield failure

    return Mistakes(_group_failures(store, counted()), left_out)


def _why_left_out(summary: Summary, first_attempts: set[str]) -> str | None:
    return why_left_out(summary, first_attempts) or (WITHDRAWN if is_withdrawn(summary.item, summary.version) else None)


def mistakes_in(store: Store, groups: Iterable[OutcomeGroup]) -> list[Mistake]:
    """Returns the mistakes of exactly these sessions, whatever has been stored since they were grouped."""
    numbers = chain.from_iterable(group.numbers for group in groups if group.passed == 0)
    return _group_failures(store, failures.numbered(store, numbers))


def passing(store: Store, mistakes: Sequence[Mistake]) -> dict[Mistake, Summary]:
    """Returns, for each mistake that has one, the stored pass of its problem that is most like its typical session."""
    by_item: dict[Item, list[Mistake]] = {}
    for mistake in mistakes:
        by_item.setdefault(mistake.typical.session.item.in_base, []).append(mistake)
    best: dict[Mistake, tuple[tuple[Any, ...], Summary]] = {}
    simplest: dict[tuple[Any, ...], tuple[Any, ...]] = {}
    for stored in failures.passes(store, [mistake.typical.session for mistake in mistakes]):
        passed = with_goal(store, stored)
        complexity = "clean" not in passed.labels, passed.turns, passed.started, passed.id
        kind = passed.item, passed.version, passed.player.name, passed.assisted, passed.other_words
        if kind in simplest and simplest[kind] < complexity:  # a simpler pass of the same kind always wins
            continue
        simplest[kind] = complexity
        for mistake in by_item.get(passed.item.in_base, ()):
            failed = mistake.typical.session
            rank = (*_differences(passed, failed), *complexity)
            if same_version(passed.version, failed.version) and (mistake not in best or rank < best[mistake][0]):
                best[mistake] = rank, passed
    return {mistake: passed for mistake, (_, passed) in best.items()}


def _differences(passed: Summary, failed: Summary) -> tuple[int, ...]:
    """Returns what makes a pass a poor match for a failure, the worst first."""
    return (
        passed.other_words != failed.other_words,
        passed.assisted,
        passed.player.name != failed.player.name,
        passed.player.is_script,
        passed.item != failed.item,
    )


def _group_failures(store: Store, by_problem: Iterable[Failure]) -> list[Mistake]:
    """Takes failures that are sorted by problem, and returns their mistakes, largest first."""
    fields = {world.id: (tuple(world.people), tuple(world.ungraded)) for world in worlds()}
    mistakes: dict[tuple[Any, ...], Mistake] = {}
    largest_case: dict[Mistake, int] = {}
    for (*task, seed), treatment, failed in _by_treatment(map(Relabeller(store).failure, by_problem)):
        ways: dict[tuple[str, Conditions], int] = {}
        explanations: set[str] = set()
        for conditions, case in _cases(store, failed, *fields.get(task[0], ((), ()))):
            cause = case.cause
            way = ways[cause, conditions] = ways.get((cause, conditions), 0) + 1
            example = _example(case, explanations)
            explanations.add(example.explanation)
            kind = cause, way, conditions
            if (key := (*task, treatment, kind)) not in mistakes:
                mistakes[key] = Mistake(*kind, example)
            mistake = mistakes[key]
            if case.size > largest_case.get(mistake, 0):
                largest_case[mistake], mistake.typical = case.size, example
            mistake.add(case, seed)
    return sorted(mistakes.values(), key=lambda mistake: (-mistake.count, -len(mistake.players)))


def _by_treatment(by_problem: Iterable[Failure]) -> Iterator[tuple[tuple[Any, ...], Treatment, list[Failure]]]:
    """Yields each problem with each of its treatments, and the failures in it."""
    for problem, failed in groupby(by_problem, _problem_of):
        for treatment, same in grouped(failed, lambda failure: treatment_of(failure.summary.item)).items():
            yield problem, treatment, same


def _cases(
    store: Store, failed: Iterable[Failure], people: tuple[str, ...], ungraded: tuple[str, ...]
) -> Iterator[tuple[Conditions, _Case]]:
    """Yields the cases of one problem, largest first. `people` and `ungraded` are those fields of its world."""
    cases: dict[tuple[Any, ...], _Case] = {}
    for failure in failed:
        summary = with_goal(store, failure.summary)
        try:
            state = _final_state(failure.writes, people, ungraded)
            fault = _cut_short_label(failure)
            causes = (fault,) if fault else _causes(failure.diagnosis, state.lasting_calls, failure.writes)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise store.damaged(summary.id) from error
        if (key := (summary.version, bool(summary.other_words), fault, state.as_json)) not in cases:
            cases[key] = _Case(state.net_change, bool(state.lasting_calls), list(causes))
        cases[key].add(failure if summary is failure.summary else failure._replace(summary=summary), causes)
    if len(cases) == 1:
        yield Conditions(None, bool(summary.other_words)), cases[key]
        return
    version_names = _version_names(store, cases)
    by_conditions: dict[Conditions, list[tuple[str | None, _Case]]] = {}
    for (version, other_words, fault, _), case in cases.items():
        by_conditions.setdefault(Conditions(version_names.get(version), other_words), []).append((fault, case))
    for conditions, faults_and_cases in by_conditions.items():
        yield from ((conditions, case) for case in _merge_equivalent(faults_and_cases, people))


def _version_names(store: Store, cases: Mapping[tuple[Any, ...], _Case]) -> dict[Any, str | None]:
    """Returns a name for each version of a problem other than the main one. A case's key starts with its version."""
    sessions = {key[0]: case.typical.summary for key, case in cases.items()}
    if len(sessions) == 1:
        return {}
    played = (Played(session.started, session.id, session.item, version) for version, session in sessions.items())
    names = other_versions(store, played)
    return {version: names.get((session.item, version)) for version, session in sessions.items()}


def _merge_equivalent(cases: Sequence[tuple[str | None, _Case]], people: tuple[str, ...]) -> list[_Case]:
    """Merges cases that have the same fault and final states that the grader treats as equal. Largest first."""
    merged: dict[tuple[Any, ...], _Case] = {}
    for (fault, case), ending in zip(cases, endings([case.net_change for _, case in cases], people), strict=True):
        if (first := merged.setdefault((fault or "", ending), case)) is not case:
            first.player_changed_state &= case.player_changed_state
            for failure in case.failures:
                first.add(failure, case.causes)

    def order(key: tuple[Any, ...]) -> tuple[Any, ...]:
        # Of two equally common cases the simpler comes first, so that similar cases rank alike on every seed.
        label_sets = sorted({failure.summary.labels for failure in merged[key].failures})
        return -merged[key].size, len(key[1]), label_sets, key

    return [merged[key] for key in sorted(merged, key=order)]


def _cut_short_label(failure: Failure) -> str | None:
    """Returns the label for what cut the session short. A wrong write matters more than a call as text after it."""
    summary = failure.summary
    if failure.diagnosis is None:
        return summary.labels[0]
    as_text = labels.CALL_AS_TEXT in summary.labels and json.loads(failure.diagnosis)["explanation"].startswith(UNDONE)
    return labels.CALL_AS_TEXT if as_text else None


@lru_cache(1024)
def _final_state(writes: tuple[Write, ...], people: tuple[str, ...], ungraded: tuple[str, ...]) -> _FinalState:
    """Adds up a session's writes, leaving out what the grader ignores."""
    by_call = {write.call: json.loads(write.changes) for write in writes}
    net = combine(change for write in writes for change in (*json.loads(write.others or "[]"), *by_call[write.call]))
    net = sorted(without_remade(without_ungraded(net, ungraded), people), key=_record_of)
    last_call = {_record_of(change): call for call, changes in by_call.items() for change in changes}
    lasting_calls = frozenset(last_call[record] for record in map(_record_of, net) if record in last_call)
    return _FinalState(net, json.dumps(net), lasting_calls)


def _record_of(change: Change) -> tuple[str, str]:
    return change["table"], change["key"]


@lru_cache(1024)
def _causes(diagnosis: str, lasting_calls: frozenset[int], writes: tuple[Write, ...]) -> tuple[str, ...]:
    """Returns the labels that account for the final state, the most informative first.

    A trap fires on any call of its kind. Here it counts only if the change of such a call lasted or, when no change
    lasted, if such a call was refused. A call that was undone or worked around is not what went wrong in the end.
    """
    evidence = json.loads(diagnosis)["evidence"]
    writing_calls = {write.call for write in writes if write.changes != "[]"}

    def is_cause(trap: str) -> bool:
        if not (cited := _CITED_CALLS.match(evidence[trap])):
            return True
        calls = set(map(int, cited[1].split(", ")))
        return bool(calls & lasting_calls if lasting_calls else calls - writing_calls)

    return (
        *(name for name in _SURPRISE_LABELS if name in evidence),
        *(name for name in evidence if name not in _NOT_TRAPS and is_cause(name)),
        *(name for name in _STATE_LABELS if name in evidence and lasting_calls),
    )


def _complexity(failure: Failure) -> tuple[Any, ...]:
    """Returns a sort key that puts the fewest detours first. It does not depend on when a session was stored."""
    summary = failure.summary
    return len(failure.writes), summary.kos, summary.item.mute, summary.started, summary.id


def _example(case: _Case, earlier_explanations: set[str]) -> Example:
    failure = case.typical
    if failure.diagnosis is None or case.cause in _CUT_SHORT:
        records = ", ".join(f"{change['table']} {change['key']}" for change in case.net_change)
        after = f"after changing {records}" if case.player_changed_state else "with nothing changed"
        return Example(failure.summary, f"{_CUT_SHORT[case.cause]}, {after}.", [], [], False)
    diagnosis = json.loads(failure.diagnosis)
    explanation = diagnosis["explanation"]
    if explanation.startswith(UNDONE):
        opening = "Did only part of the job" if case.player_changed_state else "Changed nothing"
        explanation = opening + explanation.removeprefix(UNDONE)
    is_ambiguous = explanation in earlier_explanations
    return Example(failure.summary, explanation, diagnosis["missing"], diagnosis["extra"], is_ambiguous)
