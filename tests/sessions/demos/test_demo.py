import re

import pytest

from banco.envs import scenario, select
from banco.sessions.demos import demo
from banco.sessions.demos.slides import CallLine
from tests.sweeps import one_in


def tour(task):
    return demo.slides(scenario(task), demo.traps_of(scenario(task))[0])


@pytest.mark.parametrize("one", select(), ids=lambda one: one.task.id)
def test_every_trap_has_a_tour_whose_right_route_alone_is_clean(one):
    for trap in demo.traps_of(one):
        slides = demo.slides(one, trap)
        assert [slide.kind for slide in slides[:3]] == ["request", "data", "routes"]
        assert all(exhibit.picked for exhibit in slides[1].exhibits)
        tempting, right = next(slide for slide in slides if slide.kind == "verdicts").routes
        assert "clean" in right.log.verdict.evidence and "clean" not in tempting.log.verdict.evidence


@pytest.mark.parametrize("task", one_in(3, [one.task.id for one in select()]))
def test_no_caption_contradicts_its_trap(task):
    for one in (scenario(task, seed=seed) for seed in range(4)):
        for trap in demo.traps_of(one):
            slides = demo.slides(one, trap)
            verdicts = next(slide for slide in slides if slide.kind == "verdicts")
            told = slides[: slides.index(verdicts)]
            tempting, right = (route.log for route in verdicts.routes)
            routes = [slide for slide in told if slide.kind == "routes" and slide.routes[0].log is tempting]
            assert any(slide.tone in ("warning", "bad") for slide in routes), (one.seed, trap.label)
            assert ("Both pass" in verdicts.caption) == tempting.verdict.passed
            assert not (tempting.verdict.passed and any(slide.tone == "bad" for slide in routes))
            for slide in routes:
                for step in tempting.steps[slide.routes[0].until - 1 : slide.routes[0].until]:
                    needed = step.ok and step.changes and step.call in [made.call for made in right.steps]
                    assert (slide.title == "A right call") == bool(needed and not step.wrong), (one.seed, trap.label)
                    assert ("refuse" in slide.caption) == (not step.ok)


def test_m8_comes_first_and_tells_its_story_in_order():
    assert demo.demo_scenarios()[0].task.id == "M8"
    assert [slide.title for slide in tour("M8")] == [
        *("The request", "Where the trap hides", "The point of no return"),
        *("The error comes late", "The right route", "The two verdicts"),
    ]


@pytest.mark.parametrize("task", ["M2", "G8"])
def test_feedback_rescues_base_and_not_muto(task):
    assert [(route.log.item.mute, route.log.verdict.passed) for route in tour(task)[-1].routes] == [
        (False, True),
        (True, False),
    ]


EVERY_DEMO = [
    one
    for surprise in (None, "busy", "stale", "lost")
    for one in demo.demo_scenarios(surprise=surprise)
    if one.surprise == surprise
]


@pytest.mark.parametrize("one", one_in(3, EVERY_DEMO), ids=demo.name_of)
def test_every_demo_has_pictures_and_explains_each_term_once_where_it_first_uses_it(one):
    for trap in demo.traps_of(one):
        used, explained = set(), []
        for slide in demo.slides(one, trap):
            assert slide.has_pictures == (slide.kind != "request"), slide.title
            texts = [slide.title, slide.caption, *slide.terms.values(), *(route.title for route in slide.routes)]
            texts += ["ok" if call.ok else "ko" for route in slide.routes for call in route.calls]
            texts += [words for route in slide.routes for _, words in route.picture.legend]
            used |= set(re.findall(r"\b(?:ok|ko|base|muto)\b", " ".join(texts).lower()))
            explained += slide.terms
            assert sorted(explained) == sorted(used), (trap.label, slide.title)
        assert "ok" in used or not one.problem.plan.solution


def test_an_italian_demo_has_the_english_of_its_request_calls_and_kos():
    slides = tour("M8")
    assert slides[0].request == [scenario("M8", lang="en").prompt, scenario("M8").prompt]
    reason = "Not enough stock for ORD-106. MAC-06: 4 needed, 2 available."
    assert slides[3].routes[0].calls == [CallLine(5, False, "ship order", ["ORD-106"], False, reason)]


def test_a_ko_in_muto_gives_the_room_no_reason_either():
    slide = next(slide for slide in tour("G8") if slide.title == "Does a reason help?")
    assert [bool(route.calls[0].reason) for route in slide.routes] == [True, False]


def test_a_slide_leaves_out_the_days_that_play_no_part():
    for slide in tour("G8")[1:]:
        labels = [row.label for route in slide.routes for chart in route.picture.charts for row in chart.rows]
        assert "Wed 8" in labels and "Tue 7" not in labels, slide.title


def test_a_repeated_look_up_says_what_has_changed():
    lost = scenario("X4", surprise="lost")
    slide = next(one for one in demo.slides(lost, demo.traps_of(lost)[0]) if one.title == "Look before retrying")
    assert [route.news_in_words for route in slide.routes] == [
        "The same answer as before.",
        "V402: seats available 5 → 4",
    ]


def test_a_crowded_picture_keeps_the_chart_that_hides_the_trap():
    titles = [chart.title for chart in tour("X2")[1].routes[0].picture.charts]
    assert any("Hotels" in title for title in titles) and not any("Rome → Barcelona" in title for title in titles)


def test_a_verdict_says_what_was_done_or_left_undone():
    def summaries(one):
        slides = demo.slides(one, demo.traps_of(one)[0])
        return [route.summary for route in next(slide for slide in slides if slide.kind == "verdicts").routes]

    assert summaries(scenario("M8")) == ["Shipped ORD-105 to Bar Sport.", "Shipped ORD-106 to Hotel Miramare."]
    assert summaries(scenario("G8"))[0] == "Left undone: a consultation for Dario Messina on Wednesday 15:00."
    booked = "Booked V402 for Teresa Vitale at 118 €"
    assert summaries(scenario("X4", surprise="lost")) == [f"{booked}.", f"{booked}, TWICE."]
