"""Decides whether the results in a log show that its calls really ran, and ran as they do when Banco replays them.

A result in Banco's own form is compared with the replay. Any other is read for a few plain words, in Italian and
English. A write counts as run only if its result says so; words that Banco does not know never earn a grade.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.results import KEYS, Language, data_of, status_of
from banco.envs.contract.tools import Tool
from banco.sessions.core.json_values import compact
from banco.sessions.core.log import Step

_LONGEST = 20_000
"""Characters of a result that are searched for words."""
_OUTCOME = {lang: re.compile(rf"\b{keys.status}\W{{1,8}}(ok|ko)\b", re.I) for lang, keys in KEYS.items()}
_EXPLANATIONS = {keys.explanation for keys in KEYS.values()}
_NOT_RUN = re.compile(
    r"\b(permissions?|permess[oi]|denied|negat[oa]|(un)?authori[sz]\w+|forbidden|approval|approvazione"
    r"|time[d ]*out|interrupted|interrott[oa]|aborted|skipped|dry.?run|simulated|simulat[oa]|mock(ed)?"
    r"|by (the )?user|user (\w+ )?(declined|rejected|refused|cancell?ed|doesn)|dall.utente|rate.limit\w*"
    r"|(call|tool|execution|request) (was )?(cancell?ed|blocked|rejected)|connection \w+)\b",
    re.I,
)
"""Matches what a harness says when it blocked a call or lost its result. No world uses these words."""
_DOUBT = re.compile(
    r"\b(not?|non|never|nothing|nessun\w*|nulla|niente|cannot|\w+n.t|unable|impossibile|\w*error[ei]?|\w*exception"
    r"|fail\w*|fallit\w+|false|ko|invalid|unknown|sconosciut\w+|insufficien\w+|rejected|refused|declined|rifiutat\w+"
    r"|blocked|bloccat\w+|cancell?ed|annullat\w+|already|già|would|will|sarà|verrà|sarebbe|if|pending|queued|waiting"
    r"|awaiting|attesa|coda|corso|running|started|background|retry|riprova|rolled|reverted|undone|cleared|truncated"
    r"|omitted|redacted|must|needs?|requires?|required|deve|essere|be)\b|\?",
    re.I,
)
_SUCCESS = re.compile(
    r"\b(ok|okay|done|yes|sì|true|succe\w+|completed?|confirmed|created|updated|saved|placed|fulfilled|sent|processed"
    r"|dispatched|rescheduled|reserved|executed|(fatt|eseguit|complet|completat|confermat|riuscit|effettuat|registrat"
    r"|creat|aggiornat|salvat|spedit|inviat|evas|partit|consegnat|fissat|cancellat|disdett)[oaie])\b|[✓✔✅]",
    re.I,
)
_EMPTY_FIELD = re.compile(r"""["']?\w*error\w*["']?\s*[:=]\s*(null|none|false|""|'')""", re.I)
_NO_SUCH_TOOL = re.compile(
    r"(no such|unknown|invalid|not a valid|unrecogni[sz]ed) (tool|function)|strumento sconosciuto"
    r"|(tool|function|strumento)\b[^\n]{0,100}(not found|not available|does not exist|non esiste|non trovato)"
    r"|(tool|function|strumento)\b[^\n]{0,100}(not registered|inesistente|non valido)|\A\W*KeyError",
    re.I,
)
_FLAGS = "If it was played with --seed, --level, --surprise or --lang, give those flags."


def stated_outcome(text: str, lang: Language) -> str | None:
    """Returns "ok" or "ko" if the text holds a result in Banco's form, however it is wrapped or quoted.

    A harness's wrapper may have a `status` of its own, which is "ok" even around a ko.
    """
    return min((outcome.lower() for outcome in _OUTCOME[lang].findall(text)), default=None)


def says_no_such_tool(text: str, lang: Language) -> bool:
    """Returns whether a result says that the tool does not exist, or is a ko."""
    return stated_outcome(text, lang) == "ko" or bool(_NO_SUCH_TOOL.search(text[:200]))


def quoted(text: str) -> str:
    """Returns the start of an outside text, on one line and in quotes, for a message."""
    words = " ".join(text[:200].split())
    return f'"{words[:70]}{"…" * (len(words) > 70)}"'


def doubt_about_effect(step: Step, scenario: Scenario, is_error: bool = False) -> str | None:
    """Returns why a write that the replay carried out may not have run. `is_error` is its harness's own flag."""
    tool = scenario.edition.tools_by_name.get(step.call.tool)
    if step.seen is None or tool is None or not tool.writes or not (step.ok or step.actual):
        return None
    if not step.seen.strip():
        return "has no result in the log, so nothing shows that it ran."
    shown = _recorded_outcome(step, tool, scenario.lang)
    # Under the `lost` surprise it ran, and the player was told of a failure.
    if shown == status_of(step.result) and not (is_error and step.ok):
        return None
    if stated_outcome(step.seen, scenario.lang) not in (None, status_of(step.result)):
        return _contradiction(step)
    return _unconfirmed(step, is_error)


def doubt_about_call(step: Step, scenario: Scenario, is_error: bool) -> str | None:
    """Returns why any call of another harness may not have run as it does in the replay."""
    if step.seen is None:
        return None
    tool = scenario.edition.tools_by_name.get(step.call.tool)
    if tool is None:
        refused = says_no_such_tool(step.seen, scenario.lang)
        return None if refused else f"is no tool of {scenario.world.id}, and Banco cannot see what it did."
    if doubt := doubt_about_effect(step, scenario, is_error):
        return doubt
    if not step.seen.strip():
        may_have_run = tool.writes and isinstance(step.call.args, dict)
        return "has no result in the log, so nothing shows that it ran." if may_have_run else None
    shown, stated = _recorded_outcome(step, tool, scenario.lang), stated_outcome(step.seen, scenario.lang)
    if shown == "not run" or (is_error and step.ok):
        return _unconfirmed(step, is_error)
    differs = (tool.writes or stated) and shown not in (None, status_of(step.result))
    values = cache(lambda: set(_texts(scenario.edition.value("", [scenario.problem.start, scenario.problem.goal]))))
    if differs or not _agrees(first_object(step.seen), step.result, values):
        return _contradiction(step)
    return None


def _unconfirmed(step: Step, is_error: bool) -> str:
    answer = f"{'with the error ' * is_error}{quoted(step.seen or '')}"
    return f"was answered {answer}, which does not show that it ran. If it did, log the result that Banco gave."


def _contradiction(step: Step) -> str:
    return f"was answered {quoted(step.seen or '')}, which is not what the calls in the log lead to. {_FLAGS}"


def _recorded_outcome(step: Step, tool: Tool, lang: Language) -> str | None:
    """Returns what the recorded result says: "ok", "ko", "not run", or None if that cannot be told."""
    text = _EMPTY_FIELD.sub("", (step.seen or "")[:_LONGEST]).replace("_", " ")
    own_result = compact(step.result).replace("_", " ")
    own_text = compact([step.result, step.call.args]).lower().replace("_", " ")

    def says(words: re.Pattern[str]) -> bool:
        """A word that the world itself uses for this call, as `annullato` for a cancellation, is not the harness's."""
        return any(not re.search(rf"\b{re.escape(match[0].lower())}\b", own_text) for match in words.finditer(text))

    if says(_NOT_RUN) and not step.surprise:
        return "not run"
    stated = stated_outcome(text, lang)
    # Many harnesses write `"status": "ok"` around any text, so it confirms a write only with the rest of the result.
    may_be_wrapper = lang == "en" and stated == "ok" and tool.writes and not _words(own_result) <= _words(text)
    if stated and not may_be_wrapper:
        return stated
    if says(_DOUBT) or says(_NOT_RUN):
        return "ko"
    return "ok" if _SUCCESS.search(text) or _confirms_action(text.lower(), step, tool) else None


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _confirms_action(text: str, step: Step, tool: Tool) -> bool:
    """Returns whether the text has the tool's own verb in the past, or a value that only its result could give."""
    stems = {word[:5] for word in (tool.name.split("_")[0], tool.did.lower().partition(" ")[0]) if word}
    if any(word[:5] in stems for word in re.findall(r"\b\w+(?:[aiu]t[oaie]|ed)\b", text)):
        return True
    asked = compact(step.call.args)
    given = (value for value in data_of(step.result).values() if isinstance(value, str))
    return step.ok and any(value.lower() in text for value in given if re.search(r"\d", value) and value not in asked)


def first_object(text: str) -> Any:
    """Returns the first JSON object in the text, or None."""
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    return None


def _agrees(theirs: Any, ours: Any, values: Callable[[], set[str]]) -> bool:
    """Returns False if the two give different facts under one key. A field may be dropped, added or reworded.

    Another text is a rewording, unless it has the pattern of ours or is among the `values` that the world itself uses.
    """
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return all(_agrees(theirs[key], ours[key], values) for key in ours.keys() & theirs.keys() - _EXPLANATIONS)
    if isinstance(ours, list) and isinstance(theirs, list):
        if len(theirs) <= len(ours) and all(_agrees(a, b, values) for a, b in zip(theirs, ours, strict=False)):
            return bool(theirs) or not ours  # a harness may cut a long list short
        return len(theirs) == len(ours) and all(any(_agrees(a, b, values) for b in ours) for a in theirs)
    if isinstance(ours, int | float) and isinstance(theirs, int | float):
        return theirs == ours
    if isinstance(ours, str) and isinstance(theirs, str) and theirs != ours:
        same_pattern = re.sub(r"\d", "0", theirs) == re.sub(r"\d", "0", ours)  # two ids, dates or times
        return not same_pattern and theirs not in values()
    return True


def _texts(value: Any) -> Iterator[str]:
    """Yields every string in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)
