"""Creates a study, and reads back its design, items and status."""

from dataclasses import asdict, replace
from typing import Any

from banco.envs.catalog.registry import BUILT_IN, Scenario, locate
from banco.sessions.store import studies
from banco.sessions.store.database import Store
from banco.sessions.studies import panel
from banco.sessions.studies.design import Design, assign, fair_variant


def create(store: Store, design: Design) -> None:
    """Assigns the tasks, and stores the study with a code for each participant."""
    people = assign(design)
    _try_generating([scenario for scenarios in people for scenario in scenarios])
    digits = max(2, len(str(len(people))))
    assigned = {f"P{number:0{digits}}": [task.item for task in tasks] for number, tasks in enumerate(people, 1)}
    studies.create(store, design.name, asdict(design), assigned)


def _try_generating(scenarios: list[Scenario]) -> None:
    """Raises now, and not in front of a participant, if a request cannot be generated.

    A user's world may fail on any seed, so each of its variants is tried. Banco's own are tested over many seeds.
    """
    samples = {(one.task, one.level, one.lang, 0 if one.world in BUILT_IN else one.seed): one for one in scenarios}
    for scenario in samples.values():
        _ = replace(scenario).prompt  # The copy takes its problem with it when it is dropped.


def design_of(store: Store, study: str) -> Design:
    return Design(**studies.design(store, study))


def items(store: Store, study: str) -> list[Scenario]:
    """Returns every item that the study assigns, once each, exactly as its participants get it."""
    design = design_of(store, study)
    if design.surprise:
        for address in studies.unopened_addresses(store, study):
            checked(store, design, locate(*address))
    return stored_items(store, study)


def stored_items(store: Store, study: str) -> list[Scenario]:
    """Returns the items without generating them. With a surprise, the seed of an unopened one may still change."""
    return [locate(*address) for address in studies.addresses(store, study)]


def checked(store: Store, design: Design, assigned: Scenario) -> Scenario:
    """Returns an assigned scenario or, if the surprise is unfair in it, a fair variant, which is stored instead."""
    fair = fair_variant(assigned) if design.variants else assigned
    if fair.seed != assigned.seed:
        studies.change_seed(store, design.name, assigned.item, fair.seed)
    return fair


def status(store: Store, study: str) -> list[dict[str, Any]]:
    """Returns a row for each participant, with their state, progress and language.

    With a single link, a row also has `place`, the first code that had the same assignments, and `away`.
    """
    counts, languages = studies.progress(store, study), studies.languages(store, study)
    design = design_of(store, study)
    away_since = panel.away_since(design)
    return [
        {
            "study": study,
            "code": person.code,
            "state": _state(person, done == tasks),
            "done": done,
            "tasks": tasks,
            "lang": languages[person.code],
            **(_place(person, done == tasks, away_since) if design.single_link else {}),
        }
        for person in studies.participants(store, study)
        for done, tasks in [counts[person.code]]
    ]


def _place(person: studies.Participant, all_done: bool, away_since: str) -> dict[str, Any]:
    away = not all_done and person.seen is not None and person.seen <= away_since
    return {"place": person.place or person.code, "away": away}


def _state(person: studies.Participant, all_done: bool) -> str:
    if person.withdrawn:
        return "withdrawn"
    return "finished" if all_done else "under way" if person.consented else "not started"
