"""Builds the slides that demonstrate a task's trap.

The tempting route and the right one are both played on the real engine, and the captions describe what happened.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from banco.envs.catalog.fairness import why_not
from banco.envs.catalog.registry import Scenario, at_levels, select, worlds
from banco.envs.contract.call import Call
from banco.envs.contract.surprises import Surprise
from banco.envs.contract.tasks import Evidence, Trap
from banco.graders.verdict import describe_write
from banco.sessions.core.languages import in_language_if_possible
from banco.sessions.core.log import Log, Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.demos import surprise_demo
from banco.sessions.demos.slides import Exhibit, Slide, Tone, routes, verdicts
from banco.sessions.demos.terms import BASE, MUTO, explained
from banco.sessions.players.bots import Bot, hasty
from banco.sessions.views.english import English, in_english
from banco.sessions.views.wording import count

_OPENING = (
    "Banco tests whether a model or a person can do a job with tools in a small simulated world. "
    "Here the player is a script that shows how the job can go wrong."
)
_TEMPTING, _RIGHT = "The tempting route", "The right route"
_MOST_STRIKING_FIRST: tuple[Surprise, ...] = ("lost", "stale", "busy")
_NO_TRAP = Trap("no-trap", [], "This task hides no trap: the way to miss it is to read and then stop.")


def demo_scenarios(
    level: int | None = None, surprise: Surprise | None = None, lang: str | None = None
) -> list[Scenario]:
    """Returns the demos in order: featured traps, their surprises, then the rest.

    With `surprise`, returns only the tasks that it applies to. A task that lacks `lang` stays in its own language.
    """
    scenarios = at_levels(select(world.id for world in worlds()), None if level is None else range(level, level + 1))
    scenarios = [in_language_if_possible(scenario, lang) for scenario in scenarios]
    featured = [name for world in worlds() for name in world.featured_demos]
    rank = {name: index for index, name in enumerate(featured)}
    scenarios.sort(key=lambda scenario: rank.get(scenario.task.id, len(featured)))
    kinds = [surprise] if surprise else _MOST_STRIKING_FIRST
    wanted = [(replace(scenario, surprise=kind), kind) for kind in kinds for scenario in scenarios]
    surprising = [
        scenario
        for scenario, kind in wanted
        if (surprise or name_of(scenario) in featured) and not why_not(scenario.problem, kind)
    ]
    featured_count = sum(scenario.task.id in featured for scenario in scenarios)
    return surprising if surprise else [*scenarios[:featured_count], *surprising, *scenarios[featured_count:]]


def name_of(scenario: Scenario) -> str:
    """Returns a demo's name, as it is written in a link."""
    return f"{scenario.task.id}-{scenario.surprise}" if scenario.surprise else scenario.task.id


def traps_of(scenario: Scenario) -> list[Trap]:
    """Returns a task's first trap of each kind or, if it has a surprise, one entry for that."""
    if scenario.surprise:
        return [Trap(f"surprise {scenario.surprise}", [], "")]
    first = {trap.label: trap for trap in reversed(scenario.problem.plan.traps)}
    return [trap for trap in scenario.problem.plan.traps if first[trap.label] is trap] or [_NO_TRAP]


def slides(scenario: Scenario, trap: Trap) -> list[Slide]:
    """Returns the slides for one trap of a task. Their calls are made in the scenario's language."""
    english = English.of(scenario, gloss=True)
    request = [*filter(None, [english.request_gloss(scenario)]), scenario.prompt]
    tools = [english.name_gloss(tool.name) or tool.name.replace("_", " ") for tool in scenario.edition.tools]
    story = [Slide("request", "The request", _OPENING, request=request, tools=tools), *_story(scenario, trap)]
    evidence = trap.evidence or scenario.problem.plan.evidence
    return [
        replace(
            slide,
            caption=in_english(scenario, slide.caption),
            request=request[:1] if slide.kind == "data" else slide.request,
            routes=[replace(route, evidence=evidence) for route in slide.routes],
        )
        for slide in explained(story)
    ]


