"""Cleans a report and its sessions of all that is private, before any page or record of a site is made from them.

A field that often holds something private, such as an error or a command, is left out whole. Text that a reader
needs, such as a model's reply, is searched for secrets. docs/sharing.md lists what becomes of each field.
"""

import json
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from banco.envs.catalog.registry import BUILT_IN, locate
from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError
from banco.sessions.core.json_values import map_texts
from banco.sessions.core.log import Attempt, Log, Mark, Player, Step
from banco.sessions.core.session import scenario_of
from banco.sessions.core.setup import Brief, Setup
from banco.sessions.core.stored_text import digest
from banco.sessions.core.turns import Reply
from banco.sessions.players.vendors import VENDORS
from banco.sessions.records import own_words
from banco.sessions.reports.mistakes import Example
from banco.sessions.reports.report import Report
from banco.sessions.store import private_values
from banco.sessions.store.database import Store
from banco.tui.output.html.redaction import Redactor, placeholder

_PUBLIC_SETTINGS = ("provider", "effort", "code", "prompt", "setup")
"""The settings whose text is published. Numbers always are."""
_DROPPED_SETTINGS = ("headers", "key_env", "files")
"""These never tell one player's results from another's, so they need no placeholder."""
_BILLING = ("billed", "estimated_usd")
"""The keys of a raw reply that a session's cost depends on."""
_MODEL_FILE = re.compile(r"^(?:[/~.]|[A-Za-z]:/)|\\|/.*\.(?:gguf|bin|safetensors|llamafile)$")
_SCRIPT = re.compile(r"[\w-]+\.(?:py|sh|js|mjs|ts|rb)")
_PLAIN_ID = re.compile(r"[\w-]{1,80}", re.ASCII)
_ADDRESS = re.compile(
    r"""(?<![\w.+-])(?:
        [a-z][a-z+]{1,12}://[^\s<>"'‹]+(?<![.,:;)\]])
      | [\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+
      | (?:\d{1,3}(?:\.\d{1,3}){3} | localhost | [a-z][\w-]*(?:\.[\w-]+)*\.(?:local|internal|lan|corp))\b(?::\d+)?
      | [a-z][\w-]*(?:\.[\w-]+)+:\d{2,5}\b
    )""",
    re.VERBOSE | re.IGNORECASE,
)
"""A URL, an e-mail address, or a host that has a port or a private name."""
_PERSON = re.compile(r"human:[^\s,;)]+(?<!\.)")
_LINK = re.compile(r"[\w-]{24,}", re.ASCII)
_REMEMBERED = 20_000
_LONGEST_REMEMBERED = 2_000


class PublicSession(NamedTuple):
    """A session as a site may show it."""

    log: Log
    has_record: bool = True
    """False if what had to be hidden decides the grade, so that its record would be graded differently."""
    has_turns: bool = True
    """False if that was a person's own words, so that only the outcome is left."""


@lru_cache(maxsize=_REMEMBERED)  # a session is linked from many lists
def session_id(stored: str) -> str:
    """Returns the id under which a session is published. Another harness's id may be a path, or hold a key."""
    is_plain = _PLAIN_ID.fullmatch(stored) and (len(stored) <= 12 or Redactor([]).text(stored) == stored)
    return stored if is_plain else digest(stored)[:12]


