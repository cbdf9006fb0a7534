"""The `workbench` command. Heavy imports wait inside the commands, so that --help is instant."""

import gc
import io
import sys
import warnings

import click

from workbench.cli.analysing import analyse, describe
from workbench.cli.evolving import evolve, scenario
from workbench.cli.replicate import replicate
from workbench.cli.serving import serve
from workbench.cli.sweep import sweep
from workbench.cli.teaching import check, lab
from workbench.errors import WorkbenchError


@click.group(
    commands=[analyse, check, describe, evolve, lab, replicate, scenario, serve, sweep],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="herbivore-workbench")
def cli() -> None:
    """Watch elk evolve their way of moving across a landscape."""


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: click.echo(f"Note: {message}", err=True)
    gc.set_threshold(20_000, 20, 20)  # importing and drawing make many objects, and little garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Windows gives redirected output a code page of few letters
    try:
        cli()
    except (WorkbenchError, OSError) as error:
        sys.exit(f"Error: {error}".replace("overwrite=True", "--overwrite"))
