"""Turns the two names typed for a comparison into its sides. A side holds the sessions of exactly one player."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from operator import attrgetter
from typing import Any, NamedTuple

from banco.envs.catalog.item import feedback_name
from banco.envs.contract.errors import BancoError, UsageError, nearest
from banco.envs.contract.results import FEEDBACKS, LANGUAGES, Feedback, Language
from banco.sessions import shell
from banco.sessions.core.stored_text import storable
from banco.sessions.reports.grouping import (
    PlayerResults,
    Scope,
    describe_left_out,
    effective_settings,
    pooled_name,
    select_sessions,
)
from banco.sessions.reports.outcome_groups import OutcomeGroup, size, treatments_in
from banco.sessions.reports.treatments import Treatment
from banco.sessions.store import listing, runs, studies
from banco.sessions.store.database import Store

_MAX_NAME_LENGTH = 1_000
_MAX_SUGGESTIONS = 6
_ENDINGS: dict[str, dict[str, Any]] = {
    **{lang: {"lang": lang} for lang in LANGUAGES},
    **{name: {"feedback": feedback} for feedback in FEEDBACKS for name in (feedback, feedback_name(feedback))},
}
"""The field of a `Meaning` that each ending of a name sets."""


class SeveralPlayers(UsageError):
    """A side holds several players. Each of `names` can be typed in place of `typed`."""

    def __init__(self, typed: str, names: Sequence[str]) -> None:
        offered = ", ".join(map(shell.quote, names[:_MAX_SUGGESTIONS])) + (
            ", …" if len(names) > _MAX_SUGGESTIONS else ""
        )
        super().__init__(f"{typed!r} holds {len(names)} players, which are never pooled. Name one: {offered}.")
        self.typed, self.names = typed, names


class Meaning(NamedTuple):
    """What a typed name selects."""

    player: str | None = None
    run: str | None = None
    full_name: str | None = None
    """The player as a report names it, with any marks in brackets."""
    lang: Language | None = None
    feedback: Feedback | None = None

    @property
    def endings(self) -> str:
        """The endings that select its language and feedback, such as ":en:muto"."""
        return "".join(f":{name}" for name in (self.lang, self.feedback and feedback_name(self.feedback)) if name)

    def selects(self, group: OutcomeGroup) -> bool:
        """Returns whether a group has the language and the feedback that the name asks for."""
        return self.lang in (None, group.item.lang) and self.feedback in (None, group.item.feedback)


@dataclass
class Side:
    """One side of a comparison."""

    typed: str
    player: PlayerResults
    groups: list[OutcomeGroup]
    left_out: Counter[str]
    outdated: list[OutcomeGroup]
    """The player's sessions that were left out for being on a withdrawn draw or in another version of a problem."""
    set_apart: list[OutcomeGroup]
    """The player's sessions that the name selects too, but that are in another treatment."""
    meaning: Meaning

    @property
    def lang(self) -> Language:
        return self.player.treatment.lang

    @property
    def feedback(self) -> Feedback | None:
        """The one amount of feedback that the side holds, or None for base and muto together."""
        return self.meaning.feedback or self.player.treatment.feedback


