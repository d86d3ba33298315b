"""A study of 500 on the real `banco serve`. Each participant sends the oracle's next call every five seconds."""

import asyncio
import re
import time
from collections import defaultdict
from pathlib import Path
from statistics import quantiles

import aiohttp

from banco.envs.catalog.registry import locate
from banco.sessions.core.log import Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.sessions.store import studies
from banco.sessions.store.database import Store
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.sessions.views.form_values import texts_of
from banco.tui.web.desk.form import field_name
from tests.bench.probes import Row, ms
from tests.tui.web.chromium import Server

PEOPLE, CALLS, INTERVAL = 500, 12, 5.0
HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')


def serving(folder):
    with Store(folder / "serving.db") as store:
        scripts = prepare(store, PEOPLE, CALLS)
        server = Server("bench", "--db", str(store.path))
        try:
            replies = asyncio.run(take_part(server.links, scripts, INTERVAL))
            peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024
        finally:
            errors = server.stop()
        assert not errors, errors
        assert stored_calls(store) == sent_calls(scripts), "a call was lost, changed or stored twice"
    median, slow = (quantiles(replies, n=100)[percent - 1] for percent in (50, 95))
    took = f"{ms(slow)} (median {ms(median)}), {peak:.0f} MiB"
    yield Row(f"a reply to one of {PEOPLE} participants", took, "", "≤ 100 ms, 200 MiB", slow <= 0.1 and peak <= 200)


def prepare(store, people, calls):
    """Creates a study whose participants have done the practice. Returns the calls of each one's tasks, by code."""
    registry.create(store, Design("bench", people))
    scripts = {}
    with store.writing():
        for person in studies.participants(store, "bench"):
            studies.consent(store, person)
            studies.finish_practice(store, person)
            sql = """SELECT env, task, seed, level, surprise, lang, feedback FROM assignments
                     WHERE code = ? ORDER BY position"""
            scripts[person.code], left = [], calls
            for address in store.query(sql, [person.code]):
                if left:
                    scripts[person.code].append(task := oracle_calls(locate(*address))[:left])
                    left -= len(task)
            assert not left
    return scripts


def oracle_calls(scenario):
    """Returns each call with the form that sends it. As in a browser, the form has the fields of every tool."""
    log = Bot(STRATEGIES["oracle"], scenario.problem).play_out(
        Session.start(scenario, Player("bot:oracle"), Provenance())
    )
    return [
        (step.call, form_for(step.call, scenario.edition.tools))
        for step in log.steps[: log.max_turns - 1]  # one call a turn, and a turn left in which to finish
    ]


def form_for(call, tools):
    form = {"do": "send", "tool": call.tool}
    for number, tool in enumerate(tools):
        for index, text in enumerate(texts_of(call, tool.parameters)):
            form[field_name(number, index)] = text if tool.name == call.tool else ""
    return form


async def take_part(links, scripts, interval):
    """Returns the seconds of every reply, from the moment a form was due until the page that follows has arrived."""

    async def participant(url, tasks, due):
        async def send(form=None):
            nonlocal page
            began = max(due, answered[-1]) if interval else time.perf_counter()
            await asyncio.sleep(began - time.perf_counter())
            data = form and dict(HIDDEN.findall(page)) | form
            async with client.request("POST" if form else "GET", url, data=data, raise_for_status=True) as response:
                page = await response.text()
            answered.append(time.perf_counter())
            replies.append(answered[-1] - began)

        page, answered = "", [0.0]
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=60)) as client:
            await send()
            for number, task in enumerate(tasks):
                if number:
                    await send({"do": "finish"})
                    await send({"do": "end"})
                await send({"do": "start"})
                for _, form in task:
                    due += interval
                    await send(form)

    replies, start = [], time.perf_counter()
    async with asyncio.timeout(180):
        await asyncio.gather(
            *(
                participant(links[code], tasks, start + interval * place / len(scripts))
                for place, (code, tasks) in enumerate(scripts.items())
            )
        )
    return replies


def sent_calls(scripts):
    return {code: [(call.tool, call.args) for task in tasks for call, _ in task] for code, tasks in scripts.items()}


def stored_calls(store):
    found = defaultdict(list)
    for log in sorted(store.logs(), key=lambda log: log.started):
        found[log.player.name.rpartition("/")[2]] += [(step.call.tool, step.call.args) for step in log.steps]
    return found
