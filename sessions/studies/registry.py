"""Creates a study, and reads back its design, items and status."""

from dataclasses import asdict
from typing import Any

from banco.envs.catalog.registry import Scenario, locate
from banco.sessions.store import studies
from banco.sessions.store.database import Store
from banco.sessions.studies.design import Design, assign


def create(store: Store, design: Design) -> None:
    """Assigns the tasks, and stores the study with a code for each participant."""
    people = assign(design)
    for scenario in {scenario for scenarios in people for scenario in scenarios}:
        _ = scenario.prompt  # raises now, and not in front of a participant, if it cannot be generated
    digits = max(2, len(str(len(people))))
    assigned = {f"P{number:0{digits}}": [task.item for task in tasks] for number, tasks in enumerate(people, 1)}
    studies.create(store, design.name, asdict(design), assigned)


def design_of(store: Store, study: str) -> Design:
    return Design(**studies.design(store, study))


def items(store: Store, study: str) -> list[Scenario]:
    """Returns every item that the study assigns, once each."""
    return [locate(*address) for address in studies.addresses(store, study)]


def status(store: Store, study: str) -> list[dict[str, Any]]:
    """Returns a row for each participant, with their state, progress and language."""
    counts, languages = studies.progress(store, study), studies.languages(store, study)
    return [
        {
            "study": study,
            "code": person.code,
            "state": _state(person, done == tasks),
            "done": done,
            "tasks": tasks,
            "lang": languages[person.code],
        }
        for person in studies.participants(store, study)
        for done, tasks in [counts[person.code]]
    ]


def _state(person: studies.Participant, all_done: bool) -> str:
    if person.withdrawn:
        return "withdrawn"
    return "finished" if all_done else "under way" if person.consented else "not started"
