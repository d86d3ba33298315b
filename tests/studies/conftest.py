import pytest

from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from tests.cli.conftest import banco, records  # noqa: F401


@pytest.fixture
def pilot(store):
    registry.create(store, Design("pilota", 2, ["M8", "G8"], contact="[b]scrivici", levels="0"))
    return store
