"""The `workbench` command. Heavy imports wait inside the commands, so that --help is instant."""

import csv
import functools
import json
import sys
import tomllib
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

import workbench as wb
from workbench.errors import WorkbenchError
from workbench.files import existing_file

RUN_SUFFIXES = (".nc", ".nc4")
RASTER_SUFFIXES = (".tif", ".tiff", ".asc")
as_json = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")


def _together(*options: Callable[..., Any]) -> Callable[..., Any]:
    return lambda command: functools.reduce(lambda wrapped, option: option(wrapped), reversed(options), command)


scenario_options = _together(
    click.option("--generations", type=int, metavar="N", help="Generations in all."),
    click.option("--seed", type=int, metavar="N", help="Drawn and recorded if not given."),
    click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="As in grass.maturing=0.1."),
    click.option("--forage", metavar="FILE", help="Raster of peak forage, in g/m²."),
    click.option("--elevation", metavar="FILE", help="Raster of elevation, in metres."),
    click.option("--risk", metavar="FILE", help="Raster of predation risk."),
)
reading_options = _together(
    click.option("--crs", metavar="CRS", help="Of a track file's x and y, as in EPSG:26911."),
    click.option("--timezone", metavar="ZONE", help="Of times that name none, as in America/Edmonton."),
    click.option("--dayfirst/--monthfirst", default=None, help="How to read a date such as 03/04/2004."),
    click.option("--column", "columns", multiple=True, metavar="ROLE=NAME", help="As in id=Collar."),
    click.option("--sheet", metavar="NAME", help="Of a workbook with several that hold positions."),
    click.option("--layer", metavar="NAME", help="Of a GeoPackage with several."),
    click.option("--deployments", metavar="FILE.csv", help="When collars were on: columns id, start and end."),
    click.option("--keep-suspect", is_flag=True, help="Keep spikes that no animal could have made."),
)


def _pairs(settings: tuple[str, ...], usage: str) -> dict[str, str]:
    if wrong := [setting for setting in settings if "=" not in setting]:
        raise WorkbenchError(f"{usage}, not {wrong[0]!r}.")
    return {name.strip(): value.strip() for name, _, value in (setting.partition("=") for setting in settings)}


