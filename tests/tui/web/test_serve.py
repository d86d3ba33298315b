import asyncio
import json
import re
import sys
from pathlib import Path

import pytest
from aiohttp import WSCloseCode, WSServerHandshakeError
from aiohttp.test_utils import TestClient, TestServer

from banco.sessions.store import studies
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.tui.app.kiosk import Kiosk
from banco.tui.web import tab
from banco.tui.web.server import Site, application
from tests.sessions.studies.test_sitting import ready
from tests.tui.driving import Driver
from tests.tui.web.browsing import Visit


def serving(store, people, **options):
    registry.create(store, Design("pilota", people, ["M1"]))
    everyone = studies.participants(store, "pilota")
    links = {
        person.link: ["study", str(store.path), "pilota", ready(store, person.code).person.code] for person in everyone
    }
    return TestClient(TestServer(application(Site(links, personal=True, **options)))), list(links)


async def test_only_a_right_link_from_its_own_origin_gets_in(store):
    client, (link, other) = serving(store, 2)
    async with client:
        page = await (await client.get(f"/{link}")).text()
        assert not re.search(r"https?://", page) and other not in page and len(link) >= 22
        for asset in re.findall(r'(?:src|href)="/(static[^"]+)"', page):
            assert (await client.get(f"/{asset}")).status == 200
        for path in ("/", f"/{link[:-1]}", "/P01", "/static/", "/static/../server.py", "/download/x"):
            assert (await client.get(path)).status in (403, 404)
        assert (await client.get(f"/{link}", headers={"Host": "rebound.example"})).status == 403
        for origin in ("https://other.example", None):
            with pytest.raises(WSServerHandshakeError, match="403"):
                await client.ws_connect(f"/{link}/ws", origin=origin)


@pytest.mark.parametrize(
    ("path", "status", "demo"),
    [
        *((path, 200, "") for path in ("/s3cret/", "/s3cret//", "/s3cret?utm=x", "/s3cret).", "/s3cret%20%0A")),
        *((path, 200, "M8") for path in ("/s3cret/M8", "/s3cret/m8/", "/s3cret//M8,")),
        *((path, 404, "") for path in ("/", "/S3CRET", "/s3cret/M0", "/x/M8", "/x/ws", "/a/b/c", "/static/js/no.js")),
    ],
)
@pytest.mark.parametrize(("personal", "refusal"), [(True, "non è valido"), (False, "not valid")])
async def test_every_address_gets_a_page_in_the_right_language(path, status, demo, personal, refusal):
    async with TestClient(TestServer(application(Site({"s3cret": ["demos"]}, personal, demos=["M8"])))) as client:
        answer = await client.get(path)
        page = await answer.text()
    assert (answer.status, answer.content_type) == (status, "text/html") and f'data-demo="{demo}"' in page
    assert "textual.js" in page if status == 200 else refusal in page and "textual.js" not in page
    assert "s3cret" in path or "s3cret" not in page


async def test_a_reload_keeps_its_seat_and_an_older_page_does_not_take_it(monkeypatch):
    def connect(query):
        return client.ws_connect(f"/s3cret/ws?{query}", origin=str(client.make_url("/").origin()))

    def record(*command, **options):
        started.append(json.loads(options["env"]["BANCO_TAB"]))
        return spawn(sys.executable, "-c", "import os; print('__GANGLION__', flush=True); os.read(0, 1)", **options)

    started, spawn = [], asyncio.create_subprocess_exec
    monkeypatch.setattr(tab.asyncio, "create_subprocess_exec", record)
    site = Site({"s3cret": ["demos"]}, personal=False, max_connections=1, demos=["M8"])
    async with TestClient(TestServer(application(site))) as client:
        await (await connect("tab=a&opened=1")).close(code=WSCloseCode.GOING_AWAY)
        with pytest.raises(WSServerHandshakeError, match="503"):
            await connect("tab=b")
        reloaded = await connect("tab=a&opened=3&demo=m8&phone=true")
        assert (await (await connect("tab=a&opened=2")).receive()).extra == "replaced"
        await connect("tab=a&opened=4&demo=../x")
        assert (await reloaded.receive()).extra == "replaced"
    assert [(one["demo"], one["phone"]) for one in started[:2]] == [(None, False), ("M8", True)]


async def test_a_closed_tab_continues_the_cap_refuses_clearly_and_no_key_gets_in(store, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-planted")
    environments, spawn = [], asyncio.create_subprocess_exec
    monkeypatch.setattr(
        tab.asyncio, "create_subprocess_exec", lambda *a, **k: environments.append(k["env"]) or spawn(*a, **k)
    )
    client, (link, other) = serving(store, 2, max_connections=1)
    async with client:
        first = await Visit.of(client, link)
        await first.sees("Inizia")
        await first.press("\r", "turno 1")
        await first.fill("zzz")
        await first.press("\r", "turno 2")
        refusal = await client.get(f"/{other}")
        assert refusal.status == 503 and "troppe persone" in await refusal.text()
        second = await Visit.of(client, link)
        await second.sees("Inizia")
        await second.press("\r", "turno 2")
        await second.socket.close()
    assert "sk-planted" not in str(environments) and len(environments) == 2
    assert [(log.player.name, len(log.turns), log.end) for log in store.logs()] == [
        ("human:pilota/P01", 1, "interrupted")
    ]


@pytest.mark.slow
async def test_ten_participants_at_once_lose_nothing(store):
    async def take_part(link):
        visit = await Visit.of(client, link)
        await visit.sees("Inizia")
        await visit.press("\r", "turno 1")
        await visit.fill("zzz")
        await visit.press("\r", "turno 2")
        await visit.press("\x1b[F", "Chiude il compito")
        await visit.fill("yyy")
        await visit.press("\r", "Chiudere il compito?")
        await visit.press("\x1b[F\r", "Grazie")  # End goes first, or this Enter would pass for the last one held
        await visit.socket.close()

    client, links = serving(store, 10)
    async with client:
        await asyncio.gather(*map(take_part, links))
    assert [(len(log.turns), log.end) for log in store.logs()] == [(2, "finished")] * 10


async def test_the_demos_reach_no_player_and_no_database(tmp_path):
    async with Kiosk().run_test(size=(120, 36)) as pilot:
        ui = Driver(pilot)
        await ui.sees("wrong-order")
        await ui.press("1", "2", "escape", "ctrl+p", "enter", "p", "space")
        assert "What the player finds" in ui.text and "Use model" not in ui.text
    assert not list(Path(tmp_path).iterdir())


async def test_a_page_is_in_its_participants_language_and_a_wrong_link_in_all_of_the_studys():
    site = Site({"uno": ["study"], "two": ["study"]}, personal=True, languages={"uno": "it", "two": "en"})
    async with TestClient(TestServer(application(site))) as client:
        italian, english, wrong = [await (await client.get(path)).text() for path in ("/uno", "/two", "/three")]
    assert '<html lang="it">' in italian and "Un momento" in italian and "One moment" not in italian
    assert '<html lang="en">' in english and "Reopen the study" in english and "collegamento" not in english
    assert "non è valido" in wrong and "not valid" in wrong
