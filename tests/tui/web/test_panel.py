"""The pages of a study's single link."""

import asyncio
import re

import pytest
from aiohttp import DummyCookieJar

from banco.sessions.store import studies
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.tui.web import panel
from banco.tui.web.site import Link, Site
from tests.sessions.studies.test_panel import plays
from tests.tui.web import chromium

ACCEPT = {"do": "accept"}


@pytest.fixture
def opened(store, client_of):
    """Gives a function that creates a study, and returns a client for its single link, which is `/s`."""

    async def start(people=2, lang="en", **settings):
        registry.create(
            store, Design("pilota", people, ["M1"], variants=False, lang=lang, single_link=True, **settings)
        )
        return await client_of(Site({"s": Link("s", panel.routes(store, "pilota"))}.get))

    return start


def joined(store):
    return {person.code: f"/{person.link}" for person in studies.participants(store, "pilota") if person.consented}


async def form(client, path="/s"):
    page = await (await client.get(path)).text()
    return {**ACCEPT, "ticket": re.search(r'name="ticket" value="(\w+)"', page)[1]}


async def sent_to(request):
    response = await request
    assert response.status == 303
    return response.headers["Location"]


async def test_previews_and_refusals_take_no_code_and_store_nothing(store, opened):
    client = await opened(completion_code="C0DE", return_url="https://example.org/done")
    before = store.revision
    pages = [await client.head("/s"), await client.get("/s"), await client.post("/s", data={"do": "decline"})]
    texts = [await page.text() for page in pages]
    assert "I agree" in texts[1] and "Nothing has been recorded" in texts[2] and "recruiting site" in texts[2]
    assert not any("C0DE" in text or "example.org" in text for text in texts)
    client.session.cookie_jar.clear()
    assert await sent_to(client.post("/s", data={**ACCEPT, "ticket": "x"}, allow_redirects=False)) == "/s"
    assert store.revision == before


async def test_a_double_click_takes_one_code_even_without_cookies(store, opened):
    client = await opened()
    client.session._cookie_jar = DummyCookieJar()
    fields = await form(client)
    clicks = [sent_to(client.post("/s", data=fields, allow_redirects=False)) for _ in range(3)]
    assert set(await asyncio.gather(*clicks)) == {joined(store)["P01"]} and len(joined(store)) == 1


async def test_a_browser_goes_on_with_its_own_code_when_others_are_told_that_the_study_is_full(store, opened):
    client = await opened(1)
    late = await form(client)
    client.session.cookie_jar.clear()
    response = await client.post("/s", data=await form(client), allow_redirects=False)
    cookie = response.cookies["banco-ticket"]
    assert (cookie["httponly"], cookie["samesite"], cookie["path"]) == (True, "Lax", "/s") and cookie["max-age"]
    assert await sent_to(client.get("/s", allow_redirects=False)) == joined(store)["P01"]
    client.session.cookie_jar.clear()
    assert "This study is full" in await (await client.post("/s", data=late)).text()
    assert list(joined(store)) == ["P01"]


async def test_nothing_that_identifies_a_person_is_kept_or_passed_on(store, opened):
    client = await opened()
    client.session.headers.update({"User-Agent": "WHO", "X-Forwarded-For": "WHO"})
    assert await sent_to(client.get("/s?PROLIFIC_PID=WHO", allow_redirects=False)) == "/s"
    response = await client.post("/s?PROLIFIC_PID=WHO", data=await form(client), allow_redirects=False)
    assert response.headers["Location"] == joined(store)["P01"]
    assert not re.search(r"WHO|127\.0\.0\.1", "".join(store._db.iterdump()))


async def test_behind_a_proxy_the_cookie_and_the_redirect_use_the_public_address(store, client_of):
    registry.create(store, Design("pilota", 1, ["M1"], variants=False, single_link=True))
    site = Site({"s": Link("s", panel.routes(store, "pilota"))}.get, public_url="https://example.org/lab")
    client = await client_of(site)
    client.session.headers["Origin"] = "https://example.org"
    response = await client.post("/s", data=await form(client), allow_redirects=False)
    assert response.headers["Location"] == f"/lab{joined(store)['P01']}"
    assert response.cookies["banco-ticket"]["secure"] and response.cookies["banco-ticket"]["path"] == "/lab/s"


async def test_consent_is_read_in_every_language_that_it_can_lead_to(store, opened):
    client = await opened(lang="it,en", consent={"it": "<b>Ciao", "en": "<b>Hello"})
    both, english = [await (await client.get(path)).text() for path in ("/s", "/s/en")]
    assert "&lt;b&gt;Ciao" in both and "&lt;b&gt;Hello" in both and "only if you read both" in both
    assert "Hello" in english and "Ciao" not in english
    await client.post("/s/en", data=await form(client, "/s/en"), allow_redirects=False)
    assert list(joined(store)) == ["P02"]
    client.session.cookie_jar.clear()
    assert "is full" in await (await client.get("/s/en")).text()
    assert (await client.get("/s/fr")).status == 404


@pytest.mark.slow
@pytest.mark.parametrize(("size", "scripts"), [("phone", True), ("zoomed", False), ("laptop", True)])
def test_a_newcomer_goes_from_the_link_to_the_completion_code_in_chromium(store, serving, browser, size, scripts):
    ending = {"completion_code": "C0DE", "return_url": "https://example.org/done?cc=C0DE"}
    registry.create(store, Design("pilota", 2, ["M1"], variants=False, lang="en,it", single_link=True, **ending))
    link = serving("pilota", "--db", str(store.path)).url.removesuffix("/it").removesuffix("/en")

    def check(page, heading):
        assert page.locator("h1").last.inner_text() == heading
        assert "C0DE" not in page.content() or heading == "All done"
        assert not scripts or chromium.violations(page) == []

    page = browser.open(f"{link}.?PROLIFIC_PID=WHO", size, scripts)
    assert page.url == link
    check(page, "Consenso")
    page.get_by_role("button", name="No, thanks").click()
    check(page, "A presto")
    page.get_by_role("link", name="Reopen").click()
    page.get_by_role("button", name="I agree").click()
    check(page, "Instructions")
    page.goto(link)
    assert [page.url.endswith(path) for path in joined(store).values()] == [True]
    check(browser.open(f"{link}/en", size, scripts), "This study is full")
    plays(store, "P01")
    page.goto(link)
    check(page, "All done")
    assert page.get_by_role("link", name="Go back").get_attribute("href") == ending["return_url"]
