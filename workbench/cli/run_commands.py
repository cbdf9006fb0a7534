"""Commands that make scenarios and runs."""

import json
import sys
from pathlib import Path
from typing import Any

import click

import workbench as wb
from workbench.cli.options import (
    any_scenario,
    as_json,
    is_run,
    named_scenario,
    quiet_option,
    report,
    saved_run,
    scenario_changes,
    scenario_options,
)
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import require_not_input


@click.command()
@click.argument("source")
@click.option("--out", metavar="RUN.nc", help="Where the run is saved as it goes. A resumed run stays in its file.")
@scenario_options
@click.option("--population", metavar="RUN.nc", help="Start from this run's last elk, not from random ones.")
@click.option("--overwrite", is_flag=True, help="Replace what is at --out, unless it is an input or read-only.")
@quiet_option
@as_json
def evolve(
    source: str, out: str | None, population: str | None, overwrite: bool, quiet: bool, as_json: bool, **options: Any
) -> None:
    """Evolve elk. SOURCE is a preset, a STUDY.toml, or a RUN.nc to resume.

    The presets are classroom, homogeneous, patchy and foothills (a synthetic map).
    """
    changes = scenario_changes(**options)
    if is_run(source):
        if population:
            changes["--population"] = population  # to be refused by name, as any other change is
        run = saved_run(source, changes)
        out = out or source
    else:
        scenario = named_scenario(source).updated(changes)
        scenario.check()
        if not out:
            raise WorkbenchError("Say where to save the run, as in --out run.nc.")
        require_not_input(out, [source])
        run = wb.Run.start(scenario, population)
    generations_before = run.generations
    try:
        run.resume(out=out, overwrite=overwrite, progress=not quiet)
    except wb.Interrupted:
        if run.generations > generations_before:
            click.echo(f"Saved {run.generations:,} generations. To go on: workbench evolve {out}", err=True)
        else:
            click.echo("Stopped before a generation had finished.", err=True)
        sys.exit(130)
    report({"file": out} | run.summary(), as_json)


@click.command()
@click.argument("source", default="patchy")
@scenario_options
@click.option("--out", metavar="STUDY.toml", help="Write it to a new file.")
@as_json
def scenario(source: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Show every parameter, with its unit and source, as TOML. SOURCE is a preset, a STUDY.toml or a RUN.nc."""
    chosen = any_scenario(source).updated(scenario_changes(**options))
    chosen.check()
    if out and Path(out).exists():
        raise WorkbenchError(f"{out} already exists. Choose another name.")
    if out:
        chosen.save(out)
    else:
        click.echo(json.dumps(chosen.to_dict()) if as_json else chosen.to_toml().encode())
