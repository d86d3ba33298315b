"""Draws the parts of a session's screen around the transcript: the header, the state panel and the prompt page."""

from collections.abc import Sequence

from textual.content import Content

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.envs.contract.problem import Problem
from banco.graders.states.diff import diff
from banco.sessions.core.log import Log, Step
from banco.sessions.core.session import Session
from banco.sessions.core.setup import MAX_SHOWN, Brief, Setup
from banco.sessions.debugging.debugger import Debugger
from banco.sessions.views import wording
from banco.sessions.views.english import NO_ENGLISH, English
from banco.sessions.views.safe_text import line
from banco.tui.output.styled import calls, state
from banco.tui.output.styled.basics import (
    ACCENT,
    DIM,
    GLOSS,
    HEADING,
    KO,
    WARN,
    at_commas,
    dotted,
    hanging,
    lines,
    styled,
)

_RULES = "$foreground 75%"
_ROWS_FOR_PLAYING, _ROWS_FOR_STARTING = 13, 11
"""The header, the footer, and a tools panel that shows a form of four fields, with three rows of help or with one."""


def identity(debugger: Debugger, blind: bool) -> Content:
    """Draws the header's left side: the item and the player. A blind view names no item."""
    log = debugger.log
    player = wording.player(debugger.spec.name)
    if blind:
        return dotted(styled("blind", f"bold {ACCENT}"), player)
    task = styled(wording.item(log.item), f"bold {ACCENT}")
    return dotted(task, styled(line(log.item.env), WARN if log.item.mute else ""), player)


def status(debugger: Debugger, running: bool, short: bool = False) -> Content:
    """Draws the header's right side: the turn, the cost and what the session is doing."""
    log = debugger.log
    if log.end:
        activity = state.outcome(log)
    elif debugger.elsewhere or running:
        activity = styled("● running" if running else "● live elsewhere", ACCENT)
    else:
        activity = styled("your turn", ACCENT) if debugger.by_hand else styled("paused", WARN)
    flags = styled("fork", DIM) if log.provenance.parent else "", styled("assisted", WARN) if log.assisted else ""
    non_standard = styled(wording.NON_STANDARD, WARN) if log.other_words else ""
    return dotted(
        *flags,
        non_standard,
        f"turn {len(log.turns)}/{log.max_turns}",
        *([] if short else wording.usage(log.usage)),
        activity,
    )


def request(scenario: Scenario, gloss: bool, width: int, height: int | None = None) -> Content:
    """Draws the request, with its English gloss if asked for. If both do not fit in `height`, the gloss comes first."""
    english = English.of(scenario, gloss).request_gloss(scenario)

    def drawn(english_first: bool) -> Content:
        rows = _glossed(scenario.prompt, english, english_first).split(allow_blank=True)
        return lines(at_commas(row, width) if row.plain.startswith("- ") else row for row in rows)

    usual = drawn(english_first=False)
    return drawn(english_first=True) if english and height and len(usual.wrap(width)) > height else usual


def rows_for_rules(screen_height: int, request_rows: int, has_begun: bool) -> int:
    """Returns how many rows the rules may take, so that a tool's form still fits under them.

    Until the player has sent or queued a call they get more, since that is when they are read.
    """
    return max(screen_height - request_rows - (_ROWS_FOR_PLAYING if has_begun else _ROWS_FOR_STARTING), 2)


def rules(log: Log, scenario: Scenario, gloss: bool, title: str = "Rules") -> Content:
    """Draws the system prompt. To save room, its gloss takes its place. The prompt page has both."""
    english = English.of(scenario, gloss).system_gloss(scenario) if log.brief.system == scenario.system else ""
    text = styled(english, f"italic {_RULES}") if english else styled(log.brief.system, _RULES, MAX_SHOWN)
    return styled(f"{title}: ", HEADING) + text


def judgement(steps: Sequence[Step], preview: Step | None, failed: bool) -> list[Content]:
    """Says whether the session is on track and, if a surprise struck the last call, what really happened.

    `preview` is what the pending call would do. The picture shows it, so a call that would go off track is named here.
    """
    if preview and preview.standing != "on-track" and (not steps or steps[-1].standing == "on-track"):
        return [styled(f"after the pending call: {wording.STANDINGS[preview.standing]}", f"bold {KO}")]
    surprise = steps[-1].surprise if steps else None
    return [state.standing(steps, failed), styled(f"really: {wording.REALLY[surprise]}" if surprise else "", WARN)]


def state_diff(
    problem: Problem,
    steps: Sequence[Step],
    would: Step | None,
    reveal: bool,
    view: calls.View,
    width: int,
    *,
    failed: bool,
) -> Content:
    """Draws the state panel: what the pending call (`would`) would change, what the last one did, and the total."""
    english = view.english
    sections = [state.standing(steps, failed) if view.judged else styled("x tells how you are doing", DIM)]
    if would:
        sections.append(_section("The pending call", state.effect(would, width, english, pending=True)))
    if steps:
        answer = ", answered ko" if steps[-1].surprise else ""
        sections.append(_section(f"Call {len(steps)}{answer}", state.effect(steps[-1], width, english)))
    sections.append(_section("Since the start", state.since_start(steps, width, english)))
    if reveal:
        sections[1:1] = [goal(problem, width, english)]
    return Content("\n\n").join(sections)


