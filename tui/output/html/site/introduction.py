"""Turns the author's introduction from Markdown into HTML that runs no script and fetches nothing from elsewhere."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from banco.envs.contract.errors import UsageError

MAX_BYTES = 100_000
_ON_ANOTHER_HOST = re.compile(r"(?:[a-z][a-z0-9+.-]*:)?//|https?:", re.IGNORECASE)


def read(file: Path) -> str:
    """Returns the text of an introduction."""
    try:
        with file.open("rb") as opened:
            data = opened.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UsageError(f"The introduction {file} is over {MAX_BYTES:,} bytes. Shorten it, and link to the rest.")
        text = data.decode("utf-8-sig")
        if "\0" in text:  # UTF-16 without a byte order mark
            raise UnicodeError
    except OSError as error:
        raise UsageError(f"Cannot read the introduction {file}: {error.strerror}. Name a Markdown file.") from error
    except UnicodeError:
        raise UsageError(f"The introduction {file} is not UTF-8 text. Save it as UTF-8.") from None
    return text


def as_html(markdown: str) -> str:
    """Renders an introduction, with its largest headings just under the page's title.

    Raw HTML and links that would run a script stay text, and an image on another host is replaced by its description.
    """
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    tokens = parser.parse(markdown)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    ranks = sorted({token.tag for token in headings})
    for token in headings:
        token.tag = f"h{min(ranks.index(token.tag) + 2, 6)}"
    for token in tokens:
        for child in token.children or []:
            if child.type == "image" and _ON_ANOTHER_HOST.match(str(child.attrs["src"])):
                child.type, child.content = "text", child.content or str(child.attrs["src"])
    return str(parser.renderer.render(tokens, parser.options, {}))
