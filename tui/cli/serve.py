"""`banco serve`: serves a study or the demos to browsers, and prints their links."""

import asyncio
import secrets
import sys
from contextlib import suppress
from urllib.parse import quote

import click

from banco.sessions.demos.demo import demo_scenarios, name_of
from banco.sessions.store import studies
from banco.sessions.store.database import Store
from banco.tui.cli import extras, options
from banco.tui.cli.output import emit, say


@click.command()
@click.argument("study", required=False)
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="Where to listen. Default: this machine only.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=8000, help="Default: 8000; 0 is any.")
@click.option("--public-url", metavar="URL", help="The address that visitors use, when a proxy stands in front.")
@click.option("--max-connections", type=click.IntRange(1, 500), metavar="N", default=20, help="Default: 20.")
@click.option("--qr", is_flag=True, help="Also draw the link of the demos as a QR code, on standard error.")
@options.as_json
@options.common
def serve(
    study: str | None, host: str, port: int, public_url: str | None, max_connections: int, qr: bool, as_json: bool
) -> None:
    """Print one secret link for each participant of STUDY, and serve them. With no STUDY, serve the demos."""
    extras.require("serve", "textual_serve", "segno")
    import segno

    from banco.tui.web import server

    if public_url and not public_url.startswith(("http://", "https://")):
        raise click.UsageError("--public-url looks like https://example.org.")
    if qr and study:
        raise click.UsageError("--qr is for the demos: a study's links are private, so send each person their own.")
    links = {secrets.token_urlsafe(18): ["demos"]}
    by_code = {}
    if study:
        with Store(options.db(), create=False) as store:
            people, by_code = studies.participants(store, study), studies.languages(store, study)
        links = {person.link: ["study", str(store.path), study, person.code] for person in people}

    demos = [] if study else [name_of(scenario) for scenario in demo_scenarios()]
    paths = [(code, link) for link, (*_, code) in links.items()]
    paths += [(demo, f"{link}/{quote(demo, safe='')}") for link in links for demo in demos]

    def ready(bound: int) -> None:
        root = (public_url or f"http://{f'[{host}]' if ':' in host else host}:{bound}").rstrip("/")
        for code, path in paths:
            # The researcher has to send each link to someone who reads its language.
            row = {
                "code": code,
                **({"lang": by_code[code]} if "en" in by_code.values() else {}),
                "url": f"{root}/{path}",
            }
            emit(row) if as_json else click.echo("  ".join(row.values()))
        if qr:
            segno.make_qr(f"{root}/{paths[0][1]}").terminal(sys.stderr, compact=True)
            if host in server.LOOPBACK and not public_url:
                say("A phone cannot reach this address: give --host with this machine's address, or --public-url.")
        if host not in server.LOOPBACK:
            say("Other machines can connect, over plain HTTP: put an HTTPS proxy in front, and give --public-url.")
        say(f"Serving. Ctrl-C stops; {'whatever was sent is already stored' if study else 'nothing is stored'}.")

    visits = {link: [*arguments, *options.world_files()] for link, arguments in links.items()}
    languages = {link: by_code[code] for code, link in paths if code in by_code}
    site = server.Site(visits, bool(study), host, public_url, max_connections, demos, languages)
    with suppress(KeyboardInterrupt):
        asyncio.run(server.serve(site, port, ready))
