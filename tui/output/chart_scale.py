"""Works out what the terminal's and the pages' drawings of a chart share: its scale, and the look of each span."""

from banco.envs.contract.picture import Chart, Row, Span


def extent(chart: Chart) -> tuple[float, float]:
    """Returns the two ends of a scale that holds every tick, span and mark. A scale of bars includes zero."""
    points = list(chart.ticks) or [0]
    for row in chart.rows:
        points += [end for span in row.spans for end in (span.start, span.end)]
        points += [mark.at for mark in row.marks]
    low, high = min(points), max(points)
    return low, high if high > low else low + 1


def look(span: Span, row: Row) -> str:
    """Returns the status or the shade that decides how a span is drawn.

    A span takes its row's status, unless the row has other spans which show more exactly where that status applies.
    """
    if span.status != "plain":
        return span.status
    if span.shade == "closed" or row.status == "plain":
        return span.shade
    if row.status != "unread" and any(other.status == row.status for other in row.spans):
        return span.shade
    return span.shade if span.shade == "light" and row.status != "unread" else row.status
