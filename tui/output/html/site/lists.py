"""Names the lists of sessions that a site's figures link to, and remembers which of them have to be written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from banco.sessions.reports.grouping import PlayerResults
from banco.sessions.reports.mistakes import Mistake
from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.sessions.reports.treatments import treatment_of
from banco.sessions.views import mistakes, wording
from banco.sessions.views.safe_text import line
from banco.tui.output.html.site import addresses

OUTCOMES = {0: "failed", None: "ungraded", 1: "passed"}
"""In the order in which a list has them."""
Facts = dict[str, Any]


@dataclass(frozen=True)
class SessionList:
    """Some sessions: either whole outcome groups, or those that have one mistake."""

    key: str
    """Says which sessions these are in terms that still hold when more are played. The address is made from it."""
    title: str
    groups: Sequence[OutcomeGroup] = ()
    mistake: Mistake | None = None

    def address(self, page: int = 1) -> str:
        return addresses.session_list(self.key, page)


class Lists:
    """The lists that the pages have linked to so far. Figures that rest on the same sessions share one."""

    def __init__(self, players: Iterable[PlayerResults]) -> None:
        self._players = {group: player for player in players for group in player.groups}
        self.groups = list(self._players)
        self.wanted: dict[str, SessionList] = {}
        self._facts = {group: _facts(group, player) for group, player in self._players.items()}
        self._having: dict[tuple[str, Any], set[OutcomeGroup]] = {}
        for group, facts in self._facts.items():
            for fact in (*facts.items(), *(("label", label) for label in group.labels)):
                self._having.setdefault(fact, set()).add(group)

    def player_of(self, group: OutcomeGroup) -> PlayerResults:
        return self._players[group.part_of or group]

    def of_groups(self, groups: Sequence[OutcomeGroup]) -> SessionList:
        facts, matching = self._describe({group.part_of or group for group in groups})
        if matching != set(groups):  # such as only the items that were graded in both twins
            facts["part"] = sorted((group.id, tuple(group.numbers) if group.part_of else ()) for group in groups)
        key = repr(sorted(facts.items()))
        return self.wanted.setdefault(key, SessionList(key, _title(facts), groups))

    def of_mistake(self, mistake: Mistake) -> SessionList:
        item = mistake.typical.session.item
        place = item.world, item.task, item.level, item.surprise, *treatment_of(item)
        key = repr((*place, *mistake.conditions, mistake.cause, mistake.way))
        title = f"{mistakes.where(mistake)} · {line(mistakes.cause(mistake))}"
        return self.wanted.setdefault(key, SessionList(key, title, mistake=mistake))

    def _describe(self, groups: set[OutcomeGroup]) -> tuple[Facts, set[OutcomeGroup]]:
        """Returns facts that tell these groups from as many others as possible, and every group that has them."""
        first = next(iter(groups))
        shared = {name: value for name, value in self._facts[first].items() if groups <= self._having[name, value]}
        described = {name: value for name, value in shared.items() if name not in _ONLY_IF_NEEDED}
        matching = self._matching(described)
        labels = [("label", label) for label in first.labels if groups <= self._having["label", label]]
        labels.sort(key=lambda fact: (len(matching & self._having[fact]), fact))
        for name, value in (*((name, shared[name]) for name in _ONLY_IF_NEEDED if name in shared), *labels[:1]):
            if len(narrower := matching & self._having[name, value]) < len(matching):
                described[name], matching = value, narrower
        return described, matching

    def _matching(self, facts: Facts) -> set[OutcomeGroup]:
        sets = sorted((self._having[fact] for fact in facts.items()), key=len)
        return set.intersection(*sets) if sets else set(self._facts)


_ONLY_IF_NEEDED = ("row", "script", "graded", "outcome")
"""Facts that can change with the next session or player, and so name a list only if it would be another without."""


def _facts(group: OutcomeGroup, player: PlayerResults) -> Facts:
    item = group.item
    return {
        "player": player.base_name,
        "world": item.world,
        "task": item.task,
        "level": item.level,
        "surprise": item.surprise,
        "lang": item.lang,
        "treatment": group.treatment.feedback,
        "twin": item.twin_name,
        "row": player.name,
        "script": player.kind == "script",
        "graded": group.passed is not None,
        "outcome": group.passed,
    }


def _title(facts: Facts) -> str:
    player = facts.get("row") or facts.get("player")
    parts = [
        wording.player(player) if player else "All players",
        not player and {True: "only scripts", False: "without scripts", None: ""}[facts.get("script")],
        facts.get("task") or facts.get("world"),
        facts.get("level") and f"level {facts['level']}",
        facts.get("surprise") and f"surprise {facts['surprise']}",
        facts.get("twin"),
        facts.get("lang") == "en" and "in English",
        OUTCOMES[facts["outcome"]]
        if "outcome" in facts
        else {True: "graded", False: "ungraded", None: ""}[facts.get("graded")],
        facts.get("label"),
        "part" in facts and "those that one figure counts",
    ]
    return " · ".join(line(part, 100) for part in parts if part)
