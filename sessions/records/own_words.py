"""Takes a person's own words out of a session, in such a way that it still earns the same verdict.

Typed text is kept only where it quotes the world. The session is then played again with placeholders for the rest, so
no result, change or diagnosis can repeat what was left out.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.arguments import KINDS
from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError
from banco.envs.contract.names import fold
from banco.envs.contract.tools import Parameter
from banco.graders.states.trace import Trace
from banco.graders.verdict import Verdict
from banco.sessions.core.log import Attempt, Log
from banco.sessions.core.session import brief_of, replayed, scenario_of
from banco.sessions.core.turns import Reply

LEFT_OUT = "‹not published›"
ONLY_THE_OUTCOME = "Its calls are not published, since they hold a person's own words."
_SUMMARIES = ("I changed what was asked.", "I will make a call.", "<tool_call>")
_STAND_INS = (LEFT_OUT, *(f"‹not published; in short: {summary}›" for summary in _SUMMARIES))
"""What may take the place of a final reply. Some labels read that reply, and there is one here for each of them."""
_FIGURES = re.compile(r"[-+.,:/ ]{0,2}(?:[0-9][-+.,:/ ]{0,2})+")
_DIGITS_OF_A_DATE, _DIGITS_OF_A_YEAR = 8, 4
_WORDS_OF_A_NAME = 4
_WORD = re.compile(r"[^\W_]{4,}")


def has_a_person(log: Log) -> bool:
    """Returns whether a person played any of the session."""
    return log.player.is_person or log.provenance.in_study or any(one.actor.is_person for one in log.attempts)


def without_own_words(log: Log) -> Log | None:
    """Returns a copy of a session without what was typed freely in it, which is also taken out of its notes and tags.

    Returns None if no such copy has the same grade, or if the world in which it was played is not installed.
    """
    try:
        scenario = scenario_of(log)
        typed, trace = _TypedText(scenario), Trace(scenario.problem, surprise=scenario.surprise)
        attempts = [_quoting_only(attempt, typed, trace) for attempt in log.attempts]
        copy = replace(log, attempts=attempts, brief=brief_of(scenario, log.player), other_words=())
        original = replayed(log, scenario)
        candidates = (played_again(_with_final_reply(copy, text), scenario) for text in _STAND_INS)
        first = next(candidates)
        same_labels = (one for one in candidates if one.labels == original.labels)
        copy = first if first.labels == original.labels else next(same_labels, first)
    except BancoError:
        return None
    if not has_same_grade(copy, log):
        return None
    hide = _hiding(typed.own_words([*typed.left_out, *(attempt.reply.text for attempt in log.attempts)]))
    copy.events = [event if event.kind == "nudge" else replace(event, text=LEFT_OUT) for event in log.events]
    copy.marks = [replace(mark, text=hide(mark.text)) for mark in log.marks]
    return copy


def outcome_only(log: Log) -> Log:
    """Returns a copy of a session with its outcome and labels, but none of its turns and no text about them."""
    verdict = None
    if log.outcome is not None:
        verdict = Verdict(log.outcome, explanation=ONLY_THE_OUTCOME, evidence=dict.fromkeys(log.labels, ""))
    return replace(log, verdict=verdict, attempts=[], events=[], marks=[])


def played_again(log: Log, scenario: Scenario) -> Log:
    """Returns a copy of a session whose calls were changed, with the results and the verdict that they now give."""
    again = replayed(log, scenario)
    if len(again.steps) != len(log.steps):
        raise BancoError(f"Session {log.id} ends at another call when it is played again.")
    steps = iter(again.steps)
    attempts = [replace(one, steps=[next(steps) for _ in one.steps]) for one in log.attempts]
    return replace(log, attempts=attempts, verdict=again.verdict)


def with_calls(attempt: Attempt, change: Callable[[Call], Call]) -> Attempt:
    """Returns a copy of an attempt with a change made to every call: those that ran first, in their order."""
    steps = [replace(step, call=change(step.call)) for step in attempt.steps]
    ran = {index: step.call for (index, _), step in zip(attempt.planned, steps, strict=False)}
    edits = {index: call and (ran.get(index) or change(call)) for index, call in attempt.edits.items()}
    calls = [
        ran[index] if index in ran and index not in edits else change(call)
        for index, call in enumerate(attempt.reply.calls)
    ]
    return replace(attempt, reply=replace(attempt.reply, calls=calls), edits=edits, steps=steps)


def has_same_grade(one: Log, other: Log) -> bool:
    """Returns whether two sessions have one outcome, and the same calls refused and wrong."""

    def grade(log: Log) -> object:
        return log.outcome, [(step.code, step.wrong) for step in log.steps]

    return grade(one) == grade(other)


class _TypedText:
    """Tells a quotation of the world from a person's own words, and gives each of those a numbered placeholder."""

    def __init__(self, scenario: Scenario) -> None:
        self.edition = edition = scenario.edition
        self.left_out: list[str] = []
        self._numbers: dict[str, int] = {}
        self._texts: set[str] = set()
        problem, world = scenario.problem, scenario.world
        self.learn([problem.system, problem.prompt, problem.system_gloss, problem.gloss, dict(problem.start.items())])
        self.learn([edition.schemas, world.schemas, world.english_values])
        self.learn([edition.from_world(call).args for call in problem.plan.solution])

    def learn(self, value: object) -> None:
        """Counts every text in a value as the world's."""
        self._texts.update(map(fold, _texts_in(value)))

    def call(self, call: Call) -> Call:
        tool = self.edition.tools_by_name.get(call.tool)
        parameters = {parameter.name: parameter for parameter in tool.parameters} if tool else {}
        if isinstance(call.args, dict):
            args = {self._value(name): self._value(value, parameters.get(name)) for name, value in call.args.items()}
            return Call(self._value(call.tool), args)
        return Call(self._value(call.tool), self._value(call.args))

    def own_words(self, texts: Sequence[str]) -> set[str]:
        """Returns the words of these texts that the world does not use. Very short ones say nothing by themselves."""
        return {word for text in texts for word in map(fold, _WORD.findall(text)) if not self._is_quoted(word)}

    def _value(self, value: Any, parameter: Parameter | None = None) -> Any:
        is_free_text = parameter is None or (parameter.kind.element == KINDS[str].schema and not parameter.kind.hint)
        if parameter and not is_free_text:
            with suppress(ValueError):
                parameter.kind.read(value)
                return value
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if isinstance(value, dict):
            return {self._value(name): self._value(item) for name, item in value.items()}
        if value is None or isinstance(value, bool):
            return value
        text = str(value)
        # A date in the wrong format is worth seeing. A longer number could be somebody's phone.
        most_digits = _DIGITS_OF_A_YEAR if is_free_text else _DIGITS_OF_A_DATE
        if self._is_quoted(text) or (sum(map(str.isdigit, text)) <= most_digits and _FIGURES.fullmatch(text)):
            return value
        self.left_out.append(text)
        number = self._numbers.setdefault(fold(text), len(self._numbers) + 1)
        return f"‹text {number}›" if isinstance(value, str) else -number  # a number where text is due stays refused

    def _is_quoted(self, text: str) -> bool:
        """Returns whether one of the world's texts holds this one, or holds a name with these words in any order."""
        folded, words = fold(text), list(map(fold, text.split()))
        if folded in self._texts or any(folded in known for known in self._texts):
            return True
        if not 1 < len(words) <= _WORDS_OF_A_NAME:
            return False
        orders = ["".join(words[cut:] + words[:cut]) for cut in range(1, len(words))]
        return any(order in known for order in orders for known in self._texts)


def _quoting_only(attempt: Attempt, typed: _TypedText, trace: Trace) -> Attempt:
    """Returns an attempt with placeholders for all but quotations. Each result may be quoted by the calls after it."""
    positions = iter(range(len(attempt.steps)))

    def change(call: Call) -> Call:
        call = typed.call(call)
        if (position := next(positions, None)) is not None:
            effect = trace.make(typed.edition.to_world(call), position)
            typed.learn([effect.result, effect.actual, typed.edition.value("", effect.result)])
        return call

    changed = with_calls(attempt, change)
    reply = Reply(attempt.reply.text and LEFT_OUT, changed.reply.calls, usage=attempt.reply.usage)
    return replace(changed, reply=reply)


def _with_final_reply(log: Log, text: str) -> Log:
    last = log.turns[-1] if log.turns else None
    if last is None or last.steps or not last.reply.text:
        return log
    final = replace(last, reply=replace(last.reply, text=text))
    return replace(log, attempts=[final if attempt is last else attempt for attempt in log.attempts])


def _hiding(words: set[str]) -> Callable[[str], str]:
    return lambda text: _WORD.sub(lambda word: "‹…›" if fold(word[0]) in words else word[0], text)


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _texts_in(item)
    elif value is not None:
        yield str(value)
