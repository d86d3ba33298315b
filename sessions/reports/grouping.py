"""Decides which sessions count in a report, and which player's results each belongs to."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar

from banco.envs.catalog.item import Item
from banco.envs.catalog.registry import worlds
from banco.envs.contract.results import Feedback, Language
from banco.envs.contract.surprises import SURPRISES, Surprise
from banco.sessions.core.log import Player
from banco.sessions.players.vendors import VENDORS
from banco.sessions.reports.outcome_groups import OutcomeGroup, merged, size
from banco.sessions.reports.relabelling import Relabeller
from banco.sessions.reports.treatments import TREATMENTS, USUAL, Treatment
from banco.sessions.reports.trials import Tasks, trials_among
from banco.sessions.reports.versions import WITHDRAWN, is_withdrawn, other_versions, with_goal
from banco.sessions.store import listing, studies
from banco.sessions.store.choice import Choice, tasks_of_run
from banco.sessions.store.database import Store
from banco.sessions.store.listing import Summary
from banco.sessions.store.listing_groups import SessionGroup, deleted_results, session_groups

PlayerKind = Literal["model", "script", "person", "people"]
T = TypeVar("T")
task_of = attrgetter("item.world", "item.task")
level_of = attrgetter("item.level")
task_and_level_of = attrgetter("item.world", "item.task", "item.level")
NON_STANDARD_PROMPT = "non-standard prompt"
PEOPLE = "people:"
"""With the name of a study after it, this names all of its participants together."""
TRIALS = "trials"
_ASSISTED = "assisted"
_FORKS = "debugging forks"
_HARNESSES = ("mcp", "inspect")
_SETTINGS_WITHOUT_EFFECT = ("headers", "key_env", "price", "retries", "retry_delay", "files")


@dataclass(eq=False)
class PlayerResults:
    """Sessions that may be pooled: one player's, with the same endpoint, settings, set-up, harness and problems."""

    base_name: str
    """The player's name as stored."""
    kind: PlayerKind
    harness: str
    settings: dict[str, Any]
    other_version: str | None
    """The world's fingerprint, if it is not the version in which the rest of the report was played."""
    other_words: bool = False
    """Whether another harness gave the player a non-standard prompt, tools or results."""
    name: str = ""
    """The base name, followed in brackets by whatever distinguishes these results from the same player's others."""
    groups: list[OutcomeGroup] = field(default_factory=list)
    surprise: Surprise | None = None
    """Set by `by_surprise`."""
    treatment: Treatment = USUAL
    """Set by `within`. Until then, the groups may be in several treatments."""
    deleted_in: Counter[Treatment] = field(default_factory=Counter)

    @property
    def deleted(self) -> int:
        """How many of the player's results were deleted from its runs. They may have been its failures."""
        return self.deleted_in[self.treatment]

    def within(self, treatment: Treatment) -> "PlayerResults":
        """Returns the results in one treatment, which may be none."""
        groups = [group for group in self.groups if group.treatment == treatment]
        return replace(self, groups=groups, treatment=treatment)


@dataclass(frozen=True)
class Scope:
    """The sessions that a report is asked about. By default, all of them."""

    runs: Sequence[str] = ()
    seeds: range | None = None
    study: str | None = None
    """A study's run name. It selects the participants, and any model or bot that played one of `items`."""
    items: Collection[Item] = ()
    levels: range | None = None
    lang: Language | None = None
    """With `feedback`, it chooses the treatment that a report's tables show. Its plots use the others too."""
    feedback: Feedback | None = None
    selectors: Sequence[str] = ()
    """Ids of worlds, environments and tasks. `choosing.limited` sets them, and `players`, from what a user typed."""
    players: Sequence[str] = ()

    @property
    def choice(self) -> Choice:
        """The part of the scope that SQL applies."""
        people = [studies.run_name(name.removeprefix(PEOPLE)) for name in self.players if name.startswith(PEOPLE)]
        return Choice(self.runs, self.selectors, self.players, people, self.seeds, self.levels)

    @property
    def limits(self) -> list[str]:
        """A phrase for each thing that the scope is limited to, such as "bot:hasty" or "run prima"."""
        spans = (("seeds", self.seeds), ("levels", self.levels))
        phrases = [*self.selectors, *self.players, *(f"run {run}" for run in self.runs)]
        return phrases + [f"{name} {span[0]} to {span[-1]}" for name, span in spans if span]

    def showing(self, treatment: Treatment | None) -> "Scope":
        """Returns the scope whose report shows this treatment. None leaves the choice to the report."""
        return replace(self, lang=treatment.lang, feedback=treatment.feedback or "full") if treatment else self