class Names:
    """Reads and writes the names of sides.

    A name is `[player:|run:]NAME`, `PLAYER@RUN` or `people:STUDY`, and may end in a language, a feedback or both.
    """

    def __init__(self, store: Store) -> None:
        self.players = listing.distinct(store, "player")
        self.runs = list(dict.fromkeys([*runs.names(store), *listing.distinct(store, "run")]))
        self._path = store.path

    def of_run(self, run: str) -> str:
        """Returns what to type for a run."""
        return f"run:{run}" if run in self.players else run

    def of_player(self, name: str, run: str | None = None) -> str:
        """Returns what to type for a player, within a run if one is given."""
        if run and name in self._people():
            return name
        return f"{name}@{run}" if run else f"player:{name}" if name in self.runs else name

    def meaning(self, typed: str) -> Meaning:
        """Parses a name. A stored name that matches it whole wins over reading a part as a prefix or a suffix."""
        name = storable(typed.strip())[:_MAX_NAME_LENGTH]
        chosen: dict[str, Any] = {}
        while not (meanings := list(self._meanings(name))):
            rest, _, ending = name.rpartition(":")
            if not rest or ending not in _ENDINGS:
                break
            if chosen.keys() & _ENDINGS[ending]:
                raise UsageError(f"{typed[:200]!r} has too many endings: keep one language and one feedback at most.")
            name, chosen = rest, chosen | _ENDINGS[ending]
        if len(meanings) > 1:
            raise UsageError(f"{name!r} is both a player and a run: write player:{name} or run:{name}.")
        if not meanings:
            raise UsageError(f"{self._path} has no player or run named {name[:100]!r}. {self._advice(name)}")
        return meanings[0]._replace(**chosen)

    def _meanings(self, name: str) -> Iterator[Meaning]:
        whole = [Meaning(run=name)] if name in self.runs else []
        if whole := [*whole, *self._player(name)]:
            yield from whole
        elif name in (people := self._people()):
            yield Meaning(run=people[name])
        elif name.startswith("run:") and name.removeprefix("run:") in self.runs:
            yield Meaning(run=name.removeprefix("run:"))
        else:
            name = name.removeprefix("player:")
            in_runs = ((name.removesuffix(f"@{run}"), run) for run in self.runs if name.endswith(f"@{run}"))
            yield from [*self._player(name), *(meaning for pair in in_runs for meaning in self._player(*pair))][:1]

    def _player(self, name: str, run: str | None = None) -> list[Meaning]:
        """Returns the meaning of a player's name, with or without marks, as a list of one or none."""
        marked = [player for player in self.players if name.startswith(f"{player} [") and name.endswith("]")]
        return [Meaning(player, run, name) for player in ([name] if name in self.players else marked[-1:])]

    def _people(self) -> dict[str, str]:
        """Returns the run of each study, by the name that its participants are reported under."""
        prefix = studies.run_name("")
        return {f"people:{run.removeprefix(prefix)}": run for run in self.runs if run.startswith(prefix)}

    def _advice(self, name: str) -> str:
        known = [*map(self.of_run, self.runs), *map(self.of_player, self.players), *self._people()]
        if name.rpartition(":")[0] in known:
            return f"A name may end in {', '.join(f':{ending}' for ending in _ENDINGS)}."
        player, at, run = name.rpartition("@")
        if at and self._player(player):
            return nearest(name, [f"{player}@{run}" for run in self.runs])
        if at and run in self.runs:
            return nearest(name, [f"{player}@{run}" for player in self.players])
        if not known:
            return "Play some with `banco run`, or choose another file with --db."
        return nearest(name.removeprefix("run:").removeprefix("player:"), known)


def names_run(typed: str, run: str) -> bool:
    """Returns whether a typed name refers to a run. It goes by spelling, so it works before the run has sessions."""
    if typed in (run, f"run:{run}") or typed.endswith(f"@{run}"):
        return True
    rest, _, ending = typed.rpartition(":")
    return ending in _ENDINGS and len(typed) <= _MAX_NAME_LENGTH and names_run(rest, run)


class _Candidates(NamedTuple):
    """The sessions that a typed name selects, before one player is chosen."""

    players: list[PlayerResults]
    left_out: Counter[str]
    outdated: list[OutcomeGroup]


def sides(store: Store, a: str, b: str) -> tuple[Side, Side]:
    """Returns the sides that two names stand for. No session is on both.

    If a name selects several players, its side keeps the one that the other side has.
    """
    names = Names(store)
    meanings = names.meaning(a), names.meaning(b)
    same_scope = (meanings[0].player, meanings[0].run) == (meanings[1].player, meanings[1].run)
    if same_scope and meanings[0].full_name == meanings[1].full_name:
        meanings = _against_itself(*meanings), _against_itself(*reversed(meanings))
    candidates = [_candidates(store, typed, meaning) for typed, meaning in zip((a, b), meanings, strict=True)]
    treatments = _treatments(meanings, candidates)
    in_treatment = [
        [player for player in this.players if any(group.treatment == treatment for group in player.groups)]
        for this, treatment in zip(candidates, treatments, strict=True)
    ]
    both = []
    for index, (typed, meaning, this) in enumerate(zip((a, b), meanings, candidates, strict=True)):
        players, treatment = in_treatment[index], treatments[index]
        player = players[0]
        if len(players) > 1:
            counterpart = None if same_scope else _counterpart(players, in_treatment[1 - index])
            if counterpart is None:
                choices = [names.of_player(choice.name, meaning.run) + meaning.endings for choice in players]
                raise SeveralPlayers(typed, choices)
            player = counterpart
        this.left_out.update(_count_by_player(this.players, but=[player]))
        outdated = [group for group in this.outdated if group.treatment == treatment and _was_played_by(player, group)]
        set_apart = [group for group in player.groups if group.treatment != treatment]
        player = player.within(treatment)
        both.append(Side(typed, player, player.groups, this.left_out, outdated, set_apart, meaning))
    _remove_overlap(*sorted(both, key=lambda side: size(side.groups)))
    return both[0], both[1]


