"""`banco open` and `banco fork`: continue a stored session, in the app or with no screen."""

import asyncio
from typing import Any

import click

from banco.envs.contract.errors import UsageError
from banco.sessions.core.forks import complete_turn_count
from banco.sessions.core.log import Log
from banco.sessions.core.session import Session
from banco.sessions.debugging.forking import fork_for
from banco.sessions.players.config import changes_setup, player_of, resolve, with_session_setup
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs.plan import require_unattended
from banco.sessions.runs.single import continue_session, play_alone
from banco.tui.cli import options, player_options
from banco.tui.cli.headless import Printer
from banco.tui.cli.launching import launch
from banco.tui.cli.output import say
from banco.tui.cli.where_lost import print_where_lost

_KEEPS_PROMPT, _STAYS_A_FAILURE = "keeps the prompt that it was played under", "counts as a failure, and stays one"
_player = click.option(
    "--player", "-p", metavar="PLAYER", help="Who continues the session. Default: the session's own player."
)
_as_json = click.option(
    "--json", "as_json", is_flag=True, help="Let a model or a bot continue with no screen, and print the record."
)


@click.command("open")
@click.argument("session_id", metavar="ID")
@_player
@_as_json
@player_options.settings
@options.common
def open_session(session_id: str, player: str | None, as_json: bool, **flags: Any) -> None:
    """Open session ID in the play screen.

    A session that has no grade continues from its last turn. If you give it another --setup, it continues in a fork.
    """
    named, spec = player_options.named(), None
    if player is not None or options.given(flags):
        spec = None if player is None else resolve(player, named)
        with options.open_store() as store:
            log = store.load(session_id)
        spec = player_options.configure(spec or player_of(log, named), flags)
        spec.require_no_history(len(log.turns))
        if changes_setup(log, spec):
            if log.verdict:
                raise UsageError(
                    f"Session {log.id} has its verdict: try a set-up on it with `banco fork {log.id} --at TURN`."
                )
            _play_or_open(_fork_at_end(log, spec, _KEEPS_PROMPT), spec, as_json, instead="open ID --json")
            return
        spec = with_session_setup(log, spec)
        if log.stays_a_failure:
            _play_or_open(_fork_at_end(log, spec, _STAYS_A_FAILURE), spec, as_json, instead="open ID --json")
            return
    if as_json:
        _continue(session_id, spec)
        return
    if spec:
        spec.require_ready()
    launch(lambda app: app.open_session(session_id, spec), instead="open ID --json", create=False)


@click.command()
@click.argument("session_id", metavar="ID")
@click.option("--at", type=click.IntRange(0), metavar="TURN", help="How many turns to keep.")
@click.option(
    "--where-lost", is_flag=True, help="Find the turn at which a failed session was lost. Use it in place of --at."
)
@click.option(
    "--max-requests",
    type=click.IntRange(0),
    metavar="N",
    help="The most requests that --where-lost may make. With 0, it uses only stored continuations.",
)
@_player
@click.option("--twin", is_flag=True, help="Replay the kept turns in the other twin, and continue there.")
@options.feedback_option("Replay the kept turns with this much feedback, and continue with it.")
@options.lang_option("Translate the kept calls, and continue in this language.")
@_as_json
@player_options.settings
@options.common
def fork(
    session_id: str,
    at: int | None,
    where_lost: bool,
    max_requests: int | None,
    player: str | None,
    twin: bool,
    feedback: str | None,
    lang: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Copy the first TURN turns of session ID into a new session, and continue it. The original never changes."""
    if where_lost == (at is not None):
        raise UsageError("Give either --at TURN, to fork there, or --where-lost, to search for the turn.")
    if where_lost and twin:
        raise UsageError("--where-lost searches the session's own twin: leave out --twin.")
    if where_lost and (feedback or lang):
        raise UsageError("--where-lost keeps the session's language and feedback: leave out --lang and --feedback.")
    options.refuse_together(("twin", "feedback"))
    if max_requests is not None and not where_lost:
        raise UsageError("--max-requests limits a search: add --where-lost, or leave it out.")
    named = player_options.named()
    with options.open_store() as store:
        parent = store.load(session_id)
    spec = player_options.configure(player_of(parent, named) if player is None else resolve(player, named), flags)
    if at is None:
        print_where_lost(parent, spec, max_requests, as_json)
    else:
        session = fork_for(spec, parent, at, twin, lang=lang, feedback=feedback)
        _play_or_open(session, spec, as_json, instead=f"fork ID --at {at} --json")


def _fork_at_end(log: Log, spec: PlayerSpec, why: str) -> Session:
    """Forks a session at its last turn, and says why it cannot itself go on."""
    session = fork_for(spec, log, complete_turn_count(log))
    say(f"Session {log.id} {why}: {spec.name} goes on in a fork, {session.log.id}.")
    return session


def _play_or_open(session: Session, spec: PlayerSpec, as_json: bool, instead: str) -> None:
    if as_json:
        _play(session, spec)
    else:
        launch(lambda app: app.debug_session(session, spec), instead)


def _continue(session_id: str, spec: PlayerSpec | None) -> None:
    """Plays a stored session to its end and prints its record. One that has its grade is only printed."""
    printer = Printer(as_json=True)
    with options.open_store() as store:
        log = store.load(session_id)
        if log.verdict:
            printer.ended(log)
        else:
            spec = spec or player_of(log, player_options.named())
            spec.require_no_history(len(log.turns))
            spec.require_ready()
            if log.stays_a_failure:
                _play(_fork_at_end(log, spec, _STAYS_A_FAILURE), spec)
            else:
                asyncio.run(continue_session(log, spec, store, printer))
    if printer.failed:
        raise click.exceptions.Exit(1)


def _play(session: Session, spec: PlayerSpec) -> None:
    """Stores a new session, plays it to its end and prints its record."""
    require_unattended(spec)
    printer = Printer(as_json=True)
    with options.open_store() as store:
        session.save = store.save
        store.save(session.log)
        asyncio.run(play_alone(session, spec, printer))
    if printer.failed:
        raise click.exceptions.Exit(1)
