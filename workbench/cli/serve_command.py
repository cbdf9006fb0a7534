"""The command that serves the dashboard."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.options import is_run, named_scenario, saved_run, scenario_changes, scenario_options

CAPS = {
    "elk": "Most elk in a run.  [shared: 500]",
    "generations": "Most generations in a run.  [shared: 2,000]",
    "cells": "Most cells in a map.  [shared: 1,000,000]",
    "upload": "Largest upload, in MB.  [default: 1,000; shared: 50]",
    "visitors": "Most visitors at once.  [default: 60]",
}


def _cap_options(command: Any) -> Any:
    for name, help_text in reversed(CAPS.items()):
        command = click.option(f"--max-{name}", type=click.IntRange(1), metavar="N", help=help_text)(command)
    return command


@click.command()
@click.argument("source", default="classroom")
@scenario_options
@click.option("--port", type=click.IntRange(0, 65535), default=5006, show_default=True, help="0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option("--share", is_flag=True, help="Let anyone on your network in who has the access code that it prints.")
@click.option(
    "--host",
    "hosts",
    multiple=True,
    metavar="NAME[:PORT]",
    help="The address in the browser, through a tunnel or a proxy. Any name but localhost brings an access code.",
)
@click.option("--prefix", default="", metavar="PATH", help="The path under which a proxy shows it, as in /elk.")
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Threads that visitors share.  [default: the cores]"
)
@click.option("--folder", metavar="FOLDER", help="Where visitors' runs are kept.  [default: your application data]")
@_cap_options
def serve(
    source: str,
    port: int,
    no_browser: bool,
    share: bool,
    hosts: tuple[str, ...],
    prefix: str,
    workers: int | None,
    folder: str | None,
    **options: Any,
) -> None:
    """Open the dashboard, on this computer only unless shared. SOURCE is a preset, a STUDY.toml or a RUN.nc."""
    from workbench.app.server.serving import serve

    caps = {name: options.pop(f"max_{name}") for name in CAPS}
    changes = scenario_changes(**options)
    start = saved_run(source, changes) if is_run(source) else named_scenario(source).updated(changes)
    serve(start, Path(source).name, port, not no_browser, share, workers, folder, hosts, prefix, **caps)
