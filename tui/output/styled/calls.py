"""Draws the items of a transcript for the app: turns, calls with their results, and interventions."""

import json
from dataclasses import dataclass

from textual.content import Content

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.sessions.core.log import Attempt, Step
from banco.sessions.views import wording
from banco.sessions.views.english import NO_ENGLISH, English
from banco.sessions.views.safe_text import cell, line
from banco.sessions.views.transcript import CallView, InterventionView, TurnView, Visibility
from banco.tui.output.styled import state, tables
from banco.tui.output.styled.basics import (
    ACCENT,
    DIM,
    GLOSS,
    KO,
    OK,
    WARN,
    dotted,
    hanging,
    lines,
    styled,
)

MAX_LISTED = 8
"""How many calls that have not run are listed under one turn."""
_MAX_TEXT = 1200


@dataclass(frozen=True)
class View(Visibility):
    """What a transcript shows in the app, and how. By default it shows only what the player was given."""

    width: int = 80
    raw: bool = False
    """Shows arguments and results as JSON instead of tables."""
    turn_title: str = ""
    """Replaces the heading of each turn; `{}` stands for the turn's number."""
    gloss: bool = False
    """Adds English beside the Italian."""
    compact: bool = False
    """Saves lines in a low panel: a result does not repeat its call's arguments, and a table's headings are cut."""
    choosable: bool = False
    """Lets the rows of results be chosen, to fill a form."""
    scenario: Scenario | None = None
    """The scenario whose editions supply the English. The `Transcript` widget fills it in."""

    @property
    def english(self) -> English:
        return English.of(self.scenario, self.gloss) if self.scenario else NO_ENGLISH


def call(call: Call) -> Content:
    """Draws a tool's name and the values of its arguments."""
    values = list(call.args.values())[:12] if isinstance(call.args, dict) else [call.args]
    arguments = ", ".join('""' if value == "" else cell(value, 80) for value in values)
    return Content.assemble((line(call.tool, 64), "bold"), " ", (arguments, ACCENT))


def mark(step: Step) -> Content:
    """Draws "✓ ok" or "✗ ko"."""
    return styled(wording.ok_or_ko(step), f"bold {OK if step.ok else KO}")


def headline(number: int, step: Step, judged: bool) -> Content:
    """Draws a call's first line: its number, its ok or ko, the call, and whether it was wrong."""
    wrong = styled(" ◂ wrong", KO) if judged and step.wrong else ""
    return Content.assemble((f"{number} ", DIM), mark(step), " ", call(step.call), wrong)


def feedback(step: Step, view: View, pending: bool = False, number: int = 0) -> Content:
    """Draws what goes under the headline of call `number`: its result, and whatever else the view reveals."""
    item = CallView(step, view)
    width, english = view.width - 2, view.english
    parts = []
    if item.seen is not None:
        parts += [styled("the player saw:", WARN), styled(item.seen), styled("Banco's result:", WARN)]
    if view.raw:
        parts.append(styled(json.dumps(step.call.args, ensure_ascii=False), ACCENT))
        parts.append(styled(json.dumps(step.result, ensure_ascii=False)))
    else:
        given = step.call.args if view.compact and isinstance(step.call.args, dict) else {}
        data = {name: value for name, value in item.data.items() if name not in given or given[name] != value}
        result = tables.result(data, width, (), english, number if view.choosable else 0, view.compact)
        parts += [styled(item.error or item.code or "", KO), result]
    if item.error:
        parts.append(styled(english.ko_gloss(step), GLOSS))
    if item.withheld:
        parts += [styled(f"withheld: {item.withheld}", GLOSS), styled(english.ko_gloss(step, whole=True), GLOSS)]
    if item.changes or item.surprise:
        parts.append(state.effect(step, width, english, pending))
    return lines(hanging(part, view.width) for part in parts if part)


def played_call(item: CallView, view: View) -> Content:
    """Draws a call that has run, with its result."""
    first_line = hanging(headline(item.number, item.step, bool(item.wrong)), view.width, "", "  ")
    parts = first_line, _edited_from(item.edited_from, view), feedback(item.step, view, number=item.number)
    return lines(part for part in parts if part)


def step(number: int, step: Step, view: View, proposed: Call | None = None) -> Content:
    """Draws one call outside a walk of the transcript."""
    return played_call(CallView(step, view, number, proposed), view)


def pending(preview: Step, view: View, proposed: Call | None, why_wrong: str) -> Content:
    """Draws a call that has not run yet, with the result that it would get."""
    parts = [
        hanging(Content.assemble(("▸ pending ", f"bold {WARN}"), call(preview.call)), view.width, "", "  "),
        _edited_from(proposed, view),
        Content.assemble(("  would be ", DIM), mark(preview)),
        feedback(preview, view, pending=True),
        hanging(styled(f"would be wrong: {why_wrong}", KO), view.width) if why_wrong else None,
    ]
    return lines(part for part in parts if part)


def turn_heading(item: TurnView, view: View) -> Content:
    """Draws who made a turn, what they thought and said, and the calls of theirs that did not run."""
    attempt, width = item.attempt, view.width
    if view.turn_title:
        title = Content(view.turn_title.format(attempt.turn))
    else:
        usage = wording.usage(attempt.reply.usage) if width >= 70 else []
        actor = wording.player(attempt.actor.name)
        title = dotted(f"turn {attempt.turn}", styled(item.status, WARN), actor, *item.remarks, *usage)
    parts = [title.stylize_before(DIM).truncate(max(width, 1), ellipsis=True)]
    if item.reasoning:
        parts.append(hanging(styled(_start_and_end(item.reasoning), f"italic {DIM}"), width, "┆ ", "┆ "))
    if item.text:
        parts.append(hanging(styled(item.text, DIM if item.status else "", _MAX_TEXT), width, "│ ", "│ "))
    if attempt.error:
        parts.append(hanging(styled(attempt.error, WARN), width))
    for unplayed in item.not_run[:MAX_LISTED]:
        parts.append(hanging(Content.assemble(("not run: ", DIM), call(unplayed)), width))
    return lines(parts)


def turn(attempt: Attempt, view: View) -> Content:
    """Draws one turn's heading outside a walk of the transcript."""
    return turn_heading(TurnView(attempt), view)


def intervention(item: InterventionView, view: View) -> Content:
    text = Content.assemble((f"✎ {item.label} ", WARN), styled(item.event.text, limit=_MAX_TEXT))
    return hanging(text, view.width, "", "  ")


def _start_and_end(reasoning: str) -> str:
    """Shortens long reasoning to its start and its end, which is where a model decides. The inspector has it whole."""
    if len(reasoning) <= 700:
        return reasoning
    start, end = reasoning[:200].rsplit(maxsplit=1)[0], reasoning[-400:].split(maxsplit=1)[-1]
    return f"{start} …\n({len(reasoning) - len(start) - len(end):,} more characters)\n… {end}"


def _edited_from(proposed: Call | None, view: View) -> Content | None:
    return hanging(Content.assemble(("✎ edited from ", WARN), call(proposed)), view.width) if proposed else None
