"""Explains ok, ko, base and muto on the first slide of a demo that uses each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from banco.sessions.demos.slides import Slide

BASE, MUTO = "Errors explained (base)", "Errors unexplained (muto)"
"""The titles of a route in each twin."""
MEANINGS = {
    "ok": "the world accepted the call. Accepted does not always mean correct.",
    "ko": "the call came back as an error.",
    "base": "the version of the world in which a ko says why.",
    "muto": "the mute version of the world, in which a ko gives no reason.",
}


def explained(slides: Iterable[Slide]) -> Iterator[Slide]:
    """Yields the slides, each with the meanings of the terms that no earlier slide has used."""
    unexplained = dict(MEANINGS)
    for slide in slides:
        used = _words(slide)
        yield replace(
            slide, terms={term: unexplained.pop(term) for term in MEANINGS if term in used & set(unexplained)}
        )


def _words(slide: Slide) -> set[str]:
    """Returns the words of a slide's own texts, and the answers to the calls that it shows."""
    texts = [slide.title, slide.caption, *(route.title for route in slide.routes)]
    texts += [
        "ok" if step.ok else "ko" for route in slide.routes for step in route.log.steps[route.since : route.until]
    ]
    return set(re.findall(r"\w+", " ".join(texts).lower()))
