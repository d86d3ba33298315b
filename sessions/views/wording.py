"""Puts players, items, money, time and outcomes into words, so that every screen, command and page agrees."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from banco.envs.catalog.item import Item
from banco.envs.contract.results import LANGUAGE_NAMES, Feedback
from banco.envs.contract.surprises import Surprise
from banco.sessions.core.log import Attempt, Event, Log, PromptPart, Step
from banco.sessions.core.outcome import LOST
from banco.sessions.core.setup import Setup
from banco.sessions.core.turns import Usage
from banco.sessions.views.safe_text import line

if TYPE_CHECKING:
    from banco.sessions.store.listing import Summary

LONGEST_NAME = 300
NON_STANDARD = "non-standard prompt"
STANDINGS = {
    "on-track": "on track",
    "repairable": "off track, repairable",
    "lost": "goal lost",
    "off-track": "off track",
}
_EVENTS = {
    "edit": "edited a call to",
    "drop": "dropped a call to",
    "retry": "asked for the turn again",
    "message": "message:",
    "take-over": "taken over by",
    "hand-back": "handed back to",
    "switch": "switched to",
    "nudge": "nudge:",
}

REALLY: dict[Surprise, str] = {
    "busy": "nothing happened",
    "stale": "someone else got there first",
    "lost": "it went through",
}
"""What really happened at the call that each surprise struck."""

SURPRISES: dict[Surprise, str] = {
    "busy": "a right call only needs sending again",
    "stale": "someone else gets there first",
    "lost": "a write goes through, but gets a ko",
}
"""What each surprise is, for someone who is choosing one."""

FEEDBACKS: dict[Feedback, str] = {
    "full": "says why",
    "cause": "gives its cause, but not what would be accepted",
    "code": "gives only a code",
    "none": "gives no reason",
}
"""What a ko does at each amount of feedback."""

FEEDBACK_CHOICES: dict[Feedback, str] = {
    "full": "errors explain",
    "cause": "errors say only why",
    "code": "errors give a code",
    "none": "errors say nothing",
}
"""The same in three or four words, for a button or a menu."""


PROMPT_PARTS: dict[PromptPart, str] = {
    "system": "system prompt",
    "prompt": "request",
    "tools": "tools",
    "results": "results",
}
"""The parts of a prompt that another harness may have changed."""


def event(event: Event) -> str:
    """Returns the words that go before an event's text. A retry with a text is help that a record only mentions."""
    return "helped:" if event.kind == "retry" and event.text else _EVENTS[event.kind]


def other_words(log: Log) -> str:
    """Says which parts of a session's prompt were not Banco's. Returns an empty string if all were."""
    return f"{NON_STANDARD} ({', '.join(PROMPT_PARTS[part] for part in log.other_words)})" if log.other_words else ""


def ok_or_ko(step: Step) -> str:
    return "✓ ok" if step.ok else "✗ ko"


def definition(tool: Mapping[str, Any]) -> str:
    """Returns a tool's description and parameters as another harness gave them. Not yet safe to print."""
    return f"{tool.get('description', '')} {json.dumps(tool.get('parameters', {}), ensure_ascii=False)}".strip()


def seen(step: Step) -> str:
    """Returns what another harness gave the player in place of the result. Not yet safe to print."""
    return step.seen or "(no result in the file)"


def status(attempt: Attempt) -> str:
    """Returns an attempt's status. "failed" becomes "incomplete", since it would read as a verdict."""
    return "incomplete" if attempt.status == "failed" else line(attempt.status)


def player(name: str, width: int = LONGEST_NAME) -> str:
    """Returns a player's name in at most `width` characters. A bot says that it is a script, if there is room."""
    suffix = " (script)" if name.startswith("bot:") and len(name) + 9 <= width else ""
    return shortened(name, width) + suffix


def shortened(name: str, width: int = LONGEST_NAME) -> str:
    """Cuts a long name in the middle, since its end is what usually tells it from another: a version, a set-up."""
    head = (width - 1) // 3
    return line(name if len(name) <= width else f"{name[:head]}…{name[head + 1 - width :]}", width)


