"""The server's own pages and refusals, in front of a handler that only notes what reached it."""

import asyncio
import html
import re
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from banco.tui.web import application, guards, notices
from banco.tui.web.site import Link, Site

ITALIAN, ENGLISH = notices._TEXTS.tables("it"), notices._TEXTS.tables("en")
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Pages:
    def __init__(self):
        self.visits = []
        self.links = {
            "uno-s3cret": Link("uno-s3cret", self.answer, "it", "P01"),
            "two-s3cret": Link("two-s3cret", self.answer, "en", "P02"),
            "all-s3cret": Link("all-s3cret", self.answer),
        }

    def site(self, **options):
        return Site(self.links.get, ("it", "en"), **options)

    def answer(self, visit):
        if visit.path == ["missing"]:
            raise web.HTTPNotFound
        if visit.path == ["bug"]:
            raise KeyError(f"{visit.link.secret} {visit.form}")
        self.visits.append(visit)
        return visit.redirect(visit.url()) if visit.method == "POST" else web.Response(text="served")


@pytest.fixture
def pages():
    return Pages()


async def is_notice(response, notice, *languages):
    page = html.unescape(await response.text())
    assert (response.status, response.content_type) == (notices.STATUSES[notice], "text/html")
    for words in (ITALIAN, ENGLISH):
        assert (words[notice]["text"] in page) == (words in languages)
    assert response.headers["Cache-Control"] == "no-store" and "Content-Security-Policy" in response.headers
    return page


def test_every_notice_has_its_words_in_both_languages():
    assert set(ITALIAN) == set(ENGLISH) == {*notices.STATUSES, "buttons", "form"}
    assert all(set(ITALIAN[table]) == set(ENGLISH[table]) for table in ITALIAN)


@pytest.mark.parametrize(
    ("address", "path"),
    [
        *((f"/uno-s3cret{tail}", []) for tail in ("", "/", "//", "?utm=x", ").", "%20%0A", "%E2%80%8B")),
        ("/%3Cuno-s3cret%3E", []),
        ("/uno-s3cret//M8,", ["M8"]),
        ("/uno-s3cret/a%2Fb/3/", ["a/b", "3"]),
    ],
)
async def test_a_link_opens_with_what_was_copied_along_with_it(pages, client_of, address, path):
    client = await client_of(pages.site())
    assert (await client.get(URL(address, encoded=True))).status == 200
    assert [visit.path for visit in pages.visits] == [path]


@pytest.mark.parametrize(
    "address",
    ["/", "/UNO-S3CRET", "/uno-s3cre", "/P01", "/%ff%00", "/static/", "/static/..%2Fsite.py", "/static/served.html"],
)
async def test_a_wrong_link_is_told_so_in_every_language_of_the_study(pages, client_of, address):
    client = await client_of(pages.site())
    page = await is_notice(await client.get(URL(address, encoded=True)), "unknown_link", ITALIAN, ENGLISH)
    assert "s3cret" not in page


async def test_a_wrong_page_leads_back_and_other_methods_are_refused(pages, client_of):
    client = await client_of(pages.site())
    assert 'href="/two-s3cret"' in await is_notice(await client.get("/two-s3cret/missing"), "unknown_page", ENGLISH)
    await is_notice(await client.put("/uno-s3cret"), "method", ITALIAN)
    assert not pages.visits


