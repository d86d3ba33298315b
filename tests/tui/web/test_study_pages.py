import asyncio
import re
import threading
from copy import copy

import pytest

from banco.envs import call, scenario
from banco.sessions.store import studies
from banco.sessions.store.connection import StoreError
from banco.sessions.store.erasure import deleting
from banco.tui.web.desk.view import words
from tests.tui.web.participant import Participant, make_study, played


@pytest.fixture
def start(client_of, store):
    async def started(task, code="P01", clock=None, **design):
        if code == "P01":
            make_study(store, [task], **design)
        person = await Participant.of(client_of, store, code, **({"clock": clock} if clock else {}))
        await person.press("start")
        return person

    return started


@pytest.mark.parametrize(
    ("lang", "tools"), [("it", ["elenco_libri", "presta_libro"]), ("en", ["list_books", "lend_book"])]
)
async def test_a_study_goes_from_consent_to_thanks_and_withdrawal(client_of, store, lang, tools):
    make_study(store, ["M1"], practised=False, lang=[lang], contact="<b>Ufficio</b>")
    person, hints = await Participant.of(client_of, store), words(lang)["hints"]
    assert "<b>Ufficio</b>" in person.page.text and f'<html lang="{lang}">' in person.page.html
    await person.press("accept")
    assert hints["read"] in (await person.press("practise")).text
    assert hints["write"] in (await person.call(tools[0])).text
    assert (await person.press("row:1.2")).fields["field-1-0"] == "L3" and person.page.focus == "field-1-1"
    assert hints["finish"] in (await person.call(tools[1], "L3", "Ugo Sarti")).text
    for button in ("finish", "end", "start", "finish"):
        await person.press(button)
    assert all(log.end is None for log in played(store))
    await person.press("end", reply="Niente.")
    (log,) = played(store)
    assert (log.end, log.turns[-1].reply.text, person.page.buttons) == ("finished", "Niente.", ["withdraw"])
    await person.press("withdraw")
    await person.press("erase")
    assert studies.participant(store, "s", "P01").withdrawn and not played(store)


@pytest.mark.parametrize("feedback", ["none", "code", "cause"])
@pytest.mark.parametrize("gloss", [False, True])
async def test_pages_are_the_same_at_every_feedback_until_the_first_ko(start, store, feedback, gloss):
    people = [await start("M8", feedback=["full", feedback], gloss=gloss), await start("M8", "P02")]

    def pages():
        return [person.page.html.replace(person.page.fields["token"], "") for person in people]

    for step in (["cerca_ordini"], ["giacenze", "MAC-06"], ["evadi_ordine", "ORD-105"]):
        for person in people:
            await person.call(*step)
        assert len(set(pages())) == 1
    for person in people:
        await person.call("evadi_ordine", "ORD-106")
    logs = [played(store, code)[0] for code in ("P01", "P02")]
    assert {log.item.feedback for log in logs} == {"full", feedback}
    for person, page, log in zip(people, pages(), logs, strict=True):
        assert not re.search(rf"\b(M8|muto|magazzino|{log.id})\b", page) and "svg" not in person.page.tags
        assert not person.address.query and not log.steps[-1].ok
        if log.item.feedback in ("none", "code"):
            refusal = page.split('class="response ko"')[1].split("</div>\n</div>")[0]
            assert "MAC-06" not in refusal and "gloss" not in refusal.split("<h3>")[0]
        else:
            assert log.steps[-1].result["errore"] in person.page.text


async def test_the_pages_after_a_pass_and_after_a_failure_are_the_same(start, store):
    people = [await start("M8"), await start("M8", "P02")]
    for right in scenario("M8").problem.plan.solution:
        await people[0].call(right.tool, *right.args.values())
    for person in people:
        await person.press("finish")
        await person.press("end")
    assert [played(store, code)[0].verdict.passed for code in ("P01", "P02")] == [True, False]
    assert people[0].page.html == people[1].page.html


@pytest.mark.parametrize("button", ["send", "queue"])
async def test_a_form_posted_twice_acts_once(start, store, button):
    person = await start("M1")
    before = person.page
    first = await person.press(button, tool="giacenze")
    assert (await person.press(button, before, tool="giacenze")).html == first.html
    if button == "queue":
        await person.press("send-queue")
    assert [step.call for step in played(store)[0].steps] == [call("giacenze")]


