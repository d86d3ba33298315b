"""`banco serve`: serves a study or the demos to browsers, and prints their links."""

import asyncio
import sys
from contextlib import suppress
from dataclasses import replace

import click

from banco.sessions.runs.open_files import raise_limit
from banco.tui.cli import extras, options
from banco.tui.cli.output import emit, say

_FILES_A_VISITOR = 6
"""A browser opens up to this many connections to one server."""


@click.command()
@click.argument("study", required=False)
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="Where to listen. Default: this machine only.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=8000,
    help="The port to listen on, or 0 for any free one. Default: 8000.",
)
@click.option("--public-url", metavar="URL", help="The address that visitors use, if the server is behind a proxy.")
@click.option(
    "--max-connections",
    type=click.IntRange(1, 10_000),
    metavar="N",
    default=1000,
    help="How many visitors may be active in any five minutes. Default: 1000.",
)
@click.option("--qr", is_flag=True, help="Also draw the demos' link, or a study's single link, as a QR code on stderr.")
@options.as_json
@options.common
def serve(
    study: str | None, host: str, port: int, public_url: str | None, max_connections: int, qr: bool, as_json: bool
) -> None:
    """Print one secret link for each participant of STUDY, and serve them. With no STUDY, serve the demos."""
    extras.require("serve", "aiohttp", "segno")
    import segno

    from banco.tui.web import guards, links, server

    public_url = _checked(public_url) if public_url else None
    with links.of_study(options.db(), study) if study else links.of_demos() as (site, printed):
        if qr and not printed[0].shared:
            raise click.UsageError("--qr is for a shared link. This study's are private: send each person their own.")

        def ready(bound: int) -> None:
            root = public_url or f"http://{f'[{host}]' if ':' in host else host}:{bound}"
            if qr:
                segno.make_qr(f"{root}/{printed[0].path}").terminal(sys.stderr, compact=True)
            # A link to every demo would scroll the QR code off the screen, and the first link lists them all.
            for link in printed[:1] if qr and not (study or as_json) else printed:
                # The researcher has to send each link to someone who reads its language.
                lang = {"lang": link.lang or "any"} if study and "en" in site.languages else {}
                row = {"code": link.code, **lang, "url": f"{root}/{link.path}"}
                emit(row) if as_json else click.echo("  ".join(row.values()))
            if qr and host in guards.LOOPBACK and not public_url:
                say("A phone cannot reach this address: give --host with this machine's address, or --public-url.")
            if host not in guards.LOOPBACK:
                say("Other machines can connect, over plain HTTP: put an HTTPS proxy in front, and give --public-url.")
            say(f"Serving. Ctrl-C stops; {'whatever was sent is already stored' if study else 'nothing is stored'}.")

        raise_limit(max_connections * _FILES_A_VISITOR)
        site = replace(site, host=host, public_url=public_url, max_visitors=max_connections)
        with suppress(KeyboardInterrupt):
            asyncio.run(server.serve(site, port, ready))


def _checked(public_url: str) -> str:
    """Returns the address as a browser would write it, with no slash at its end."""
    from yarl import URL

    with suppress(ValueError):
        url = URL(public_url.strip())
        has_more = url.user or url.query_string or url.fragment or "//" in url.path.rstrip("/")
        if url.scheme in ("http", "https") and url.host and not has_more:
            return str(url).rstrip("/")
    raise click.UsageError("--public-url looks like https://example.org or https://example.org/banco.")
