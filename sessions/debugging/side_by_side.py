"""Aligns the calls of two sessions of one task, in any language. It also works when their world is not installed."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError, UsageError
from banco.envs.contract.problem import Problem
from banco.graders.states.alignment import Meaning, align
from banco.sessions.core.log import Log, Step
from banco.sessions.core.session import restore_refusals, scenario_of


@dataclass(frozen=True, slots=True)
class Side:
    """One session's half of a row."""

    number: int | None
    """The number of this side's call in the row, from 1, or None if it makes no call there."""
    done: int
    """How many of its calls have run by the end of the row."""


@dataclass(frozen=True, slots=True)
class Row:
    """A pair of aligned calls."""

    sides: tuple[Side, Side]
    kind: Literal["same", "result", "call", "end"]
    """Whether the sides agree, differ in the result of one call, differ in what they call, or have both ended."""


class SideBySide:
    """Two sessions, and their calls aligned in `rows`."""

    def __init__(self, left: Log, right: Log) -> None:
        if len({replace(log.item.in_base, surprise=None, lang="it") for log in (left, right)}) > 1:
            names = " and ".join(
                f"{log.id} is {log.item.task} seed {log.item.seed} at level {log.item.level}" for log in (left, right)
            )
            raise UsageError(f"Only sessions of one task can be set side by side: {names}.")
        self.logs = left, right
        self.steps = left.steps, right.steps
        self.problem: Problem | None = None
        self._scenarios: list[Scenario] = []
        with suppress(BancoError):
            self._scenarios = [scenario_of(log) for log in self.logs]
            self.problem = self._scenarios[0].problem
            for log, scenario in zip(self.logs, self._scenarios, strict=True):
                if any(not (step.ok or step.refusal) for step in log.steps):
                    restore_refusals(log, scenario)
        self.rows = self._rows()

    @property
    def played(self) -> list[Log]:
        """The distinct sessions that were really played. A side may be only a replay of the other's calls."""
        return list({log.id: log for log in self.logs if log.provenance.origin != "replayed"}.values())

    @property
    def common_prefix(self) -> int:
        """How many rows come before the first difference."""
        return next(index for index, row in enumerate(self.rows) if row.kind != "same")

    def find(self, what: Literal["difference", "ko", "wrong"], after: int) -> int | None:
        """Returns the index of the next row of this kind, wrapping round to the top."""
        order = [*range(after + 1, len(self.rows)), *range(after + 1)]
        return next((index for index in order if self._matches(what, self.rows[index])), None)

    def _matches(self, what: str, row: Row) -> bool:
        if what == "difference":
            return row.kind in ("result", "call")
        row_steps = [steps[side.number - 1] for steps, side in zip(self.steps, row.sides, strict=True) if side.number]
        return any(step.wrong if what == "wrong" else not step.ok for step in row_steps)

    def _meanings(self, side: int) -> list[Meaning]:
        """Returns what each call of a side means to the world, whatever language it was made in."""
        if self.problem is None:
            return [_literal_key(step.call) for step in self.steps[side]]
        edition = self._scenarios[side].edition
        return [self.problem.meaning(edition.to_world(step.call)) for step in self.steps[side]]

    def _comparable_steps(self, side: int) -> list[Step]:
        """Returns a side's steps, with the results translated if only the other side was played in translation."""
        steps = self.logs[side].steps  # unlike `self.steps`, these have their refusals restored
        if self.problem is None:
            return steps
        own, other = self._scenarios[side], self._scenarios[1 - side]
        if other.lang in (own.lang, own.world.language):
            return steps
        translation = own.in_language(other.lang)
        return [_translated(step, translation) for step in steps]

    def _rows(self) -> list[Row]:
        left, right = self._meanings(0), self._meanings(1)
        first, second = self._comparable_steps(0), self._comparable_steps(1)
        rows, done = [], (0, 0)
        for a, b in align(left, right):
            done = done[0] + (a is not None), done[1] + (b is not None)
            sides = Side(None if a is None else a + 1, done[0]), Side(None if b is None else b + 1, done[1])
            if a is None or b is None or left[a] != right[b]:
                rows.append(Row(sides, "call"))
            else:
                rows.append(Row(sides, "same" if self._same_result(first[a], second[b]) else "result"))
        return [*rows, Row((Side(None, done[0]), Side(None, done[1])), "end")]

    def _same_result(self, first: Step, second: Step) -> bool:
        """Returns whether two steps had the same result.

        `seen` counts only within one language, and not for a replayed side, which had no player.
        """
        both_played = all(log.provenance.origin != "replayed" for log in self.logs)
        seen_counts = both_played and self.logs[0].item.lang == self.logs[1].item.lang
        return _outcome(first) == _outcome(second) and (first.seen == second.seen or not seen_counts)


def _translated(step: Step, scenario: Scenario) -> Step:
    """Returns a step that was played in the world's own words, with its results as `scenario` would give them."""
    edition, result = scenario.edition, step.result
    if step.ok:
        result = edition.ok(result)
    elif step.refusal:
        result = edition.ko(step.refusal, edition.from_world(step.call), scenario.feedback)
    return replace(step, result=result, actual=step.actual and edition.ok(step.actual))


def _outcome(step: Step) -> tuple[object, ...]:
    """Returns a step's result with its hidden effects, since two surprises may give the same bare ko."""
    return step.result, step.actual, list(step.others)


def _literal_key(call: Call) -> Meaning:
    """Returns a key that compares calls literally, for when the world is not installed."""
    return call.tool, json.dumps(call.args, sort_keys=True)
