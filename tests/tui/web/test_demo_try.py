"""A visitor's try, over HTTP."""

import re
import sqlite3
import sys

import pytest
from aiohttp import ClientSession, CookieJar

from banco.envs import scenario
from banco.tui.web.desk.form import field_name
from tests.tui.web.test_demos import demo_site, words_of

HOSTILE = '<img src=x onerror=alert(1)>"</textarea>{{7*7}}'


class Visitor:
    """A browser with no script and its own cookies."""

    def __init__(self, http, url):
        self.http, self.url, self.page, self.status = http, url, "", 0

    async def open(self):
        return await self._read(await self.http.get(self.url))

    def form(self, do, **fields):
        return {**dict(re.findall(r'type="hidden" name="(\w+)" value="(\w*)"', self.page)), "do": do, **fields}

    def shipping(self, order, do="send", lang="it"):
        tools = [tool.name for tool in scenario("M8", lang=lang).edition.tools]
        name = "evadi_ordine" if lang == "it" else "ship_order"
        return self.form(do, tool=name, **{field_name(tools.index(name), 0): order})

    async def post(self, form):
        return await self._read(await self.http.post(self.url, data=form))

    async def play(self, *orders, lang="it", reply=""):
        for order in orders:
            await self.post(self.shipping(order, lang=lang))
        return await self.post(self.form("end", reply=reply))

    @property
    def twins(self):
        return [words_of(side.split("<details")[0]) for side in self.page.split("<h3>Errors")[1:]]

    async def _read(self, response):
        self.page, self.status = await response.text(), response.status
        return words_of(self.page)


@pytest.fixture
async def arrive(client_of):
    """Gives `await arrive()`: another visitor on the try page of the same server."""
    sessions, client = [], await client_of(demo_site(max_visitors=2))

    async def new(path="/s/M8/try", cookies=True):
        sessions.append(ClientSession(cookie_jar=CookieJar(unsafe=cookies)))
        visitor = Visitor(sessions[-1], client.make_url(path))
        await visitor.open()
        return visitor

    yield new
    for session in sessions:
        await session.close()


async def test_a_visitor_falls_into_the_trap_and_a_second_try_is_set_beside_its_own_calls(arrive):
    visitor = await arrive()
    shown = await visitor.play("ORD-105", "ORD-106")
    base, muto = visitor.twins
    assert "You did not pass" in shown and "Shipped ORD-105 to Bar Sport" in shown and 'class="picture"' in visitor.page
    assert "as you played it" in base and "Not enough stock for ORD-106" in base
    assert "replayed" in muto and "No reason is given" in muto and "Not enough stock" not in muto
    assert "M8 · muto" in await visitor.post(visitor.form("twin"))
    assert "You passed" in await visitor.play("ORD-106", "ORD-105")
    base, muto = visitor.twins
    assert "replayed" in base and "as you played it" in muto
    assert all(re.findall(r"call \d: ship order (\S+)", side) == ["ORD-106", "ORD-105"] for side in (base, muto))


async def test_with_no_ko_the_calls_and_the_picture_are_shown_once(arrive):
    visitor = await arrive()
    await visitor.play("ORD-106")
    (base,) = visitor.twins
    assert "as you played it" in base and visitor.page.count('class="picture"') == 1


async def test_each_language_has_its_own_try(arrive):
    visitor = await arrive("/s/M8/try/en")
    assert "You passed" in await visitor.play("ORD-106", lang="en")
    visitor.url = visitor.url.parent
    assert "Turno 1 " in await visitor.open()


async def test_a_repeated_or_older_form_spends_no_turn(arrive):
    visitor = await arrive()
    first = visitor.shipping("ORD-105")
    for _ in range(3):
        assert "Turno 2 di" in await visitor.post(first)
    await visitor.play()
    retry = visitor.form("retry")
    await visitor.post(retry)
    assert "Turno 1 di" in await visitor.post(first)
    await visitor.play("ORD-106")
    assert "You passed" in await visitor.post(retry)


