from contextlib import AsyncExitStack, ExitStack
from dataclasses import replace

import pytest
from aiohttp.test_utils import TestClient, TestServer

from banco.tui.web.application import application
from tests.tui.web import chromium


@pytest.fixture
async def client_of():
    """Gives `await client_of(site)`: an HTTP client whose requests come from the site's own origin.

    A test is quicker than any person, so there is no limit on the rate of requests unless `limited` is true.
    """
    async with AsyncExitStack() as stack:

        async def start(site, limited=False):
            site = site if limited else replace(site, requests_per_second=10**6)
            client = await stack.enter_async_context(TestClient(TestServer(application(site))))
            client.session.headers["Origin"] = str(client.make_url("/").origin())
            return client

        yield start


@pytest.fixture
def browser():
    """Gives Chromium. Use it in a synchronous test that is marked `slow`."""
    with chromium.launched() as launched:
        yield launched


@pytest.fixture
def serving():
    """Gives `serving(*arguments)`, which starts the real `banco serve`. Its links are in `url` and `links`."""
    with ExitStack() as stack:

        def start(*arguments, **options):
            server = chromium.Server(*arguments, **options)
            stack.callback(server.stop)
            return server

        yield start
