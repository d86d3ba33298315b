"""Draws the exact calls, results and fields behind each kind of slide. A world with no picture shows only these."""

from collections.abc import Sequence

from textual.content import Content

from banco.envs.catalog.registry import Scenario
from banco.sessions.demos.slides import Exhibit, Route
from banco.sessions.views import wording
from banco.sessions.views.english import English
from banco.tui.output.styled import calls, state, tables
from banco.tui.output.styled.basics import DIM, GLOSS, HEADING, WARN, dotted, flowed, hanging, lines, styled
from banco.tui.output.styled.calls import View

_GAP = Content("\n\n")


def request(scenario: Scenario, width: int) -> Content:
    """Draws what a player is given: the request and the list of tools."""
    english, offered = English.of(scenario, gloss=True), scenario.edition.tools
    tools = [Content.assemble(styled(tool.name), (" ✎" if tool.writes else "", WARN)) for tool in offered]
    texts = [styled(scenario.prompt, "bold"), styled(english.request_gloss(scenario), GLOSS)]
    listed = flowed(tools, width, "   ")
    if english.gloss:
        glosses = (styled(english.tool_gloss(tool.name), GLOSS) for tool in offered)
        listed = lines(hanging(dotted(*pair), width, "", "  ") for pair in zip(tools, glosses, strict=True))
    return _GAP.join([*filter(None, texts), lines([styled("Tools", HEADING), listed])])


def data(scenario: Scenario, exhibits: Sequence[Exhibit], width: int) -> Content:
    """Draws the records and look-up results that a slide points to."""
    english = English.of(scenario, gloss=True)

    def shown(exhibit: Exhibit) -> Content:
        if exhibit.step is None:
            return state.records(scenario.problem.start, exhibit.table, width, exhibit.picked, english)
        listed = {name: value for name, value in exhibit.step.result.items() if isinstance(value, list)}
        return lines([calls.call(exhibit.step.call), tables.result(listed, width, exhibit.picked, english)])

    return _GAP.join(map(shown, exhibits))


def route(side: Route, width: int) -> Content:
    """Draws one route's calls on this slide and, where the slide reveals it, their effect on the state."""
    steps = side.log.steps[: side.until]
    view = View(width, withheld=side.behind and not side.log.item.surprise, gloss=True, scenario=side.scenario)
    drawn = [styled(f"after {wording.count(side.since, 'call')}", DIM)] if side.since else []
    for number, step in enumerate(steps[side.since :], side.since + 1):
        drawn.append(hanging(calls.headline(number, step, judged=True), width, "", "  "))
        if side.news is None and not (step.ok and step.changes) and (texts := calls.feedback(step, view)):
            drawn.append(texts)
    if len(steps) < side.until or len(steps) <= side.since:
        drawn.append(styled("It ends here.", DIM))
    if side.news is not None:
        news = state.changes(side.news, width, "the same answer as before", English(gloss=view.english.gloss))
        return _GAP.join([lines(drawn), lines([styled("Against the first look-up", HEADING), news])])
    if not side.behind:
        return lines(drawn)
    if steps and (surprise := steps[-1].surprise) and side.until == len(steps) > side.since:
        really = styled(f"really: {wording.REALLY[surprise]}", f"bold {WARN}")
        return _GAP.join([lines(drawn), lines([really, state.since_start(steps, width, view.english)])])
    return _GAP.join([lines(drawn), lines([_progress_line(side), state.since_start(steps, width, view.english)])])


def _progress_line(side: Route) -> Content:
    """Says whether the route is on track."""
    return state.standing(side.log.steps[: side.until], state.has_failed(side.log, side.until))


def verdict(side: Route, width: int) -> Content:
    """Draws a route's outcome and its diagnosis."""
    return _GAP.join([state.outcome(side.log), state.diagnosis(side.log, width)])