async def test_calls_and_typed_text_are_kept_after_a_look_at_the_slides(arrive):
    visitor = await arrive()
    await visitor.post(visitor.shipping("ORD-999"))
    assert "What the player is given" in await visitor.post(visitor.shipping("ORD-10", do="leave"))
    assert "Turno 2 di" in await visitor.open() and 'value="ORD-10"' in visitor.page


async def test_a_try_is_private_and_one_visitor_too_many_is_told_so(arrive):
    first, second, third = await arrive(), await arrive(), await arrive()
    await first.post(first.shipping("ORD-777"))
    assert "ORD-777" not in await second.open()
    await second.post(second.shipping("ORD-888"))
    assert "Too many people" in await third.post(third.shipping("ORD-999")) and third.status == 503
    assert "ORD-777" in await first.open() and "ORD-888" not in first.page
    assert (await third.http.get(third.url.parent)).status == 200


async def test_a_browser_with_no_cookies_is_told_why_nothing_happens(arrive):
    visitor = await arrive(cookies=False)
    assert "Allow cookies" in await visitor.post(visitor.shipping("ORD-105")) and visitor.status == 400


async def test_too_much_text_is_refused_and_the_try_can_still_be_finished(arrive):
    visitor = await arrive()
    await visitor.post(visitor.shipping("ORD-106"))
    await visitor.post(visitor.shipping("x" * 9_900))
    for do in ("send", "leave"):
        assert "That was not kept" in await visitor.post(visitor.shipping("y" * 10_000, do)) and visitor.status == 413
    assert "You passed" in await visitor.play()


async def test_what_a_visitor_types_stays_text(arrive):
    visitor = await arrive()
    assert HOSTILE in await visitor.post(visitor.shipping(HOSTILE)) and "<img" not in visitor.page
    assert (await visitor.play(reply=HOSTILE)).count(HOSTILE) >= 3 and "<img" not in visitor.page


async def test_a_surprise_shows_only_after_the_verdict(arrive):
    visitor, tools = await arrive("/s/X4-lost/try"), [tool.name for tool in scenario("X4").edition.tools]
    fields = {field_name(tools.index("prenota_volo"), at): text for at, text in enumerate(["V402", "Teresa Vitale"])}
    shown = await visitor.post(visitor.form("send", tool="prenota_volo", **fields))
    assert "P001" not in shown and "booked" not in shown and "reply was lost" not in shown
    await visitor.post(visitor.form("send", tool="prenota_volo", **fields))
    assert "TWICE" in await visitor.play()


async def test_a_visitor_reaches_no_database_file_key_or_model(arrive, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hostess")
    monkeypatch.setenv("LOGNAME", "hostess")
    visitor, reached = await arrive(), []
    watched = {"open", "sqlite3.connect", "socket.connect", "subprocess.Popen", "os.mkdir"}

    async def visit():
        shown = await visitor.play("ORD-105", "../../.env") + await visitor.post(visitor.form("retry"))
        for do in ("player", "fork", "page", "export", "twin", "again:9", "row:9.9", "mean:0:x"):
            shown += await visitor.post(visitor.form(do, player="openai:gpt", db="x.db"))
        for path in ("/s", "/s/M8/3", "/s/M8?qr", "/s/task.toml", "/s/..%2F.env/try"):
            shown += await (await visitor.http.get(visitor.url.origin().join(type(visitor.url)(path)))).text()
        return shown

    await visit()  # loads Banco's own modules and templates
    sys.addaudithook(lambda event, details: event in watched and reached.append((event, details)))
    try:
        assert "hostess" not in await visit() and reached == []
        sqlite3.connect(":memory:").close()
        assert reached
    finally:
        watched.clear()  # an audit hook cannot be removed
    assert not list(tmp_path.iterdir())
