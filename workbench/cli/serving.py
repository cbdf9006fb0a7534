"""The command that serves the dashboard."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.options import is_run, named_scenario, saved_run, scenario_changes, scenario_options


@click.command()
@click.argument("source", default="classroom")
@scenario_options
@click.option("--port", type=click.IntRange(0, 65535), default=5006, show_default=True, help="0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
def serve(source: str, port: int, no_browser: bool, **options: Any) -> None:
    """Open the live view, on this computer only. SOURCE is a preset, a STUDY.toml or a RUN.nc."""
    from workbench.app.server import serve

    changes = scenario_changes(**options)
    start = saved_run(source, changes) if is_run(source) else named_scenario(source).updated(changes)
    serve(start, Path(source).name, port, show=not no_browser)
