"""Splits a test's parameters into a sample that always runs and the rest, which `pytest -m slow` runs."""

import pytest


def sample(quick, slow):
    """Returns the values of both lists for `parametrize`, with those of the second marked as slow."""
    return [*quick, *(pytest.param(value, marks=pytest.mark.slow) for value in slow)]


def one_in(step, values):
    """Returns all the values for `parametrize`, with all but one in every `step` marked as slow."""
    return [slow(value) if number % step else value for number, value in enumerate(values)]


def slow(*values):
    """Returns one case for `parametrize`, marked as slow."""
    return pytest.param(*values, marks=pytest.mark.slow)
