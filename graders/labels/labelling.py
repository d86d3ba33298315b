"""Applies the rules and the task's traps to a finished session, and decides which labels it gets."""

from collections.abc import Iterator

from banco.envs.contract.edition import Edition
from banco.graders.labels.facts import Facts, list_calls
from banco.graders.labels.rules import LAST_RESORT, ON_FAILURE, ON_PASS, ON_REPLY, ON_SURPRISE, Rule
from banco.graders.labels.traps import traps_fallen_into
from banco.graders.states.trace import Trace

_NOT_CAUSES = frozenset({"repeated-ko", "out-of-turns"})
"""These labels do not explain why a session failed, so `LAST_RESORT` is still tried if they are the only ones."""


def label(trace: Trace, final_reply: str | None, edition: Edition) -> dict[str, str]:
    """Returns each label that applies, with its evidence. A failure always gets at least one."""
    facts = Facts(trace, final_reply, edition)
    labels = dict(_apply(ON_SURPRISE | (ON_PASS if facts.passed else ON_FAILURE), facts))
    traps = traps_fallen_into(facts) if facts.own_kos or not facts.passed else []
    if not facts.passed and labels.keys() <= _NOT_CAUSES:
        name, evidence = next(_apply(LAST_RESORT, facts))
        # A trap that was only refused, or taken back, does not say why the session failed.
        trap_is_cause = any(not calls or any(effect.number in trace.blamed for effect in calls) for _, calls in traps)
        adds_a_cause = name == "wrong-choice" or not (labels or traps)
        if name == "gave-up" or (adds_a_cause and not trap_is_cause):
            labels = {name: evidence} | labels
    for trap, calls in traps:
        labels.setdefault(trap.label, f"{list_calls(calls) if calls else 'ended where the trap does'}. {trap.why}")
    return labels | dict(_apply(ON_REPLY, facts))


def _apply(rules: dict[str, Rule], facts: Facts) -> Iterator[tuple[str, str]]:
    """Yields the label and the evidence of each rule that applies."""
    return ((name, evidence) for name, rule in rules.items() if (evidence := rule(facts)))
