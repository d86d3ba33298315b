"""A real model plays M1 through the play screen. It need not solve it."""

import os
from dataclasses import replace

import pytest

from banco.sessions.players.spec import PlayerSpec
from tests.tui.driving import playing

pytestmark = pytest.mark.local_model


@pytest.mark.parametrize("mute", [False, True])
async def test_a_real_model_makes_a_call_and_answers_its_result(mute, store):
    url = os.environ.get("BANCO_LOCAL_URL") or pytest.skip("Set BANCO_LOCAL_URL to the server's address.")
    spec = PlayerSpec.parse("local:SmolLM2-1.7B-Instruct")
    spec = replace(spec, base_url=f"{url.rstrip('/').removesuffix('/v1')}/v1", max_tokens=200, temperature=0)
    async with playing("M1", spec, mute=mute) as ui:
        for _ in range(2):
            await ui.press("space")
            await ui.app.workers.wait_for_complete()
        await ui.pilot.pause()
        stored = store.load(ui.log.id)
        assert stored.steps[0].call.tool in ui.text
    assert len(stored.attempts) == 2 and stored.usage.output_tokens
    assert all(("errore" in step.result) != mute for step in stored.steps if not step.ok)
