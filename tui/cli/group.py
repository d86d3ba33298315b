"""The command groups, which load a command only when it is called and turn any expected error into one line."""

import errno
import gc
import io
import os
import sys
from collections import UserDict
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

import click

from banco.tui.cli.repeated_options import refuse_repeats


class Commands(UserDict[str, Any]):
    """Maps a command's name to the command, which is imported on first use.

    `jobs` gives, under each heading of `--help`, every command's `module:function` and its line of help.
    """

    def __init__(self, jobs: dict[str, dict[str, tuple[str, str]]]) -> None:
        super().__init__({name: entry for commands in jobs.values() for name, entry in commands.items()})
        self.jobs = jobs

    def __getitem__(self, name: str) -> click.Command:
        location, summary = self.data[name]
        command: click.Command = resolve_name(f"{__package__}.{location}")
        command.short_help = summary
        return command


class GroupedCommands(click.Group):
    """A group whose `--help` lists its commands under headings, and which suggests a name for a mistyped one."""

    commands: Commands

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        widest = max(map(len, self.commands))
        for job, commands in self.commands.jobs.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(widest), summary) for name, (_, summary) in commands.items()])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and not ctx.resilient_parsing:
            from banco.envs.contract.errors import UsageError, nearest

            group = self.commands.get("study")
            advice = nearest(args[0], self.commands, limit=2)
            if isinstance(group, GroupedCommands) and args[0] in group.commands:
                advice = f"Did you mean {group.name} {args[0]}?"
            raise UsageError(f"Unknown command {args[0][:60]!r}. {advice}")
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeats(command, click.Context(command, ctx, name), rest)
        return name, command, rest


class Banco(GroupedCommands):
    """The top-level `banco` command."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Start-up makes many objects and no garbage, and a full collection is long enough to see in a repaint.
        gc.set_threshold(50_000)
        os.environ.setdefault("TEXTUAL_FPS", "240")  # at 60, a key that follows another repaint waits two frames
        # Windows would write a pipe or a file in its ANSI code page, and agents and editors expect UTF-8.
        encoding = "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else None
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=encoding, errors="backslashreplace")  # not every locale can spell ✓
        # On Windows, click would expand *, ~ and variables in every argument, even in a note or an agent's reply.
        kwargs["windows_expand_args"] = False
        return super().main(*args, **kwargs)

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with _one_line_errors():
            return super().make_context(*args, **kwargs)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            refuse_repeats(self, ctx, args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from banco.envs.contract.errors import warnings_to

        with _one_line_errors(), warnings_to(_complain):
            return super().invoke(ctx)


def _complain(message: str) -> None:
    from banco.tui.cli.output import complain  # `--help` and `banco call` do not wait for it to load

    complain(message)


@contextmanager
def _one_line_errors() -> Iterator[None]:
    """Prints an expected error as one line, and exits with 2 for wrong usage and 1 for anything else."""
    try:
        yield
    except (click.exceptions.Exit, BrokenPipeError):
        raise  # click ends quietly on both
    except click.exceptions.NoArgsIsHelpError:
        raise  # a page of help, which one line would garble
    except (KeyboardInterrupt, Exception) as error:
        is_invalid_write = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
        if sys.platform == "win32" and is_invalid_write and not sys.stdout.isatty():
            raise BrokenPipeError(errno.EPIPE, str(error)) from error  # this is how Windows reports one
        if (explained := _message_and_status(error)) is None:
            raise  # a bug keeps its traceback
        from banco.sessions.players.secret_patterns import without_tokens

        _complain(without_tokens(explained[0], "[key]"))  # an error may quote an argument, and be kept in a CI log
        raise click.exceptions.Exit(explained[1]) from None


def _message_and_status(error: BaseException) -> tuple[str, int] | None:
    """Returns the message and the exit status for an expected error, or None for a bug."""
    from banco.envs.catalog.sources import explain
    from banco.envs.contract.errors import BancoError, UsageError

    if isinstance(error, Exception) and (world_error := explain(error)):
        return world_error, 1
    match error:
        case click.UsageError():
            command = error.ctx.command_path if error.ctx else "banco"
            message = " ".join(error.format_message().split())
            stop = "" if message.endswith((".", "?", ".)", "?)")) else "."  # some of click's messages have no full stop
            return f"{message}{stop} See `{command} --help`.", 2
        case BancoError():
            return str(error), 2 if isinstance(error, UsageError) else 1
        case KeyboardInterrupt():
            return "Interrupted. Every stored turn is safe: `banco open ID` continues a session.", 1
        case OSError():
            return f"{error.filename or 'Input or output failed'}: {error.strerror or error}.", 1
    return None
