import pytest

from tests.mock_provider import MockProvider


@pytest.fixture
def server():
    with MockProvider() as server:
        yield server
    assert not server.rejections
