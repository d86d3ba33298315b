"""`banco note`, `tag` and `reviewed`: add marks to stored sessions, or remove them."""

import click

from banco.envs.contract.errors import UsageError, nearest
from banco.sessions.core import marks
from banco.sessions.core.log import Log, Mark
from banco.sessions.core.log_json import fields_of
from banco.sessions.core.stored_text import storable
from banco.sessions.store.marks import change, set_reviewed
from banco.sessions.views import wording
from banco.tui.cli import options
from banco.tui.cli.output import emit, say

_turn = options.number("--turn", 0, "Mark this turn, in place of the whole session.")
_as_json = click.option(
    "--json", "as_json", is_flag=True, help="Afterwards, print the session's notes, tags and flags, one a line."
)


@click.command()
@click.argument("session_id", metavar="ID")
@click.argument("text", metavar="TEXT", nargs=-1, required=True)
@_turn
@click.option("--remove", is_flag=True, help="Remove the note that starts with TEXT, or has TEXT as its id.")
@_as_json
@options.common
def note(session_id: str, text: tuple[str, ...], turn: int | None, remove: bool, as_json: bool) -> None:
    """Add a note to a session, or to one of its turns. The player never sees it.

    Write -- before a TEXT that starts with a dash.
    """
    with options.open_store() as store:
        log = store.load(session_id)
        if remove:
            mark = _find_note(log, turn, " ".join(text))
            change(store, log, remove=[mark])
            store.erase()
        else:
            mark = marks.note(log, turn, " ".join(text))
            change(store, log, add=[mark])
    place = _place(log, mark.turn)
    _report(log, f"Removed from {place}: {mark.text}" if remove else f"Added a note to {place}.", as_json)


@click.command()
@click.argument("session_id", metavar="ID")
@click.argument("tags", metavar="TAG...", nargs=-1, required=True)
@_turn
@click.option(
    "--remove", is_flag=True, help="Remove the tags. Without --turn, they go from the session and all its turns."
)
@_as_json
@options.common
def tag(session_id: str, tags: tuple[str, ...], turn: int | None, remove: bool, as_json: bool) -> None:
    """Tag a session, or one of its turns. Case and a leading # are ignored, and a comma separates tags."""
    if not (names := marks.tag_names(tags)):
        raise UsageError("The tag is empty: give a word, such as `banco tag ID supplier`.")
    with options.open_store() as store:
        log = store.load(session_id)
        if remove:
            stored_tags = _marks_on(log, turn, "tag")
            change(store, log, remove=[mark for mark in stored_tags if mark.text in names])
            store.erase()
            known = sorted({mark.text for mark in stored_tags})
            for name in (name for name in names if name not in known):
                say(f"There is no tag {name!r} on {_place(log, turn)}. {nearest(name, known) if known else ''}".strip())
        else:
            change(store, log, add=[marks.new_mark(log, "tag", turn, name) for name in names])
    remaining = sorted({mark.text for mark in _marks_on(log, turn, "tag")})
    _report(log, f"Tags of {_place(log, turn)}: {', '.join(remaining) or 'none'}.", as_json)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--remove", is_flag=True, help="Make them unreviewed again.")
@_as_json
@options.common
def reviewed(ids: tuple[str, ...], remove: bool, as_json: bool) -> None:
    """Mark these sessions as reviewed."""
    with options.open_store() as store:
        logs = list({log.id: log for log in map(store.load, ids)}.values())
        with store.writing():
            for log in logs:
                set_reviewed(store, log, not remove)
    if as_json:
        for log in logs:
            _emit_marks(log)
    else:
        say(f"Marked {wording.count(len(logs), 'session')} as {'unreviewed' if remove else 'reviewed'}.")


def _marks_on(log: Log, turn: int | None, kind: str) -> list[Mark]:
    """Returns the marks of one kind on a turn or, with no turn, on the whole session."""
    marks.check_turn(log, turn)
    return [mark for mark in log.marks if mark.kind == kind and turn in (None, mark.turn)]


def _find_note(log: Log, turn: int | None, typed: str) -> Mark:
    """Returns the note with this id, this text or this start of a text. Of equal notes, it is the last."""
    start, notes = storable(typed.strip()), _marks_on(log, turn, "note")
    matches = [mark for mark in notes if start in (mark.id, mark.text.strip())]
    matches = matches or [mark for mark in notes if start and mark.text.strip().startswith(start)]
    if not matches:
        raise UsageError(f"No note on {_place(log, turn)} starts with {start[:60]!r}: `banco show` prints them.")
    if len({(mark.turn, mark.text) for mark in matches}) > 1:
        ids = ", ".join(f"{mark.id} ({f'turn {mark.turn}' if mark.turn else 'session'})" for mark in matches[:4])
        raise UsageError(f"{len(matches)} notes start with {start[:60]!r}: type more of one, or its id: {ids}.")
    return matches[-1]


def _place(log: Log, turn: int | None) -> str:
    return f"turn {turn} of {log.id}" if turn else f"session {log.id}"


def _report(log: Log, message: str, as_json: bool) -> None:
    if as_json:
        _emit_marks(log)
    else:
        say(message)


def _emit_marks(log: Log) -> None:
    for mark in log.marks:
        emit({"session": log.id, "id": mark.id, **fields_of(mark)})
