"""Draws what a room sees of a slide: its few words, and the picture of each route."""

from textual.content import Content

from banco.sessions.demos.slides import CallLine, Route, Slide
from banco.sessions.views import wording
from banco.sessions.views.safe_text import cell, line
from banco.tui.output.chart_parts import is_limit
from banco.tui.output.styled import picture
from banco.tui.output.styled.basics import ACCENT, DIM, GLOSS, KO, OK, WARN, hanging, lines, styled
from banco.tui.screens.demo.large_letters import large_letters

_TONES = {"plain": ACCENT, "warning": WARN, "bad": KO, "good": OK}
_MOST_CALLS = 4
_LEAST_PICTURE = 4  # lines; below that, the panel scrolls
_READABLE_WIDTH = 76  # columns of running text


def words(slide: Slide, width: int, large: bool) -> Content:
    """Draws the title, the caption and the meanings of new terms. With `large`, the title is in large letters."""
    title = (large and large_letters(slide.title, width)) or [slide.title]
    drawn = [styled(row, f"bold {_TONES[slide.tone]}") for row in title]
    is_just_over = width < len(slide.caption) < width * 1.3  # it would leave a word or two alone on a second line
    drawn.append(hanging(styled(slide.caption, "bold"), width * 3 // 4 if is_just_over else width, ""))
    for term, meaning in slide.terms.items():
        drawn.append(hanging(Content.assemble((f" {term} ", "bold reverse"), f" means {meaning}"), width, ""))
    return lines([*drawn, Content()] if large and len(slide.routes) < 2 else drawn)


def request(slide: Slide, width: int) -> Content:
    """Draws the request in English, and under it as the player reads it, and the names of the tools."""
    first, *others = slide.request
    texts = [styled(first, "bold"), *(styled(f"The player gets it in Italian:\n{text}", GLOSS) for text in others)]
    texts.append(Content.assemble(("Its tools: ", DIM), styled(", ".join(slide.tools), ACCENT)))
    margin = max(width - _READABLE_WIDTH, 0) // 2
    return lines(Content("\n") + hanging(text, width - margin, " " * margin) for text in texts)


def route(slide: Slide, side: Route, height: int | None, width: int) -> Content:
    """Draws a route's calls or its verdict, above a picture that fills what is left of `height`."""
    assert side.picture
    above = _above_picture(slide, side, width)
    if height is not None and _least_height(slide, side, width) < height:
        above.append(Content())
    room = None if height is None else max(height - len(above), _LEAST_PICTURE)
    other = next((one.picture for one in slide.routes if one is not side), None)
    return lines([*above, picture.draw(side.picture, width, room, large=room is not None, beside=other)])


def fit_stacked(slide: Slide, width: int, height: int) -> bool:
    """Returns whether each of the slide's routes fits whole in so many lines, so that one can go above the other."""
    return all(_least_height(slide, side, width) <= height for side in slide.routes)


def _least_height(slide: Slide, side: Route, width: int) -> int:
    """Returns the lines that a route needs. A large picture takes more than a plain one, to name its limits."""
    assert side.picture
    limits = sum(any(map(is_limit, row.marks)) for chart in side.picture.charts for row in chart.rows)
    return len(_above_picture(slide, side, width)) + len(picture.draw(side.picture, width).split()) + limits


def _above_picture(slide: Slide, side: Route, width: int) -> list[Content]:
    if slide.kind == "data":
        parts = [styled(f"Request: {text}") for text in slide.request if len(text) <= 3 * width]
    elif slide.kind == "verdicts":
        badge = f" {wording.outcome_of(side.log)} ", f"bold reverse {OK if side.passed else KO}"
        parts = [Content.assemble(badge, " ", styled(side.summary, "bold"))]
    else:
        calls = side.calls
        parts = [part for call in calls[-_MOST_CALLS:] for part in _call(call)] or [styled("No more calls.", "bold")]
        if len(calls) > _MOST_CALLS:
            parts.insert(0, styled(f"after {wording.count(len(calls) - _MOST_CALLS, 'other call')}", DIM))
        if news := f"Really: {side.summary}" if side.sums_up else side.news_in_words:
            parts.append(styled(news, f"bold {WARN}"))
    return [row for part in parts for row in hanging(part, width, "").split()]


def _call(call: CallLine) -> list[Content]:
    """Draws a call with its answer, and under it what a ko said."""
    answer = (" ✓ ok ", "bold reverse") if call.ok else (" ✗ ko ", f"bold reverse {KO}")
    values = ", ".join(cell(value, 80) for value in call.values)
    number, action = (f" call {call.number}: ", DIM), (line(call.action, 64), "bold")
    wrong = (" ◂ the mistake", f"bold {KO}") if call.wrong else ""
    made = Content.assemble(answer, number, action, " ", (values, f"bold {ACCENT}"), wrong)
    reason = styled(f"“{call.reason}”", KO) if call.reason else styled("No reason is given.", KO)
    return [made, *([] if call.ok else [reason])]
