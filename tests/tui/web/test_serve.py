"""`banco serve` as a whole: a real study behind the guards, the real process, and Chromium behind a proxy."""

import signal
import socket
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from banco.sessions.store import studies
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.sessions.studies.live_flows import LiveFlows
from banco.tui.web import application, links
from tests.bench import serving as bench
from tests.tui.web import chromium

slow = pytest.mark.slow


def fetch(url, form=None):
    return build_opener(ProxyHandler({})).open(url, form).read().decode()


def hidden_fields(page):
    return dict(bench.HIDDEN.findall(page))


@pytest.fixture
async def in_task(store, client_of):
    """Gives a client, the address of a participant whose task is open, and a form that sends its first call."""
    ((((_, call),),),) = bench.prepare(store, 1, 1).values()
    client = await client_of(links.study_site(store, "bench", LiveFlows(store)))
    address = f"/{studies.participant(store, 'bench', 'P01').link}"
    card = await (await client.get(address)).text()
    task = await (await client.post(address, data=hidden_fields(card) | {"do": "start"})).text()
    return client, address, hidden_fields(task) | call


async def test_a_call_that_meets_a_locked_database_is_stored_once_when_sent_again(store, in_task, monkeypatch):
    client, address, form = in_task
    monkeypatch.setattr(application, "LOCKED_SECONDS", 0)
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        refusal = await client.post(address, data=form)
        assert refusal.status == 503 and (await client.get(address)).status == 200
    for _ in range(2):
        await client.post(address, data=hidden_fields(await refusal.text()))
    assert [[step.call.tool for step in log.steps] for log in store.logs()] == [[form["tool"]]]


async def test_a_call_that_meets_a_full_disk_is_stored_once_there_is_room(store, in_task):
    client, address, form = in_task
    store.query("PRAGMA max_page_count = 1")  # SQLite takes the present size instead
    page = await (await client.post(address, data=form | {"reply": "x" * 100_000})).text()
    assert 'value="retry"' in page and [log.steps for log in store.logs()] == [[]]
    store.query("PRAGMA max_page_count = 1000000")
    for button in ("retry", "start"):
        page = await (await client.post(address, data=hidden_fields(page) | {"do": button})).text()
    assert [[step.call.tool for step in log.steps] for log in store.logs()] == [[form["tool"]]]


async def test_only_this_studys_given_links_open(pilot, client_of):
    registry.create(pilot, Design("panel", 2, ["M1"], single_link=True))
    ordinary, unused = studies.participant(pilot, "pilota", "P01").link, studies.participant(pilot, "panel", "P01").link
    single = studies.single_link(pilot, "panel")
    for study, opens in (("pilota", ordinary), ("panel", single)):
        client = await client_of(links.study_site(pilot, study, LiveFlows(pilot)))
        for secret in (ordinary, unused, single, "%ff%00"):
            assert (await client.get(f"/{secret}")).status == (200 if secret == opens else 404)


async def test_participants_at_once_have_every_call_stored_once(store, client_of):
    scripts = bench.prepare(store, 10, 6)
    client = await client_of(links.study_site(store, "bench", LiveFlows(store)))
    urls = {person.code: client.make_url(f"/{person.link}") for person in studies.participants(store, "bench")}
    await bench.take_part(urls, scripts, 0)
    assert bench.stored_calls(store) == bench.sent_calls(scripts)


@pytest.mark.parametrize(
    "url", ["example.org", "ftp://example.org", "https://", "https://a.org?x=1", "https://a.org//b", "http://a.org:x"]
)
def test_a_public_url_that_cannot_be_a_prefix_is_refused(banco, url):
    assert "--public-url looks like" in banco(["serve", "--public-url", url], 2).output


def test_private_links_get_no_qr_code(pilot, banco):
    assert "private" in banco("serve pilota --qr", 2).output


