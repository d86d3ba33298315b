"""Splits a test's parameters into a sample that always runs and the rest, which `pytest -m slow` runs."""

import pytest


def sample(quick, slow):
    """Returns the values of both lists for `parametrize`, with those of the second marked as slow."""
    return [*quick, *(pytest.param(value, marks=pytest.mark.slow) for value in slow)]
