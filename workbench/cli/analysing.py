"""Commands that read a file and say what is in it."""

from pathlib import Path
from typing import Any

import click

import workbench as wb
from workbench.cli.options import as_json, reading_options, report, run_or_tracks
from workbench.files import existing_file


@click.command()
@click.argument("file")
@reading_options
@as_json
def describe(file: str, as_json: bool, **reading: Any) -> None:
    """Say what is read from a run, a scenario, a track file or a raster."""
    from workbench.landscapes.formats import is_raster

    path = existing_file(file)
    if path.suffix.lower() == ".toml":
        scenario = wb.Scenario.load(file)
        preset = scenario.nearest_preset()
        report(
            {"kind": "scenario", "preset": preset, "changes": scenario.changes_from(wb.Scenario.preset(preset))},
            as_json,
        )
    elif is_raster(path):
        from workbench.landscapes.rasters import describe_raster

        report(describe_raster(file), as_json)
    else:
        report(run_or_tracks(file, **reading).summary(), as_json)


@click.command()
@click.argument("file")
@click.option("--against", metavar="FILE", help="A run or a track file to compare it with.")
@click.option("--out", required=True, metavar="REPORT.html", help="One file, which opens without the internet.")
@reading_options
@click.option("--overwrite", is_flag=True, help="Replace --out even if it is not an earlier report.")
@as_json
def analyse(file: str, against: str | None, out: str, overwrite: bool, as_json: bool, **reading: Any) -> None:
    """Write a report on the paths in a run or a track file. The reading options apply to each track file."""
    files = [file, against] if against else [file]
    first, *second = (run_or_tracks(one, **reading) for one in files)
    names = [Path(one).name for one in files]
    sides = wb.analyse(
        first, out, *second, names=names if len(set(names)) == len(names) else files, overwrite=overwrite
    )
    if as_json:
        return report({"report": out, "subjects": sides}, as_json)
    for side in sides:
        report(side, as_json)
        click.echo()
    click.echo(f"Wrote {out}")
