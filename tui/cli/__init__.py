"""The `banco` command. A command's module is imported when it is called, so that `--help` answers at once."""

import click

from banco.tui.cli import options
from banco.tui.cli.group import Banco, Commands

JOBS = {
    "Play and demo": {
        "tasks": ("tasks:tasks", "List the tasks, with their levels."),
        "play": ("screens:play", "Play a task yourself, or watch a model or a bot play it."),
        "demo": ("demo:demo", "Take a guided tour of a task's trap. Needs no API key."),
    },
    "Collect a human baseline": {
        "study": ("study:study", "Create a study, let people play it, and report on it."),
        "serve": ("serve:serve", "Open a study, or the demos, to a browser."),
    },
    "Run a benchmark": {
        "run": ("run:run", "Play many tasks with no screen, and store every session."),
        "report": ("report:report", "Print the leaderboard, the heat map and the largest mistakes."),
        "compare": ("compare:compare", "Say which of two players, runs or twins is better."),
    },
    "Debug a failure": {
        "mistakes": ("mistakes:mistakes", "Group failed sessions by what went wrong."),
        "sessions": ("sessions:sessions", "List or search the stored sessions."),
        "show": ("sessions:show", "Print one session."),
        "open": ("open_and_fork:open_session", "Open a session to inspect it, continue it or try a fix."),
        "replay": ("screens:replay", "Step through two sessions side by side."),
        "fork": ("open_and_fork:fork", "Continue from a turn of a session, as a new session."),
    },
    "Mark and share sessions": {
        "note": ("marks:note", "Add a note to a session or a turn."),
        "tag": ("marks:tag", "Tag a session or a turn."),
        "reviewed": ("marks:reviewed", "Mark sessions as reviewed."),
        "export": ("export:export", "Print sessions as JSON Lines, ATIF or a page to send."),
        "import": ("importing:import_", "Add sessions from an export, another harness or a database."),
        "delete": ("delete:delete", "Delete sessions for good."),
    },
    "Bring your own agent or world": {
        "call": ("call:call", "Make a call from your own agent's shell, in its session."),
        "mcp": ("mcp:mcp", "Offer a task, or your agent's session, over MCP."),
        "grade": ("grade:grade", "Grade the sessions in a file, and store nothing."),
        "check": ("check:check", "Check that tasks and their variants are sound."),
        "regrade": ("regrade:regrade", "Grade the stored sessions again, and say what differs."),
    },
}


@click.group(
    "banco",
    cls=Banco,
    commands=Commands(JOBS),
    invoke_without_command=True,
    epilog="New here? Try `banco demo`. `banco COMMAND --help` explains a command.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@options.common
@click.version_option(package_name="banco", message="banco %(version)s")
@click.pass_context
def main(context: click.Context) -> None:
    """Play graded tool-calling tasks, in Italian or English, as a person, a model or your own agent.

    With no command, Banco opens the app. A world accepts each call (ok) or refuses it (ko). Every task has two twins:
    in base a ko explains itself, and in muto (mute) it does not.
    """
    if context.invoked_subcommand is None:
        from banco.tui.cli.launching import launch

        launch(lambda app: app.home(), instead="--help")
