"""What each kind of slide shows."""

from collections.abc import Sequence

from textual.content import Content

from banco.envs.contract.problem import Problem
from banco.sessions.scripted.demo import Exhibit, Route
from banco.tui.render import DIM, HEADING, WARN, calls, flowed, hanging, lines, state, styled, tables
from banco.tui.render.calls import View
from banco.tui.wording import words

_GAP = Content("\n\n")


def request(problem: Problem, width: int) -> Content:
    tools = (Content.assemble(styled(tool.name), (" ✎" if tool.writes else "", WARN)) for tool in problem.world.tools)
    told = [styled(problem.prompt, "bold"), styled(problem.gloss, f"italic {DIM}")]
    return _GAP.join([*filter(None, told), lines([styled("Tools", HEADING), flowed(tools, width, "   ")])])


def data(problem: Problem, exhibits: Sequence[Exhibit], width: int) -> Content:
    def shown(exhibit: Exhibit) -> Content:
        if exhibit.step is None:
            return state.records(problem.start, exhibit.table, width, exhibit.picked)
        listed = {name: value for name, value in exhibit.step.result.items() if isinstance(value, list)}
        return lines([calls.call(exhibit.step.call), tables.result(listed, width, exhibit.picked)])

    return _GAP.join(map(shown, exhibits))


def route(side: Route, width: int) -> Content:
    steps, view = side.log.steps[: side.until], View(width, withheld=True, judged=True)
    made = [styled(f"after the same {words.count(side.since, 'call')}", DIM)] if side.since else []
    for number, step in enumerate(steps[side.since :], side.since + 1):
        made.append(hanging(calls.headline(number, step, judged=True), width, "", "  "))
        if not step.ok:
            made.append(calls.feedback(step, view))
    if len(steps) < side.until or len(steps) <= side.since:
        made.append(styled("It ends here.", DIM))
    return _GAP.join([lines(made), lines([state.standing(steps), state.since_start(steps, width)])])


def verdict(side: Route, width: int) -> Content:
    return _GAP.join([state.outcome(side.log), state.diagnosis(side.log, width)])
