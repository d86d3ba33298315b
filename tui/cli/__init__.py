"""The `banco` command. Modules here import only click at the top, so that `--help` answers at once."""

import click

from banco.tui.cli import check, demo, grade, mcp, options, report, run, screens, serve, stored, study, tasks, transfer
from banco.tui.cli.group import Banco


@click.group(
    "banco",
    cls=Banco,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@options.files
@click.version_option(package_name="banco", message="banco %(version)s")
@click.pass_context
def main(context: click.Context) -> None:
    """Play Italian agentic tasks, as a person or a model. With no command, opens the app."""
    if context.invoked_subcommand is None:
        screens.home()


for command in (
    *(screens.play, screens.open_session, screens.replay, screens.fork, demo.demo),
    *(tasks.tasks, run.run, report.report, grade.grade, check.check, study.study, serve.serve, mcp.mcp),
    *(stored.sessions, stored.show),
    *(transfer.export, transfer.import_, transfer.regrade, transfer.delete),
):
    main.add_command(command)
