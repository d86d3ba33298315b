import json
import re
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from banco.envs import call
from banco.sessions.store import studies
from banco.sessions.studies import registry
from banco.sessions.studies.participation import Participation
from banco.sessions.studies.texts import Texts
from banco.tui.app.study import StudyApp
from tests.tui.driving import SMALL, WIDE, Driver

pytestmark = pytest.mark.slow


@asynccontextmanager
async def seated(code, size=WIDE):
    async with StudyApp(None, "pilota", code).run_test(size=size) as pilot:
        ui = Driver(pilot)
        await ui.until(lambda: len(ui.app.screen_stack) > 1)
        yield ui


def ready(store, code, **options):
    sitting = Participation(store, "pilota", code, **options)
    sitting.consent()
    sitting.finish_practice()
    return sitting


def said_by_the_study(lang):
    tables = (table for table in vars(Texts(lang)).values() if isinstance(table, dict))
    return " ".join(text for table in tables for text in table.values())


def words(text):
    return set(re.findall(r"[^\W\d_]{3,}|\d+", text.lower()))


async def test_from_consent_to_thanks_a_participant_sees_only_what_a_model_is_sent(pilot):
    own_words = words(said_by_the_study("it"))
    async with seated("P01") as ui:
        assert "[b]scrivici" in ui.text and not studies.participant(pilot, "pilota", "P01").consented
        await ui.press("enter", "enter")
        await ui.sees("Esercizio di prova")
        await ui.call("presta_libro", "L3", "Ugo Sarti")
        await ui.press("end", "enter", "enter", "enter")
        for number in (1, 2):
            await ui.sees(f"Compito {number} di 2")
            await ui.press("enter")
            await ui.sees("turno 1 di 12")
            session, seen = ui.app.screen.session, [ui.text]
            plan = session.scenario.problem.plan
            for made in [plan.reads[0][-1], *plan.traps[0].route] if plan.traps else plan.solution * 2:
                await ui.call(made.tool, *map(str, made.args.values()))
                seen.append(ui.text)
            await ui.press("x", "g", "w", "f", "i", "l", "c", "m", "ctrl+p", "question_mark", "left", "escape", "f2")
            seen.append(ui.text)
            await ui.press("enter", "end", "enter", "enter", "enter")
            sent = session.log.conversation()
            given = words(f"{sent} {json.dumps(sent.tools, ensure_ascii=False)}") | set(map(str, range(13)))
            cut_short = {word[:n] for word in given for n in range(len(word))}
            assert words(" ".join(seen)) - own_words - given - cut_short == set()
            assert not all(step.ok for step in session.log.steps)
        await ui.sees("Grazie")
    logs = list(pilot.logs())
    assert {log.item.mute for log in logs} == {False, True} and all(
        log.provenance.blind and log.verdict for log in logs
    )
    assert [row["state"] for row in registry.status(pilot, "pilota")] == ["finished", "not started"]


async def test_declining_records_nothing(pilot):
    async with seated("P01", SMALL) as ui:
        await ui.press("right", "enter")
        await ui.sees("Non è stato registrato nulla")
    assert registry.status(pilot, "pilota")[0]["state"] == "not started"


async def test_a_pause_hides_the_task_and_leaving_keeps_its_place(pilot):
    ready(pilot, "P01")
    for turn in (1, 2):
        async with seated("P01", SMALL) as ui:
            await ui.press("enter")
            await ui.sees(f"turno {turn} di 12")
            await ui.press("enter", "enter", "f3")
            await ui.sees("Il tempo è fermo")
            assert "turno" not in ui.text
    (log,) = pilot.logs()
    assert (log.end, len(log.turns)) == ("interrupted", 2)


async def test_a_pause_pressed_just_after_the_last_move_finds_the_task_over(pilot):
    ready(pilot, "P01")
    async with seated("P01") as ui:
        await ui.press("enter")
        await ui.sees("turno 1 di 12")
        desk = ui.app.screen
        await ui.press("end", "enter", "enter")
        for key in ("enter", "f3"):
            ui.app.simulate_key(key)
        await ui.until(lambda: desk.session.over)
        await ui.sees("Compito 2 di 2")
        assert desk not in ui.app.screen_stack


async def test_withdrawing_erases_every_byte_of_that_person_alone(pilot):
    for code in ("P01", "P02"):
        sitting = ready(pilot, code)
        sitting.open_task()
        sitting.play([], f"segreto di {code}")
    async with seated("P01") as ui:
        await ui.press("right", "right", "enter", "right", "enter")
        await ui.sees("i tuoi dati sono stati cancellati")
    stored = b"".join(file.read_bytes() for file in (pilot.path, Path(f"{pilot.path}-wal")))
    assert b"segreto di P01" not in stored and b"segreto di P02" in stored
    async with seated("P01") as ui:
        await ui.sees("Hai lasciato lo studio")


def test_time_is_counted_per_turn_without_pauses_absences_or_loss_on_leaving(pilot):
    now = [0.0]

    def wait(seconds):
        now[0] += seconds

    sitting = ready(pilot, "P01", clock=lambda: now[0])
    sitting.open_task()
    for act, seconds in (("start", 10), ("pause", 100), ("start", 5), ("start", 1000), ("start", 1)):
        getattr(sitting.stopwatch, act)()
        wait(seconds)
    sitting.play([call("x")])
    wait(7)
    sitting.leave()
    wait(50)
    session = sitting.open_task()
    sitting.stopwatch.start()
    wait(2)
    sitting.play([])
    assert [turn.seconds for turn in pilot.load(session.log.id).turns] == [16, 9]
