"""The `workbench` command. Heavy imports wait inside the commands, so that --help is instant."""

import gc
import io
import sys
import warnings

import click

from workbench.cli.class_commands import check, lab
from workbench.cli.replicate_command import replicate
from workbench.cli.run_commands import evolve, scenario
from workbench.cli.serve_command import serve
from workbench.cli.sweep_command import sweep
from workbench.cli.track_commands import analyse, describe
from workbench.utils.errors import WorkbenchError


@click.group(
    commands=[analyse, check, describe, evolve, lab, replicate, scenario, serve, sweep],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="herbivore-workbench")
def cli() -> None:
    """Watch elk evolve their way of moving across a landscape."""


def main() -> None:
    """Run the command, and show warnings and any error that a user can mend as single lines."""
    warnings.showwarning = lambda message, *_, **__: click.echo(f"Note: {message}", err=True)
    gc.set_threshold(20_000, 20, 20)  # importing and drawing make many objects, and little garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Windows gives redirected output a code page of few letters
    try:
        cli()
    except (WorkbenchError, OSError) as error:
        sys.exit(f"Error: {error}".replace("overwrite=True", "--overwrite"))
