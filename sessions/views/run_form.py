"""Turns the text typed into a form into the plan of a run."""

import re
from collections.abc import Sequence

from banco.envs.catalog.parsing import level_range, seed_range
from banco.envs.catalog.registry import at_levels, select
from banco.envs.contract.errors import BancoError
from banco.envs.contract.results import FEEDBACKS
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs.plan import CONCURRENCY, MAX_CONCURRENCY, MAX_REPS, Run, Twins
from banco.sessions.views.typed_values import spending_cap, whole_number

_FEEDBACK_WORDS = {"base", "muto", *FEEDBACKS, "paired"}
_PLAYER = re.compile(r"""(?:'[^']*'|"[^"]*"|[^,])+""")


def split_players(text: str) -> list[str]:
    """Splits a list of players at its commas, except those that a command has inside quotes."""
    return [player.strip() for player in _PLAYER.findall(text) if player.strip()]


def read_run(
    players: Sequence[PlayerSpec],
    tasks: str,
    seeds: str,
    levels: str,
    surprises: str,
    repetitions: str,
    max_cost: str,
    *,
    feedback: str = "",
    langs: str = "",
    at_once: str = str(CONCURRENCY),
    name: str = "",
) -> Run:
    """Returns the run that the fields describe. Raises BancoError if one is wrong, or a player is not ready."""
    twins, feedbacks = _read_feedback(feedback)
    if twins == "paired" and (names := [spec.name for spec in players if spec.runs_own_loop]):
        raise BancoError(f"{names[0]} keeps its own memory, so its sessions cannot share turns: leave out paired.")
    dollars = spending_cap(max_cost)
    scenarios = select(tasks.replace(",", " ").split())
    run = Run.of(
        players,
        at_levels(scenarios, level_range(levels) if levels.strip() else None),
        whole_number(repetitions, "The number of repetitions", 1, MAX_REPS),
        name.strip() or None,
        twins,
        _words(surprises),
        langs=_words(langs),
        feedbacks=feedbacks,
        seeds=seed_range(seeds) if seeds.strip() else None,
        concurrency=whole_number(at_once, "The number of sessions at once", 1, MAX_CONCURRENCY),
        max_cost=dollars,
    )
    for player in run.players:
        player.require_ready()
    return run


def _words(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def _read_feedback(text: str) -> tuple[Twins, list[str]]:
    """Returns how to pair the sessions, and the amounts of feedback that are named."""
    words = set(_words(text))
    if not words <= _FEEDBACK_WORDS:
        raise BancoError("Feedback is any of base, cause, code and muto. Add paired to share turns up to the first ko.")
    return "paired" if "paired" in words else "as selected", sorted(words - {"paired"})