def goal(problem: Problem, width: int, english: English = NO_ENGLISH) -> Content:
    """Draws the changes that a task asks for, and its traps."""
    traps = {trap.label: english.text(trap.why) for trap in reversed(problem.plan.traps)}
    reasons = (Content.assemble((line(label), WARN), " ", styled(why, DIM)) for label, why in reversed(traps.items()))
    goal_changes = state.changes(diff(problem.start, problem.goal), width, "do nothing", english)
    title = "Goal" if english.edition else f"Goal of “{line(problem.task.slug)}”"  # a slug is in the world's language
    return _section(title, lines([goal_changes, *reasons]))


def accepted_writes(session: Session, steps: Sequence[Step]) -> list[Call]:
    """Returns the calls among `steps` that were to a writing tool and got an ok."""
    tools = session.scenario.edition.tools_by_name
    return [step.call for step in steps if step.ok and tools[step.call.tool].writes]


def accepted_actions(session: Session, steps: Sequence[Step], width: int) -> Content:
    """Draws the state panel for a player who may see only what a model would. It lists their accepted writes."""
    writes = [hanging(calls.call(call), width, "✓ ") for call in accepted_writes(session, steps)]
    return lines(writes) if writes else styled("none yet", DIM)


def concealed(session: Session, steps: Sequence[Step], width: int) -> Content:
    """Draws what stands in for the state diff while it would tell a person what a surprise really did."""
    note = styled("With a surprise, the changes are hidden until the verdict, or x.", DIM)
    return Content("\n\n").join([note, _section("Your actions", accepted_actions(session, steps, width))])


def brief(
    scenario: Scenario,
    gloss: bool,
    width: int,
    titles: Sequence[str] = ("System prompt", "Request", "Tools"),
    setup: Setup | None = None,
) -> Content:
    """Draws the prompt page: the system prompt, the request and the tools, as a set-up changes them."""
    english = English.of(scenario, gloss)
    sent_brief = Brief(scenario.system, scenario.prompt, scenario.edition.schemas)
    sent_brief = setup.apply(sent_brief) if setup else sent_brief
    tools = []
    for tool, sent in zip(scenario.edition.tools, sent_brief.tools, strict=True):
        description = _reworded(tool.description, sent["description"], english.tool_gloss(tool.name))
        tools += [styled(tool.name, "bold"), hanging(description, width)]
        for parameter in tool.parameters:
            tools.append(
                hanging(Content.assemble((parameter.name, ACCENT), " ", styled(parameter.description, DIM)), width)
            )
            if about := english.argument_glosses(tool.name).get(parameter.name):
                tools.append(hanging(styled(about, GLOSS), width, " " * (len(parameter.name) + 3)))
    system = _reworded(scenario.system, sent_brief.system, english.system_gloss(scenario))
    bodies = system, request(scenario, gloss, width), lines(tools)
    sections = list(map(_section, titles, bodies))
    if setup and setup.nudge:
        sections.insert(2, _section("Nudge, sent once if a final reply announces a call", styled(setup.nudge, WARN)))
    if setup:
        sections.insert(0, Content.assemble(("With ", DIM), (f"the words of {wording.setup(setup)}", WARN)))
    return Content("\n\n").join(sections)


def logged_brief(log: Log, width: int) -> Content:
    """Draws the prompt page from the log alone, for a session that may have had a non-standard prompt."""
    tools = []
    for tool in log.brief.tools:
        tools += [styled(line(tool.get("name", "")), "bold"), hanging(styled(wording.definition(tool)), width)]
    texts = (styled(text or "(none in the file)", limit=MAX_SHOWN) for text in (log.brief.system, log.brief.prompt))
    sections = map(_section, ("System prompt", "Request", "Tools"), (*texts, lines(tools)))
    heading = dotted(line(log.id), styled(wording.other_words(log), WARN) if log.other_words else "")
    return Content("\n\n").join([heading, *sections])


def logged_request(log: Log) -> Content:
    """Draws the request of a session with a non-standard prompt."""
    return lines([styled(f"{wording.other_words(log)} (v shows)", WARN), styled(log.brief.prompt, limit=600)])


def _reworded(original: str, sent: str, english: str) -> Content:
    """Highlights what a set-up added to a text. The gloss is shown only while the original text is still in it."""
    if sent == original:
        return _glossed(original, english)
    before, kept, after = sent.partition(original) if original else (sent, "", "")
    text = Content.assemble(styled(before, WARN, MAX_SHOWN), styled(kept), styled(after, WARN, MAX_SHOWN))
    return lines([text, styled(english, GLOSS)]) if english and kept else text


def _glossed(text: str, english: str, english_first: bool = False) -> Content:
    if not english:
        return styled(text)
    both = [styled(text), styled(english, GLOSS)]
    return lines(reversed(both) if english_first else both)


def _section(title: str, body: Content) -> Content:
    return lines([styled(title, HEADING), body])
