"""`banco call`: lets an agent play its session from a shell. It starts for every call, so it imports very little."""

import json
from typing import Any

import click

from banco.sessions.agents.client import Client
from banco.tui.cli import options

handle_option = click.option(
    "--session", "handle", metavar="HANDLE", help="A session's handle. Default: BANCO_SESSION."
)


class _CallCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Takes the word after --finish as its text even if it starts with a dash, as a model's list does."""
        flags = {"--", *(flag for param in self.get_params(ctx) for flag in param.opts)}
        at = args.index("--finish") if "--finish" in args else len(args)
        if at + 1 < len(args) and args[at + 1].partition("=")[0] not in flags:
            args = [*args[: at + 1], *args[at + 2 :], "--", args[at + 1]]
        return super().parse_args(ctx, args)


def _read_usage(context: click.Context, option: click.Parameter, text: str | None) -> dict[str, Any] | None:
    if text is None:
        return None
    try:
        usage = json.loads(text)
    except (ValueError, RecursionError):
        usage = None
    if not isinstance(usage, dict):
        raise click.BadParameter("""give a JSON object, such as '{"input_tokens": 900, "output_tokens": 40}'.""")
    return usage


@click.command(cls=_CallCommand)
@click.argument("words", metavar="[TOOL [JSON]]", nargs=-1)
@click.option("--finish", is_flag=True, help="End the session. A text after it is the final reply.")
@click.option(
    "--usage",
    metavar="JSON",
    callback=_read_usage,
    help="Add to the session's input_tokens, output_tokens, cache_read_tokens, cache_write_tokens or cost_usd.",
)
@click.option("--prompt", metavar="TEXT", help="Store the agent's own prompt. Reports do not pool different prompts.")
@handle_option
@options.common
def call(
    words: tuple[str, ...], finish: bool, usage: dict[str, Any] | None, prompt: str | None, handle: str | None
) -> None:
    """Call TOOL with the arguments in JSON, and print its result. An agent runs this in its own session.

    It exits with 0 for ok and ko alike. By itself it prints the rules, the request and the tools.
    """
    if finish and len(words) > 1:
        raise click.UsageError("--finish takes one text and no tool: put the final reply in quotes.")
    if len(words) > 2:
        raise click.UsageError("""A tool takes one JSON object, in quotes: banco call TOOL '{"name": 1}'.""")
    client = Client(handle)
    reports = usage is not None or prompt is not None
    if reports:
        client.report(usage, prompt)
    if finish:
        client.finish(*words)
    elif words:
        result, over = client.call(words[0], words[1] if len(words) > 1 else {})
        click.echo(json.dumps(result))
        if over:
            click.echo("The session is now over, and takes no more calls.", err=True)
    elif not reports:
        click.echo(json.dumps(client.brief()))
