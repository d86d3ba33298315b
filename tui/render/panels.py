"""What a session's header, third panel and prompt page say."""

from collections.abc import Sequence

from textual.content import Content

from banco.envs.contract.problem import Problem
from banco.graders.diff import diff
from banco.sessions.debugging.debugger import Debugger
from banco.sessions.playing.log import Step
from banco.sessions.playing.session import Session
from banco.tui.render import ACCENT, DIM, HEADING, WARN, calls, dotted, hanging, lines, state, styled
from banco.tui.wording import words
from banco.tui.wording.text import line


def identity(debugger: Debugger, blind: bool) -> Content:
    log = debugger.log
    player = words.player(debugger.spec.name)
    if blind:
        return dotted(styled("blind", f"bold {ACCENT}"), player)
    task = styled(line(log.item.task) + (f" seed {log.item.seed}" if log.item.seed else ""), f"bold {ACCENT}")
    return dotted(task, styled(line(log.item.env), WARN if log.item.mute else ""), player)


def status(debugger: Debugger, running: bool) -> Content:
    log = debugger.log
    if log.end:
        doing = state.outcome(log)
    elif debugger.elsewhere or running:
        doing = styled("● running" if running else "● live elsewhere", ACCENT)
    else:
        doing = styled("your turn", ACCENT) if debugger.by_hand else styled("paused", WARN)
    marks = styled("fork", DIM) if log.filing.parent else "", styled("assisted", WARN) if log.assisted else ""
    return dotted(*marks, f"turn {len(log.turns)}/{log.max_turns}", *words.usage(log.usage), doing)


def request(problem: Problem, gloss: bool) -> Content:
    return _glossed(problem.prompt, problem.gloss, gloss)


def state_diff(problem: Problem, steps: Sequence[Step], would: Step | None, reveal: bool, width: int) -> Content:
    """The state after `steps`, and what the pending call would do to it."""
    sections = [state.standing(steps)]
    if would:
        sections.append(_section("The pending call", state.changes(would.changes, width)))
    if steps:
        sections.append(_section(f"Call {len(steps)}", state.changes(steps[-1].changes, width)))
    sections.append(_section("Since the start", state.since_start(steps, width)))
    if reveal:
        sections[1:1] = [goal(problem, width)]
    return Content("\n\n").join(sections)


def goal(problem: Problem, width: int) -> Content:
    traps = {trap.label: trap.why for trap in reversed(problem.plan.traps)}
    told = (Content.assemble((line(label), WARN), " ", styled(why, DIM)) for label, why in reversed(traps.items()))
    wanted = state.changes(diff(problem.start, problem.goal), width, "do nothing")
    return _section(f"Goal of “{line(problem.task.slug)}”", lines([wanted, *told]))


def accepted_actions(session: Session, steps: Sequence[Step], width: int, none: str = "none yet") -> Content:
    """The blind view's third panel: only what the player itself did."""
    tools = session.scenario.world.tools_by_name
    made = [hanging(calls.call(step.call), width, "✓ ") for step in steps if step.ok and tools[step.call.tool].writes]
    return lines(made) if made else styled(none, DIM)


def brief(
    problem: Problem, gloss: bool, width: int, titles: Sequence[str] = ("System prompt", "Request", "Tools")
) -> Content:
    tools = []
    for tool in problem.world.tools:
        tools += [styled(tool.name, "bold"), hanging(_glossed(tool.description, tool.gloss, gloss), width)]
        tools += [
            hanging(Content.assemble((p.name, ACCENT), " ", styled(p.description, DIM)), width) for p in tool.parameters
        ]
    bodies = _glossed(problem.system, problem.system_gloss, gloss), request(problem, gloss), lines(tools)
    return Content("\n\n").join(map(_section, titles, bodies))


def _glossed(text: str, english: str, gloss: bool) -> Content:
    return lines([styled(text), styled(english, f"italic {DIM}")]) if gloss and english else styled(text)


def _section(title: str, body: Content) -> Content:
    return lines([styled(title, HEADING), body])
