"""Play, home, replay and the demos in the English edition."""

from dataclasses import replace

import pytest

from banco.envs import call, scenario
from banco.envs.catalog.registry import Scenario, select
from banco.sessions.core.turns import Reply
from banco.sessions.demos import demo
from banco.sessions.players.spec import PlayerSpec
from banco.tui.output.styled import panels, state
from banco.tui.output.styled.calls import View
from banco.tui.screens.demo import details, stage
from tests.playing import begun, played
from tests.tui.driving import SMALL, running
from tests.tui.italian import italian_in

pytestmark = pytest.mark.slow

M8 = scenario("M8", lang="en")


async def test_a_person_plays_in_english_and_meets_no_italian():
    async with running(lambda app: app.play(M8)) as ui:
        ui.app.gloss = True
        await ui.call("search_orders")
        await ui.call("ship_order", "ORD-999")
        tools = ui.app.screen.tools
        offered = {o.text for tool in tools._tools for p in tool.parameters for o in tools.form.offers.for_field(p)}
        assert "ORD-999" in ui.text and "ORD-105" in offered and not {"ok", "ko"} & offered
        await ui.call("ship_order", "ORD-105")
        await ui.press("=")
        assert "order_status open" in ui.text and "g English" not in ui.text
        seen = [ui.text]
        for keys in (["x"], ["w"], ["escape", "v"], ["escape", "j"], ["z", "enter"]):
            await ui.press(*keys)
            seen.append(ui.text)
        assert "✗ failed" in ui.text and len(set(seen)) == len(seen)
        assert italian_in("\n".join(seen), M8.world) == []
        await ui.press("G")
        assert ui.log.item.lang == "it" and "cerca_ordini" in italian_in(ui.text, M8.world)


async def test_the_debugger_previews_and_edits_an_english_call():
    async with running(lambda app: app.play(M8, PlayerSpec.parse("bot:hasty"))) as ui:
        ui.app.screen.debugger.session.play([call("stock_levels")])
        ui.app.screen.debugger.session.propose(Reply(calls=[call("ship_order", order_id="ORD-105")]))
        ui.app.screen.redraw()
        await ui.sees("would be wrong: Shipped ORD-105")
        await ui.press("e")
        assert ui.app.focused.value == "ORD-105" and italian_in(ui.text, M8.world) == []


async def test_the_blind_view_lists_english_actions_and_cannot_change_language():
    async with running(lambda app: app.play(M8, blind=True)) as ui:
        await ui.press("G")
        await ui.call("ship_order", "ORD-105")
        assert "✓ ship_order ORD-105" in ui.text and italian_in(ui.text, M8.world) == []


@pytest.mark.parametrize("chosen", select(lang="en"), ids=lambda s: s.task.id)
def test_the_rules_the_goal_and_the_whole_state_are_english(chosen):
    english = View(scenario=chosen).english
    drawn = [
        panels.brief(chosen, True, 200),
        panels.goal(chosen.problem, 200, english),
        state.whole_state(chosen.problem.start, 200, english),
    ]
    assert italian_in("\n".join(part.plain for part in drawn), chosen.world) == []


def _drawn(chosen, slide):
    if slide.kind == "request":
        panes = [details.request(chosen, 200), stage.request(slide, 200)]
    elif slide.kind == "data":
        panes = [details.data(chosen, slide.exhibits, 200)]
    else:
        panes = [(details.verdict if slide.kind == "verdicts" else details.route)(one, 200) for one in slide.routes]
    return "\n".join([_seen_by_a_room(slide), *(pane.plain for pane in panes)])


def _seen_by_a_room(slide):
    panes = [stage.words(slide, 200, False), *(stage.route(slide, route, None, 200) for route in slide.routes)]
    return "\n".join(pane.plain for pane in panes)


def _shape(slide):
    routes = [
        (route.log.outcome, [step.code for step in route.log.steps], len(route.news or ())) for route in slide.routes
    ]
    return slide.title, slide.tone, routes, [exhibit.picked for exhibit in slide.exhibits]


@pytest.mark.parametrize("chosen", demo.demo_scenarios(lang="en"), ids=demo.name_of)
def test_a_demo_tells_the_same_story_in_english(chosen):
    for trap in demo.traps_of(chosen):
        slides = demo.slides(chosen, trap)
        italian = demo.slides(replace(chosen, lang="it"), trap)
        assert list(map(_shape, slides)) == list(map(_shape, italian))
        seen = "\n".join(map(_seen_by_a_room, italian))
        for tool in chosen.world.tools:  # an Italian demo names each tool after its English
            seen = seen.replace(f"({tool.name})", "")
        assert italian_in(seen, chosen.world) == []
        assert italian_in("\n".join(_drawn(chosen, slide) for slide in slides), chosen.world) == []


async def test_a_demo_is_turned_to_english_and_tried():
    async with running(lambda app: app.home("demos"), SMALL) as ui:
        await ui.press("enter")
        await ui.sees("Evadi gli ordini")
        await ui.press("space")
        await ui.tap("G English")
        assert ui.app.screen.position()[0] == 1 and "G Italian" in ui.text and "g gloss" not in ui.text
        await ui.press("t")
        await ui.call("ship_order", "ORD-999")
        await ui.press("z", "enter", "c")
        assert "English, base" in ui.text and "English, muto" in ui.text and italian_in(ui.text, M8.world) == []
        await ui.press("escape", "escape", "escape", "enter", "=")
        assert "search_orders" in ui.text


async def test_home_keeps_the_scores_of_each_language_and_feedback_apart(store):
    def play(**conditions):
        session = begun(scenario("M1", **conditions), "human:ada", store.save)
        session.play(text="Done.")

    for count, conditions in enumerate([{}, {"lang": "en"}, {"feedback": "cause"}, {"lang": "en", "mute": True}], 1):
        for _ in range(count):
            play(**conditions)
    async with running() as ui:

        def scores():
            return [word for word in next(row for row in ui.text.split("\n") if "│▌M1 " in row).split() if "0/" in word]

        await ui.sees("0/1")
        assert scores() == ["0/1"]
        await ui.press("m", "m")
        assert scores() == ["0/3"] and "cause   muto" in ui.text
        await ui.press("m", "m", "G")
        assert scores() == ["0/2", "0/4"] and "results in English" in ui.text
        assert italian_in(ui.text, M8.world) == []
        await ui.press("m", "m", "m", "enter")
        assert (ui.log.item.lang, ui.log.item.feedback) == ("en", "code")


async def test_replay_shows_the_same_calls_in_the_other_language(store):
    log = played("M8", call("evadi_ordine", ordine_id="ORD-9"), call("evadi_ordine", ordine_id="ORD-105"), store=store)
    async with running(lambda app: app.replay(log)) as ui:
        await ui.press("G")
        assert "Calls: no difference" in ui.text and "Italian, base" in ui.text and "English, base" in ui.text
        assert any("evadi_ordine ORD-9" in row and "ship_order ORD-9" in row for row in ui.text.split("\n"))
        assert "Play on in the twin" not in ui.text and M8.prompt[:30] in ui.text
        await ui.press("down", "w")
        assert "they are equal" in ui.text
        await ui.press("escape", "escape")
        assert "muto" in ui.text and "ship_order" not in ui.text


async def test_a_world_written_in_english_offers_neither_a_gloss_nor_another_language():
    english_only = Scenario(replace(M8.world, language="en", text=None), M8.task)
    async with running(lambda app: app.play(english_only)) as ui:
        first = ui.log
        await ui.press("G", "g")
        assert ui.log is first and not ui.app.gloss and not ui.notices
