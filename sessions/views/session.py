"""Says what is known of a session as a whole: its facts, its diagnosis and its final state.

The turn-by-turn part is in `transcript`. None of this needs the session's world, except the goal.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from banco.envs.catalog.item import Item
from banco.envs.catalog.registry import Scenario, locate
from banco.envs.contract.errors import BancoError
from banco.envs.contract.problem import Problem
from banco.graders.states.diff import Change, diff
from banco.sessions.core.log import Log, Step
from banco.sessions.core.session import scenario_of
from banco.sessions.core.step_history import net_changes, replay_steps
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line

WITHDRAWN = (
    "Played on a withdrawn draw: this seed's first problem failed its proof, and the seed now gives another."
    " Reports leave this session out."
)
BY_THE_PLAYER, BY_SOMEONE_ELSE = "By the player", "By someone else"
_INTERFACES = {"terminal": "in a terminal", "browser": "in a browser", "both": "in a terminal and a browser"}
_AGENT_SETTINGS = ("code", "prompt", "timeout")
_SHOWN_SETTINGS = ("model", "effort", "temperature", "max_tokens")
"""The settings that affect play. The others, such as an endpoint, must stay off a page that is sent to others."""


def facts(log: Log) -> dict[str, str]:
    """Returns a session's facts by name, safe to print. Facts that do not apply are left out."""
    item, provenance, settings = log.item, log.provenance, log.player.settings
    names = _AGENT_SETTINGS if settings.get("provider") in ("python", "cmd", "attach") else _SHOWN_SETTINGS
    shown_settings = [f"{name} {line(settings[name])}" for name in names if settings.get(name) is not None]
    used = [f"{len(log.turns)} of {log.max_turns} turns", f"{sum(not step.ok for step in log.steps)} ko"]
    if round(log.seconds, 1):
        used.append(wording.duration(log.seconds))
    parts: dict[str, Sequence[object]] = {
        "session": [line(log.id), log.imported and "imported", log.assisted and "assisted"],
        "item": [f"{wording.item(item)} in {line(item.env)}"],
        "twin": [f"{item.twin_name}: a ko {wording.FEEDBACKS[item.feedback]}"],
        "player": [wording.player(log.player.name)],
        "settings": [*shown_settings, wording.setup(log.player.setup)],
        "used": [*used, *wording.usage(log.usage)],
        "played": [
            line(log.started[:10]),
            provenance.run and f"run {line(provenance.run)}",
            provenance.parent and f"fork of {line(provenance.parent)} at turn {provenance.forked_at}",
        ],
        "view": [
            provenance.blind and "blind",
            provenance.gloss and "English gloss",
            provenance.interface and _INTERFACES.get(provenance.interface),
            provenance.window and f"window {line(provenance.window)}",
        ],
    }
    return {name: " · ".join(map(str, filter(None, texts))) for name, texts in parts.items() if any(texts)}


@dataclass(frozen=True)
class Diagnosis:
    """How a session ended, and why. Apart from `headline`, its texts are not yet safe to print."""

    headline: str
    at_turn_limit: bool
    remarks: Sequence[str]
    """Why the session has no verdict or counts differently, including any error that stopped it."""
    explanation: str = ""
    first_wrong_call: int | None = None
    missing: Sequence[str] = ()
    extra: Sequence[str] = ()
    evidence: Mapping[str, str] = field(default_factory=dict)
    """The evidence for each label."""


def diagnosis(log: Log) -> Diagnosis:
    at_turn_limit = log.end == "turn_limit"
    headline = wording.outcome_of(log) + (" at the turn limit" if at_turn_limit else "")
    verdict = log.verdict
    remarks = [wording.without_verdict(log)] if log.error or not verdict else []
    if _is_withdrawn(log.item, log.problem):
        remarks.append(WITHDRAWN)
    if not verdict:
        return Diagnosis(headline, at_turn_limit, remarks)
    explanation = verdict.explanation or ("Nothing is missing and nothing is extra." if verdict.passed else "")
    return Diagnosis(
        headline,
        at_turn_limit,
        remarks,
        explanation,
        verdict.first_wrong_call,
        verdict.missing,
        verdict.extra,
        verdict.evidence,
    )


@lru_cache(maxsize=256)
def _is_withdrawn(item: Item, problem_digest: str | None) -> bool:
    with suppress(BancoError):  # the world may not be installed
        return locate(*item.address).as_drawn(problem_digest).withdrawn is not None
    return False


def scenario_if_current(log: Log) -> Scenario | None:
    """Returns the scenario that a session played, or None if its world is not installed or has changed."""
    with suppress(BancoError):
        return scenario_of(log)
    return None


def problem_of(log: Log) -> Problem | None:
    scenario = scenario_if_current(log)
    return scenario.problem if scenario else None


def changes_since_start(steps: Sequence[Step]) -> list[tuple[str, Sequence[Change]]]:
    """Returns the net changes as titled groups. A change by someone else splits the player's into two groups."""
    titles = BY_THE_PLAYER, BY_SOMEONE_ELSE, "Then by the player"
    return [(title, changes) for title, changes in zip(titles, net_changes(steps), strict=True) if changes]


@dataclass(frozen=True)
class FinalState:
    """How the world differs from its start, and how it should. Both are sorted, so that they can be compared."""

    groups: list[tuple[str, list[Change]]]
    goal: list[Change] | None
    """None if the world is not available. Empty if the right thing was to do nothing."""

    @property
    def is_the_goal(self) -> bool:
        return self.groups == [(BY_THE_PLAYER, self.goal)]


def final_state(log: Log, problem: Problem | None) -> FinalState:
    groups = [(title, _sorted(changes)) for title, changes in changes_since_start(log.steps)]
    if problem and log.item.surprise:  # someone else's change may have moved the goal
        problem = replay_steps(problem, log.steps, log.item.surprise, log.item.lang).problem
    return FinalState(groups, _sorted(diff(problem.start, problem.goal)) if problem else None)


def _sorted(changes: Sequence[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: (change["table"], str(change["key"])))