class Selection(NamedTuple):
    """The sessions of a scope, divided into those that count and those that do not."""

    players: list[PlayerResults]
    left_out: Counter[str]
    """How many sessions do not count, by reason."""
    withdrawn: list[OutcomeGroup]
    """The sessions that are left out only because the version of the problem that they played has been withdrawn."""
    trials: list[PlayerResults]
    """The sessions that are left out only because they are trials."""


def select_sessions(store: Store, scope: Scope, by_run: bool = False) -> Selection:
    """Reads the sessions of a scope and divides them among players.

    With `by_run`, which comparisons use, no group spans two runs and nothing is a trial. Nor is a run that the scope
    names a trial.
    """

    @cache
    def plan(run: str | None) -> Tasks:
        return tasks_of_run(store, run) if run else Tasks()

    counting, withdrawn, left_out = _read_groups(store, scope, by_run, plan)
    trials = set[int]()
    if not (by_run or scope.runs):
        trials = trials_among(store, (player.groups for player in _by_player(counting, {})), plan)
    if trials and any(0 < len(trials.intersection(group.numbers)) < group.size for group in counting):
        # A trial ended just as a result did, so SQL has summed them together.
        counting, withdrawn, left_out = _read_groups(store, scope, by_run, plan, apart=trials)
    results = [group for group in counting if group.numbers[0] not in trials]
    tried = [group for group in counting if group.numbers[0] in trials]
    players = _by_player(results, _version_names(store, results))
    trial_runs = {_player_and_plan(group, plan) for group in tried} - {
        _player_and_plan(group, plan) for group in results
    }
    deleted = Counter(
        (player, Treatment.of(lang, feedback))
        for player, run, lang, feedback in deleted_results(store, scope.choice)
        if (player, plan(run)) not in trial_runs
    )
    for player in players:
        player.deleted_in = Counter({treatment: deleted[player.base_name, treatment] for treatment in TREATMENTS})
    if deleted:
        left_out["deleted from a run"] = deleted.total()
    if tried:
        left_out[TRIALS] = size(tried)
    return Selection(players, left_out, withdrawn, _by_player(tried, _version_names(store, tried)))


def _read_groups(
    store: Store, scope: Scope, by_run: bool, plan: Callable[[str | None], Tasks], apart: Collection[int] = ()
) -> tuple[list[OutcomeGroup], list[OutcomeGroup], Counter[str]]:
    """Returns the groups that may count, those that are only withdrawn, and the reasons for leaving sessions out.

    The sessions whose numbers are in `apart` share no group with the others.
    """
    first_attempts = listing.first_attempts(store)

    def key(summary: Summary) -> tuple[str | None, str | None, Tasks, bool]:
        run = summary.provenance.run if by_run or scope.study or summary.provenance.in_study else None
        return why_left_out(summary, first_attempts), run, plan(summary.provenance.run), summary.number in apart

    counting, withdrawn, left_out = [], [], Counter[str]()
    for (reason, run, *_), group in merged(_with_prompts(_stored_groups(store, scope, apart)), key):
        if scope.study and run != scope.study and (group.player.is_person or group.item not in scope.items):
            continue
        if is_withdrawn(group.item, group.version):
            left_out[WITHDRAWN] += group.size
            if not reason:
                withdrawn.append(group)
        elif reason == _ASSISTED and group.provenance.run and not group.player.is_person:
            group.passed, group.labels = None, ()  # left out, it would free its player of a grade that is missing
            counting.append(group)
        elif reason:
            left_out[reason] += group.size
        else:
            counting.append(group)
    return counting, withdrawn, left_out


