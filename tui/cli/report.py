"""`banco report` and `banco study report`: print the report in the chosen format."""

from typing import Any

import click

from banco.envs.contract.results import Feedback, Language
from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.report import build
from banco.sessions.store.database import Store
from banco.sessions.store.runs import require_known
from banco.sessions.studies.findings import findings
from banco.sessions.views.report import Document
from banco.tui.cli import options
from banco.tui.cli.output import (
    complain,
    emit,
    is_terminal,
    output_width,
    say,
    suggest,
    suggest_a_first_run,
    suggest_a_page,
)
from banco.tui.output import csv, markdown, text
from banco.tui.output.html import pages

_CSV_TABLES = ("environments", "overall", "feedback", "feedback_by_task", "cells", "difficulty", "ladders", "mistakes")
_CSV_PLOTS = ("language", "recovery")

_formats = options.together(
    click.option(
        "--format",
        "form",
        type=click.Choice(["table", "json", "csv", "md", "html"], case_sensitive=False),
        default="table",
        help="Default: table.",
    ),
    click.option("--json", "as_json", is_flag=True, help="The same as --format json."),
    click.option(
        "--rows",
        type=click.Choice([*_CSV_TABLES, *_CSV_PLOTS]),
        default=_CSV_TABLES[0],
        help="For csv. Default: environments.",
    ),
)


@click.command()
@options.scope
@options.played_in
@_formats
@options.common
def report(
    runs: tuple[str, ...],
    seeds: range | None,
    levels: range | None,
    lang: Language | None,
    feedback: Feedback | None,
    **output: Any,
) -> None:
    """Report on the stored sessions. Assisted ones and debugging forks never count.

    The tables hold one language, in base and muto or with one other feedback. Italian base and muto come first.
    """
    with Store(options.db(), create=False) as store:
        names = [require_known(store, run) for run in runs]
        figures = build(store, Scope(names, seeds, levels=levels, lang=lang, feedback=feedback))
        write(store, Document(figures), **output)
    if not figures.players and figures.set_apart:
        say(f"No session in {figures.treatment.name} counts yet.")
    elif not figures.players:
        say(f"No session in {store.path} counts yet.")
        suggest_a_first_run()
    elif _is_table_for_a_person(output):
        same_flags = [word for run in runs for word in ("--run", run)]
        same_flags += [
            f"--{name}={span[0]}-{span[-1]}" for name, span in (("seeds", seeds), ("levels", levels)) if span
        ]
        same_flags += _treatment_flags(lang, feedback)
        suggest_a_page("report", "report", *same_flags)


@click.command("report")
@click.argument("name")
@options.played_in
@_formats
@options.common
def of_study(name: str, lang: Language | None, feedback: Feedback | None, **output: Any) -> None:
    """Report the people's results, drop-outs and methods, beside any model that played the same items."""
    with Store(options.db(), create=False) as store:
        study_findings = findings(store, name, lang, feedback)
        write(store, Document(study_findings.report, study_findings), **output)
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


def _is_table_for_a_person(output: dict[str, Any]) -> bool:
    return is_terminal() and output["form"] == "table" and not output["as_json"]


def _csv_records(store: Store, document: Document, rows: str) -> list[dict[str, Any]]:
    """Returns one list of the report's JSON. Where all is in Italian base and muto, no column needs to say so."""
    records: list[dict[str, Any]] = document.to_data(store)[rows]
    if document.report.is_qualified:
        return records
    return [{name: value for name, value in record.items() if name not in ("lang", "feedback")} for record in records]


def write(store: Store, document: Document, form: str, as_json: bool, rows: str) -> None:
    if as_json or form == "json":
        emit(document.to_data(store))
    elif form == "csv":
        click.echo(csv.spreadsheet(_csv_records(store, document, rows)).encode(), nl=False)
        if document.report.set_apart and rows in _CSV_TABLES:  # a CSV file has no place for notes
            complain(f"These rows hold only sessions in {document.report.treatment.name}: see --lang and --feedback.")
    elif form == "table":
        click.echo("\n".join(text.report(document, output_width())), nl=False)
    else:  # as bytes, because a file is UTF-8 whatever the locale
        content = pages.of_report(document, store) if form == "html" else "\n".join(markdown.report(document))
        click.echo(content.encode())
