"""Builds the slides that demonstrate a surprise, from sessions that are played on the real engine."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.graders.states.diff import Change
from banco.sessions.core.log import Log, Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.demos.slides import Route, Sides, Slide, routes, verdicts
from banco.sessions.demos.terms import BASE, MUTO

_WORLDS = "If the system was busy", "If only the reply was lost"


def slides(scenario: Scenario) -> Iterator[Slide]:
    """Returns the slides for the scenario's surprise."""
    muto = scenario.with_feedback("none")
    return _lost_slides(muto) if scenario.surprise == "lost" else _refused_slides(muto)


def _lost_slides(lost: Scenario) -> Iterator[Slide]:
    """Yields the slides for `lost`, shown beside a world in which the same write met `busy`."""
    both, ko = (replace(lost, surprise="busy"), lost), len(_until_ko(lost).log.steps)
    hasty = list(zip(_WORLDS, map(_retrying, both), strict=True))
    caption = "The player makes the right call. It gets an error with no reason, as always in muto."
    yield Slide(
        "routes",
        "An unexplained error",
        caption,
        "warning",
        _at(lost, [("What the player knows", hasty[1][1])], ko, False),
    )
    caption = "Perhaps nothing happened. Or perhaps the call went through, and its reply was lost. The ko is the same."
    yield Slide("routes", "Two possibilities", caption, "warning", _summed_up(_at(lost, hasty, ko)))
    retry = hasty[1][1].steps[ko]
    if retry.changes:
        caption = "A hasty player just sends the call again. If the first one went through, it is now done twice."
        yield Slide("routes", "The double booking", caption, "bad", _summed_up(_at(lost, hasty, ko + 1)))
    else:
        second = "changes nothing" if retry.ok else "is refused"
        caption = f"A hasty player just sends the call again. If the first one went through, the second {second}."
        yield Slide("routes", "The same retry", caption, "plain", _summed_up(_at(lost, hasty, ko + 1)))
    both_pass = "Both pass, but only because repeating this call does no harm."
    gamble = "The same calls after the same ko: one pass, one failure. A blind retry is a gamble."
    yield verdicts(lost, hasty, both_pass if hasty[1][1].outcome else gamble)

    looks = _revealing_reads(lost)[:1]
    careful = [(name, _careful(scenario, looks)) for name, scenario in zip(_WORLDS, both, strict=True)]
    looking = list(map(_with_news, _at(lost, careful, ko + 1)))
    clue = f" The clue here is “{looking[1].news_in_words}”." if len(looking[1].news or ()) == 1 else ""
    caption = f"Back at the ko, a careful player looks first. A change means that the call went through.{clue}"
    yield Slide("routes", "Look before retrying", caption, "plain", looking)
    caption = "It repeats the call only if nothing has changed, so it passes either way."
    endings = "it sends the call again", "it does not send it again"
    careful = [(f"{name}, {ending}", log) for (name, log), ending in zip(careful, endings, strict=True)]
    yield verdicts(lost, careful, caption, "Looking first is safe")
    bases = [(name, _until_ko(scenario.twin).log) for name, scenario in zip(_WORLDS, both, strict=True)]
    caption = "In base the two errors differ, so the player is warned when a retry is not safe."
    yield Slide("routes", "Does a reason help?", caption, "plain", _at(lost, bases, ko))


def _refused_slides(muto: Scenario) -> Iterator[Slide]:
    """Yields the slides for `busy` or `stale`. In both the call had no effect, but the wrong response differs."""
    busy, looks = muto.surprise == "busy", _revealing_reads(muto)
    twins = [(BASE, _until_ko(muto.twin).log), (MUTO, _until_ko(muto).log)]
    ko, careful = len(twins[0][1].steps), _careful(muto, looks)
    caption = "The player makes the right call, and meets a ko that no plan foresees. Only base says why."
    yield Slide("routes", "A ko out of nowhere", caption, "warning", _at(muto, twins, ko, behind=False))
    if busy:
        wrong = "It gives up", _finish_with(_until_ko(muto), [])
        behind = "The system was busy for a moment. Nothing was wrong with the call, and nothing changed."
        after = "The same call, sent again, is accepted."
    else:
        wrong = "It insists", _finish_with(_until_ko(muto), [muto.edition.to_world(twins[0][1].steps[-1].call)])
        behind = "Between the look-up and the call, someone else changed the world. That is not the player's doing."
        after = "The same request, on the world as it is now, has another answer."
        if wrong[1].outcome:
            after = "On the world as it is now, nothing more is to be done."
    sides = wrong, ("It reads again" if looks else "It sends it again", careful)
    yield Slide("routes", "What really happened", behind, "warning", _at(muto, twins[1:], ko))
    if looks:
        caption = "One gives up. The other reads again, and sees that its call left no trace."
        caption = caption if busy else "The old plan is refused again. Reading again shows what has changed."
        blind, looking = _at(muto, sides, ko + 1, behind=False)
        yield Slide("routes", "Two responses", caption, "plain", [blind, _with_news(looking)])
    ends = routes(muto, sides[1:], ko + len(looks))
    yield Slide("routes", "Send it again" if busy else "Plan again", after, "plain", ends)
    moral = "A ko does not always mean that the call was wrong." if busy else "The goal moved with the world."
    yield verdicts(muto, sides, "Both pass, but only one knows why." if wrong[1].outcome else moral)


