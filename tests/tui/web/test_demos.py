"""The list of demos and their slides, over HTTP."""

import html
import re

import pytest
import segno

from banco.tui.output.html.demos import Address, Demos
from banco.tui.web import demos, rendering
from banco.tui.web.site import Link, Site


def demo_site(**options):
    return Site({"s": Link("s", demos.routes())}.get, **options)


def words_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


def link_to(label, page):
    return html.unescape(re.search(rf'<a [^>]*?href="([^"]+)"[^>]*>{label}', page)[1])


async def read(client, address):
    response = await client.get(address)
    assert response.status == 200, address
    return await response.text()


async def test_next_leads_through_a_demo_and_on_to_its_other_traps(client_of):
    client = await client_of(demo_site())
    address, seen = link_to("<b>M2</b>", await read(client, "/s?lang=en")), []
    while "Next →" in (page := await read(client, address)):
        seen.append(address)
        address = link_to("Next →", page)
    assert [*seen, address] == ["/s/M2?lang=en", *(f"/s/M2/{number}?lang=en" for number in range(2, 10))]
    assert "The reason saves it" in page and link_to("← Back", page) == seen[-1]
    assert link_to("Try it yourself", page) == "/s/M2/try/en"
    page = await read(client, link_to("Another trap: lowest unit price", page))
    assert "ImportSud has the lowest unit price" in page
    assert link_to("In Italian", page) == "/s/M2/lowest-unit-price/2"


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("/s/M8", "Evadi gli ordini dei clienti"),
        ("/s/m8).", "Ship the orders for customers"),
        ("/s/M8/3", "ship order ORD-105 ◂ the mistake"),
        ("/s/M8/3", "giacenza stock 5 → 2"),
        ("/s/M8/3?lang=en", 'ship_order {"order_id": "ORD-105"}'),
        ("/s/x4-LOST/5", "at 118 €, TWICE"),
        ("/s/X4-lost/7", "The clue here is “V402: seats available 5 → 4”"),
    ],
)
async def test_a_slide_has_its_own_address(client_of, address, shown):
    assert shown in words_of(await read(await client_of(demo_site()), address))


async def test_an_address_of_no_slide_is_not_found(client_of):
    client = await client_of(demo_site())
    for rest in ("Z9", "M8/0", "M8/7", "M8/-1", "M8/²", f"M8/{'9' * 5000}", "M8/x/2", "M8/2/2", "Z9/try", "M8/try/fr"):
        assert (await client.get(f"/s/{rest}")).status == 404, rest
    assert (await client.post("/s/M8")).status == 404


async def test_the_qr_code_leads_to_the_start_of_the_demo_behind_a_proxy(client_of):
    client = await client_of(demo_site(public_url="http://127.0.0.1:1/talk"))
    client.session.headers["Origin"] = "http://127.0.0.1:1"
    address = link_to("QR code", await read(client, "/s/m8/3?lang=en"))
    page, link = await read(client, address.removeprefix("/talk")), "http://127.0.0.1:1/talk/s/M8?lang=en"
    modules = re.search(r' d="([^"]+)"', segno.make_qr(link, error="L").svg_inline())[1]
    assert link in words_of(page) and modules in page
    assert link_to("← Back", page) == "/talk/s/M8/3?lang=en"


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["it", "en"])
def test_every_slide_renders_with_links_that_the_caller_chooses(lang):
    everything, linked = Demos(), set()

    def href(address):
        linked.add(address)
        return f"{address.demo}.html"

    for page in everything.pages(lang):
        values = {"layout": "served.html", "lang": "en", "static": str, "offers": {}, "try_it": ""}
        text = rendering.TEMPLATES.get_template("slide.html").render(values, page=page, href=href)
        assert " style=" not in text and "Try it" not in text, page.at
        assert page.slide.kind == "request" or 'class="picture"' in text or "<details open>" in text, page.at
    assert linked >= {page.at for page in everything.pages(lang)}
    assert [at for at in linked if at != Address(lang) and not everything.page(at)] == []
