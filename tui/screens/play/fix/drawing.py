"""Draws the parts of the fix screen: an edit as a word diff, and a row for each arm of the experiment."""

from textual.content import Content

from banco.graders.statistics.intervals import Difference
from banco.sessions.debugging.experiment import Arm
from banco.sessions.debugging.setup_draft import Draft, Part, word_diff
from banco.sessions.reports.compare import MARGIN
from banco.sessions.store.listing import Summary
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import (
    DIM,
    HEADING,
    KO,
    OK,
    WARN,
    dotted,
    fitted,
    lines,
    rate_bar,
    styled,
)
from banco.tui.output.styled.session_lines import outcome

_CONTEXT = 24
_VERDICTS = {"better": OK, "worse": KO, "same": DIM, "unclear": WARN}


def diff(draft: Draft, first: Part) -> Content:
    """Draws the changes to every edited text, starting with `first`."""
    if not draft.edited:
        return styled("Nothing is changed yet. Type above; shift+tab goes to the other texts.", DIM)
    return lines(_change(draft, part) for part in sorted(draft.edited, key=lambda part: part != first))


def _change(draft: Draft, part: Part) -> Content:
    """Draws one text's changes with git's word-diff markers, so that colour is never the only sign."""
    pieces = list(word_diff(draft.before[part].strip(), draft.texts[part].strip()))
    drawn = [styled(f"{line(part.name)}: ", HEADING)]
    for index, (change, text) in enumerate(pieces):
        if change == "kept":
            head = text[:_CONTEXT] if index else ""
            tail = text[-_CONTEXT:] if index < len(pieces) - 1 else ""
            drawn.append(styled(line(f"{head}…{tail}" if len(text) > len(head + tail) else text), DIM))
        elif change == "cut":
            drawn.append(styled(f"[-{line(text, 2_000)}-]", f"strike {KO}"))
        else:
            drawn.append(styled(f"{{+{line(text, 2_000)}+}}", f"bold {OK}"))
    return Content.assemble(*drawn)


def arm_row(name: str, played: Arm, difference: Difference | None, width: int) -> Content:
    """Draws an arm's pass rate, its difference from the unedited arm, and its cost."""
    passes, tries = played.count
    label = fitted(styled(line(name), "bold"), 13)
    if not played.sessions:
        return Content.assemble(label, ("not played yet", DIM))
    bar = rate_bar(passes, tries, 20 if width >= 110 else 0)
    rate = f" {f'{passes}/{tries}':>5} {f'{passes / tries:.0%}' if tries else '':>4}  "
    playing = sum(summary.ending is None for summary in played.sessions)
    errors = sum(summary.error_kind == "provider" for summary in played.sessions)
    rest = dotted(
        _difference(difference) if difference else "",
        styled(wording.dollars(played.cost), DIM),
        styled(wording.count(errors, "error") if errors else "", KO),
        styled(f"{playing} in play" if playing else "", DIM),
    )
    return Content.assemble(label, bar, rate, rest)


def _difference(difference: Difference) -> Content:
    value, low, high = (round(100 * share) for share in (difference.value, *difference.these_tasks))
    verdict = difference.verdict(MARGIN)
    return Content.assemble((verdict, f"bold {_VERDICTS[verdict]}"), f" {value:+} ({low:+} to {high:+})")


def continuation(summary: Summary) -> Content:
    """Draws one continuation as an option of a list."""
    return dotted(
        outcome(summary),
        wording.count(summary.turns, "turn"),
        line(", ".join(summary.labels)),
        styled(line(summary.id[:6]), DIM),
    )