class Cleaner:
    """Makes the public form of one database's players, reports and sessions. It can be sent to another process."""

    def __init__(self, store: Store) -> None:
        secrets = set(private_values.of_studies(store))
        self._links = set(filter(_LINK.fullmatch, secrets))  # there may be thousands, so they are looked up
        others = "|".join(map(re.escape, sorted(secrets - self._links, key=len, reverse=True)))
        self._of_studies = re.compile(rf"(?<!\w)(?:{others})(?!\w)") if others else None
        self._redactor = Redactor(private_values.players(store))
        self._first_sessions = private_values.first_sessions_of_people(store)
        self._remembered: dict[str, str] = {}

    def page(self, page: str) -> str:
        """Returns a finished page without secrets. It is for text that is no part of a session, such as a world's."""
        return self._without_links(self._redactor.page(page))

    def report(self, store: Store, report: Report) -> Report:
        """Returns the report with public names, settings and examples of mistakes. The original is changed too."""
        players = {*report.all_players, *(one.player for one in report.language)}
        players.update(one.player for one in report.recovery)
        renamed: dict[str, str] = {}
        for player in players:
            public_name, settings = self.name(player.base_name), self.settings(player.settings)
            marks = player.name.removeprefix(player.base_name)
            for key, value in player.settings.items():
                marks = marks.replace(f"{key} {value}", f"{key} {settings.get(key, 'default')}")
            renamed |= {player.name: public_name + marks, player.base_name: public_name}
            player.name, player.base_name, player.settings = public_name + marks, public_name, settings
        if names := [re.escape(name) for name in sorted(renamed, key=len, reverse=True)]:
            report.notes[:] = [re.sub("|".join(names), lambda name: renamed[name[0]], note) for note in report.notes]
        for mistake in report.mistakes:
            mistake.players = Counter({self.name(name): count for name, count in mistake.players.items()})
            mistake.typical = self._example(store, mistake.typical)
        scope = report.scope
        runs, chosen = list(map(self.prose, scope.runs)), list(map(self.name, scope.players))
        return replace(report, scope=replace(scope, runs=runs, players=chosen))

    def session(self, log: Log) -> PublicSession:
        """Returns a copy of a session with nothing private in it."""
        has_turns = True
        if own_words.has_a_person(log):
            # A contact in a note is found only while it is whole, so that search comes first.
            quoting = own_words.without_own_words(replace(log, marks=self._marks(log)))
            log, has_turns = quoting or own_words.outcome_only(log), quoting is not None
        has_record = has_turns
        task_file = log.task_file and self._json(log.task_file)
        attempts = [own_words.with_calls(attempt, self._call) for attempt in log.attempts]
        copy = replace(log, attempts=attempts, task_file=task_file)
        if has_record and (task_file != log.task_file or copy.steps != log.steps):
            # The record must hold the results that its calls give, or an import would take them for another harness's.
            again = _played_again(log, copy)
            copy, has_record = again or copy, again is not None
        return PublicSession(self._with_clean_text(copy), has_record, has_turns)

    def name(self, name: str) -> str:
        """Returns a player's public name. A person is named after their first session, which says nothing of them."""
        provider, colon, model = name.partition(":")
        if provider == "human":
            return f"human:{session_id(self._first_sessions.get(name, 'anonymous'))}"
        return f"{self.prose(provider)}:{self._model(provider, model)}" if colon else self._model("", name)

    def settings(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Returns a player's public settings. Those that differ still do, so an import keeps their results apart."""
        provider, public = str(settings.get("provider")), dict[str, Any]()
        for key, value in settings.items():
            if key == "base_url":
                if not (provider in VENDORS and str(value).rstrip("/") == VENDORS[provider].base_url):
                    public[key] = placeholder("endpoint", str(value).rstrip("/"))
            elif key == "model":
                public[key] = self._model(provider, str(value))
            elif key in _PUBLIC_SETTINGS or key == "price" or not isinstance(value, str | list | dict):
                public[self.text(key)] = map_texts(value, self.prose)
            elif key not in _DROPPED_SETTINGS:
                public[self.text(key)] = placeholder("setting", json.dumps(value))
        return public

    def text(self, text: str) -> str:
        """Returns a text without keys, the players' endpoints, local paths and the links of studies."""
        if (clean := self._remembered.get(text)) is None:
            clean = self._without_links(self._redactor.text(text))
            if len(self._remembered) >= _REMEMBERED:
                self._remembered.clear()
            if len(text) <= _LONGEST_REMEMBERED:
                self._remembered[text] = clean
        return clean

    def prose(self, text: str) -> str:
        """Does what `text` does, and hides addresses, people and studies' contacts too. It could change a grade."""
        if self._of_studies:
            text = self._of_studies.sub("‹…›", text)
        if "." in text or ":" in text:
            text = " ".join(map(_without_addresses, text.split(" ")))
            text = _PERSON.sub(lambda person: self.name(person[0]), text)
        return self.text(text)

    def _without_links(self, text: str) -> str:
        return _LINK.sub(lambda word: "‹key›" if word[0] in self._links else word[0], text) if self._links else text

    def _model(self, provider: str, model: str) -> str:
        """Returns what follows the provider in a player's name, with no folder and none of a command's arguments."""
        if provider == "cmd":
            program, *arguments = [PureWindowsPath(word.strip("'\"")).name for word in model.split()] or [""]
            short = " ".join([program, *filter(_SCRIPT.fullmatch, arguments[:1])])
        elif provider == "python" or _MODEL_FILE.search(model):
            short = PureWindowsPath(model).name if re.search(r"[/\\]", model) else model
        else:
            short = model
        return self.prose(short) + ("" if short == model else f" ‹{digest(model)[:4]}›")

    def _player(self, player: Player) -> Player:
        setup = player.setup and Setup.of(self.prose(player.setup.name), map_texts(player.setup.content, self.prose))
        return Player(self.name(player.name), self.settings(player.settings), setup)

    def _call(self, call: Call) -> Call:
        return Call(self.text(call.tool), map_texts(call.args, self.text))

    def _json(self, text: str) -> str:
        content = json.loads(text)
        clean = map_texts(content, self.text)
        return text if clean == content else json.dumps(clean, ensure_ascii=False, separators=(",", ":"))

    def _with_clean_text(self, log: Log) -> Log:
        """Cleans everything that does not decide the grade."""
        provenance, verdict, player = log.provenance, log.verdict, self._player(log.player)
        if verdict:
            texts = {name: getattr(verdict, name) for name in ("missing", "extra", "explanation")}
            evidence = map_texts(verdict.evidence, self.prose)  # it may quote the final reply
            verdict = replace(verdict, evidence=evidence, **map_texts(texts, self.text))
        return replace(
            log,
            id=session_id(log.id),
            player=player,
            provenance=replace(
                provenance,
                origin=map_texts(provenance.origin, self.prose),
                run=provenance.run and self.prose(provenance.run),
                parent=provenance.parent and session_id(provenance.parent),
                window=provenance.window and self.prose(provenance.window),
            ),
            brief=self._brief(log, player),
            fingerprint=self.text(log.fingerprint),
            problem=log.problem and self.text(log.problem),
            source=None,
            error=log.error and (log.error[0], f"It stopped with the error {log.error[0]}. Its text is not published."),
            verdict=verdict,
            attempts=[self._attempt(attempt, log) for attempt in log.attempts],
            events=[replace(event, text=self.prose(event.text)) for event in log.events],
            marks=self._marks(log),
        )

    def _marks(self, log: Log) -> list[Mark]:
        return [replace(mark, text=self.prose(mark.text)) for mark in log.marks]

    def _brief(self, log: Log, public: Player) -> Brief:
        if _is_all_bancos(log) and not log.player.setup:
            return log.brief
        brief = log.brief
        if public.setup and public.setup != log.player.setup and not log.other_words:
            with suppress(BancoError):  # so that an import finds the prompt that this set-up gives
                scenario = scenario_of(log)
                brief = public.setup.apply(Brief(scenario.system, scenario.prompt, scenario.edition.schemas))
                return Brief(*map_texts([brief.system, brief.prompt, brief.tools], self.text))
        is_own = {"system": not log.player.setup, "prompt": True, "tools": not log.player.setup}
        parts = (
            map_texts(getattr(brief, part), self.text if own and part not in log.other_words else self.prose)
            for part, own in is_own.items()
        )
        return Brief(*parts)

    def _attempt(self, attempt: Attempt, log: Log) -> Attempt:
        reply = attempt.reply
        billing = {key: value for key in _BILLING if isinstance(value := (reply.raw or {}).get(key), int | float)}
        why = reply.stop_reason and self.prose(reply.stop_reason)
        return replace(
            attempt,
            actor=self._player(attempt.actor),
            reply=Reply(
                self.prose(reply.text), reply.calls, self.prose(reply.reasoning), why, reply.usage, billing or None
            ),
            error=attempt.error and "This attempt failed. The error's text is not published.",
            steps=attempt.steps if _is_all_bancos(log) else list(map(self._step, attempt.steps)),
        )

    def _step(self, step: Step) -> Step:
        answers = {name: getattr(step, name) for name in ("result", "withheld", "changes", "actual", "others")}
        return replace(step, seen=step.seen and self.prose(step.seen), **map_texts(answers, self.text))

    def _example(self, store: Store, example: Example) -> Example:
        explanation, missing, extra = example.explanation, example.missing, example.extra
        if own_words.has_a_person(stored := store.load(example.session.id)):
            verdict = self.session(stored).log.verdict
            if verdict is None:
                explanation = "The session was cut short with its goal already lost."
            elif verdict != stored.verdict:
                explanation, missing, extra = verdict.explanation, verdict.missing, verdict.extra
        session = example.session._replace(player=self._player(example.session.player))
        explanation, missing, extra = map_texts([explanation, missing, extra], self.text)
        return Example(session, explanation, missing, extra, example.is_ambiguous)


def is_own_world(world: str) -> bool:
    """Returns whether a world is not one of Banco's, so that its pictures and glosses could say anything."""
    return world not in BUILT_IN.ids


@lru_cache(maxsize=4096)
def _without_addresses(word: str) -> str:
    """Hides the addresses in a word. No address has a space, and most words recur, so few have to be searched."""
    return _ADDRESS.sub(lambda address: placeholder("address", address[0]), word)


def _is_all_bancos(log: Log) -> bool:
    """Returns whether a session's prompts and results hold only Banco's text and the player's calls."""
    return not (is_own_world(log.item.world) or log.task_file or log.imported or log.other_words)


def _played_again(original: Log, changed: Log) -> Log | None:
    """Returns the replay of a session whose calls or task file were changed, or None if its grade is not the same."""
    with suppress(BancoError):
        scenario = scenario_of(original)
        if changed.task_file != original.task_file:
            scenario = locate(*changed.item.address, changed.task_file)
            changed = replace(changed, fingerprint=scenario.fingerprint, problem=scenario.digest)
        if own_words.has_same_grade(again := own_words.played_again(changed, scenario), original):
            return again
    return None