def _player_and_plan(group: OutcomeGroup, plan: Callable[[str | None], Tasks]) -> tuple[str, Tasks]:
    return group.player.name, plan(group.provenance.run)


def _version_names(store: Store, groups: Iterable[OutcomeGroup]) -> dict[Any, str]:
    """Names the versions of each item other than its main one. A session in one treatment outdates none in another."""
    names: dict[Any, str] = {}
    for same in grouped(groups, attrgetter("treatment")).values():
        names |= other_versions(store, (group.latest for group in same))
    return names


def _stored_groups(store: Store, scope: Scope, apart: Collection[int]) -> Iterator[SessionGroup]:
    """Yields the groups of a scope, with the digests and labels of old sessions brought up to date."""
    relabeller = Relabeller(store)
    for group in session_groups(store, scope.choice, apart):
        current = relabeller.summary(with_goal(store, group.first))
        yield group if current is group.first else group._replace(first=current)


def _with_prompts(groups: Iterable[SessionGroup]) -> Iterator[SessionGroup]:
    """Yields the same groups. Those of a command that have no prompt come last, with their run's prompt.

    A command that crashes or runs out of time may not have reported its prompt yet. In a row of their own, such
    failures would be missing from the prompt's pass rate.
    """
    reporting: dict[tuple[str | None, str, Language], dict[str, Summary]] = defaultdict(dict)
    silent = []
    for group in groups:
        first = group.first
        if first.player.settings.get("provider") != "cmd" or first.provenance.run is None:
            yield group
        elif "prompt" in first.player.settings:
            reporting[_run_player_and_language(first)].setdefault(first.item.task, first)
            yield group
        else:
            silent.append(group)
    for group in silent:
        first = group.first
        yield group._replace(first=_with_prompt(first, reporting[_run_player_and_language(first)]))


def _run_player_and_language(session: Summary) -> tuple[str | None, str, Language]:
    return session.provenance.run, session.player.name, session.item.lang


def _with_prompt(session: Summary, by_task: Mapping[str, Summary]) -> Summary:
    """Returns the session with the prompt of the closest one, since a prompt may differ between worlds or tasks."""
    in_world = (other for other in by_task.values() if other.item.world == session.item.world)
    closest = by_task.get(session.item.task) or next(chain(in_world, by_task.values()), None)
    if closest is None:
        return session
    settings = closest.player.settings
    is_same_agent = {**session.player.settings, "prompt": settings["prompt"]} == settings
    return session._replace(player=closest.player) if is_same_agent else session


def _by_player(groups: Iterable[OutcomeGroup], version_names: Mapping[Any, str]) -> list[PlayerResults]:
    players: dict[tuple[Any, ...], PlayerResults] = {}
    settings_json: dict[int, str] = {}
    turn_limits = {world.id: world.max_turns for world in worlds()}
    for group in groups:
        player, origin, name = group.player, group.provenance.origin, pooled_name(group)
        harness = origin if origin in _HARNESSES else "banco"
        other_version = version_names.get((group.item, group.version)) if version_names else None
        if id(player) not in settings_json:  # equal players are one object, and a player cannot be hashed
            settings_json[id(player)] = json.dumps(effective_settings(player), sort_keys=True)
        counts_calls = harness == "mcp" or player.settings.get("provider") in ("cmd", "attach")
        usual_limit = counts_calls or other_version or turn_limits.get(group.item.world) in (None, group.max_turns)
        max_turns = None if usual_limit else group.max_turns
        key = name, harness, settings_json[id(player)], max_turns, other_version, bool(group.other_words)
        if key not in players:
            settings = effective_settings(player) | ({} if usual_limit else {"max_turns": max_turns})
            players[key] = PlayerResults(
                base_name=name,
                kind=_kind(name, player),
                harness=harness,
                settings=dict(sorted(settings.items())),
                other_version=other_version,
                other_words=bool(group.other_words),
            )
        players[key].groups.append(group)
    _give_names(players.values())
    return list(players.values())