@slow
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_the_process_prints_no_secret_gives_no_key_and_stops_cleanly(store, serving, monkeypatch, stop):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-planted")
    bench.prepare(store, 1, 1)
    server = serving("bench")
    url, card = urlsplit(server.url), fetch(server.url)
    task = fetch(server.url, f"token={hidden_fields(card)['token']}&do=start".encode())
    assert "revision" in task and "sk-planted" not in card + task
    start = f"POST {url.path} HTTP/1.1\r\nHost: {url.netloc}\r\nContent-Type: application/x-www-form-urlencoded\r\n"
    for request in (
        f"GET {url.path} x HTTP/1.1\r\n\r\n",
        f"GET {url.path}/{'x' * 9000} HTTP/1.1\r\n\r\n",
        f"{start}Referer : {server.url}\r\n\r\n",
        f"{start}Transfer-Encoding: chunked\r\n\r\n{url.path}\r\n",
    ):
        with socket.create_connection((url.hostname, url.port), timeout=30) as connection:
            connection.sendall(request.encode())
            assert b" 400 " in connection.recv(100)
    with socket.create_connection((url.hostname, url.port)) as unfinished:
        unfinished.sendall(f"{start}Content-Length: 9\r\n\r\na=".encode())
        fetch(server.url)
        server.process.send_signal(stop)
        assert (server.process.communicate(timeout=30)[0], server.process.returncode) == ("", 0)
    assert [tuple(row) for row in store.query("SELECT ending, owner FROM sessions")] == [("interrupted", None)]
    assert not list(store.path.parent.glob("*-owner-*"))


@slow
@pytest.mark.parametrize("scripts", [True, False])
def test_a_study_works_behind_a_proxy_and_no_referer_has_its_link(store, serving, browser, scripts):
    ((((call, _),),),) = bench.prepare(store, 1, 1).values()
    port = chromium.free_port()
    with chromium.proxy(port, "/lab/banco") as (public_url, requests):
        server = serving("bench", "--public-url", f"{public_url}/", port=port)
        page = browser.open(f"{server.url}).", scripts=scripts)
        page.click("button[value=start]")
        page.locator(f"input[name=tool][value={call.tool}] + label").click()
        for field in page.locator(".tool:visible input").all():
            field.fill("1")
        page.click("button[value=send]:visible")
        page.wait_for_selector("#latest, button[value='send:anyway']")
        page.click("button[value=pause]")
        page.wait_for_selector("button[value=resume]")
        assert page.url == server.url
    assert {path.startswith("/lab/banco/") for path, _ in requests} == {True}
    assert {headers["Referer"] for _, headers in requests} == {None, public_url.removesuffix("lab/banco")}
    assert server.stop() == ""


@slow
def test_the_demos_and_a_panel_work_behind_a_proxy(store, serving, browser):
    registry.create(store, Design("panel", 2, ["M1"], single_link=True))
    for study, button, reached in (
        ([], "a[href$='/M8']", "a[href$='/M8/2']"),
        (["panel"], "[value=accept]", "[value=practise]"),
    ):
        port = chromium.free_port()
        with chromium.proxy(port, "/banco") as (public_url, requests):
            page = browser.open(serving(*study, "--public-url", public_url, port=port).url)
            page.click(button)
            page.wait_for_selector(reached)
        assert {path.startswith("/banco/") for path, _ in requests} == {True}


@slow
def test_notices_are_accessible_and_a_browser_can_send_a_kept_form_again(store, serving, browser):
    registry.create(store, Design("pilota", 2, ["M1"], lang=["it", "en"]))
    server = serving("pilota", "--max-connections", "1")
    page = browser.open(server.links["P01"], "phone")
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        page.click("button[value=accept]")
        page.wait_for_selector("input[name=do][value=accept]", state="attached")
    assert chromium.violations(page) == []
    page.click("button")
    page.wait_for_selector("button[value=practise]")
    for url, status in ((server.links["P02"], 503), (f"{server.url}/x", 404), (f"{server.url}x", 404)):
        assert page.goto(url).status == status and chromium.violations(page) == []


@slow
def test_a_form_on_another_origin_changes_nothing(pilot, serving, browser):
    server, elsewhere = serving("pilota"), f"http://127.0.0.1:{chromium.free_port()}/"
    fields = f"<input name=token value={hidden_fields(fetch(server.url))['token']}><button name=do value=accept>"
    page = browser.open(server.url)
    form = f"<form method=post action={server.url}>{fields}"
    page.route(elsewhere, lambda route: route.fulfill(body=form, content_type="text/html"))
    page.goto(elsewhere)
    page.click("button")
    page.wait_for_selector("text=La richiesta viene da un altro sito")
    assert not studies.participant(pilot, "pilota", "P01").consented


def test_a_port_that_is_taken_names_the_flag(banco):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = banco(f"serve --port {port}", 1).stderr
    assert f"Cannot listen on 127.0.0.1, port {port}" in said and "--port 0" in said
