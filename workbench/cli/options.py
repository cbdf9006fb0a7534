"""What the commands share: their options, their sources and their reports."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import click

import workbench as wb
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import existing_file

RUN_SUFFIXES = (".nc", ".nc4")
quiet_option = click.option("--quiet", is_flag=True, help="Show no progress bar.")
as_json = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")


def option_group(*options: Callable[..., Any]) -> Callable[..., Any]:
    """Combine several click options into one decorator, which lists them in this order."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


scenario_options = option_group(
    click.option("--generations", type=int, metavar="N", help="Generations in all."),
    click.option("--seed", type=int, metavar="N", help="Drawn and recorded if not given."),
    click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="As in grass.maturing=0.1."),
    click.option("--forage", metavar="FILE", help="Raster of peak forage, in g/m² unless it declares a unit."),
    click.option("--elevation", metavar="FILE", help="Raster of elevation, in metres unless it declares a unit."),
    click.option("--risk", metavar="FILE", help="Raster of predation risk."),
)
executor_options = option_group(
    click.option("--workers", type=int, metavar="N", help="Threads.  [default: one for each core]"),
    click.option("--scheduler", metavar="ADDRESS", help="Of a Dask cluster, to use in place of threads."),
)


def parse_pairs(settings: tuple[str, ...], usage: str) -> dict[str, str]:
    """Split options of the form NAME=VALUE. `usage` begins the message for one that is not."""
    values = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise WorkbenchError(f"{usage}, not {setting!r}.")
        values[name.strip()] = value.strip()
    return values


def scenario_changes(
    generations: int | None, seed: int | None, settings: tuple[str, ...], **rasters: str
) -> dict[str, Any]:
    """Turn the values of `scenario_options` into changes for `Scenario.updated`."""
    from workbench.scenario.declare import from_text

    typed = parse_pairs(settings, "--set takes NAME=VALUE, as in grass.maturing=0.1")
    changes = {name: from_text(wb.Scenario.declarations().get(name), text) for name, text in typed.items()}
    flags: dict[str, Any] = {"evolution.generations": generations, "seed": seed}
    flags |= {f"landscape.{layer}": file for layer, file in rasters.items()}
    return changes | {name: value for name, value in flags.items() if value is not None}


def is_run(source: str) -> bool:
    """Tell a saved run from a preset, a scenario or tracks. No command takes a raster in a run's place."""
    import h5py

    from workbench.landscapes.formats import is_raster

    if Path(source).is_file() and is_raster(existing_file(source)):
        raise WorkbenchError(
            f"{source} is a raster, which holds no animals. `workbench describe` says what is in it, and "
            "`workbench evolve PRESET` takes it as --forage, --elevation or --risk."
        )
    return Path(source).suffix.lower() in RUN_SUFFIXES or h5py.is_hdf5(source)


def named_scenario(source: str) -> "wb.Scenario":
    """Return the preset of this name, or load the scenario in this file."""
    from workbench.scenario import PRESETS

    is_file = source not in PRESETS and (Path(source).suffix or Path(source).exists())
    return wb.Scenario.load(source) if is_file else wb.Scenario.preset(source)


def any_scenario(source: str) -> "wb.Scenario":
    """Return the scenario of a preset, a scenario file or a saved run."""
    return wb.load_run(source).scenario if is_run(source) else named_scenario(source)


def saved_run(source: str, changes: dict[str, Any]) -> "wb.Run":
    """Load a run to go on with, and refuse any change but to its number of generations."""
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


@contextlib.contextmanager
def resumable(folder: str) -> Iterator[None]:
    """Return a context in which Ctrl-C says how to go on from the folder, and exits with status 130."""
    try:
        yield
    except wb.Interrupted:
        click.echo(f"Stopped. Finished runs are saved in {folder}, and the same command goes on from them.", err=True)
        sys.exit(130)


def as_rows(tables: Mapping[str, Any]) -> dict[str, Any]:
    """Turn each table into a list of rows for JSON, with null in place of NaN."""
    return {name: json.loads(table.to_json(orient="records", double_precision=15)) for name, table in tables.items()}


def report(facts: Mapping[str, Any], as_json: bool) -> None:
    """Print facts as JSON, or else one to a line."""
    if as_json:
        click.echo(json.dumps(facts))
        return
    for name, value in facts.items():
        if name == "notes":
            for note in value:
                click.echo(f"note: {note}")
        else:
            click.echo(f"{name.replace('_', ' ')}: {_in_words(value)}")


def _in_words(value: Any) -> str:
    match value:
        case dict():
            return ", ".join(f"{name} {_in_words(part)}" for name, part in value.items()) or "none"
        case list():
            separator = "; " if value and isinstance(value[0], dict | list) else ", "
            return separator.join(map(_in_words, value))
        case float():
            return f"{value:.10g}" if abs(value) >= 1e4 else f"{value:.6g}"
    return "none" if value is None else str(value)