async def test_an_older_tab_is_told_that_it_sent_nothing(start, store):
    person = await start("M1")
    older = person.page
    await person.call("giacenze")
    assert words("it")["stale"] in (await person.press("send", older, tool="cerca_ordini")).text
    assert len(played(store)[0].turns) == 1
    assert words("it")["stale"] not in (await person.call("giacenze")).text


async def test_what_is_typed_outlasts_a_pause_leaving_and_a_restart(start, client_of, store):
    person = await start("M1")
    await person.call("giacenze", button="queue")
    await person.call("cerca_ordini", "Bar", button="pause")
    for button in ("leave", "reopen", "start"):
        await person.press(button)
    assert (person.page.fields["tool"], person.page.fields["field-0-0"]) == ("cerca_ordini", "Bar")
    person.flows.close()
    restarted = await Participant.of(client_of, store)
    await restarted.press("send", person.page)
    (turn,) = played(store)[0].turns
    assert [step.call for step in turn.steps] == [call("giacenze"), call("cerca_ordini", cliente="Bar")]


async def test_a_wait_for_the_network_is_not_thinking_time(start, store):
    now = [0.0]
    person = await start("M1", clock=lambda: now[0])
    for reported in ("4", "nonsense", "1e9"):
        now[0] += 30
        await person.call("giacenze", seconds=reported)
    assert [turn.seconds for turn in played(store)[0].turns] == [4, 30, 30]


async def test_the_wait_for_a_lost_answer_is_not_thinking_time(start, store):
    now = [0.0]
    person = await start("M1", clock=lambda: now[0])
    before = person.page
    for _ in range(2):
        now[0] += 30
        await person.press("send", before, tool="giacenze")
    now[0] += 5
    await person.call("giacenze")
    assert [turn.seconds for turn in played(store)[0].turns] == [30, 5]


async def test_the_last_turn_shows_its_results(start, store):
    person = await start("M1")
    while "send" in person.page.buttons:
        await person.call("giacenze")
    assert person.page.buttons == ["continue"] and "table" in person.page.tags
    assert played(store)[0].end == "turn_limit"


async def test_whatever_is_typed_stays_text(start, store):
    typed = '"><img src=x>{{ 7*7 }}</textarea>&amp; {0}'
    person = await start("M1")
    pages = [
        await person.call("ordina_da_fornitore", typed, typed, typed),
        await person.press("send:anyway"),
        await person.press("again:1"),
        await person.call("listino_fornitori", typed, button="queue"),
        await person.press("finish"),
        await person.press("cancel", reply=typed),
        await person.press("finish"),
    ]
    assert not any("img" in page.tags for page in pages)
    assert pages[2].fields["field-4-0"] == typed and typed in pages[-1].text
    assert set(played(store)[0].steps[0].call.args.values()) == {typed}


def test_both_languages_have_the_same_words_and_blanks():
    def shape(table):
        return {
            key: shape(text) if isinstance(text, dict) else re.findall(r"{\w*}", text) for key, text in table.items()
        }

    assert shape(words("it")) == shape(words("en"))


@pytest.mark.parametrize("fails", [False, True])
async def test_the_server_goes_on_while_a_withdrawal_is_erased(client_of, store, monkeypatch, fails):
    make_study(store, ["M1"])
    leaving = await Participant.of(client_of, store)
    staying = copy(leaving)
    staying.path = f"/{studies.participant(store, 's', 'P02').link}"
    loop, began, may_end, erase = asyncio.get_running_loop(), asyncio.Event(), threading.Event(), deleting.erase

    def erase_slowly(database):
        monkeypatch.setattr(deleting, "erase", erase)
        loop.call_soon_threadsafe(began.set)
        assert may_end.wait(30)
        if fails:
            raise StoreError("The backup cannot be changed.")
        erase(database)

    monkeypatch.setattr(deleting, "erase", erase_slowly)
    await leaving.press("withdraw")
    withdrawal = asyncio.create_task(leaving.press("erase"))
    await began.wait()
    await staying.reload()
    waiting = [withdrawal, asyncio.create_task(staying.press("start")), asyncio.create_task(copy(leaving).reload())]
    await copy(staying).reload()
    assert not any(request.done() for request in waiting)
    may_end.set()
    await asyncio.gather(*waiting)
    assert "revision" in staying.page.fields and leaving.page.buttons == ["retry"] * fails
    if fails:
        await leaving.press("retry")
    assert not store.query("SELECT 1 FROM pending_erasures") and studies.participant(store, "s", "P01").withdrawn
