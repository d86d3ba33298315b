"""Renders a template as a page of a site, and gives it the links from that page to the others.

A template finds them in `links`, which is None in a single page.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from banco.sessions.reports.mistakes import Mistake
from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.tui.output.html import demos
from banco.tui.output.html.pages import TEMPLATES
from banco.tui.output.html.site import addresses
from banco.tui.output.html.site.lists import Lists

_MENU = {
    "Leaderboard": addresses.INDEX,
    "Full report": addresses.REPORT,
    "Tasks": addresses.WORLDS,
    "Players": addresses.PLAYERS,
    "Demos": addresses.demo(demos.Address("en")),
    "Downloads": addresses.DOWNLOADS,
    "Guide": addresses.GUIDE,
}


@dataclass(frozen=True)
class Site:
    """What every page of a site has in common. It can be sent to another process."""

    title: str
    made: str
    """Says in the footer when and by what the site was made."""

    def render(self, address: str, template: str, lists: Lists | None = None, /, **values: Any) -> str:
        """Returns the page for an address, not yet redacted. Only a page that links figures needs `lists`."""
        shared = {"links": Links(self, address, lists), "made": self.made, "played": ""}
        return TEMPLATES.get_template(template).render(shared | values)


@dataclass(frozen=True)
class Links:
    """The relative links from the page at `here`."""

    site: Site
    here: str
    lists: Lists | None = None

    def to(self, address: str) -> str:
        return addresses.relative(self.here, address)

    @property
    def menu(self) -> list[tuple[str, str, bool]]:
        """The label and the link of each entry of the menu, and whether it is this page."""
        return [(label, self.to(address), address == self.here) for label, address in _MENU.items()]

    @property
    def index(self) -> str:
        return self.to(addresses.INDEX)

    @property
    def full_report(self) -> str:
        return self.to(addresses.REPORT)

    @property
    def worlds(self) -> str:
        return self.to(addresses.WORLDS)

    @property
    def players(self) -> str:
        return self.to(addresses.PLAYERS)

    @property
    def guide(self) -> str:
        """The page that explains every term and label, under the same ids as a single page."""
        return self.to(addresses.GUIDE)

    @property
    def style(self) -> str:
        return self.to(addresses.STYLE)

    def world(self, world: str) -> str:
        return self.to(addresses.world(world))

    def task(self, world: str, task: str) -> str:
        return self.to(addresses.task(world, task))

    def player(self, base_name: str) -> str:
        return self.to(addresses.player(base_name))

    def player_of(self, group: OutcomeGroup) -> str:
        """Returns the link to the player under whose name a group is reported."""
        assert self.lists is not None
        return self.player(self.lists.player_of(group).base_name)

    def session(self, session_id: str) -> str:
        return self.to(addresses.session(session_id))

    def record(self, session_id: str) -> str:
        return self.to(addresses.record(session_id))

    def demo(self, at: demos.Address) -> str:
        return self.to(addresses.demo(at))

    def figure(self, groups: Sequence[OutcomeGroup]) -> str:
        """Returns the link to a list of exactly these sessions, of which there must be some."""
        assert self.lists is not None
        return self.to(self.lists.of_groups(groups).address())

    def mistake(self, mistake: Mistake) -> str:
        """Returns the link to the list of the sessions that have a mistake."""
        assert self.lists is not None
        return self.to(self.lists.of_mistake(mistake).address())