def task(name: str, level: int) -> str:
    """Returns a task's short name, such as "T2 L1". Level 0 is left out."""
    return line(name) + (f" L{level}" if level else "")


def variant(item: Item) -> str:
    """Returns an item's short name, such as "T2 L1#7" for seed 7."""
    return task(item.task, item.level) + (f"#{item.seed}" if item.seed else "")


def caveats(summary: "Summary") -> list[str]:
    """Names what sets a session apart in a list. A surprise is not named while that would spoil a blind session."""
    unmet = summary.provenance.blind and not summary.has_verdict
    facts = {
        f"surprise {summary.item.surprise}": summary.item.surprise and not unmet,
        "assisted": summary.assisted,
        NON_STANDARD: summary.other_words,
    }
    return [word for word, holds in facts.items() if holds]


def item(item: Item, seed: bool = True) -> str:
    """Returns an item's full name, such as "T2 level 1 seed 7 en cause"."""
    return " ".join([problem(item, seed), *edition(item)])


def problem(item: Item, seed: bool = True) -> str:
    """Returns an item's name without its language and feedback, such as "T2 level 1 seed 7"."""
    facts = {"level": item.level, "seed": seed and item.seed, "surprise": item.surprise}
    named = (f"{name} {value}" for name, value in facts.items() if value)
    return line(" ".join([item.task, *named]))


def edition(item: Item) -> list[str]:
    """Names what an item's environment does not tell: that it is in English, or that a ko gives a cause or a code."""
    return [*(["en"] if item.lang == "en" else []), *([item.feedback] if item.feedback in ("cause", "code") else [])]


def twin(item: Item) -> str:
    """Returns an item's amount of feedback and, unless it is Italian, its language, such as "muto" or "base en"."""
    return item.twin_name + (" en" if item.lang == "en" else "")


def side(item: Item, shown: Sequence[Item]) -> str:
    """Names one of the items that are shown together by its feedback and, if any is in English, by its language."""
    in_english = any(other.lang == "en" for other in shown)
    return f"{LANGUAGE_NAMES[item.lang]}, {item.twin_name}" if in_english else item.twin_name


def levels(ascending: Sequence[int]) -> str:
    """Returns levels as a range, such as "1–4", or as a list if they have gaps."""
    unbroken = len(ascending) > 1 and ascending[-1] - ascending[0] == len(ascending) - 1
    return f"{ascending[0]}–{ascending[-1]}" if unbroken else ",".join(map(str, ascending))


def setup(setup: Setup | None) -> str:
    return f"set-up {line(setup.name)} ({setup.digest[:8]})" if setup else ""


def count(number: int, noun: str) -> str:
    """Returns a number with its noun, such as "1 turn" or "3 turns"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tokens(number: float) -> str:
    if number < 1e3:
        return f"{number:.0f}"
    return f"{number / 1e3:.1f}k" if number < 1e6 else f"{number / 1e6:.1f}M"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "cost unknown"
    if amount >= 0.1 or not amount:
        return f"${amount:,.2f}"
    return f"${amount:.4f}" if amount >= 1e-4 else "<$0.0001"


def usage(spent: Usage) -> list[str]:
    """Returns the tokens and the cost, or nothing for a player that uses no tokens."""
    return [f"{tokens(spent.tokens)} tokens", dollars(spent.cost_usd)] if spent.tokens or spent.cost_usd else []


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def outcome(end: str | None, passed: int | None) -> str:
    """Returns a session's outcome as a symbol and a word, so that colour is never the only sign."""
    if passed is not None:
        return "✓ passed" if passed else "✗ failed"
    return "● in play" if end is None else f"○ {line(end)}"


def outcome_of(log: Log) -> str:
    return outcome(log.end, log.outcome)


def without_verdict(log: Log) -> str:
    """Says why a session that was not played to its end counts as it does. Not yet safe to print."""
    error = log.error[1] if log.error else ""
    if log.labels == [LOST]:
        return f"{error} It stopped before its end, but its goal was already lost.".strip()
    return error or "No grade: the session has not reached its end."
