"""Writes the command reference from the program: `uv run --group dev python -m tests.commands`."""

from collections import Counter

import click

from banco.tui.cli import JOBS, main, player_options
from tests.manual import ROOT

PAGE = ROOT / "docs" / "commands.md"
OPENING = """# Commands

This page lists every command with its flags, and is generated from the program. `banco COMMAND --help` explains each
flag, and `banco` alone opens the app. The [glossary](glossary.md) explains the terms.

An ID is the id of a session, or any start of it that is unique. A SELECTOR is the id of a task or of an environment.
Flags that many commands share are explained once, under [Shared options](#shared-options) and
[Model settings](#model-settings).

Commands print data to stdout and messages to stderr, and exit with one of these statuses:

| Status | Meaning |
| --- | --- |
| 0 | The command did its job, even if the player failed a task. |
| 1 | The command could not do its job, or a session ended in a [fault](providers.md#faults-and-retries). |
| 2 | The command was used wrongly. |
| 3, 4 | `compare --check` [did not pass](reports.md#a-gate-for-ci). |"""
SHARED_BY = 3
"""An option that this many commands explain in the same words is explained once."""


def options(command):
    return [param for param in command.params if isinstance(param, click.Option)]


def leaves(group, path="banco"):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from leaves(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def spelled(option):
    return option.get_help_record(click.Context(main))[0].replace(" / ", "/")


def explained(title, listed):
    return f"## {title}\n\n" + "\n".join(f"- `{spelled(option)}`: {option.help}" for option in listed)


def reference():
    commands = dict(leaves(main))
    settings = options(player_options.settings(click.Command("settings")))[::-1]
    apart = {spelled(option) for option in (*options(main), *settings)}
    every = [option for command in commands.values() for option in options(command) if spelled(option) not in apart]
    uses = Counter((spelled(option), option.help) for option in every)
    common = [option for option in every if uses[spelled(option), option.help] >= SHARED_BY]
    shared = {spelled(option): option for option in common}

    def entry(path, command):
        context = click.Context(command)
        arguments = [param.make_metavar(context) for param in command.params if isinstance(param, click.Argument)]
        own = [option for option in options(command) if spelled(option) not in apart]
        flags = [f"`{max(option.opts, key=len) if option in common else spelled(option)}`" for option in own]
        flags += ["model settings"] * (spelled(settings[0]) in map(spelled, options(command)))
        line = f"- **`{' '.join([path, *arguments])}`** {command.get_short_help_str(200)}"
        return line + f"\\\n  {', '.join(flags)}" * bool(flags)

    def section(job, names):
        entries = [entry(path, command) for path, command in commands.items() if path.split()[1] in names]
        return f"## {job}\n\n" + "\n".join(entries)

    parts = [
        OPENING,
        *(section(job, names) for job, names in JOBS.items()),
        explained("Options of `banco` and of every command", options(main)),
        explained("Shared options", shared.values()),
        explained("Model settings", settings),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
