"""`banco compare`: sets one player, run or twin against another, and serves as a gate for CI."""

import click

from banco.sessions.reports import compare as comparing
from banco.sessions.store.database import Store
from banco.sessions.views import comparison
from banco.tui.cli import options
from banco.tui.cli.output import complain, emit, is_terminal, output_width, say, suggest_a_page
from banco.tui.output import markdown, text


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--margin",
    metavar="POINTS",
    type=float,
    default=comparing.MARGIN * 100,
    help=f"The difference, in percentage points, that is too small to matter. Default: {comparing.MARGIN * 100:g}.",
)
@click.option(
    "--check",
    is_flag=True,
    help="Exit with 0 if B is shown to be no worse than A, within the margin. If not, exit with 3 if B is worse, and"
    " with 4 if that is unclear or B lacks some of A's problems.",
)
@options.formats("md", "html")
@options.common
def compare(a: str, b: str, margin: float, check: bool, form: str) -> None:
    """Compare B against A, on the problems that both played.

    Each is a player, a run, PLAYER@RUN or people:STUDY, and may end in a language (:it, :en), a feedback (:full
    or :base, :cause, :code, :none or :muto) or both. Where a player and a run share a name, write
    player:NAME or run:NAME.
    """
    with options.open_store() as store:
        result = comparing.compare(store, a, b, margin / 100)
        worded = comparison.ComparisonView(result)
        html = _page(worded, store) if form == "html" else ""
    if form == "json":
        emit(comparing.to_data(result))
    elif form == "table":
        click.echo("\n".join(text.comparison(worded, output_width())))
        if is_terminal() and not check:  # the tables may have scrolled the verdict away
            say(worded.headline)
            same_flags = [] if margin == comparing.MARGIN * 100 else [f"--margin={margin:g}"]
            suggest_a_page("comparison", "compare", a, b, *same_flags)
    elif form == "md":  # as bytes, because a file is UTF-8 whatever the locale
        click.echo("\n".join(markdown.comparison(worded)).encode())
    else:
        click.echo(html.encode())
    if check:
        for warning in worded.warnings:
            complain(warning)
        if result.status:
            complain(f"{worded.headline}. {worded.reading[-1]}")
        raise click.exceptions.Exit(result.status)


def _page(worded: comparison.ComparisonView, store: Store) -> str:
    from banco.tui.output.html.pages import of_comparison  # no other format waits for Jinja

    return of_comparison(worded, store)
