"""The notices that the page shows when the app is not running. `saved` or `unsaved` follows, if the app said which."""

from collections.abc import Sequence
from typing import Any

from banco.envs.contract.results import Language
from banco.sessions.studies.texts import Texts

DEMOS = {
    "language": "en",
    "title": "Banco demos",
    "notices": {
        "loading": "One moment…",
        "lost": "The connection is lost. This page keeps trying.",
        "left": "You have left the demos.",
        "replaced": "The demos are now open in another tab.",
        "crashed": "Something went wrong, and it was not your doing.",
        "full": "Too many people are connected just now. Keep this page open: it lets you in when there is room.",
        "unknown": "This link is not valid. Check that you copied all of it, or ask for a new one.",
    },
    "saved": "",
    "unsaved": "Nothing that you do here is saved.",
    "again": "Open the demos",
}


def of_study(languages: Sequence[Language]) -> dict[str, Any]:
    """Returns a study's notices. There are several languages when a wrong link does not tell whose it is."""
    first, *others = map(Texts, languages)
    unknown = " / ".join(texts.notices["unknown"] for texts in (first, *others))
    notices = {**first.notices, "unknown": unknown}
    return {"language": first.lang, "title": first.titles["study"], "notices": notices, **first.page}
