"""Gives every file of a site its address: a path from the site's root, which depends only on what the file is about."""

import hashlib
import re
from functools import lru_cache

from banco.tui.output.html import demos
from banco.tui.output.html.site import privacy

INDEX, REPORT, GUIDE, DOWNLOADS = "index.html", "report.html", "guide.html", "downloads.html"
WORLDS, PLAYERS = "worlds/index.html", "players/index.html"
STYLE, DEMO_SCRIPT = "style.css", "demos/keys.js"

_LONGEST = 48
_PLAIN = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_RESERVED = re.compile(r"index|con|prn|aux|nul|(?:com|lpt)\d")
"""The name of a folder's own page, and those that Windows keeps for devices."""


@lru_cache(maxsize=256)
def slug(name: str) -> str:
    """Returns a file name that every file system takes, and that no other name shares even if case is ignored.

    A plain lower-case name stays as it is. Any other is simplified, and followed by `_` and a digest of the original.
    """
    if len(name) <= _LONGEST and _PLAIN.fullmatch(name) and not _RESERVED.fullmatch(name):
        return name
    words = "-".join(re.findall(r"[a-z0-9]+", name.lower()))
    return f"{words[:_LONGEST].strip('-') or 'x'}_{_digest(name, 12)}"


def world(world_id: str) -> str:
    return f"worlds/{slug(world_id)}.html"


def task(world_id: str, task_id: str) -> str:
    # Tasks usually have capitals, so it is a lower-case id that gets the digest.
    return f"tasks/{slug(world_id)}/{slug(task_id.swapcase() if task_id.isascii() else task_id)}.html"


def player(base_name: str) -> str:
    """Returns the page of a player, given its public name."""
    return f"players/{slug(base_name)}.html"


def session(session_id: str) -> str:
    return f"sessions/{slug(privacy.session_id(session_id))}.html"


def record(session_id: str) -> str:
    return f"records/{slug(privacy.session_id(session_id))}.json"


def session_list(key: str, page: int = 1) -> str:
    return f"lists/{_digest(key, 16)}{f'-{page}' if page > 1 else ''}.html"


def demo(at: demos.Address) -> str:
    if not at.demo:
        return f"demos/{at.lang}/index.html"
    return f"demos/{at.lang}/{slug(at.demo.casefold())}/{slug(at.trap) + '-' if at.trap else ''}{at.slide}.html"


def relative(here: str, address: str) -> str:
    """Returns the link from the page at `here` to another address."""
    folder, _, name = address.rpartition("/")
    if folder == here.rpartition("/")[0]:
        return name
    return "../" * here.count("/") + address


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:length]
