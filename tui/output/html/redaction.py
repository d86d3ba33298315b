"""Removes from a page what must not leave the machine: keys, the players' endpoints and local paths."""

import html
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from string import Template
from typing import Any

from banco.sessions.core.log import Player
from banco.sessions.core.stored_text import digest
from banco.sessions.players.endpoint import SHORTEST_SECRET
from banco.sessions.players.secret_patterns import is_random, without_tokens
from banco.sessions.players.vendors import VENDORS

_KEY = "‹key›"
_START_OF_A_KEY = 20
_SECRET_VARIABLE = re.compile(r"(?:^|_)(?:API)?(?:KEY|TOKEN|SECRET|PASSWORD|PAT)(?:_|$)", re.IGNORECASE)
# These patterns run on HTML, where quotes in text are entities and angle brackets occur only in tags.
_URL = re.compile(r"""https?://(?:\[[\w:.-]+\]|[^\s<>"'&\]),]|&amp;)+(?<![.:;])""", re.IGNORECASE)
_USERINFO = re.compile(r"""(?<=://)[^/@\s<>"']+(?=@)""")
_QUERY_SECRET = re.compile(
    r"(?<=[?;])((?:[\w-]{0,20}[_-]|api|access)?(?:key|token|secret|password|signature|sig)=)[^&]+", re.IGNORECASE
)
_NAME = r"[\w.@+~%-]+"
_PATH = re.compile(
    rf"(?<![\w/.<\\])(?:(?:file://|~)?(?=/{_NAME}/)|~(?=/)|[A-Za-z]:(?=[\\/]\w|\\\\)|\\(?=\\{_NAME}\\))"
    rf"(?:(?:/|\\\\?){_NAME}(?: [A-Z]{_NAME}(?=[/\\]))?)+(?<!\.)"
)
_FILE = re.compile(r"[\\/][^\\/]+\.[A-Za-z]\w{0,11}$")
_USUAL_ROOT = re.compile(
    r"home|Users|root|tmp|var|private|Volumes|Library|mnt|media|opt|srv|usr|etc|data|scratch|workspace|models"
)


def redact(page: str, players: Iterable[Player]) -> str:
    """Returns the page with its secrets replaced by placeholders.

    It works on the finished page, so no template can forget it. Endpoints and paths that differ stay different.
    """
    return Redactor(players).page(page)


class Redactor:
    """Hides the secrets of this machine and of some players. Make one for many texts: it reads the environment."""

    def __init__(self, players: Iterable[Player]) -> None:
        settings = [player.settings for player in players]
        self._keys = list(map(_escaped, _known_keys(settings)))
        urls = [str(one["base_url"]) for one in settings if one.get("base_url")]
        urls += [url for one in settings if one.get("provider") == "cmd" for url in _URL.findall(str(one.get("model")))]
        self._hosts = set(map(_host, urls))
        names = sorted(self._hosts | {host.rpartition(":")[0] for host in self._hosts}, key=len, reverse=True)
        # An error may name a host with no scheme. A bare word could be anything.
        self._bare_hosts = [host for host in names if "." in host or ":" in host]

    def page(self, page: str) -> str:
        """Returns HTML with its secrets replaced by placeholders."""
        for key in self._keys:
            page = page.replace(key, _KEY)
            if len(key) > _START_OF_A_KEY and (start := key[:_START_OF_A_KEY]) in page:  # a ko or a label cut it short
                page = re.sub(rf"{re.escape(start)}[\w+/=-]*", _KEY, page)
        if "://" in page:
            page = _USERINFO.sub(_KEY, _URL.sub(self._redact_url, page))
        page = without_tokens(page, _KEY)
        lowered = page.lower() if self._bare_hosts else ""
        for host in self._bare_hosts:
            if (escaped := _escaped(host)) in lowered:
                page = re.sub(rf"(?i)(?<![\w./-]){re.escape(escaped)}(?![\w-])", placeholder("endpoint", host), page)
        if "/" not in page and "\\" not in page:
            return page
        home = os.environ.get("HOME") or os.environ.get("USERPROFILE", "")
        if " " in home:  # _PATH would stop at the space, and leave half of the user's name
            page = page.replace(_escaped(home), "~")
        return _PATH.sub(_redact_path, page)

    def text(self, text: str) -> str:
        """Returns plain text with its secrets replaced by placeholders."""
        redacted = self.page(escaped := _escaped(text))
        return text if redacted == escaped else html.unescape(redacted)

    def _redact_url(self, match: re.Match[str]) -> str:
        if _host(html.unescape(match[0])) in self._hosts:
            return placeholder("endpoint", match[0])
        return _QUERY_SECRET.sub(rf"\1{_KEY}", match[0])


def _known_keys(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """Returns the secrets in this process's environment, longest first. These are hidden whatever their shape."""
    variables = {vendor.key_env for vendor in VENDORS.values()} | {
        str(player_settings.get("key_env")) for player_settings in settings
    }
    variables.update(
        name for player_settings in settings for name in Template(str(player_settings.get("headers"))).get_identifiers()
    )
    variables.update(name for name, value in os.environ.items() if _SECRET_VARIABLE.search(name) and is_random(value))
    keys = {os.environ.get(name, "").strip() for name in variables}
    return sorted((key for key in keys if len(key) >= SHORTEST_SECRET), key=len, reverse=True)


def _escaped(text: str) -> str:
    """Escapes a text as Jinja does, so that it can be found in a page."""
    return html.escape(text, quote=False).replace('"', "&#34;").replace("'", "&#39;")


def _host(url: str) -> str:
    return re.split(r"[/?#]", url.partition("://")[2], maxsplit=1)[0].rpartition("@")[2].lower()


def _redact_path(match: re.Match[str]) -> str:
    """Replaces a path with a placeholder. A file's name is kept, since it is often a model's."""
    path = match[0]
    if file := _FILE.search(path):
        return placeholder("path", path[: file.start()]) + file[0]
    return placeholder("path", path) if _is_folder(path) else path


def _is_folder(path: str) -> bool:
    """Tells a folder from other words between slashes, such as /10/2026 or /v1/models, by its first part."""
    if not path.startswith("/"):
        return True
    root = path.split("/")[1]
    return bool(_USUAL_ROOT.fullmatch(root)) or (root.strip(".") != "" and os.access(f"/{root}", os.F_OK))


def placeholder(kind: str, text: str) -> str:
    """Returns what stands for a hidden text. Its short digest keeps different texts apart."""
    return f"‹{kind} {digest(text)[:4]}›"