def _against_itself(meaning: Meaning, other: Meaning) -> Meaning:
    """Completes a name that is set against its own English, `cause` or `code` sessions, as in `prima prima:en`."""
    return meaning._replace(
        lang=meaning.lang or ("it" if other.lang == "en" else None),
        feedback=meaning.feedback or ("full" if other.feedback in ("cause", "code") else None),
    )


def _treatments(meanings: Sequence[Meaning], candidates: Sequence[_Candidates]) -> tuple[Treatment, Treatment]:
    """Returns the first treatments of A and B that can be compared. They differ only in what both names spell out."""
    a, b = meanings
    of_a, of_b = (treatments_in(group for player in this.players for group in player.groups) for this in candidates)
    comparable = (
        (first, second)
        for first, second in product(of_a, of_b)
        if (first.lang == second.lang or (a.lang and b.lang))
        and (first.feedback == second.feedback or (a.feedback and b.feedback))
    )
    return next(comparable, (of_a[0], of_b[0]))


def _candidates(store: Store, typed: str, meaning: Meaning) -> _Candidates:
    scope = Scope([meaning.run] if meaning.run else [], players=[meaning.player] if meaning.player else [])
    players, left_out, outdated, *_ = select_sessions(store, scope, by_run=True)
    named = [player for player in players if player.name == meaning.full_name]
    has_marks = meaning.full_name != meaning.player
    if players and has_marks and not named:
        advice = nearest(typed, [player.name for player in players])
        raise UsageError(f"{meaning.player} never played as {typed[:200]!r}. {advice}")
    kept = named or [player for player in players if not (player.other_version or player.other_words)] or players
    if not has_marks:  # whoever typed marks has left the others out on purpose
        left_out.update(_count_by_player(players, but=kept))
    if not any(player.other_version for player in named):
        outdated += [
            group for player in players if player.other_version and player not in kept for group in player.groups
        ]
    outdated = list(filter(meaning.selects, outdated))
    for player in kept:
        player.groups = list(filter(meaning.selects, player.groups))
    if not (kept := [player for player in kept if player.groups]):
        why = f" (left out: {describe_left_out(left_out)})" if left_out else ""
        raise BancoError(f"{typed!r} has no session that counts{why}: play some with `banco run`.")
    return _Candidates(kept, left_out, outdated)


def _count_by_player(players: Sequence[PlayerResults], but: Sequence[PlayerResults]) -> dict[str, int]:
    return {f"by {player.name}": size(player.groups) for player in players if player not in but}


def _counterpart(players: Sequence[PlayerResults], other_side: Sequence[PlayerResults]) -> PlayerResults | None:
    """Returns the one player that is the other side's only player, with different sessions."""
    if len(other_side) != 1:
        return None
    identity, other = attrgetter("base_name", "harness", "settings", "other_words"), other_side[0]
    matches = [player for player in players if identity(player) == identity(other)]
    if len(matches) != 1 or matches[0].groups[0].id in {group.id for group in other.groups}:
        return None
    return matches[0]


def _was_played_by(player: PlayerResults, group: OutcomeGroup) -> bool:
    """Returns whether a group that was left out has this player's name, settings and kind of prompt."""
    return (
        pooled_name(group) == player.base_name
        and bool(group.other_words) == player.other_words
        and effective_settings(group.player) == effective_settings(player.groups[0].player)
    )


def _remove_overlap(smaller: Side, larger: Side) -> None:
    """Takes the smaller side's sessions out of the larger, as when a player is compared with one of its own runs.

    No group spans two runs, so a group is shared whole or not at all.
    """
    taken = {group.id for group in smaller.groups}
    rest = [group for group in larger.groups if group.id not in taken]
    if not rest:
        raise UsageError(
            f"{smaller.typed!r} and {larger.typed!r} are the same sessions: name another side, "
            "or add :base to one and :muto to the other."
        )
    if size(rest) < size(larger.groups):
        larger.left_out["on the other side too"] = size(larger.groups) - size(rest)
        larger.groups = rest
        outdated = {group.id for group in smaller.outdated}
        larger.outdated = [group for group in larger.outdated if group.id not in outdated]
