"""Reads the keys by which a file that Banco did not write names its task, language and feedback."""

from dataclasses import replace

from pydantic import Field

from banco.envs.catalog import registry
from banco.envs.catalog.registry import Scenario
from banco.envs.contract.results import FEEDBACKS, Feedback
from banco.envs.contract.surprises import Surprise
from banco.sessions.core.json_values import Json, as_object
from banco.sessions.records.foreign import recognition
from banco.sessions.records.validation import (
    InputModel,
    StatedFeedback,
    StatedLanguage,
    with_stated_feedback,
)


class Presentation(InputModel):
    """The keys of any file that say in which language, and with how much feedback, it was played."""

    lang: StatedLanguage = None
    feedback: StatedFeedback = None


class ItemKeys(Presentation):
    """The keys of a foreign file that identify an item.

    They count only beside a task or env id: elsewhere, `seed` is the model's.
    """

    task: str | None = None
    env: str | None = None
    muto: bool | None = None
    seed: int | None = Field(None, ge=0, lt=2**63)
    level: int | None = None
    surprise: Surprise | None = None


def naming_part(value: Json) -> Json:
    """Returns the part of a file that names a Banco task or env, if any. A `task` with any other value is ignored."""
    for place in places(value):
        task = next(filter(recognition.is_task, (place.get("task"), place.get("task_id"))), None)
        if task or recognition.is_environment(place.get("env")) or "muto" in place:
            return place | {"task": task}
    return {}


def places(value: Json) -> tuple[Json, ...]:
    """Returns the parts of a file in which a harness may put keys of its own."""
    return value, as_object(value.get("metadata")), as_object(value.get("extra"))


def with_feedback(scenario: Scenario, named: ItemKeys, flag: Feedback | None) -> tuple[Scenario, tuple[Feedback, ...]]:
    """Returns the scenario with the feedback that the file or a flag gives, and the amounts left open."""
    mute = registry.locate(named.env, scenario.task.id).mute if named.env else named.muto
    if named.feedback:
        chosen_by = f'"env": "{named.env}"' if named.env else '"muto": true'
        return with_stated_feedback(replace(scenario, mute=bool(mute)), named.feedback, chosen_by), ()
    possible = FEEDBACKS if mute is None else possible_feedback(mute)
    return scenario.with_feedback(flag if flag in possible else possible[0]), possible


def possible_feedback(mute: bool) -> tuple[Feedback, ...]:
    """Returns the amounts of feedback that are played in the mute twin's environment, or in the base one."""
    return tuple(amount for amount in FEEDBACKS if (amount == "none") == mute)


def item_fields(scenario: Scenario) -> Json:
    """Returns a record's `env`, `lang` and `feedback`. Those that go without saying are null, so ids stay the same."""
    return {
        "env": scenario.env,
        "lang": None if scenario.lang == scenario.world.language else scenario.lang,
        "feedback": None if scenario.feedback in ("full", "none") else scenario.feedback,
    }
