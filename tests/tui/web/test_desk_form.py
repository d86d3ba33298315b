import random
import re
from dataclasses import replace
from datetime import date, time
from typing import Literal

import pytest

from banco.envs import State, call, reads, scenario, select
from banco.envs.catalog.registry import Scenario
from banco.sessions.core.log import Player
from banco.sessions.core.session import Session
from banco.sessions.players.bots import Bot, oracle
from banco.sessions.views import form_values
from banco.tui.web import rendering
from banco.tui.web.desk import form
from banco.tui.web.desk.view import Desk
from tests.tui.web.participant import Page


class Sitting:
    """A session and its draft, played through the page's form."""

    def __init__(self, chosen, **options):
        self.session = Session.start(
            scenario(chosen) if isinstance(chosen, str) else chosen, Player("human:a"), **options
        )
        self.draft = {}

    @property
    def page(self):
        values = {"desk": Desk(self.session, self.draft), "title": "", "token": "", "lang": "it"}
        return Page(rendering.page("desk.html", "", 200, values).text)

    @property
    def sent(self):
        return [step.call for step in self.session.log.steps]

    def press(self, button, tool=None, *texts):
        fields = {"revision": form.revision_of(self.draft), "do": button}
        if tool:
            number = list(self.session.scenario.edition.tools_by_name).index(tool)
            fields |= {"tool": tool} | {form.field_name(number, index): text for index, text in enumerate(texts)}
        submission = form.submit(self.session, self.draft, fields)
        self.draft = submission.draft
        for calls, text in submission.turns:
            self.session.play(calls, text)
        return self


@pytest.mark.parametrize(
    ("task", "typed", "sent"),
    [
        ("M1", ["cerca_ordini", "Bar"], {"cliente": "Bar"}),
        ("X3", ["converti_valuta", "512,90", "USD", "EUR"], {"importo": 512.9, "da": "USD", "a": "EUR"}),
        ("X3", ["converti_valuta", "510*1.12", "USD", "EUR"], {"importo": 571.2, "da": "USD", "a": "EUR"}),
        (
            "G1",
            ["sposta", "A1", "23/10/2026", "10.15"],
            {"appuntamento_id": "A1", "data": "2026-10-23", "ora": "10:15"},
        ),
    ],
)
def test_what_is_typed_is_shown_and_sent_in_the_worlds_spelling(task, typed, sent):
    sitting = Sitting(task).press("save", *typed)
    changed = [str(value) for value in sent.values() if value not in typed]
    assert list(form.spellings(sitting.session, sitting.draft).values()) == changed
    assert all(f"Sarà inviato come {text}" in sitting.page.text for text in changed)
    assert sitting.press("send").sent == [call(typed[0], **sent)] and sitting.page.focus == "latest"


@pytest.mark.parametrize("button", ["send", "enter"])
def test_an_empty_field_is_asked_about_and_may_be_insisted_on(button):
    sitting = Sitting("X3").press(button, "cerca_voli", "Milano").press(button)
    assert not sitting.sent and sitting.page.focus == "field-0-1" and "send:anyway" in sitting.page.buttons
    assert sitting.press("send:anyway").sent == [call("cerca_voli", origine="Milano", destinazione="", data="")]


def test_an_ambiguous_number_is_never_sent():
    sitting = Sitting("X3").press("send:anyway", "converti_valuta", "1.234", "USD", "EUR")
    assert not sitting.sent and "send:anyway" not in sitting.page.buttons and "mean:0:1234" in sitting.page.buttons
    assert sitting.press("mean:0:1234").press("send").sent[0].args["importo"] == 1234


def test_enter_on_a_tool_spends_no_turn():
    assert not Sitting("M1").press("enter", "giacenze").sent


def test_a_row_that_several_tools_take_asks_which():
    sitting = Sitting("M1").press("send", "giacenze").press("row:1.0")
    sku = sitting.session.log.steps[0].result["articoli"][0]["sku"]
    assert sitting.page.focus == "question" and "row:1.0:ordina_da_fornitore" in sitting.page.buttons
    page = sitting.press("row:1.0:ordina_da_fornitore").page
    assert (page.fields["field-4-0"], page.focus) == (sku, "field-4-1")


