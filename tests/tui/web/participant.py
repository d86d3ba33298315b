"""A participant without a browser, who reads a served page's form and posts it as a browser would."""

from html.parser import HTMLParser

from banco.sessions.store import studies
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.sessions.studies.live_flows import LiveFlows
from banco.sessions.studies.participation import Participation
from banco.tui.web import links


def make_study(store, tasks, practised=True, **design):
    """Creates the study `s` for two people, who by default are ready for their first task."""
    registry.create(store, Design("s", 2, tasks, per_person=len(tasks), variants=False, **design))
    for code in ("P01", "P02") if practised else ():
        participation = Participation(store, "s", code)
        participation.consent()
        participation.finish_practice()


def played(store, code="P01"):
    """Returns a participant's stored sessions."""
    rows = list(store.query("SELECT id FROM sessions ORDER BY rowid"))
    return [log for log in (store.load(row[0]) for row in rows) if code in log.player.name]


class Page(HTMLParser):
    """A page's text, its tags, what its form would post, and the values of its buttons."""

    def __init__(self, html):
        super().__init__()
        self.html, self.text, self.tags, self.fields, self.buttons, self.focus = html, "", set(), {}, [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.tags.add(tag)
        if "autofocus" in given:
            self.focus = given.get("id")
        if tag == "button" and "value" in given:
            self.buttons.append(given["value"])
        if tag == "input" and (given.get("type") != "radio" or "checked" in given):
            self.fields[given["name"]] = given["value"]

    def handle_data(self, data):
        self.text += data


class Participant:
    """Someone at a personal link. `page` is the page that they have in front of them."""

    @classmethod
    async def of(cls, client_of, store, code="P01", **flow_options):
        self = cls()
        self.flows = LiveFlows(store, **flow_options)
        self.client = await client_of(links.study_site(store, "s", self.flows))
        self.path = f"/{studies.participant(store, 's', code).link}"
        await self.reload()
        return self

    async def reload(self):
        self.page = Page(await (await self.client.get(self.path)).text())

    async def press(self, button, page=None, **fields):
        page = page or self.page
        assert button in page.buttons, page.buttons
        response = await self.client.post(self.path, data=page.fields | fields | {"do": button})
        assert response.status == 200 and [step.status for step in response.history] == [303]
        self.page, self.address = Page(await response.text()), response.url
        return self.page

    async def call(self, tool, *texts, button="send", **fields):
        """Chooses a tool, types into its fields and presses a button."""
        number = self.page.html.split(f'value="{tool}"')[0].count('type="radio"') - 1
        typed = {f"field-{number}-{index}": text for index, text in enumerate(texts)}
        return await self.press(button, tool=tool, **typed, **fields)