def _story(scenario: Scenario, trap: Trap) -> Iterator[Slide]:
    """Yields the slides after the request: the world, the tempting route call by call, the right one, the verdicts."""
    plan = scenario.problem.plan
    reads, answer = sum(map(len, plan.reads)), f"{plan.why[0].upper()}{plan.why[1:]}." if plan.why else ""
    if scenario.surprise:
        calm = _play(replace(scenario, surprise=None), [])
        yield from _data_slide(calm, "The plan", answer or "The player looks first.", "plain", plan.evidence)
        yield from surprise_demo.slides(scenario)
        return
    tempting, right = (_play(scenario, route) for route in (trap.route, plan.solution))
    title = "Where the trap hides" if trap.route else "The data"
    yield from _data_slide(tempting, title, trap.why, "warning", trap.evidence or plan.evidence)
    sides = (_TEMPTING, tempting.log), (_RIGHT, right.log)
    last = len(tempting.log.steps)
    stops_short = last == reads or (last < len(right.log.steps) and not any(s.wrong for s in tempting.log.steps))
    for number in range(reads + 1, last + 1 + stops_short):
        yield Slide("routes", *_caption(tempting, number, trap), routes(scenario, sides[:1], number - 1, number))
    caption = _right_caption(right)
    yield Slide("routes", _RIGHT, caption, "good", routes(scenario, [("Back at the start", right.log)], reads))
    yield verdicts(scenario, sides, _conclusion(tempting.log))
    yield from _feedback_slides(scenario)


def _data_slide(session: Session, title: str, caption: str, tone: Tone, evidence: Sequence[Evidence]) -> list[Slide]:
    """Returns the slide of the world after the plan's reads, unless there is neither a picture nor a table to show."""
    reads = sum(map(len, session.scenario.problem.plan.reads))
    world = routes(
        session.scenario,
        [(f"What the player finds in its rules and {count(reads, 'look-up')}", session.log)],
        reads,
        reads,
    )
    slide = Slide("data", title, caption, tone, world, list(_exhibits(session, evidence)))
    return [slide] if slide.exhibits or slide.has_pictures else []


def _play(scenario: Scenario, route: Sequence[Call]) -> Session:
    """Plays the plan's reads, then each call of `route` as a turn, then a final reply."""
    session = Session.start(scenario, Player("bot:demo"), Provenance("demo"), max_turns=10**6)
    for turn in [*filter(None, scenario.problem.plan.reads), *([call] for call in route), []]:
        session.play(map(scenario.edition.from_world, turn))
    return session


def _exhibits(session: Session, evidence: Sequence[Evidence]) -> Iterator[Exhibit]:
    """Yields the look-ups that show the evidence, then the tables of any evidence that no look-up shows."""
    unseen, tools = dict.fromkeys(evidence), session.scenario.world.tools_by_name
    for step, effect in zip(session.log.steps, session.trace.effects, strict=True):
        if step.ok and not tools[effect.call.tool].writes:
            result = effect.result  # in the world's own words, as the evidence is
            rows = next((value for value in result.values() if isinstance(value, list)), [])
            hits = {place: i for place in evidence for i, row in enumerate(rows) if _has_key(place[1], row, result)}
            hits = {place: i for place, i in hits.items() if _shows_record(session, place, rows[i], result)}
            if hits:
                unseen = {place: None for place in unseen if place not in hits}
                yield Exhibit(step, list(hits.values()))
    for table in dict.fromkeys(table for table, _ in unseen):
        keys = list(session.scenario.problem.start[table])
        yield Exhibit(None, [keys.index(key) for name, key in unseen if name == table], table)


def _has_key(key: str, row: Any, result: dict[str, Any]) -> bool:
    """Returns whether a result's row has this key. The key's values may be split between the row and the result."""
    values = {str(value) for value in [*row.values(), *result.values()]} if isinstance(row, dict) else set()
    return key in values or set(key.split()) <= values


def _shows_record(session: Session, place: Evidence, row: dict[str, Any], result: dict[str, Any]) -> bool:
    """Returns whether a row shows this record. Tables may share keys, so more than the key must match."""
    record = session.scenario.problem.start[place[0]][place[1]]
    return sum(({**result, **row}).get(name) == value for name, value in record.items()) > len(place[1].split())


