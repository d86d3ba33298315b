"""What the screens show of a surprise, and what they keep back."""

import pytest

from banco.envs import scenario
from banco.sessions.core.log import Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.core.turns import Reply
from banco.sessions.demos import demo
from banco.tui.output.styled import calls
from tests.tui.driving import running

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("surprise", ["busy", "stale", "lost"])
def test_no_caption_contradicts_its_surprise(surprise):
    tours = demo.demo_scenarios(0, surprise)
    assert tours and surprise in [one.surprise for one in demo.demo_scenarios()]
    for one in tours:
        slides = {slide.title: slide for slide in demo.slides(one, demo.traps_of(one)[0])}
        left, right = (route.log for route in slides["The two verdicts"].routes)
        if surprise == "lost":
            shown = [route.log.steps[route.until - 1] for route in slides["Two possibilities"].routes]
            assert [(step.result, bool(step.changes)) for step in shown] == [({"esito": "ko"}, n) for n in (0, 1)]
            assert left.verdict.passed and right.verdict.passed == ("The same retry" in slides), one.task.id
            assert [bool(route.news) for route in slides["Look before retrying"].routes] == [False, True]
            assert all(route.log.verdict.passed for route in slides["Looking first is safe"].routes)
            continue
        moral = slides["The two verdicts"].caption
        assert (left.verdict.passed, right.verdict.passed) == ("Both pass" in moral, True), one.task.id
        if looking := slides.get("Two responses"):
            assert bool(looking.routes[1].news) == (surprise == "stale") and not left.steps[-1].ok, one.task.id


def test_a_preview_says_that_the_surprise_would_strike():
    session = Session.start(scenario("X4", surprise="lost"), Player("bot:demo"), Provenance("demo"))
    session.propose(Reply(calls=session.scenario.problem.plan.solution[:1]))
    would = session.preview()
    shown = calls.pending(would, calls.View(judged=True), None, "").plain
    assert "the surprise lost would strike" in shown and "+ P001" in shown and "really" not in shown


async def test_the_double_booking_is_shown_and_then_tried():
    async with running(lambda app: app.demo(scenario("X4", surprise="lost")), (120, 36)) as ui:
        await ui.press("=", "space", "space")
        assert ui.text.count("✗ ko") == 1 and "P001" not in ui.text
        await ui.press("space", "space")
        assert "The double booking" in ui.text and (ui.text.count("+ P001"), ui.text.count("+ P002")) == (2, 1)
        await ui.press("t")
        await ui.call("prenota_volo", "V402", "Teresa Vitale")
        assert "X4 surprise lost" in ui.text and "really" not in ui.text and "P001" not in ui.text
        await ui.press("x", "2")
        assert "really: it went through" in ui.text and "+ P001" in ui.text
        await ui.press("c", "w")
        assert ui.text.count("✓ at the goal") == 2


async def test_home_chooses_a_surprise_and_a_blind_view_keeps_it_back():
    async with running() as ui:
        await ui.press("*", "*", "*", "down")
        assert "results with surprise lost" in ui.text and "does not apply to M2" in ui.text
        await ui.press("up", "u", "enter")
        await ui.call("evadi_ordine", "ORD-101")
        assert ui.log.steps[0].changes and "none yet" in ui.text
        assert not any(word in ui.text for word in ("surprise", "lost", "really", "evaso"))


async def test_anothers_change_is_theirs_and_the_goal_follows_it():
    async with running(lambda app: app.play(scenario("G1", surprise="stale")), (120, 50)) as ui:
        await ui.call("prenota", "Mario Bianchi", "consulenza", "2026-07-06", "11:45")
        await ui.press("x", "=")
        (moved,) = ui.app.screen.debugger.session.trace.problem.plan.solution
        assert moved.args["ora"] != "11:45" and moved.args["ora"] in ui.text
        assert "by someone else" in ui.text and "by the player" not in ui.text
