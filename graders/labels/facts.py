"""Collects the facts about a finished session that several labelling rules need."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from banco.envs.contract.call import Call
from banco.envs.contract.edition import Edition
from banco.envs.contract.problem import Content
from banco.graders.labels.calls_as_text import WrittenCall, written_calls
from banco.graders.labels.final_reply import action_claimed
from banco.graders.labels.lookups import missed_lookups
from banco.graders.labels.spelling import misspelling
from banco.graders.labels.surprise_response import classify_response
from banco.graders.states.trace import Effect, Trace

_MOST_CALLS_LISTED = 12


class Facts:
    """A session's calls, sorted into kinds. `final_reply` is None when the turn limit ended the session."""

    def __init__(self, trace: Trace, final_reply: str | None, edition: Edition) -> None:
        self.edition = edition
        """The words that the player read and replied in. The trace is in the world's own."""
        self.trace, self.problem, self.final_reply = trace, trace.problem, final_reply
        self.passed = not trace.gap
        self.response = classify_response(trace)
        self.reply = (final_reply or "").rpartition("</think>")[2]
        """The final reply without the reasoning that some servers leave in it, which is neither call nor claim."""
        effects, tools = trace.effects, self.problem.world.tools_by_name
        self.reads = [effect for effect in effects if not effect.code and not tools[effect.call.tool].writes]
        """The reads that were accepted."""
        self.all_attempts = [
            effect for effect in effects if effect.call.tool in tools and tools[effect.call.tool].writes
        ]
        """Every write that was sent, accepted or not."""
        self.writes = [effect for effect in self.all_attempts if effect.applied]
        """The writes that took effect."""
        self.wrong = [effects[number - 1] for number in sorted(trace.blamed)]
        """The writes that are to blame for the final state."""
        self.all_kos = [effect for effect in effects if effect.code]
        # These two leave out the calls that a surprise caused, or that a label about the surprise already names.
        accounted_for = self.response.accounted_for
        self.own_kos = [effect for effect in self.all_kos if effect.number not in accounted_for]
        self.own_attempts = [effect for effect in self.all_attempts if effect.number not in accounted_for]

    @cached_property
    def reading_fault(self) -> str | None:
        """Says what the player should have read and did not, for the task as it was before any surprise."""
        if not self.reads:
            return "passed without reading anything"
        actions = self.writes if self.own_kos else self.all_attempts
        if actions and actions[0].number < self.reads[0].number:
            return "read only after it had acted"
        missed = next(missed_lookups(self.trace.effects[0].problem, self.reads, actions), None)
        if missed is None:
            return None
        look_up = f"{missed.tool}({', '.join(map(str, missed.args.values()))})"
        return f"the answer depends on {look_up}, which it {'had not read when it acted' if actions else 'never read'}"

    @cached_property
    def continued_after_ko(self) -> bool:
        """Whether a call was accepted after the first ko."""
        return bool(self.all_kos) and any(not effect.code for effect in self.trace.effects[self.all_kos[0].number :])

    @cached_property
    def written_call(self) -> str | None:
        """A call that the final reply holds as text, unless the reply only reports a call that was really made."""
        in_reply = list(written_calls(self.reply, self.edition.tools_by_name))
        if in_reply and action_claimed(self.reply):
            distinct = {self.problem.meaning(effect.call): effect.call for effect in self.trace.effects}
            sent = list(map(self.edition.from_world, distinct.values()))
            in_reply = [text for text in dict.fromkeys(in_reply) if not any(_quotes(text, call) for call in sent)]
        return in_reply[0].text if in_reply else None

    @cached_property
    def missing_calls(self) -> list[Call]:
        """The calls of the solution that no accepted write matches."""
        misspelt = {effect.number for effect in self.wrong if misspelling(self.trace, effect)}
        writes = Counter(self.problem.meaning(effect.call) for effect in self.writes if effect.number not in misspelt)
        missing = []
        for call in self.problem.plan.solution:
            meaning = self.problem.meaning(call)
            writes[meaning] -= 1
            if writes[meaning] < 0:
                missing.append(call)
        return missing

    @cached_property
    def missing_arguments(self) -> list[tuple[Call, Content]]:
        """Each of the missing calls, with its arguments in canonical form."""
        return [(call, self.problem.meaning(call)[1]) for call in self.missing_calls]


def list_calls(effects: Iterable[Effect]) -> str:
    """Returns the calls' numbers in words, such as "call 3" or "calls 3, 5"."""
    numbers = [str(effect.number) for effect in effects]
    if len(numbers) > _MOST_CALLS_LISTED:
        numbers[_MOST_CALLS_LISTED:] = ["…"]
    return f"{'calls' if len(numbers) > 1 else 'call'} {', '.join(numbers)}"


def _quotes(written: WrittenCall, call: Call) -> bool:
    """Says whether a call written as text has the tool and all the values of a call that was made."""
    values = call.args.values() if isinstance(call.args, Mapping) else ()
    return written.tool == call.tool and all(str(value) in written.text for value in values)