def by_surprise(player: PlayerResults) -> list[PlayerResults]:
    """Splits a player's results by surprise, since a report never pools one surprise with another, or with none."""
    parts = grouped(player.groups, attrgetter("item.surprise"))
    surprises = (surprise for surprise in (None, *SURPRISES) if surprise in parts)
    return [replace(player, groups=parts[surprise], surprise=surprise) for surprise in surprises]


def grouped(values: Iterable[T], key: Callable[[T], Any]) -> dict[Any, list[T]]:
    """Returns the values that have each key, in their original order."""
    by_key = defaultdict(list)
    for value in values:
        by_key[key(value)].append(value)
    return dict(by_key)


def levels_in(groups: Iterable[OutcomeGroup]) -> list[int]:
    return sorted(set(map(level_of, groups)))


def pooled_name(summary: Summary | OutcomeGroup) -> str:
    """Returns the name that a session is reported under. All the participants of a study share one."""
    run = summary.provenance.run
    return PEOPLE + run.partition(":")[2] if summary.provenance.in_study and run else summary.player.name


def why_left_out(summary: Summary, first_attempts: set[str]) -> str | None:
    """Returns why a session counts in no report, or None if it counts."""
    provenance, is_person = summary.provenance, summary.player.is_person
    if provenance.origin in ("fork", "continuation") or (provenance.parent and provenance.origin != "paired"):
        return _FORKS
    if summary.assisted:
        return _ASSISTED
    if provenance.origin == "run" and provenance.run is None and summary.player.settings.get("provider") == "cmd":
        return "interrupted and played afresh"  # see `cells.start_afresh`
    if is_person and not provenance.blind:
        return "played by a person in the open view"
    is_later_try = provenance.retake or (is_person and summary.id not in first_attempts)
    return "not a person's first attempt" if is_later_try else None


def describe_left_out(counts: Mapping[str, int]) -> str:
    """Words counts of sessions by reason, such as "2 assisted; 1 debugging fork"."""
    parts = []
    for reason, count in sorted(counts.items()):
        parts.append(f"{count:,} {reason.removesuffix('s') if count == 1 and reason in (_FORKS, TRIALS) else reason}")
    return "; ".join(parts)


def effective_settings(player: Player) -> dict[str, Any]:
    """Returns the settings that can change how a player plays. A vendor's own endpoint counts as the default."""
    settings = {key: value for key, value in player.settings.items() if key not in _SETTINGS_WITHOUT_EFFECT}
    url, vendor = str(settings.pop("base_url", "")).rstrip("/"), VENDORS.get(str(settings.get("provider")))
    if player.setup:  # by its content, since one name may have stood for several set-ups
        settings["setup"] = player.setup.digest[:6]
    if url and not (vendor and url == vendor.base_url):
        settings["base_url"] = url
    return settings


def _kind(name: str, player: Player) -> PlayerKind:
    if name != player.name:
        return "people"
    return "script" if player.is_script else "person" if player.is_person else "model"


def _give_names(players: Collection[PlayerResults]) -> None:
    """Sets each `name`, adding whatever distinguishes the results from others with the same base name."""
    namesakes = grouped(players, attrgetter("base_name", "harness"))
    for player in players:
        differing = {
            setting
            for other in namesakes[player.base_name, player.harness]
            for setting in other.settings | player.settings
            if other.settings.get(setting) != player.settings.get(setting)
        }
        differing |= player.settings.keys() & {"max_turns"}  # an unusual limit also sets it apart from other players
        marks = [f"via {player.harness}"] if player.harness != "banco" else []
        marks += [f"{setting} {player.settings.get(setting, 'default')}" for setting in sorted(differing)]
        marks += [f"world {player.other_version}"] if player.other_version else []
        marks += [NON_STANDARD_PROMPT] if player.other_words else []
        player.name = player.base_name + (f" [{', '.join(marks)}]" if marks else "")
