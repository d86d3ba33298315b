"""Works out which task a conversation played, and in which language, from its request and its tools."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, takewhile
from string import Formatter

from banco.envs.catalog.registry import Scenario, tasks_of, worlds
from banco.envs.contract.call import Call
from banco.envs.contract.edition import edition_of, languages_of
from banco.envs.contract.errors import BancoError
from banco.envs.contract.results import Language
from banco.envs.contract.tasks import Task
from banco.envs.contract.world import World
from banco.sessions.records.foreign.dialogue import Dialogue
from banco.sessions.records.foreign.names import language_by_tools
from banco.sessions.records.foreign.transcript import MessageEntry, Transcript
from banco.sessions.records.seen_text import normalised, parsed

_COMPARED_CALLS = 20
_MIN_FIXED_CHARACTERS = 30


def is_task(name: object) -> bool:
    return _among(name, (task.id for world in worlds() for task in tasks_of(world)))


def is_environment(name: object) -> bool:
    return _among(name, (env for world in worlds() for env in (world.id, world.mute_id)))


def is_mute_environment(name: object) -> bool:
    return _among(name, (world.mute_id for world in worlds()))


def _among(name: object, known: Iterator[str]) -> bool:
    return isinstance(name, str) and name.strip().lower() in map(str.lower, known)


def language_of(transcript: Transcript) -> Language | None:
    """Returns the language of a transcript's tools or else of its request, or None if neither tells."""
    if lang := language_by_tools(transcript):
        return lang
    opening = takewhile(lambda entry: isinstance(entry, MessageEntry), transcript.entries)
    languages = {scenario.lang for scenario in _reading_like(" ".join(entry.text for entry in opening))}
    return languages.pop() if len(languages) == 1 else None


def in_language_if_any(scenario: Scenario, lang: Language) -> Scenario:
    """Returns the scenario in the language of a log, unless its world has only one."""
    return scenario.in_language(lang) if lang in languages_of(scenario.world) else scenario


def find_scenario(
    dialogue: Dialogue, seeds: Sequence[int], level: int | None, task: str | None = None
) -> Scenario | None:
    """Returns the scenario, at one of `seeds`, whose request the dialogue holds, or None."""
    matches = [scenario for seed in seeds if (scenario := _scenario_with_request(dialogue.asked, seed, level, task))]
    return closest(dialogue, matches) if matches else None


def closest(dialogue: Dialogue, variants: Sequence[Scenario]) -> Scenario:
    """Returns the variant that shares the most words with what the player saw.

    Words are compared because the seed in a file may be the model's sampling seed rather than the task's, and because
    a harness may add its own text around the request and the results.
    """
    if len(variants) == 1:
        return variants[0]
    calls = list(islice(dialogue.calls, _COMPARED_CALLS))
    seen = _words(dialogue.asked, *(str(parsed(call.get("seen", ""))) for call in calls))

    def shared(scenario: Scenario) -> int:
        edition, state, texts = scenario.edition, scenario.problem.start, [scenario.prompt]
        for call in calls:
            sent = Call(call["tool"], call["args"])
            outcome = scenario.world.apply(state, edition.to_world(sent))
            result = edition.ko(outcome.ko, sent) if outcome.ko else edition.ok(outcome.result)
            state, texts = outcome.state, [*texts, str(result)]
        return len(seen & _words(*texts))

    return max(
        (scenario for scenario in variants if scenario.has_variants or not scenario.seed),
        key=shared,
        default=variants[0],
    )


def _words(*texts: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts)))


def _scenario_with_request(request: str, seed: int, level: int | None, task: str | None) -> Scenario | None:
    """Returns the one scenario with this request, ignoring white space, or None.

    `task` and `level` narrow the search.
    """
    request = normalised(request)
    matches = [
        scenario
        for scenario in _worded_like(request, seed)
        if level in (None, scenario.level) and (task is None or task.strip().lower() == scenario.task.id.lower())
        if _request_of(scenario) == request
    ]
    if len(matches) > 1:
        named = " and ".join(f"--task {scenario.task.id} --level {scenario.level}" for scenario in matches[:3])
        raise BancoError(f"This request is the same in {named}: give those flags for the one that was played.")
    return matches[0] if matches else None


def unknown_task_error(request: str, tools: Sequence[str]) -> BancoError:
    """Returns the error for a request that matches no task, with the likeliest fix."""
    if similar := list(dict.fromkeys(scenario.task.id for scenario in _worded_like(request, 0))):
        named = " or ".join(similar[:3])
        return BancoError(
            f"The request reads like another variant of {named}: give its --seed or, if it was reworded, --task."
        )
    if tools and not any(has_any(world, tools) for world in worlds()):
        return other_benchmark_error(tools, "no world of Banco's", "A world of your own needs --world FILE.")
    return BancoError(
        "Neither its task nor its request is Banco's: give --task (and any --seed, --level, --feedback). "
        "A session of another benchmark cannot be graded."
    )


def is_another_request(text: str, first: str) -> bool:
    """Returns whether a later message repeats the `first` request, or reads like that of any task."""
    return normalised(text) == normalised(first) or any(_reading_like(text))


def _reading_like(text: str) -> Iterator[Scenario]:
    """Yields the scenarios whose prompt template fits the text, and is too long to do so by chance."""
    for scenario in _worded_like(text, 0):
        template = _template(scenario.world, scenario.task.at(scenario.level), scenario.lang)
        if len("".join(_fixed_words(template))) >= _MIN_FIXED_CHARACTERS:
            yield scenario


def has_any(world: World, tools: Sequence[str]) -> bool:
    """Returns whether any of the tools belongs to the world, in any language."""
    return any(name in edition_of(world, lang).tools_by_name for lang in languages_of(world) for name in tools)


def other_benchmark_error(tools: Sequence[str], where: str, fix: str) -> BancoError:
    """Returns the error for a session whose tools seem to be another benchmark's."""
    named = ", ".join(name[:40] for name in tools[:3]) + (", …" if len(tools) > 3 else "")
    return BancoError(
        f"Cannot be graded: it seems to be of another benchmark, as its tools ({named}) are in {where}. {fix}"
    )


def _worded_like(request: str, seed: int) -> Iterator[Scenario]:
    """Yields the scenarios whose prompt template fits the request.

    Generating every problem instead would take seconds.
    """
    text = normalised(request)
    for world in worlds():
        for task in tasks_of(world):
            for level in world.levels_of(task):
                for lang in languages_of(world):
                    template = _template(world, task.at(level), lang)
                    if template and all(fixed in text for fixed in _fixed_words(template)):
                        yield Scenario(world, task, seed=seed, level=level, lang=lang)


def _template(world: World, task: Task, lang: Language) -> str:
    """Returns the template of a task's request in a language. It is empty if the task has none."""
    return task.prompt if lang == world.language else task.gloss


@cache
def _fixed_words(template: str) -> list[str]:
    """Returns the literal parts of a prompt template."""
    return [normalised(fixed) for fixed, *_ in Formatter().parse(template)]


def _request_of(scenario: Scenario) -> str | None:
    return normalised(scenario.prompt) if scenario.has_variants or not scenario.seed else None
