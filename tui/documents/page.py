"""A report as one HTML page, with no script and nothing to fetch."""

from collections.abc import Iterator
from html import escape
from importlib.resources import files

from banco.sessions.reports.trials import Trial
from banco.tui.documents import plot, tables
from banco.tui.documents.document import Document
from banco.tui.documents.tables import Figure, Sheet
from banco.tui.wording.text import line

MAX_LISTED = 20
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_WIDTH, _HEIGHT, _MARGIN = 720, 340, 48


def page(document: Document) -> Iterator[str]:
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    title, shown, picture = escape(document.title), document.tables, plot.plot(document.report)
    yield '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{title}</title><style>{style}</style></head><body><h1>{title}</h1>"
    titles = [*(table.title for table in shown), *document.paragraphs]
    yield "<nav>" + "".join(f'<a href="#{_anchor(name)}">{name}</a>' for name in titles) + "</nav>"
    for table in shown:
        yield from _table(table, "".join(_svg(picture)) if table.title == plot.TITLE else "")
    for name, paragraphs in document.paragraphs.items():
        yield f'<h2 id="{_anchor(name)}">{name}</h2>' + "".join(f"<p>{escape(text)}</p>" for text in paragraphs)
    yield "</body></html>"


def _anchor(title: str) -> str:
    return title.lower().replace(" ", "-")


def _table(table: Sheet, figure: str = "") -> Iterator[str]:
    hint = " Click a cell for its sessions." * table.dense
    yield f'<h2 id="{_anchor(table.title)}">{table.title}</h2><p class="about">{escape(table.about)}{hint}</p>{figure}'
    yield f'<div class="scroll"><table class="names-{table.names}{" dense" * table.dense}">'
    yield "<thead><tr>" + "".join(f"<th>{escape(heading)}</th>" for heading in table.headings) + "</tr></thead><tbody>"
    details = []
    for y, row in enumerate(table.rows):
        cells = []
        for x, (cell, heading) in enumerate(zip(row, table.headings, strict=True)):
            text = escape(cell.text)
            if table.dense and x >= table.names and cell.trials:
                text = f'<a href="#cell-{y}-{x}">{text}</a>'
                details.append(_sessions(f"cell-{y}-{x}", f"{row[0].text} · {heading} · {row[1].text}", cell))
            heat = "" if cell.heat is None else f' class="heat" style="--rate:{cell.heat:.2f}"'
            cells.append(f"<td{heat}>{text}</td>")
        yield f"<tr>{''.join(cells)}</tr>"
    yield from ["</tbody></table></div>", *details]


def _sessions(anchor: str, title: str, cell: Figure) -> str:
    def item(trial: Trial) -> str:
        outcome = {1: "✓ passed", 0: "✗ failed", None: "○ ungraded"}[trial.passed]
        facts = [outcome, *[f"seed {trial.item.seed}"] * bool(trial.item.seed), *trial.labels]
        return f"<li><code>banco replay {escape(line(trial.id))}</code> {escape(line(' · '.join(facts), 300))}</li>"

    more = len(cell.trials) - MAX_LISTED
    items = "".join(map(item, cell.trials[:MAX_LISTED])) + f"<li>and {more:,} more</li>" * (more > 0)
    return f'<aside id="{anchor}"><a href="#closed">close</a><b>{escape(title)}</b><ul>{items}</ul></aside>'


def _svg(picture: plot.Plot) -> Iterator[str]:
    def x(share: float) -> str:
        return f"{_MARGIN + share * (_WIDTH - 2 * _MARGIN):.1f}"

    def y(share: float) -> str:
        return f"{_HEIGHT - 30 - share * (_HEIGHT - 46):.1f}"

    yield f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{plot.TITLE}">'
    for rate in (0, 0.25, 0.5, 0.75, 1):
        yield f'<path d="M{x(0)} {y(rate)}H{x(1)}"/><text x="20" y="{y(rate)}">{rate:.0%}</text>'
    for share, label in picture.ticks:
        yield f'<path d="M{x(share)} {y(0)}V{y(1)}"/><text x="{x(share)}" y="{_HEIGHT - 10}">{label}</text>'
    for point in picture.points:
        low, high = point.score.interval or (point.y, point.y)
        told = escape(f"{tables.name(point.score.entrant)}: {tables.percent(point.y)}, {tables.cost(point.score)}")
        yield f'<g><title>{told}</title><path d="M{x(point.x)} {y(low)}V{y(high)}"/>'
        yield f'<circle cx="{x(point.x)}" cy="{y(point.y)}" r="10"/>'
        yield f'<text x="{x(point.x)}" y="{y(point.y)}">{point.mark}</text></g>'
    yield "</svg>"