def test_a_refused_call_comes_back_to_its_form():
    page = Sitting("X3").press("send", "cerca_hotel", "Pargi").page
    assert (page.fields["tool"], page.fields["field-1-0"], page.focus) == ("cerca_hotel", "Pargi", "latest")
    assert "Città: Pargi" in page.text


def test_the_example_of_a_date_is_in_the_tasks_year():
    for seed in range(1, 6):
        sitting = Sitting(scenario("G1", seed=seed)).press("send", "agenda_del_giorno", "giovedì")
        assert re.search(r"17 maggio (\d{4})", sitting.page.text)[1] in sitting.session.log.brief.system


def test_a_field_offers_values_of_its_kind_from_the_results_and_the_request():
    def offers(sitting, field):
        return re.findall('value="(.*?)"', sitting.page.html.split(f'id="{field}-offers"')[1].split("</datalist>")[0])

    sitting = Sitting("M1").press("send", "listino_fornitori", "CAF-01")
    rows = sitting.session.log.steps[0].result["offerte"]
    assert offers(sitting, "field-4-1") == [row["fornitore"] for row in rows]
    assert offers(Sitting("X8"), "field-2-1") == ["Dario Messina"]


def test_ending_asks_first_and_sends_the_queue():
    sitting = Sitting("M1").press("queue", "giacenze").press("queue", "cerca_ordini").press("remove:0")
    sitting.press("finish", "evadi_ordine", "ORD-101")
    assert not sitting.session.over and "non inviato: Evadi ordine" in sitting.page.text
    assert sitting.press("end").sent == [call("cerca_ordini")] and sitting.session.log.end == "finished"
    assert Sitting("M1", max_turns=1).press("queue", "giacenze").press("end").session.log.end == "turn_limit"


def test_a_turn_has_a_limit_of_size_and_the_text_is_kept():
    text = "x" * form.MAX_QUEUE_CHARACTERS
    sitting = Sitting("M1").press("send", "giacenze", text)
    assert not sitting.sent and sitting.page.fields["field-1-0"] == text and sitting.page.focus == "question"


def test_an_own_worlds_types_get_their_fields():
    @reads("Prova.")
    def prova(state: State, sala: Literal["a", "b"], subito: bool, giorni: list[date], ora: time | None = None):
        return {"aperto": subito, "note": None, "righe": [{"n": 1}, {"m": {"x": [2]}}]}

    base = scenario("M1")
    world = replace(base.world, id="prova", tools=[*base.world.tools, prova])
    sitting = Sitting(Scenario(world, base.task))
    assert sitting.page.html.count("<select") == 2
    sitting.press("send", "prova", "b", "true", "1/2/2026, 3 marzo 2026")
    assert sitting.sent == [call("prova", sala="b", subito=True, giorni=["2026-02-01", "2026-03-03"])]
    assert "<dd>sì</dd>" in sitting.page.html and '{"x": [2]}' in sitting.page.text


@pytest.mark.parametrize("lang", ["it", "en"])
def test_every_task_can_be_passed_through_the_form(lang):
    for chosen in select([*(one.task.id for one in select()), "M9", "G9", "X9"], lang=lang):
        sitting = Sitting(chosen)
        for step in Bot(oracle, chosen.problem).play_out(Session.start(chosen, Player("bot:oracle"))).steps:
            parameters = chosen.edition.tools_by_name[step.call.tool].parameters
            sitting.press("queue", step.call.tool, *form_values.texts_of(step.call, parameters))
        assert sitting.press("send-queue").page.focus == "latest"
        assert sitting.press("end").session.log.verdict.passed, chosen.task.id


@pytest.mark.slow
def test_no_sequence_of_buttons_breaks_the_page():
    chance, odd = random.Random(1), ["row:9.9", "row:1.0:x", "row:", "again:0", "remove:-1", "mean:7:x", "mean", ""]
    sitting = Sitting("M1", max_turns=200)
    for _ in range(200):
        buttons = [button for button in sitting.page.buttons if button != "end"]
        tool = chance.choice([None, None, *sitting.session.scenario.edition.tools_by_name])
        sitting.press(chance.choice(buttons + odd), tool, *chance.choices(["", "MAC-06", "1.234", "x"], k=3))
    assert sitting.sent
