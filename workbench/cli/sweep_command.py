"""The command for replicates, sweeps, treatments and calibration."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import workbench as wb
from workbench.cli.options import (
    as_json,
    as_rows,
    executor_options,
    is_run,
    named_scenario,
    parse_pairs,
    quiet_option,
    report,
    resumable,
    scenario_changes,
    scenario_options,
)
from workbench.cli.reading_options import option_files, reading_options, run_or_tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import require_not_input, write_atomically

PRINTED_MEASURES = ["fitness", "survivors", "displacement_mean", "displacement_cv", "returns"]
TABLES = "table", "summary", "effects", "transplants", "parameters", "fit"  # that it may write, as NAME.csv
SCENARIO_OPTIONS = "generations", "seed", "settings", "forage", "elevation", "risk"
# For each kind of job, the options that it has no use for.
CONFLICTS = {
    "--target": ("--vary", "--points", "--replicates", "--paired", "--compare"),
    "--compare": ("--vary", "--range", "--points"),
    "--range": ("--vary",),
}
REQUIRES = {"--points": "--range", "--budget": "--target"}


@click.command()
@click.argument("sources", nargs=-1, required=True)
@click.option(
    "--out", metavar="FOLDER", help="Where runs are saved as they finish. The same command goes on from them."
)
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=A,B,C",
    help="Values to try, in every combination. With decimal commas: 'NAME=0,1;0,25'.",
)
@click.option("--range", "ranges", multiple=True, metavar="NAME=LOW:HIGH[:log]", help="A range to fill or to search.")
@click.option("--points", type=int, metavar="N", help="Points that fill the ranges.  [default: 32]")
@click.option("--replicates", type=int, metavar="N", help="Runs at each point.  [default: 1, or 10 with no design]")
@click.option("--paired", is_flag=True, help="Give the n-th replicate of every point the same seed.")
@click.option(
    "--compare",
    is_flag=True,
    help="Take the first source as a baseline (if a run, with its elk), and the others as treatments.",
)
@click.option("--target", metavar="NAME|FILE", help="Calibrate to a landscape of the paper, a track file or a run.")
@click.option("--budget", type=int, metavar="N", help="Runs that a calibration may use.  [default: 120]")
@scenario_options
@executor_options
@reading_options
@quiet_option
@as_json
def sweep(sources: tuple[str, ...], out: str | None, quiet: bool, as_json: bool, **options: Any) -> None:
    """Replicate, sweep, compare or calibrate. Each of SOURCES is a preset, a STUDY.toml, or a RUN.nc's scenario.

    \b
    workbench sweep classroom --vary grass.maturing=0.1,0.25 --replicates 5 --out maturing
    workbench sweep today.toml burnt.toml --compare --out burn
    workbench sweep study.toml --range grass.usable_share=0.02:0.5:log --target collars.csv --out fit
    """
    given = {f"--{name}".replace("ranges", "range") for name, value in options.items() if _is_given(value)}
    for option in sorted(given):
        if option in REQUIRES and REQUIRES[option] not in given:
            raise WorkbenchError(f"{option} goes with {REQUIRES[option]}.")
        if clash := given.intersection(CONFLICTS.get(option, ())):
            raise WorkbenchError(f"{option} cannot go with {min(clash)}.")
    scenarios = _scenarios(sources, scenario_changes(**{name: options.pop(name) for name in SCENARIO_OPTIONS}))
    if not out:
        raise WorkbenchError("Say in which folder to save the runs, as in --out results.")
    for name in TABLES:
        require_not_input(Path(out, f"{name}.csv"), [*sources, options["target"], *option_files(options)])
    run_options = {"out": out, "progress": not quiet} | {name: options.pop(name) for name in ("workers", "scheduler")}
    if options["compare"] and is_run(sources[0]):
        run_options["population"] = sources[0]
    with resumable(out):
        heading, facts, tables = _run_experiment(scenarios, run_options, **options)
    _report(heading, {"folder": out} | facts, tables, as_json)
    if facts["failed"]:
        sys.exit(1)


def _is_given(value: Any) -> bool:
    return value is not None and value is not False and value != ()


def _scenario(source: str, changes: dict[str, Any]) -> "wb.Scenario":
    from workbench.experiments.map_cache import require_same_maps

    if not is_run(source):
        return named_scenario(source).updated(changes)
    run = wb.load_run(source)
    scenario = run.scenario.updated(changes)
    require_same_maps(run, scenario)
    return scenario


def _scenarios(sources: tuple[str, ...], changes: dict[str, Any]) -> Any:
    scenarios = [_scenario(source, changes) for source in sources]
    if len(set(sources)) < len(sources):
        raise WorkbenchError("A source is named twice. For more runs of it, use --replicates.")
    stems = [Path(source).stem for source in sources]
    names = stems if len(set(stems)) == len(stems) else sources
    return scenarios[0] if len(scenarios) == 1 else dict(zip(names, scenarios, strict=True))


def _split(text: str, separator: str) -> list[str]:
    """Split text at each separator that is outside square brackets."""
    return re.split(rf"{separator}(?![^\[]*\])", text)


def _split_values(text: str) -> list[str]:
    """Split the values of --vary at semicolons or else at commas, and refuse what look like decimal commas."""
    if ";" in text:
        return _split(text.removesuffix(";"), ";")
    parts = _split(text, ",")
    unevenly_spaced = len({part.startswith(" ") for part in parts[1:]}) > 1
    repeated = len(set(map(str.strip, parts))) < len(parts)
    if repeated or (unevenly_spaced and "." not in text) or any(re.fullmatch(r"0\d+", part) for part in parts):
        raise WorkbenchError(
            f"--vary cannot tell the values apart in {text!r}. Give each once. "
            "With decimal commas, part them by semicolons, in quotes: 'grass.maturing=0,1;0,25'."
        )
    return parts


def _parse_lists(settings: tuple[str, ...], usage: str, split: Callable[[str], list[str]]) -> dict[str, list[str]]:
    named = parse_pairs(settings, usage)
    if len(named) < len(settings):
        raise WorkbenchError(f"{usage}, once for each parameter.")
    return {name: [part.strip() for part in split(text)] for name, text in named.items()}


def _parse_values(lists: dict[str, list[str]]) -> dict[str, list[Any]]:
    from workbench.scenario.declare import from_text

    declared = wb.Scenario.declarations()
    return {name: [from_text(declared.get(name), text) for text in texts] for name, texts in lists.items()}


def _run_experiment(
    scenarios: Any,
    run_options: dict[str, Any],
    vary: tuple[str, ...],
    ranges: tuple[str, ...],
    points: int | None,
    replicates: int | None,
    paired: bool,
    compare: bool,
    target: str | None,
    budget: int | None,
    **reading: Any,
) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """Run the experiment that the options ask for, and return a heading, facts, and tables by name."""
    usage = "--range takes NAME=LOW:HIGH or NAME=LOW:HIGH:log, as in grass.maturing=0.05:0.5"
    ends = _parse_lists(ranges, usage, lambda text: _split(text, ":"))
    log = [name for name, parts in ends.items() if parts[-1] == "log"]
    parameter_ranges: Any = _parse_values({name: parts[:-1] if name in log else parts for name, parts in ends.items()})
    if replicates is None:
        replicates = 1 if vary or ranges else 10
    if target is not None:
        if not ranges or isinstance(scenarios, dict):
            raise WorkbenchError("--target takes one source, and a --range for each parameter to calibrate.")
        from workbench.experiments.paper_patterns import PAPER

        patterns_source = target if target in PAPER else run_or_tracks((target,), **reading)
        calibration = wb.experiments.calibrate(
            scenarios, parameter_ranges, patterns_source, 120 if budget is None else budget, log=log, **run_options
        )
        facts = _counts(*calibration.experiments.values()) | {"verdict": calibration.verdict, "best": calibration.best}
        tables = {"parameters": calibration.parameters.reset_index(), "fit": calibration.fit.reset_index()}
        heading = "\n".join([repr(calibration).strip("<>"), *calibration.notes])
        return heading, facts | {"notes": calibration.notes}, tables
    if compare:
        comparison = wb.experiments.compare(scenarios, None, replicates, **run_options)
        tables = {"effects": comparison.effects(), "transplants": comparison.summary()}
        return repr(comparison).strip("<>"), _counts(comparison.experiment), tables
    if ranges:
        design = wb.experiments.space_filling(parameter_ranges, 32 if points is None else points, log=log)
    else:
        usage = "--vary takes NAME=A,B,C, as in grass.maturing=0.1,0.25"
        design = _parse_values(_parse_lists(vary, usage, _split_values))
    experiment = wb.experiments.sweep(scenarios, design, replicates, paired=paired, **run_options)
    tables = {"summary": experiment.summary(), "table": experiment.table.reset_index()}
    return repr(experiment).strip("<>"), _counts(experiment), tables


def _counts(*experiments: Any) -> dict[str, Any]:
    failed = sum(len(experiment.failures) for experiment in experiments)
    return {"seed": experiments[0].seed, "runs": sum(map(len, experiments)), "failed": failed}


def _report(heading: str, facts: dict[str, Any], tables: dict[str, Any], as_json: bool) -> None:
    from workbench.tracks.writing import as_csv
    from workbench.utils.display import in_digits

    files = {name: Path(facts["folder"]).expanduser() / f"{name}.csv" for name in tables}
    for name in tables.keys() - {"table"}:  # that one is saved with the runs
        write_atomically(files[name], as_csv(tables[name]))
    if as_json:
        report(facts | as_rows(tables), as_json)
        return
    click.echo(heading)
    for name, table in tables.items():
        if "measure" in table:
            table = table[table["measure"].isin(["fitness"] if name == "transplants" else PRINTED_MEASURES)]
        if name != "table":
            click.echo(f"\n{table.to_string(index=False, max_rows=60, float_format=in_digits)}")
    click.echo(f"\nIn full: {', '.join(map(str, files.values()))}")
