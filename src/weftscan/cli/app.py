"""The `weftscan` command. Each subcommand imports its work late, so that the others start fast."""

from typing import Annotated

import typer

from weftscan import __version__
from weftscan.cli import grade, learn, models, predict, rolls, run, station, steps, study
from weftscan.cli.mistakes import reporting_mistakes
from weftscan.loading.installation import require_training_tools

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

# Those that weftscan-line can run.
LINE_COMMANDS = (predict.predict, rolls.roll, grade.grade, grade.cut, learn.learn, station.station)

for command in (run.run, study.study, *LINE_COMMANDS):
    app.command()(command)
for action in (models.models, models.promote, models.rollback, models.export):
    app.command(rich_help_panel="Registered models")(action)
for step in steps.STEPS:
    app.command(rich_help_panel="Single steps")(step)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Find defects in fabric. Start with `weftscan run FOLDER`."""
    if context.invoked_subcommand not in {command.__name__ for command in LINE_COMMANDS}:
        require_training_tools(f"`weftscan {context.invoked_subcommand}`")


def main() -> None:
    run_app(app, "weftscan")


def run_app(commands: typer.Typer, name: str) -> None:
    """Run a command line, and turn a user's mistake into one message and exit status 2."""
    with reporting_mistakes():
        commands(prog_name=name)
