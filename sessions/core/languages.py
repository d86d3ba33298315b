"""Moves a scenario to another language, for screens that also offer tasks with only one."""

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import UsageError


def in_language_if_possible(scenario: Scenario, lang: str | None) -> Scenario:
    """Returns the scenario in a language or, if its task has no such edition, as it is."""
    try:
        return scenario.in_language(lang)
    except UsageError:
        return scenario


def in_other_language(scenario: Scenario) -> Scenario | None:
    """Returns an Italian scenario in English and an English one in Italian, or None if it has only one language."""
    other = in_language_if_possible(scenario, "en" if scenario.lang == "it" else "it")
    return None if other.lang == scenario.lang else other
