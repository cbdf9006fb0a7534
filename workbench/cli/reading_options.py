"""The options by which commands read track files, and choose which fixes count."""

import csv
import dataclasses
import re
from pathlib import Path
from typing import Any

import click

import workbench as wb
from workbench.cli.options import is_run, option_group, parse_pairs
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import existing_file

# The reader's messages name its arguments as Python takes them.
FLAGS = {
    r"dayfirst=True or False": "--dayfirst or --monthfirst",
    r"dayfirst=False": "--monthfirst",
    r"dayfirst=(True)?": "--dayfirst",
    r"time_format=": "--time-format",
    r"keep_suspect=True": "--keep-suspect",
    r"columns=(?!\{)": "--column",
    r'(crs|sep|encoding|time_format)=(?=")': r"\1= ",
    r"\b(crs|timezone|sep|encoding|sheet|layer|deployments)=": r"--\1",
}
reading_options = option_group(
    click.option("--crs", metavar="CRS", help="Of a track file's x and y, as in EPSG:26911."),
    click.option("--timezone", metavar="ZONE", help="Of times that name none, as in America/Edmonton."),
    click.option("--dayfirst/--monthfirst", default=None, help="How to read a date such as 03/04/2004."),
    click.option("--time-format", metavar="FORMAT", help="How times are written, as in '%d/%m/%Y %H:%M'."),
    click.option("--sep", metavar="CHARACTER", help="A text file's separator."),
    click.option("--encoding", metavar="NAME", help="A text file's encoding, as in cp1250."),
    click.option("--column", "columns", multiple=True, metavar="ROLE=NAME", help="As in id=Collar."),
    click.option("--sheet", metavar="NAME", help="Of a workbook with several that hold positions."),
    click.option("--layer", metavar="NAME", help="Of a GeoPackage with several."),
    click.option("--deployments", metavar="FILE.csv", help="When collars were on: columns id, start and end."),
    click.option("--keep-suspect", is_flag=True, help="Keep every fix that would be set aside."),
)
screening_options = option_group(
    click.option("--restore", multiple=True, metavar="[ID=]REASON", help="Put fixes back, as in spike or YL58=all."),
    click.option(
        "--set-aside",
        multiple=True,
        metavar="[ID=]START/END",
        help="Dates in UTC, as in YL58=2004-10-01/ or /2003-04-07.",
    ),
    click.option(
        "--set-aside-area",
        multiple=True,
        metavar="[ID=]X,Y,RADIUS|FILE",
        help="A circle in the metres of the tracks' CRS, or a file of polygons.",
    ),
)


def _read_deployments(file: str) -> Any:
    import pandas as pd

    try:
        return pd.read_csv(existing_file(file), sep=None, engine="python", dtype=str, encoding="utf-8-sig")
    except (UnicodeDecodeError, csv.Error, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise WorkbenchError(f"{file} is not a UTF-8 table of id, start and end.") from error


def run_or_tracks(
    files: tuple[str, ...], columns: tuple[str, ...], deployments: str | None, **reading: Any
) -> "wb.Run | wb.Tracks":
    """Open one saved run, or read any number of track files and folders."""
    runs = [file for file in files if not Path(file).is_dir() and is_run(str(existing_file(file)))]
    if runs and len(files) > 1:
        raise WorkbenchError(f"{runs[0]} is a run, which cannot be joined to other files. To compare, use --against.")
    if runs:
        return wb.load_run(runs[0])
    if deployments:
        reading["deployments"] = _read_deployments(deployments)
    names = parse_pairs(columns, "--column takes ROLE=NAME, as in id=Collar")
    chosen = {role: name or None for role, name in names.items()}
    try:
        tracks = wb.read_tracks(files if len(files) > 1 else files[0], columns=chosen or None, **reading)
    except WorkbenchError as error:
        raise WorkbenchError(_with_flag_names(str(error))) from error
    tracks.reading = dataclasses.replace(tracks.reading, notes=tuple(map(_with_flag_names, tracks.reading.notes)))
    return tracks


def _with_flag_names(message: str) -> str:
    """Rewrite a message so that it names the command's options, not Python's arguments."""

    def column_flags(match: re.Match[str]) -> str:
        named = re.findall(r'"(\w+)": ("[^"]*"|None|\.\.\.)', match[0])
        placeholders = {"None": "", "...": "NAME"}
        return " ".join(f"--column {role}={placeholders.get(name, name)}" for role, name in named)

    for argument, flag in FLAGS.items():
        message = re.sub(argument, flag, message)
    return re.sub(r"columns=\{[^}]*\}", column_flags, message)


def _split_animal(text: str) -> tuple[str | None, str]:
    """Split [ID=]VALUE into the animal, or None for all, and the value."""
    animal, _, rest = text.rpartition("=")
    return animal.strip() or None, rest.strip()


def option_files(options: dict[str, Any]) -> list[str | None]:
    """Return what the options for reading and screening may name as files."""
    return [options["deployments"], *(_split_animal(text)[1] for text in options.get("set_aside_area", ()))]


def _parse_area(text: str) -> Any:
    if re.fullmatch(r"[-\d.e ]+(,[-\d.e ]+){2}", text):
        try:
            return tuple(float(number) for number in text.split(","))
        except ValueError as error:
            raise WorkbenchError(f"--set-aside-area takes X,Y,RADIUS or a file, not {text!r}.") from error
    from workbench.landscapes.places import read_places

    return read_places(text, "--set-aside-area")


def apply_screening(
    source: "wb.Run | wb.Tracks", restore: tuple[str, ...], set_aside: tuple[str, ...], set_aside_area: tuple[str, ...]
) -> "wb.Run | wb.Tracks":
    """Restore fixes, and then set others aside, as the options say."""
    if not isinstance(source, wb.Tracks):
        if restore or set_aside or set_aside_area:
            raise WorkbenchError("Fixes are restored and set aside in track files, and this is a run.")
        return source
    for animal, reason in map(_split_animal, restore):
        source = source.restore(None if reason == "all" else reason, animal)
    for animal, dates in map(_split_animal, set_aside):
        if dates.count("/") != 1:
            raise WorkbenchError(f"--set-aside takes START/END, as in 2004-05-01/2004-05-31, not {dates!r}.")
        start, end = (date.strip() or None for date in dates.split("/"))
        source = source.set_aside(start, end, ids=animal)
    for animal, area in map(_split_animal, set_aside_area):
        source = source.set_aside(area=_parse_area(area), ids=animal)
    return source
