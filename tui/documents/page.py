"""Documents as HTML. A new page extends `templates/base.html` and takes its parts from `templates/parts.html`."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from banco.sessions.playing.log import Log
from banco.sessions.store.listing import Summary
from banco.tui.documents import comparison, ladders, plot, tables
from banco.tui.documents.document import Document
from banco.tui.wording.text import line


def _facts(trial: Summary) -> str:
    facts = [{1: "✓ passed", 0: "✗ failed", None: "○ ungraded"}[trial.passed]]
    if trial.item.level:
        facts.append(f"level {trial.item.level}")
    if trial.item.seed:
        facts.append(f"seed {trial.item.seed}")
    return line(" · ".join([*facts, *trial.labels]), 300)


_TEMPLATES = Environment(
    loader=PackageLoader("banco.tui.documents"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_TEMPLATES.filters.update(line=line, facts=_facts, name=tables.name, percent=tables.percent, cost=tables.cost)


def page(document: Document) -> list[str]:
    html = _TEMPLATES.get_template("report.html").render(
        title=document.title,
        tables=document.tables,
        paragraphs=document.paragraphs,
        picture=plot.plot(document.report),
        ladders={ladders.TITLE: ladders.pictures(document.report)},
    )
    return html.split("\n")


def of_comparison(worded: comparison.Worded, failures: Sequence[Log]) -> list[str]:
    """With each flip's failed session, since whoever reads the page may have no way to replay it."""
    contrast = worded.found.contrast
    intervals = {"on these tasks": contrast.difference.these_tasks, "on tasks like them": contrast.like_these}
    html = _TEMPLATES.get_template("comparison.html").render(
        title=worded.title,
        worded=worded,
        failures=zip(worded.found.flips, failures, strict=True),
        intervals=intervals,
        reach=1.05 * max(worded.found.margin, *(abs(end) for ends in intervals.values() for end in ends)),
        setup=comparison.SETUP,
        method=comparison.METHOD,
    )
    return html.split("\n")