def _run_or_tracks(
    file: str, columns: tuple[str, ...], deployments: str | None, **reading: Any
) -> "wb.Run | wb.Tracks":
    if _is_run(str(existing_file(file))):
        return wb.load_run(file)
    if deployments:
        import pandas as pd

        try:
            reading["deployments"] = pd.read_csv(
                existing_file(deployments), sep=None, engine="python", dtype=str, encoding="utf-8-sig"
            )
        except (UnicodeDecodeError, csv.Error, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
            raise WorkbenchError(f"{deployments} is not a UTF-8 table of id, start and end.") from error
    return wb.read_tracks(file, columns=_pairs(columns, "--column takes ROLE=NAME, as in id=Collar") or None, **reading)


def _changes(generations: int | None, seed: int | None, settings: tuple[str, ...], **rasters: str) -> dict[str, Any]:
    import param

    changes, declarations = {}, wb.Scenario.declarations()
    for name, value in _pairs(settings, "--set takes NAME=VALUE, as in grass.maturing=0.1").items():
        is_text = isinstance(declarations.get(name), param.String | param.Selector)
        changes[name] = value.strip("\"'") if is_text else _value(value)
        if isinstance(declarations.get(name), param.Integer) and "." in value:
            changes[name] = value  # 1.000 may mean a thousand, so it is refused
    flags = {"evolution.generations": generations, "seed": seed} | {f"landscape.{k}": v for k, v in rasters.items()}
    return changes | {name: value for name, value in flags.items() if value is not None}


def _value(text: str) -> Any:
    """A number or a list. Anything else is left as typed, for its parameter to refuse by name."""
    try:
        return float(text) if "." in text and "[" not in text else tomllib.loads(f"value = {text}")["value"]
    except ValueError:
        return text


def _is_run(source: str) -> bool:
    import h5py

    return Path(source).suffix.lower() in RUN_SUFFIXES or h5py.is_hdf5(source)


def _scenario(source: str) -> "wb.Scenario":
    from workbench.scenario import PRESETS

    is_file = source not in PRESETS and (Path(source).suffix or Path(source).exists())
    return wb.Scenario.load(source) if is_file else wb.Scenario.preset(source)


def _saved_run(source: str, changes: dict[str, Any]) -> "wb.Run":
    generations = changes.pop("evolution.generations", None)
    if changes:
        raise WorkbenchError(
            f"A saved run keeps its scenario, so {', '.join(changes)} cannot change. "
            f"To go on with these elk in another scenario, use: workbench evolve PRESET --population {source}"
        )
    run = wb.load_run(source)
    if generations is not None:
        run.aim_for(generations)
    return run


def _report(facts: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        return click.echo(json.dumps(facts))
    for name, value in facts.items():
        lines = (
            [f"note: {note}" for note in value]
            if name == "notes"
            else [f"{name.replace('_', ' ')}: {_in_words(value)}"]
        )
        for line in lines:
            click.echo(line)


def _in_words(value: Any) -> str:
    match value:
        case dict():
            return ", ".join(f"{name} {_in_words(part)}" for name, part in value.items()) or "none"
        case list():
            return ("; " if value and isinstance(value[0], dict) else ", ").join(map(_in_words, value))
        case float():
            return f"{value:.10g}" if abs(value) >= 1e4 else f"{value:.6g}"
    return "none" if value is None else str(value)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="herbivore-workbench")
def cli() -> None:
    """Watch elk evolve their way of moving across a landscape."""


@cli.command()
@click.argument("source")
@click.option("--out", metavar="RUN.nc", help="Where the run is saved as it goes. A resumed run stays in its file.")
@scenario_options
@click.option("--population", metavar="RUN.nc", help="Start from this run's last elk, not from random ones.")
@click.option("--overwrite", is_flag=True, help="Replace whatever is at --out.")
@click.option("--quiet", is_flag=True, help="Show no progress bar.")
@as_json
def evolve(
    source: str, out: str | None, population: str | None, overwrite: bool, quiet: bool, as_json: bool, **options: Any
) -> None:
    """Evolve elk. SOURCE is a preset, a STUDY.toml, or a RUN.nc to resume.

    The presets are classroom, homogeneous, patchy and foothills (a synthetic map).
    """
    changes = _changes(**options)
    if _is_run(source):
        run, out = _saved_run(source, changes | ({"--population": population} if population else {})), out or source
    else:
        scenario = _scenario(source).updated(changes)
        scenario.check()
        if not out:
            raise WorkbenchError("Say where to save the run, as in --out run.nc.")
        run = wb.Run.start(scenario, population)
    began = run.generations
    try:
        run.resume(out=out, overwrite=overwrite, progress=not quiet)
    except wb.Interrupted:
        kept = f"Saved {run.generations:,} generations. To go on: workbench evolve {out}"
        click.echo(kept if run.generations > began else "Stopped before a generation had finished.", err=True)
        sys.exit(130)
    _report({"file": out} | run.summary(), as_json)


@cli.command()
@click.argument("source", default="classroom")
@scenario_options
@click.option("--port", type=click.IntRange(0, 65535), default=5006, show_default=True, help="0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
def serve(source: str, port: int, no_browser: bool, **options: Any) -> None:
    """Open the live view, on this computer only. SOURCE is a preset, a STUDY.toml or a RUN.nc."""
    from workbench.app.server import serve

    changes = _changes(**options)
    start = _saved_run(source, changes) if _is_run(source) else _scenario(source).updated(changes)
    serve(start, Path(source).name, port, show=not no_browser)


@cli.command()
@click.argument("source", default="patchy")
@scenario_options
@click.option("--out", metavar="STUDY.toml", help="Write it to a new file.")
@as_json
def scenario(source: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Show every parameter, with its unit and source, as TOML. SOURCE is a preset, a STUDY.toml or a RUN.nc."""
    found = (wb.load_run(source).scenario if _is_run(source) else _scenario(source)).updated(_changes(**options))
    found.check()
    if out and Path(out).exists():
        raise WorkbenchError(f"{out} already exists. Choose another name.")
    if out:
        found.save(out)
    else:
        click.echo(json.dumps(found.to_dict()) if as_json else found.to_toml().encode())


@cli.command()
@click.argument("file")
@reading_options
@as_json
def describe(file: str, as_json: bool, **reading: Any) -> None:
    """Say what is read from a run, a track file or a raster."""
    if existing_file(file).suffix.lower() in RASTER_SUFFIXES:
        from workbench.landscapes.rasters import describe_raster

        _report(describe_raster(file), as_json)
    else:
        _report(_run_or_tracks(file, **reading).summary(), as_json)


@cli.command()
@click.argument("file")
@click.option("--against", metavar="FILE", help="A run or a track file to compare it with.")
@click.option("--out", required=True, metavar="REPORT.html", help="One file, which opens without the internet.")
@reading_options
@click.option("--overwrite", is_flag=True, help="Replace --out even if it is not an earlier report.")
@as_json
def analyse(file: str, against: str | None, out: str, overwrite: bool, as_json: bool, **reading: Any) -> None:
    """Write a report on the paths in a run or a track file. The reading options apply to each track file."""
    files = [file, against] if against else [file]
    first, *second = (_run_or_tracks(one, **reading) for one in files)
    names = [Path(one).name for one in files]
    sides = wb.analyse(
        first, out, *second, names=names if len(set(names)) == len(names) else files, overwrite=overwrite
    )
    if as_json:
        return _report({"report": out, "subjects": sides}, as_json)
    for side in sides:
        _report(side, as_json)
        click.echo()
    click.echo(f"Wrote {out}")


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: click.echo(f"Note: {message}", err=True)
    try:
        cli()
    except (WorkbenchError, OSError) as error:
        sys.exit(f"Error: {error}")
