"""Suggests the next thing to do, from what was stored most recently."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from banco.envs.catalog.registry import Scenario, following, locate, scenario, worlds
from banco.envs.contract.errors import BancoError
from banco.sessions.locations import me
from banco.sessions.store import latest, studies
from banco.sessions.store.database import Store
from banco.sessions.store.listing import Summary
from banco.sessions.views import wording
from banco.sessions.views.level_progress import next_level
from banco.sessions.views.safe_text import line

_MAX_TASKS_NAMED = 4


class NextStep(NamedTuple):
    """A suggestion, with at most one thing to open. A step to take in the shell has only a `why`."""

    label: str
    why: str
    tab: str = ""
    run: str = ""
    session_id: str = ""
    demo: Scenario | None = None
    play: Scenario | None = None
    blind: bool = False


def next_step(store: Store) -> NextStep:
    """Returns the most useful suggestion."""
    return next(_suggestions(store, latest.session(store)))


def _suggestions(store: Store, last: Summary | None) -> Iterator[NextStep]:
    """Yields every suggestion that applies, the most pressing first. `last` is the newest session."""
    run, study = latest.run(store), latest.study(store)
    since, last_run = (last.started, last.provenance.run) if last else ("", None)
    if study and (study.created >= since or last_run == studies.run_name(study.name)):
        yield _study_step(store, study.name)
    name = run.name if run and run.created >= since else last_run or ""
    if name and latest.is_unfinished(store, name):
        yield NextStep(f"Open the run {line(name, 24)}", "it is unfinished", run=name)
    if last is None:
        first = scenario(worlds()[0].featured_demos[0])
        yield NextStep(f"Watch the {first.task.id} demo", "", demo=first)
        return
    if not last.has_verdict and last.error_kind in (None, "provider") and last.provenance.origin in ("play", "fork"):
        verb = "Watch" if last.ending is None else "Continue"
        why = f"{wording.player(last.player.name)}, {wording.count(last.turns, 'turn')} so far"
        yield NextStep(f"{verb} {wording.variant(last.item)}", why, session_id=last.id)
    if last.player.name == me() and last.has_verdict:
        with suppress(BancoError):  # its world is not here
            yield _after_playing(last)
    if failures := [failure for failure in latest.unreviewed_failures(store) if _is_listed_as_a_mistake(failure)]:
        tasks = list(dict.fromkeys(line(failure.item.task, 12) for failure in failures))
        more = " and more" if len(tasks) > _MAX_TASKS_NAMED else ""
        yield NextStep(
            "Review the mistakes", f"not yet reviewed: {', '.join(tasks[:_MAX_TASKS_NAMED])}{more}", tab="mistakes"
        )
    if (last.player.is_person and not last.provenance.blind) or last.passed is None or last.assisted:
        yield NextStep("See the sessions", "to open, replay or search them", tab="sessions")
    yield NextStep("See the results", "there, C compares two players", tab="results")


def _study_step(store: Store, name: str) -> NextStep:
    """Suggests letting the next participant play or, when all have started, reading the study's report."""
    waiting = (
        participant.code
        for participant in studies.participants(store, name)
        if not (participant.consented or participant.withdrawn)
    )
    command = f"play {name} {code}" if (code := next(waiting, None)) else f"report {name}"
    return NextStep("", line(f"in a shell, banco study {command}"))


def _after_playing(last: Summary) -> NextStep:
    """Suggests trying again after a failure, and otherwise the next level or the next task."""
    played = locate(*last.item.address)
    if not last.passed:
        upcoming, label = played, f"Try {wording.variant(last.item)} again"
    elif played.level + 1 in played.levels:
        upcoming = next_level(played)
        label = f"Climb to {wording.variant(upcoming.item)}"
    else:
        upcoming = following(played)
        label = f"Play {wording.variant(upcoming.item)}"
    played_in = f"{wording.problem(last.item)} in {wording.twin(last.item)}"
    why = f"you {'passed' if last.passed else 'failed'} {played_in}"
    return NextStep(label, why, play=upcoming, blind=bool(last.provenance.blind))


def _is_listed_as_a_mistake(failure: Summary) -> bool:
    from banco.sessions.reports.grouping import why_left_out

    return why_left_out(failure, first_attempts=set()) is None