def _caption(tempting: Session, number: int, trap: Trap) -> tuple[str, str, Tone]:
    """Returns the title, caption and tone for the tempting route's call with this number."""
    steps = tempting.log.steps
    if number > len(steps):
        ending = "It gives up" if steps and not steps[-1].ok else "It looks finished"
        return "It stops too soon", f"{ending}, but there is more to do.", "warning"
    step, lost = steps[number - 1], any(earlier.standing == "lost" for earlier in steps[: number - 1])
    if not step.ok and lost:
        return (
            "The error comes late",
            "Only now does the world refuse a call. The harm was done by an earlier one, and no tool undoes it.",
            "bad",
        )
    if not step.ok and number == len(steps) and not tempting.log.outcome:
        return "It gives up", "The call is refused, which does no harm. The mistake is to stop here.", "warning"
    if not step.ok:
        return "The call is refused", "The world refuses it, so nothing changes.", "warning"
    if not step.changes:
        return "One more look-up", f"Reading changes nothing. {trap.why}", "plain"
    effect = tempting.trace.effects[number - 1]
    narration = describe_write(tempting.trace, effect)
    if step.wrong and step.standing == "lost" and not lost:
        return (
            "The point of no return",
            f"{narration}. The world accepts this wrong call with no warning, and it cannot be undone.",
            "bad",
        )
    if step.wrong:
        caption = f"{narration}. The world accepts this wrong call with no warning."
        if step.standing == "repairable":
            caption += " It could still be undone, but nothing says that it should be."
        return "A wrong call", caption, "bad"
    if effect.call not in tempting.scenario.problem.plan.solution:  # the grader blames only what it leaves undone
        return "Not the call that was needed", f"{narration}. {trap.why}", "bad"
    if any(earlier.wrong for earlier in steps[: number - 1]):
        return "A right call", f"{narration}. It does not make up for the wrong one.", "plain"
    return "A right call", f"{narration}. This much is needed.", "plain"


def _right_caption(right: Session) -> str:
    """Returns the caption of the right route: what it does, if that is one call, and why that is right."""
    why, effects = right.scenario.problem.plan.why, zip(right.log.steps, right.trace.effects, strict=True)
    writes = [describe_write(right.trace, effect) for step, effect in effects if step.changes]
    reason = f"This is right because {why}." if why else "This reaches the expected state."
    return f"{writes[0]}. {reason}" if len(writes) == 1 else reason


def _conclusion(tempting: Log) -> str:
    """Returns the caption of the slide with the two verdicts."""
    if tempting.outcome:
        return "Both pass, because a ko changes nothing. Only the right route passes cleanly."
    return "Banco grades how the world ends up, not the calls. Only the right route leaves what was asked for."


def _feedback_slides(scenario: Scenario) -> Iterator[Slide]:
    """Yields extra slides if the hasty bot passes with a ko's explanation and fails without it."""
    twins = [scenario.with_feedback(feedback) for feedback in ("full", "none")]
    base, muto = (
        Bot(hasty, twin.problem).play_out(Session.start(twin, Player("bot:hasty"), Provenance("demo")))
        for twin in twins
    )
    if not (base.verdict and muto.verdict and base.verdict.passed and not muto.verdict.passed):
        return
    sides = (BASE, base), (MUTO, muto)
    ko = next(number for number, step in enumerate(base.steps, 1) if not step.ok)
    caption = "A second player acts before it checks, in two versions of the world. The pictures show what it knows."
    yield Slide("routes", "Does a reason help?", caption, "warning", routes(scenario, sides, ko - 1, ko, behind=False))
    caption = "The error tells it what it had not looked up, so it corrects itself."
    yield Slide("routes", "With a reason", caption, "good", routes(scenario, sides[:1], ko - 1))
    guess = "guesses at what it has not seen, and is wrong" if len(muto.steps) > ko else "gives up"
    caption = f"This second player learns nothing from a bare ko. It {guess}."
    yield Slide("routes", "With no reason", caption, "bad", routes(scenario, sides[1:], ko - 1, behind=False))
    caption = "One player, one task. The only difference is whether an error says why."
    yield verdicts(scenario, sides, caption, "The reason saves it")