async def test_pages_stay_out_of_caches_frames_and_referers_and_static_files_are_kept(pages, client_of):
    client = await client_of(pages.site())
    for response in (await client.get("/uno-s3cret"), await client.post("/uno-s3cret", allow_redirects=False)):
        policy = response.headers["Content-Security-Policy"]
        assert set(re.findall("'([^']+)'", policy)) == {"none", "self"} and "frame-ancestors 'none'" in policy
        assert (response.headers["Referrer-Policy"], response.headers["Cache-Control"]) == ("strict-origin", "no-store")
    addresses = re.findall(r'href="(/static/[^"]+)"', await (await client.get("/")).text())
    assert len(addresses) == 4
    for address in addresses:
        assert "immutable" in (await client.get(address)).headers["Cache-Control"]
        assert (await client.get(f"{address}0")).headers["Cache-Control"] == "no-cache"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "cors"},
    ],
)
async def test_a_form_from_another_origin_is_refused_and_not_offered_again(pages, client_of, headers):
    client = await client_of(pages.site())
    page = await is_notice(await client.post("/uno-s3cret", data={"a": "forged"}, headers=headers), "origin", ITALIAN)
    assert not pages.visits and "forged" not in page


async def test_another_site_may_link_to_a_page_but_not_load_it(pages, client_of):
    client = await client_of(pages.site())
    for mode, status in (("navigate", 200), ("no-cors", 403)):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": mode}
        assert (await client.get("/uno-s3cret", headers=headers)).status == status


async def test_a_foreign_host_is_refused_on_loopback(pages, client_of):
    client = await client_of(pages.site())
    await is_notice(await client.get("/uno-s3cret", headers={"Host": "rebound.example"}), "host", ITALIAN, ENGLISH)
    await is_notice(await client.get("/uno-s3cret", headers={"Host": "[:x"}), "unreadable", ITALIAN, ENGLISH)
    assert not pages.visits


async def test_behind_a_proxy_addresses_and_the_origin_are_the_public_ones(pages, client_of):
    client = await client_of(pages.site(public_url="https://lab.example/a/banco"))
    await is_notice(await client.post("/two-s3cret"), "origin", ENGLISH)
    headers = {"Origin": "https://lab.example", "Host": "upstream"}
    response = await client.post("/two-s3cret", headers=headers, allow_redirects=False)
    assert (response.status, response.headers["Location"]) == (303, "/a/banco/two-s3cret")
    (visit,) = pages.visits
    assert visit.absolute(visit.url("a b", n=1)) == "https://lab.example/a/banco/two-s3cret/a%20b?n=1"
    page = await (await client.get("/two-s3cret/bug", headers=headers)).text()
    assert {address.startswith("/a/banco/") for address in re.findall('href="([^"]*)"', page)} == {True}


async def chunks(count):
    for _ in range(count):
        yield b"x" * 1024


@pytest.mark.parametrize(
    ("body", "headers", "notice"),
    [
        (lambda: b"x" * (guards.MAX_BODY_BYTES + 1), FORM, "too_large"),
        (lambda: chunks(300), FORM, "too_large"),
        (lambda: b"&".join([b"a=1"] * (guards.MAX_FIELDS + 1)), FORM, "too_large"),
        (lambda: b"a=%ff", FORM, "unreadable"),
        (lambda: b"a=\xff", FORM, "unreadable"),
        (lambda: b"{}", {"Content-Type": "application/json"}, "unreadable"),
        (lambda: b"a=1", {**FORM, "Content-Encoding": "identity"}, "unreadable"),
    ],
)
async def test_a_body_that_no_page_would_send_is_refused(pages, client_of, body, headers, notice):
    client = await client_of(pages.site())
    await is_notice(await client.post("/uno-s3cret", data=body(), headers=headers), notice, ITALIAN)
    assert not pages.visits


async def test_a_form_at_the_limits_arrives_whole(pages, client_of):
    client = await client_of(pages.site())
    fields = {f"f{number}": "" for number in range(guards.MAX_FIELDS - 1)} | {"text": "è&<\r\n" * 14_000}
    await client.post("/uno-s3cret", data=fields, allow_redirects=False)
    assert pages.visits[0].form == fields | {"text": "è&<\n" * 14_000}


async def test_a_body_that_stalls_is_refused(pages, client_of, monkeypatch):
    async def stalling():
        yield b"a="
        await asyncio.Event().wait()

    monkeypatch.setattr(guards, "BODY_SECONDS", 0.01)
    client = await client_of(pages.site())
    await is_notice(await client.post("/two-s3cret", data=stalling(), headers=FORM), "too_slow", ENGLISH)


