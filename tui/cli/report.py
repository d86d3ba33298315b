"""`banco report` and `banco study report`: print the report in the chosen format."""

import re
from typing import Any

import click

from banco.envs.contract.results import Feedback, Language
from banco.sessions.reports.choosing import limited
from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.report import build
from banco.sessions.store.database import Store
from banco.sessions.store.runs import require_known
from banco.sessions.studies.findings import findings
from banco.sessions.views.report import Document
from banco.tui.cli import options
from banco.tui.cli import site as site_command
from banco.tui.cli.output import (
    complain,
    emit,
    is_terminal,
    output_width,
    painted,
    say,
    suggest,
    suggest_a_first_run,
    suggest_a_page,
)
from banco.tui.output import csv, markdown, report_text
from banco.tui.output.html import pages

_CSV_TABLES = ("environments", "overall", "feedback", "feedback_by_task", "cells", "difficulty", "ladders", "mistakes")
_CSV_PLOTS = ("language", "recovery")

_formats = options.together(
    click.option("--full", is_flag=True, help="Show every table. JSON and CSV always have everything."),
    options.formats("csv", "md", "html"),
    click.option(
        "--rows",
        type=click.Choice([*_CSV_TABLES, *_CSV_PLOTS]),
        default=_CSV_TABLES[0],
        help="Which list --format csv prints. Default: environments.",
    ),
)


@click.command()
@click.argument("selectors", metavar="[SELECTOR]...", nargs=-1)
@click.option("--player", "-p", "players", metavar="PLAYER", multiple=True, help="Only this player. Repeatable.")
@options.scope
@options.played_in
@_formats
@site_command.flags
@options.common
def report(
    selectors: tuple[str, ...],
    players: tuple[str, ...],
    runs: tuple[str, ...],
    seeds: range | None,
    levels: range | None,
    lang: Language | None,
    feedback: Feedback | None,
    site: str | None,
    title: str | None,
    intro: str | None,
    **output: Any,
) -> None:
    """Report on the stored sessions: a leaderboard, a heat map and the largest mistakes.

    A SELECTOR is a world, an environment or a task. Players are ranked on the sessions that you choose. Assisted
    sessions and debugging forks never count.

    The tables show one language at a time, and by default Italian in base and muto, if there are such sessions. Use
    --lang or --feedback to see the others.
    """
    with options.open_store() as store:
        names = [require_known(store, run) for run in runs]
        scope = limited(store, Scope(names, seeds, levels=levels, lang=lang, feedback=feedback), selectors, players)
        if (site, title, intro) != (None, None, None):
            if site and output["form"] not in ("table", "html"):
                raise click.UsageError("A site is HTML: leave out --format and --json, or --site.")
            site_command.publish(store, scope, site, title, intro)
            return
        figures = build(store, scope, full=_needs_every_figure(output))
        write(store, Document(figures, full=output["full"]), output)
    if not figures.players and figures.set_apart:
        say(f"No session in {figures.treatment.name} counts yet.")
    elif not figures.players:
        say(f"No session in {store.path} counts yet.")
        suggest_a_first_run()
    elif _is_table_for_a_person(output):
        if not output["full"]:
            say("Add --full for every table.")
        same_flags = [*scope.selectors, *(word for player in scope.players for word in ("--player", player))]
        same_flags += [word for run in runs for word in ("--run", run)]
        same_flags += [
            f"--{name}={span[0]}-{span[-1]}" for name, span in (("seeds", seeds), ("levels", levels)) if span
        ]
        same_flags += _treatment_flags(lang, feedback)
        suggest_a_page("report", "report", *same_flags, *(["--full"] if output["full"] else []))


@click.command("report")
@click.argument("name")
@options.played_in
@_formats
@options.common
def of_study(name: str, lang: Language | None, feedback: Feedback | None, **output: Any) -> None:
    """Report the people's results, drop-outs and methods, beside any model that played the same problems."""
    with options.open_store() as store:
        study_findings = findings(store, name, lang, feedback, _needs_every_figure(output))
        write(store, Document(study_findings.report, study_findings, output["full"]), output)
    if not _is_table_for_a_person(output):
        return
    if not study_findings.by_condition:
        suggest("see who has yet to play", "study", "status", name)
    elif all(player.kind in ("person", "people") for player in study_findings.report.players):
        suggest("set a script or a model beside them", "run", "--study", name, "--player", "bot:hasty")
    else:
        suggest_a_page("report", "study", "report", name, *_treatment_flags(lang, feedback))


def _treatment_flags(lang: Language | None, feedback: Feedback | None) -> list[str]:
    return [f"--{name}={value}" for name, value in (("lang", lang), ("feedback", feedback)) if value]


def _needs_every_figure(output: dict[str, Any]) -> bool:
    return bool(output["full"] or output["form"] in ("json", "csv"))


def _is_table_for_a_person(output: dict[str, Any]) -> bool:
    return is_terminal() and output["form"] == "table"


def _coloured_by_passes(cell: str) -> str:
    """Colours a cell such as 2/3 or 67%: green if every try passed, red if under half did, and otherwise yellow."""
    counts = re.fullmatch(r"(\d+)/(\d+)\??", cell.replace("%", "/100"))
    if not counts:
        return cell
    passes, tries = map(int, counts.groups())
    return painted(cell, "green" if passes == tries else "red" if 2 * passes < tries else "yellow")


def _csv_records(store: Store, document: Document, rows: str) -> list[dict[str, Any]]:
    """Returns one list of the report's JSON. Where all is in Italian base and muto, no column needs to say so."""
    records: list[dict[str, Any]] = document.to_data(store)[rows]
    if document.report.is_qualified:
        return records
    return [{name: value for name, value in record.items() if name not in ("lang", "feedback")} for record in records]


def write(store: Store, document: Document, output: dict[str, Any]) -> None:
    form, rows = output["form"], output["rows"]
    if form == "json":
        emit(document.to_data(store))
    elif form == "csv":
        click.echo(csv.spreadsheet(_csv_records(store, document, rows)).encode(), nl=False)
        if document.report.set_apart and rows in _CSV_TABLES:  # a CSV file has no place for notes
            complain(f"These rows hold only sessions in {document.report.treatment.name}: see --lang and --feedback.")
    elif form == "table":
        width = output_width() if document.full else output_width(report_text.SHORT_WIDTH)
        click.echo("\n".join(report_text.report(document, width, _coloured_by_passes)), nl=False)
    else:  # as bytes, because a file is UTF-8 whatever the locale
        content = pages.of_report(document, store) if form == "html" else "\n".join(markdown.report(document))
        click.echo(content.encode())
