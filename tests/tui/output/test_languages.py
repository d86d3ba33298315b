"""The shell and the page show a session in its own language and with its own amount of feedback."""

import re

import pytest

from banco.envs import call, scenario
from banco.sessions.core.forks import replayed_in_twin
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.tui.output.html.pages import of_sessions
from banco.tui.output.session_text import transcript
from tests.playing import begun
from tests.tui.italian import italian_in
from tests.tui.output.reading import Page

outputs = pytest.mark.parametrize(
    "shown", [lambda log: "\n".join(transcript(log)), lambda log: Page(of_sessions([log])).text], ids=["shell", "page"]
)


def by_hasty(chosen):
    return Bot(STRATEGIES["hasty"], chosen.problem).play_out(begun(chosen, "bot:hasty"))


@outputs
@pytest.mark.parametrize(("task", "surprise"), [("M8", None), ("G8", None), ("G1", "stale"), ("X4", "lost")])
def test_an_english_session_is_shown_with_no_italian(shown, task, surprise):
    chosen = scenario(task, surprise=surprise, mute=True)
    assert italian_in(shown(by_hasty(chosen)), chosen.world)
    assert italian_in(shown(by_hasty(chosen.in_language("en"))), chosen.world) == []


@outputs
def test_a_code_is_shown_with_what_was_withheld(shown):
    session = begun(scenario("M8", feedback="code"), "human:ada")
    session.play([call("evadi_ordine", ordine_id="ORD-9")])
    assert all(part in shown(session.log) for part in ("unknown-order", "gives only a code", "Ordini validi"))


@outputs
def test_nothing_is_called_withheld_when_the_cause_is_the_whole_explanation(shown):
    session = begun(scenario("M8", feedback="cause"), "human:ada")
    session.play([call("evadi_ordine", ordine_id="ORD-105")] * 2)
    assert not session.log.steps[1].ok and "withheld" not in shown(session.log).lower()


def test_a_page_sets_italian_beside_english_and_marks_each_language():
    italian = by_hasty(scenario("M8"))
    english = replayed_in_twin(italian, lang="en")
    html = of_sessions([italian, english])
    text = Page(html).text
    assert all(part in text for part in ("they never differ", "Italian, base", "English, base"))
    tools = set(re.findall(r'<code lang="(\w+)"><b>(\w+)', html))
    assert {("it", "evadi_ordine"), ("en", "ship_order")} <= tools and ("it", "ship_order") not in tools
    assert re.findall(r'class="request text" lang="(\w+)"', html) == ["it", "en"]
    assert 'lang="it"' not in of_sessions([english]) and "English gloss" not in of_sessions([english])
