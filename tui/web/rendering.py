"""Renders the served pages, and holds their style sheets and scripts.

A served page extends `templates/served.html`. It can also use the macros, filters and style sheets of the pages that
Banco writes to a file.
"""

import hashlib
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from aiohttp import web
from jinja2 import FileSystemLoader

from banco.tui.output.html import pages

LAYOUT = "served.html"
_HERE = Path(__file__).parent
_SHARED = Path(pages.__file__).with_name("templates")
_CONTENT_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

TEMPLATES = pages.TEMPLATES.overlay(loader=FileSystemLoader([_HERE / "templates", _SHARED]), auto_reload=False)


class StaticFile(NamedTuple):
    content: bytes
    content_type: str
    version: str
    """A digest of the content. It is part of the file's address, so a browser may keep the file for good."""


@cache
def static_files() -> dict[str, StaticFile]:
    """Returns every static file by its name. They are read once, so no request ever names a path on the disk."""
    found = {}
    for file in (*_SHARED.iterdir(), *(_HERE / "static").iterdir()):
        if content_type := _CONTENT_TYPES.get(file.suffix):
            content = file.read_bytes()
            found[file.name] = StaticFile(content, content_type, hashlib.sha256(content).hexdigest()[:10])
    return found


def page(template: str, root: str, status: int, values: Mapping[str, Any]) -> web.Response:
    """Renders a template as a response. `root` is the path of the site behind a proxy."""
    text = TEMPLATES.get_template(template).render(values, static=partial(_static_url, root))
    return web.Response(status=status, body=text.encode("utf-8", "replace"), content_type="text/html", charset="utf-8")


def _static_url(root: str, name: str) -> str:
    return f"{root}/static/{name}?v={static_files()[name].version}"
