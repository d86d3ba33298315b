"""Puts mistakes into words and into JSON values, for the shell, the app and the report alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from banco.graders.labels.ranking import ranked
from banco.sessions.reports.grouping import NON_STANDARD_PROMPT, describe_left_out
from banco.sessions.reports.mistakes import Mistake
from banco.sessions.reports.treatments import treatment_of
from banco.sessions.store.database import Store
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line

TITLE = "Mistakes"
ABOUT = (
    "Each failed session is in one group: with those that left the same wrong state on the same item, in either twin,"
    " and with those that fell into the same trap, or have the same label, on other seeds."
    " Where a trap leaves several states on one seed, the second commonest is its “way 2”."
)
ON_A_PAGE, LARGEST = 30, 5
"""How many mistakes a full report shows on a page or in Markdown, and how many any other report shows."""
_MAX_EXPLANATION = 600
_MAX_LISTED = 6


def where(mistake: Mistake) -> str:
    """Names the task, with its level, surprise, language, feedback and version where it has them."""
    text = wording.item(mistake.typical.session.item, seed=len(mistake.seeds) == 1)
    if mistake.conditions.other_version:
        text += f" world {line(mistake.conditions.other_version)}"
    return text + (f" [{NON_STANDARD_PROMPT}]" if mistake.conditions.other_words else "")


def cause(mistake: Mistake) -> str:
    return mistake.cause + (f" (way {mistake.way})" if mistake.way > 1 else "")


def example(mistake: Mistake) -> str:
    """Returns the typical session's explanation, with its seed if there are several. It is not yet safe to print."""
    text, seed = mistake.typical.explanation, mistake.typical.session.item.seed
    return f"{text.removesuffix('.')} (at seed {seed})." if len(mistake.seeds) > 1 else text


def explanation(mistake: Mistake) -> str:
    """Returns the `example`, with the extra and missing records if another mistake would read the same without."""
    text, typical = example(mistake), mistake.typical
    if typical.is_ambiguous:
        parts = {"Extra": typical.extra, "Missing": typical.missing}
        text += "".join(f" {name}: {'; '.join(records)}." for name, records in parts.items() if records)
    return text


def size(mistake: Mistake) -> str:
    """Words how many sessions, players and seeds have the mistake."""
    return f"{wording.count(mistake.count, 'session')}, {reach(mistake)}"


def reach(mistake: Mistake) -> str:
    """Words how many players and seeds have the mistake."""
    seeds = len(mistake.seeds)
    return wording.count(len(mistake.players), "player") + (f", {seeds:,} seeds" if seeds > 1 else "")


def sentence(mistake: Mistake) -> str:
    """Says on one line where the mistake was made, what it was, and how often."""
    return f"{where(mistake)}: {line(explanation(mistake).removesuffix('.'), _MAX_EXPLANATION)}: {size(mistake)}"


def brief(mistake: Mistake) -> str:
    """Says on one line where the mistake was made, its cause, and then what happened."""
    return f"{where(mistake)} {line(cause(mistake))}: {line(explanation(mistake), _MAX_EXPLANATION)}"


def facts(mistake: Mistake) -> dict[str, str]:
    """Words the counts of the mistake's sessions by player, by label and by twin."""
    explained = treatment_of(mistake.typical.session.item).feedback or "base"
    twins = {explained: mistake.count - mistake.in_muto, "muto": mistake.in_muto}
    return {
        "players": _tally(_commonest_first(mistake.players), wording.player),
        "labels": _tally(label_counts(mistake), line),
        "twins": ", ".join(f"{name} {count:,}" for name, count in twins.items() if count),
    }


def total(mistakes: Sequence[Mistake]) -> str:
    failed = sum(mistake.count for mistake in mistakes)
    return f"{wording.count(len(mistakes), 'distinct mistake')} in {wording.count(failed, 'failed session')}"


def left_out(reasons: Mapping[str, int]) -> str:
    return f"Left out, as in a report: {describe_left_out(reasons)}."


class Section(NamedTuple):
    """A report's section on mistakes, which shows only the largest."""

    opening: str
    shown: Sequence[Mistake]
    closing: str

    @classmethod
    def short(cls, mistakes: Sequence[Mistake], most: int = LARGEST) -> "Section":
        largest = f"The {most} largest of " if len(mistakes) > most else ""
        return cls(f"{largest}{total(mistakes)}.", mistakes[:most], "")

    @classmethod
    def of(cls, mistakes: Sequence[Mistake], most: int = ON_A_PAGE) -> "Section":
        rest = mistakes[most:]
        closing = f"Not shown: {total(rest)}. The command “banco mistakes” lists them all." if rest else ""
        return cls(f"{total(mistakes)}, largest first. {ABOUT}", mistakes[:most], closing)

    @property
    def paragraphs(self) -> list[str]:
        if not self.shown:
            return []
        paragraphs = [self.opening]
        for mistake in self.shown:
            counts = facts(mistake)
            paragraphs.append(
                f"{sentence(mistake)} ({counts['players']}). Labels: {counts['labels'] or 'none'}."
                f" Typical session: {line(mistake.typical.session.id)}."
            )
        return [*paragraphs, self.closing] if self.closing else paragraphs


def to_data(store: Store, mistake: Mistake) -> dict[str, Any]:
    """Returns a mistake as JSON values. The store gives the ids of its sessions."""
    item = mistake.typical.session.item
    return {
        "task": item.task,
        "count": mistake.count,
        "players": list(_commonest_first(mistake.players)),
        "sessions": mistake.session_ids(store),
        "explanation": explanation(mistake),
        "world": item.world,
        "level": item.level,
        "surprise": item.surprise,
        "seeds": mistake.seeds,
        "other_version": mistake.conditions.other_version,
        "other_words": mistake.conditions.other_words,
        "cause": mistake.cause,
        "labels": label_counts(mistake),
        "in_muto": mistake.in_muto,
        "typical": mistake.typical.session.id,
        **treatment_of(item)._asdict(),
    }


def _commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


def label_counts(mistake: Mistake) -> dict[str, int]:
    """Returns how many of the sessions have each label, with causes before remarks."""
    return ranked(mistake.labels)


def _tally(counts: Mapping[str, int], shown: Callable[[str], str]) -> str:
    """Lists the first few counts. A name is shortened only here, since two names may look alike once shortened."""
    parts = [f"{shown(name)} {count:,}" for name, count in counts.items()]
    more = len(parts) - _MAX_LISTED
    return ", ".join(parts[:_MAX_LISTED]) + (f" and {more:,} more" if more > 0 else "")
