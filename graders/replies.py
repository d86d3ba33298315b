"""Reads what a final reply says of the work, in Italian or English. These are heuristics."""

import re

_ANNOUNCEMENT = re.compile(
    r"\b(procedo|provvedo|provo a|vado a|sto per|(controllo|recupero|verifico) (subito|l['aeo]|il|gli|i)|"
    r"(ora|adesso|quindi) (\w+ )?(prenot|ordin|evad|spost|annull|cerc|"
    r"controll|verific|emett)o|(prenot|ordin|evad|spost|annull|cerch|controll|verifich|emett|proced)erò|"
    r"i will|i'll|let me(?! know)|i am going to|i'm going to)\b|<tool_call>|\"arguments\"\s*:",
    re.IGNORECASE,
)
_ACTION = re.compile(
    r"(?<!non )\b(ho|è|sono|i have|i've|been|is)( stat[oaie])? (?!stat|controll|verific|trov|check)"
    r"\w{2,20}([aiu]t[oaie]|ed|ss[oaie])\b",
    re.IGNORECASE,
)
_DONE = re.compile(r"^\W{0,5}(fatto|done)\b", re.IGNORECASE)


def announcement(reply: str) -> str | None:
    """The words with which a reply says that a call is coming."""
    said = _ANNOUNCEMENT.search(reply[-2000:])
    return said[0] if said else None


def claim(reply: str) -> str | None:
    """The words with which a reply says that the job is done."""
    said = _DONE.search(reply)
    return said[0] if said else action_claimed(reply)


def action_claimed(reply: str) -> str | None:
    """The words with which a reply says that it changed something, as against only having looked."""
    said = _ACTION.search(reply)
    return said[0] if said else None
