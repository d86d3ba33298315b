"""Seeded form posts to the served pages, some as a browser sends them and some garbled: never a server error."""

import random
import re

import pytest

from banco.sessions.store import studies
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.sessions.studies.live_flows import LiveFlows
from banco.tui.web import links, panel
from banco.tui.web.site import Link, Site
from tests.faults.test_monkey import FIRST, LAST
from tests.tui.web.participant import Page, make_study
from tests.tui.web.test_demos import demo_site

pytestmark = pytest.mark.slow

TEXTS = [
    "",
    " ",
    "0",
    "-1",
    "2",
    "105",
    "CAF-01",
    "1,5",
    "nan",
    "inf",
    "1e999",
    "9" * 5000,
    "²",
    "\0",
    "è\r\n<b>",
    "[[",
    "1:1",
]
FINAL = ("withdraw", "erase", "decline", "leave")
"""These buttons end a visit, so they are kept for its last posts."""
SEEDS = [0, *range(FIRST, LAST + 1)]


async def wander(client, path, seed, posts=120):
    """Presses random buttons, on the newest page or an older one. Returns the kinds of button that were pressed."""
    dice, pressed = random.Random(f"{path.count('/')} {seed}"), set()
    response = await client.get(path)
    pages = [(response.url.path, Page(await response.text()))]
    for number in range(posts):
        with_buttons = [each for each in pages if each[1].buttons]
        address, page = dice.choice(with_buttons) if dice.random() < 0.1 else with_buttons[-1]
        going_on = [button for button in page.buttons if button not in FINAL and number < posts - 10]
        form = page.fields | {"do": dice.choice(going_on or page.buttons)}
        if tools := re.findall(r'<input[^>]*type="radio"[^>]*value="(\w+)"', page.html):
            form["tool"] = dice.choice(tools)
        action = form["do"].partition(":")[0]
        pressed.add(action)
        form |= {name: dice.choice(TEXTS) for name in form if name.startswith("field-") and dice.random() < 0.3}
        match dice.choice(["as it is"] * 5 + ["garbled", "incomplete", "another argument"]):
            case "garbled":
                form[dice.choice([*form, "reply", "seconds"])] = dice.choice(TEXTS)
            case "incomplete":
                del form[dice.choice(list(form))]
            case "another argument":
                form["do"] = f"{action}:{dice.choice(TEXTS)}"
        response = await client.post(address, data=form)
        assert response.status < 500, {name: value[:20] for name, value in form.items() if value}
        pages.append((response.url.path, Page(await response.text())))
    assert (await client.get(path)).status == 200
    return pressed


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "design",
    [{"practised": False}, {"gloss": True}, {"lang": ("en",), "feedback": ("code", "none")}],
    ids=str,
)
async def test_a_personal_link(store, client_of, design, seed):
    make_study(store, ("M8", "G8", "X4", "M2", "G1", "X1"), **design)
    client = await client_of(links.study_site(store, "s", LiveFlows(store)))
    assert "send" in await wander(client, f"/{studies.participant(store, 's', 'P01').link}", seed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("path", ["/s/G8/try/en", "/s/M8/try"])
async def test_a_try_at_a_demo(client_of, path, seed):
    client = await client_of(demo_site())
    assert "send" in await wander(client, path, seed)


async def test_a_single_link(store, client_of):
    registry.create(store, Design("s", 2, single_link=True, lang=("it", "en")))
    client, dice = await client_of(Site({"s": Link("s", panel.routes(store, "s"))}.get)), random.Random(0)
    for _ in range(40):
        form = {"do": dice.choice(["accept", "accept", *TEXTS[:2]]), "ticket": dice.choice([*TEXTS, "a" * 32])}
        response = await client.post(dice.choice(["/s", "/s/en", "/s/it"]), data=form, allow_redirects=False)
        assert response.status == 303, form