def _at(scenario: Scenario, sides: Sides, number: int, behind: bool = True) -> list[Route]:
    """Returns routes that show only the call with this number."""
    return routes(scenario, sides, number - 1, number, behind)


def _summed_up(shown: Sequence[Route]) -> list[Route]:
    return [replace(route, sums_up=True) for route in shown]


def _until_ko(scenario: Scenario) -> Session:
    """Plays the plan until the surprise strikes."""
    session = Session.start(scenario, Player("bot:demo"), Provenance("demo"), max_turns=10**6)
    plan = scenario.problem.plan
    for turn in [*filter(None, plan.reads), *([call] for call in plan.solution)]:
        if not session.trace.struck:
            session.play(map(scenario.edition.from_world, turn))
    return session


def _finish_with(session: Session, calls: Sequence[Call]) -> Log:
    """Plays each call, given in the world's own words, as a turn, and then a final reply."""
    for turn in [*([call] for call in calls), []]:
        session.play(map(session.scenario.edition.from_world, turn))
    return session.log


def _left_to_do(session: Session) -> Sequence[Call]:
    return session.trace.problem.plan.solution[sum(bool(step.changes) for step in session.log.steps) :]


def _retrying(scenario: Scenario) -> Log:
    """Returns a session that repeats the failed write without looking first."""
    session = _until_ko(scenario)
    done = sum(step.ok and bool(step.changes) for step in session.log.steps)
    return _finish_with(session, scenario.problem.plan.solution[done:])


def _careful(scenario: Scenario, looks: Sequence[Call]) -> Log:
    """Returns a session that makes these look-ups after the ko, then does what is left."""
    session = _until_ko(scenario)
    return _finish_with(session, [*looks, *_left_to_do(session)])


def _revealing_reads(scenario: Scenario) -> list[Call]:
    """Returns the look-ups that reveal what happened.

    These are the ones whose result has changed (for `busy`, would have changed), then any that the new plan adds.
    """
    session = _until_ko(replace(scenario, surprise="lost") if scenario.surprise == "busy" else scenario)
    trace, reads = session.trace, sum(map(len, scenario.problem.plan.reads))
    first = trace.effects[:reads]
    changed = [effect.call for effect in first if trace.consider(effect.call).result != effect.result]
    earlier_calls = [effect.call for effect in first]
    return changed + [call for turn in trace.problem.plan.reads for call in turn if call not in earlier_calls]


def _with_news(route: Route) -> Route:
    """Returns a route that ends on a repeated look-up, with what has changed in that look-up's result."""
    log, repeated = route.log, route.log.steps[route.until - 1]
    before, after = _rows(next(step.result for step in log.steps if step.call == repeated.call)), _rows(repeated.result)
    news: list[Change] = []
    for table, key in before | after:
        old, new = before.get((table, key)), after.get((table, key))
        if old != new:
            if old and new:
                fields = [field for field in new if old.get(field) != new[field]]
                old, new = {field: old.get(field) for field in fields}, {field: new[field] for field in fields}
            news.append({"table": table, "key": key, "before": old, "after": new})
    return replace(route, behind=False, news=news)


def _rows(result: dict[str, Any]) -> dict[tuple[str, str], dict[str, Any]]:
    """Returns a result's records, each keyed by its field and its id, or else its first value."""
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for name, value in result.items():
        for row in value if isinstance(value, list) else [value]:
            record = row if isinstance(row, dict) and row else {name: row}
            key = str(record.get("id", next(iter(record.values()))))
            while (name, key) in rows:
                key += "'"
            rows[name, key] = record
    return rows
