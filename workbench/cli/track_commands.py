"""Commands that read a file and say what is in it."""

from pathlib import Path
from typing import Any

import click

import workbench as wb
from workbench.cli.options import as_json, report
from workbench.cli.reading_options import (
    apply_screening,
    option_files,
    reading_options,
    run_or_tracks,
    screening_options,
)
from workbench.utils.files import existing_file, require_not_input


def _read_and_screen(files: tuple[str, ...], options: dict[str, Any]) -> "wb.Run | wb.Tracks":
    """Read and screen files. The options for screening are taken out of `options`, which leaves those for reading."""
    screening = {name: options.pop(name) for name in ("restore", "set_aside", "set_aside_area")}
    return apply_screening(run_or_tracks(files, **options), **screening)


@click.command()
@click.argument("files", nargs=-1, required=True)
@reading_options
@screening_options
@as_json
def describe(files: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Say what is read from a run, a scenario, a raster, or track files or a folder of them."""
    from workbench.landscapes.formats import is_raster

    file = files[0]
    path = existing_file(file) if len(files) == 1 and not Path(file).is_dir() else None
    if path and path.suffix.lower() == ".toml":
        scenario = wb.Scenario.load(file)
        preset = scenario.nearest_preset()
        report(
            {"kind": "scenario", "preset": preset, "changes": scenario.changes_from(wb.Scenario.preset(preset))},
            as_json,
        )
    elif path and is_raster(path):
        from workbench.landscapes.rasters import describe_raster

        report(describe_raster(file), as_json)
    else:
        report(_read_and_screen(files, options).summary(), as_json)


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--against", metavar="FILE", help="A run or a track file to compare it with.")
@click.option("--out", required=True, metavar="REPORT.html", help="One file, which opens without the internet.")
@reading_options
@screening_options
@click.option("--overwrite", is_flag=True, help="Replace --out even if it is not an earlier report.")
@as_json
def analyse(
    files: tuple[str, ...], against: str | None, out: str, overwrite: bool, as_json: bool, **options: Any
) -> None:
    """Write a report on the paths in a run, or in track files or a folder of them.

    The options for reading also apply to --against. Those that restore fixes and set them aside do not.
    """
    require_not_input(out, [*files, against, *option_files(options)])
    first = _read_and_screen(files, options)
    second = run_or_tracks((against,), **options) if against else None
    names = [Path(files[0]).resolve().name if len(files) == 1 else f"{len(files)} files"]
    if against and Path(against).name == names[0]:
        names = [files[0], against]  # only their folders tell them apart
    elif against:
        names.append(Path(against).name)
    summaries = wb.analyse(first, out, second, names=names, overwrite=overwrite)
    if as_json:
        report({"report": out, "subjects": summaries}, as_json)
        return
    for summary in summaries:
        report(summary, as_json)
        click.echo()
    click.echo(f"Wrote {out}")