async def test_a_visitor_too_many_is_refused_and_keeps_their_form(pages, client_of):
    client = await client_of(pages.site(max_visitors=1))
    await client.get("/two-s3cret")
    response = await client.post("/uno-s3cret/send?x=1", data={"text": '"><b>'})
    await is_notice(response, "full", ITALIAN)
    page = await response.text()
    assert 'action="/uno-s3cret/send?x=1"' in page and 'name="text" value="&#34;&gt;&lt;b&gt;"' in page
    assert response.headers["Retry-After"] and (await client.get("/two-s3cret")).status == 200


async def test_a_flood_from_one_visitor_does_not_reach_the_handler_or_stop_another(pages, client_of):
    client = await client_of(pages.site(requests_per_second=0.05), limited=True)
    assert (await client.get("/uno-s3cret")).status == 200
    await is_notice(await client.get("/uno-s3cret"), "too_fast", ITALIAN)
    assert (await client.get("/two-s3cret")).status == 200 and len(pages.visits) == 2


def coming_from(address, forwarded=""):
    return SimpleNamespace(remote=address, headers=CIMultiDict({"X-Forwarded-For": forwarded}))


def test_a_place_is_freed_by_absence_and_a_flood_is_forgiven(pages):
    now = 0
    visitors = guards.Visitors(pages.site(max_visitors=1), lambda: now)
    first, second, request = pages.links["uno-s3cret"], pages.links["two-s3cret"], coming_from("a")
    assert all(visitors.admit(first, request) for _ in range(200))
    with pytest.raises(notices.Refused):
        visitors.admit(first, request)
    now = 1
    assert visitors.admit(first, request)
    now = guards.IDLE_SECONDS
    assert not visitors.admit(second, request)
    now += 1
    assert visitors.admit(second, request) and not visitors.admit(first, request)


@pytest.mark.parametrize(("public_url", "admitted"), [(None, True), ("https://lab.example", False)])
def test_a_shared_link_counts_addresses_and_believes_only_a_proxy(pages, public_url, admitted):
    visitors, link = guards.Visitors(pages.site(max_visitors=1, public_url=public_url)), pages.links["all-s3cret"]
    assert visitors.admit(link, coming_from("proxy", "a")) and visitors.admit(link, coming_from("proxy", "made up, a"))
    assert visitors.admit(link, coming_from("proxy", "b")) == admitted


async def test_a_bug_gives_a_plain_page_and_one_traceback_with_no_secret(pages, client_of, capsys, caplog):
    client, fields = await client_of(pages.site()), {"text": "private words"}
    for _ in range(2):
        page = await is_notice(await client.post("/uno-s3cret/bug", data=fields), "bug", ITALIAN)
    assert "private words" in page and "KeyError" not in page
    printed = capsys.readouterr().err + caplog.text
    assert printed.count("failed with KeyError") == 1 and "in answer" in printed
    assert "s3cret" not in printed and "private words" not in printed


async def test_a_form_waits_for_a_locked_database_while_others_are_served(pages, client_of, store, monkeypatch):
    def is_locked():
        asked.set()
        return store.is_locked()

    asked = asyncio.Event()
    client = await client_of(pages.site(is_locked=is_locked))
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        waiting = asyncio.ensure_future(client.post("/uno-s3cret", data={"text": "waits"}, allow_redirects=False))
        await asked.wait()
        assert (await client.get("/two-s3cret")).status == 200 and not waiting.done()
        monkeypatch.setattr(application, "LOCKED_SECONDS", 0)
        page = await is_notice(await client.post("/two-s3cret", data={"text": "gives up"}), "database", ENGLISH)
        assert 'value="gives up"' in page and str(store.path) not in page
    assert (await waiting).status == 303
    assert [visit.form for visit in pages.visits] == [{}, {"text": "waits"}]
