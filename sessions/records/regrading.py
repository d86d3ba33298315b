"""Plays stored sessions again, to find any result or verdict that today's world would not give."""

import json
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from banco.envs.catalog.digests import covers_goal, words_of
from banco.envs.catalog.item import Item
from banco.envs.catalog.registry import BUILT_IN
from banco.envs.contract.errors import BancoError
from banco.graders.verdict import Verdict
from banco.sessions.core.log import Log
from banco.sessions.core.session import had_the_same_goal, read_the_same, replayed, todays_scenario
from banco.sessions.records import workers
from banco.sessions.store.database import Store

_BATCH = 200


@dataclass(frozen=True, slots=True)
class Audit:
    """The result of comparing a stored session with its replay."""

    differences: list[dict[str, object]]
    """Each has `what`, `stored` and `now`."""
    diagnosis: Verdict | None = None
    """Today's verdict, if the stored one is outdated although the problem, every result and the pass are the same."""
    regraded: Log | None = None
    """The replay, if the player saw today's text and results but the stored digest is not that of today's goal."""


class Finding(NamedTuple):
    """A stored session, and how it compares with its replay."""

    id: str
    item: Item
    outcome: bool | None
    audit: Audit


@dataclass
class AuditedBatch:
    """The result of replaying some stored sessions."""

    replayed: int = 0
    reworded: int = 0
    """How many of those had a non-standard prompt or results."""
    findings: list[Finding] = field(default_factory=list)
    """The sessions that differ from their replay, or that could be updated."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many could not be replayed, for each reason."""
    damaged: list[str] = field(default_factory=list)
    """A message for each session that could not be read."""


def audit_all(store: Store) -> Generator[AuditedBatch, None, None]:
    """Replays every stored session, oldest first, and on several cores if there are many."""
    store.notice_dead_owners()
    count, first, last = store.extent()
    spans = ((start, min(start + _BATCH - 1, last)) for start in range(first, last + 1, _BATCH)) if count else ()
    return workers.in_order(partial(_audit_span, store), spans, workers.processes_for(count))


def _audit_span(store: Store, span: tuple[int, int]) -> AuditedBatch:
    """Replays the sessions from one number to another."""
    batch = AuditedBatch()
    with store.skipping_damaged(batch.damaged.append):
        for log in store.logs("number BETWEEN ? AND ?", span):
            try:
                found = audit(log)
            except BancoError as error:
                batch.skipped[str(error)] += 1
                continue
            batch.replayed += 1
            batch.reworded += bool(log.other_words)
            if found.regraded:
                workers.drop_refusals(found.regraded)
            if found.differences or found.diagnosis or found.regraded:
                batch.findings.append(Finding(log.id, log.item, log.outcome, found))
    return batch


def audit(log: Log) -> Audit:
    """Replays a session, and compares it with what is stored. Raises BancoError when its world is not installed."""
    scenario = todays_scenario(log)
    replay = replayed(log, scenario)
    results, stored, today = list(_results(log, replay)), log.verdict, replay.verdict
    changes = list(_verdicts(stored, today)) if stored and today else []
    # Format 1 kept no digest of the problem: there, the request stands for it.
    same_request = (
        words_of(log.problem) == scenario.problem.digest if log.problem else log.brief.prompt == replay.brief.prompt
    )
    if results or not same_request:
        return Audit(results + changes)
    regraded = None
    if log.problem != replay.problem and (covers_goal(log.problem) or scenario.world not in BUILT_IN):
        regraded = replay if log.end and read_the_same(log, replay) else None
        if covers_goal(log.problem) or not had_the_same_goal(log, replay):
            changes.append({"what": "problem", "stored": log.problem, "now": replay.problem})
            return Audit(changes, regraded=regraded)
    if stored is None or today is None or stored.passed != today.passed:
        return Audit(changes, regraded=regraded)
    is_outdated = changes or today != stored or stored.labels_version != today.labels_version
    return Audit(changes, today if is_outdated else None, regraded)


def _results(log: Log, replay: Log) -> Iterator[dict[str, object]]:
    """Yields a difference for each call whose result has changed."""
    for number, (stored, now) in enumerate(zip(log.steps, replay.steps, strict=False), 1):
        if json.dumps(stored.result) != json.dumps(now.result):  # as bytes: a player sees the order of keys
            yield {"what": f"result of call {number}", "stored": stored.result, "now": now.result}


def _verdicts(stored: Verdict, now: Verdict) -> Iterator[dict[str, object]]:
    """Yields a difference for each part of the verdict that has changed."""
    for what, before, after in (
        ("passed", stored.passed, now.passed),
        ("first wrong call", stored.first_wrong_call, now.first_wrong_call),
        ("labels", list(stored.evidence), list(now.evidence)),
    ):
        if before != after:
            yield {"what": what, "stored": before, "now": after}
