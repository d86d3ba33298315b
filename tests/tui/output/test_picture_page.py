"""The pictures on a session's page."""

import re

from banco.envs.contract.call import Call
from banco.tui.output.html.pages import of_sessions
from tests.playing import played, played_by
from tests.tui.output.reading import Page


def figures(html):
    return re.findall(r'<figure class="picture">.*?</figure>', html, re.DOTALL)


def booking(name, time="15:00"):
    return Call("prenota", {"cliente": name, "servizio": "consulenza", "data": "2026-07-08", "ora": time})


def test_a_page_draws_each_write_and_the_end_with_the_fields_one_click_away():
    html = of_sessions([played_by("hasty", "G8")])
    first, second, booked, end = figures(html)
    assert "✗ call 1" in first and "✗ call 2" not in first and "✗ call 2" in second
    assert "Dario Messina 15:00" not in second
    for figure in (booked, end):
        assert "Dario Messina 15:00–15:30 (just changed)" in Page("<body>" + figure).text
        assert re.match(r"\s*<details><summary>The changed fields", html.rpartition(figure)[2])
    assert not [figure for figure in figures(html) if "style=" in figure]


def test_two_sessions_that_share_a_call_keep_their_own_pictures():
    html = of_sessions([played_by(bot, "G8") for bot in ("hasty", "oracle")])
    hasty, oracle = figures(html.partition('<div class="both">')[2])[:2]
    assert "✗ call 1" in hasty and "✗" not in oracle


def test_a_name_in_a_picture_stays_text_and_is_redacted_whole(monkeypatch):
    key = "q7Zt" * 30
    monkeypatch.setenv("OPENAI_API_KEY", key)
    html = of_sessions([played("G8", booking(f"<script>Ada {key}"))])
    Page(html).assert_stands_alone()
    assert "&lt;script&gt;Ada ‹key›" in figures(html)[0] and key[:8] not in html


def test_a_long_session_has_few_pictures_and_one_is_of_its_first_wrong_call():
    html = of_sessions([played("G8", *[booking("Ada", "13:30")] * 9, booking("Ada"))])
    assert len(figures(html)) == 7 and "Ada 15:00" in figures(html.partition('id="call-10"')[2])[0]
    assert len(figures(html.partition('id="call-10"')[2])) == 2
