"""Admits the people who open a study's single link, and gives each a code and a place of their own.

A browser that opens the link is handed a ticket: a random text that is stored nowhere. Consenting turns the ticket into
a personal link. The same ticket always gives the same link, so a double click or a later visit takes no second code.
"""

import hashlib
import re
import secrets
from base64 import urlsafe_b64encode
from datetime import UTC, datetime, timedelta

from banco.envs.contract.results import Language
from banco.sessions.core.stored_text import now
from banco.sessions.store import places, studies
from banco.sessions.store.database import Store
from banco.sessions.studies.design import Design

CODES_PER_PLACE = 20
"""A study is full once it has issued this many codes for each place, so that joining and leaving cannot fill a disk."""


def new_ticket() -> str:
    """Returns a ticket for a browser that has none."""
    return secrets.token_hex(16)


def is_ticket(text: str) -> bool:
    """Returns whether a text from a browser has the form of a ticket."""
    return bool(re.fullmatch("[0-9a-f]{32}", text))


def links(store: Store, study: str) -> list[tuple[Language | None, str]]:
    """Returns the path of the study's single link or, for an ordinary study, nothing.

    With two languages, the link that assigns either (None) is followed by one for the readers of each.
    """
    if (secret := studies.single_link(store, study)) is None:
        return []
    languages = list(dict.fromkeys(studies.languages(store, study).values()))
    if len(languages) == 1:
        return [(None, secret)]
    return [(None, secret), *((lang, f"{secret}/{lang}") for lang in languages)]


def away_since(design: Design) -> str:
    """Returns the time after which an unfinished participant must have been active, to keep their place."""
    return (datetime.now(UTC) - timedelta(minutes=design.away_minutes)).isoformat(timespec="milliseconds")


def next_place(store: Store, design: Design, lang: Language | None = None) -> places.Place | None:
    """Returns the place for the next newcomer, in this language if one is given, or None if the study is full.

    It is the first free one, so a gap is filled before a new place is begun. That keeps the design balanced even if
    recruiting stops early.
    """
    may_replace = places.codes_issued(store, design.name) < CODES_PER_PLACE * design.participants
    free = places.free(store, design.name, away_since(design))
    return next((place for place in free if lang in (None, place.lang) and (place.unused or may_replace)), None)


def holder(store: Store, design: Design, ticket: str) -> studies.Participant | None:
    """Returns the participant who consented with this ticket, if anyone did."""
    return studies.by_link(store, _personal_link(store, design, ticket))


def join(store: Store, design: Design, ticket: str, lang: Language | None = None) -> studies.Participant | None:
    """Records a newcomer's consent and returns them with their code, or returns None if the study is full."""
    with store.writing() as connection:
        if person := holder(store, design, ticket):
            return person
        if (place := next_place(store, design, lang)) is None:
            return None
        code = places.give(connection, design.name, place.code, _personal_link(store, design, ticket), now())
        studies.consent(store, studies.participant(store, design.name, code))
        return studies.participant(store, design.name, code)


def _personal_link(store: Store, design: Design, ticket: str) -> str:
    """Returns the secret of a ticket's personal link, which has the length and the letters of any other."""
    digest = hashlib.sha256(f"{studies.single_link(store, design.name)} {ticket}".encode()).digest()
    return urlsafe_b64encode(digest[:18]).decode()
