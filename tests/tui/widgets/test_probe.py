import pytest

from tests.mock_provider import MockProvider, Say
from tests.tui.driving import SMALL, running

pytestmark = pytest.mark.slow

WEATHER = Say(calls=[("ora_locale", {"citta": "Torino"})], tokens=(100, 10))


async def test_the_picker_and_the_model_form_probe_without_choosing():
    with MockProvider([WEATHER, Say(status=404)]) as server:
        async with running(size=SMALL, named={"local:mock": server.spec()}) as ui:
            await ui.press("p", *["down"] * 5, "ctrl+r")
            await ui.sees("✓ local:mock streams a reply and calls a tool")
            await ui.press("escape", "end", "enter")
            await ui.type("altro")
            await ui.press("tab")
            await ui.type(server.url())
            await ui.press("ctrl+r")
            await ui.sees("has no model 'altro'")
            await ui.press("escape")
            assert "altro" in ui.text and "A model on local" in ui.text
    assert len(server.requests) == 2


async def test_a_new_run_can_be_probed_before_it_starts(store):
    with MockProvider([WEATHER]) as server:
        async with running(lambda app: app.home("runs"), SMALL, named={"local:mock": server.spec()}) as ui:
            await ui.press("N", "enter", "down", "enter")
            await ui.sees("calls a tool")
            await ui.press("escape")
            await ui.sees("Probe the models first")
    assert not list(store.logs())
