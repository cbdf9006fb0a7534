"""One self-contained HTML report on a run or on tracks, alone or against another."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from workbench import paths
from workbench.report.page import GENERATOR
from workbench.report.subjects import SIMULATED, Subject, other_than, require_source, told_apart
from workbench.report.topics import report
from workbench.runs import Run
from workbench.tracks import Tracks
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.files import Kind, PathLike, place_for, write_atomically
from workbench.utils.units import several

__all__ = ["analyse"]


def _is_a_report(path: Path) -> bool:
    with path.open("rb") as file:
        return GENERATOR.encode() in file.read(300)


def place_for_report(out: PathLike, overwrite: bool = False, *sources: Run | Tracks | None) -> Path:
    """Check that a report may be written.

    Parameters
    ----------
    out : str or path
        The file to write.
    overwrite : bool, default False
        Whether it may replace a file that is not a report.
    *sources : Run, Tracks or None
        What it is a report on. Their files are never replaced.

    Returns
    -------
    pathlib.Path
        The full path.
    """
    require(out, "out", str | os.PathLike, "the path of the report")
    inputs = [file for source in sources if isinstance(source, Run) for file in source.files]
    inputs += [file for source in sources if isinstance(source, Tracks) for file in source.reading.files]
    return place_for(out, overwrite, Kind("a report", ".html", _is_a_report), inputs)


def _pair(values: Any, name: str) -> list[Any]:
    """An argument's values for the source and for the other, with None for any that is not given."""
    if isinstance(values, pd.DataFrame):  # which would pass for a list of its columns' names
        raise WorkbenchError(f"{name} must be one value or a list of two, not a table.")
    given = several(values)
    if len(given) > 2:
        raise WorkbenchError(f"{name} has {len(given)} values, but a report is on at most two sources.")
    return [*given, None, None][:2]


def _subject(source: Run | Tracks, name: Any, animal: Any) -> Subject:
    require(name, "one of names", str | None, "text to call each source by")
    subject = Subject.of(source, name)
    try:
        return subject.showing(animal)
    except WorkbenchError as error:
        raise WorkbenchError(f"animals must be ids in the tracks. {error}") from error


def _summary(subject: Subject, subjects: list[Subject]) -> dict[str, Any]:
    patterns = paths.patterns(subject.daily)
    values = patterns.astype(object).where(patterns.notna(), None).to_dict()
    return {"name": subject.name.removeprefix(SIMULATED)} | subject.coverage(other_than(subject, subjects)) | values


def analyse(
    source: Run | Tracks,
    out: PathLike,
    against: Run | Tracks | None = None,
    *,
    names: str | Sequence[str] = (),
    animals: Any = (),
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """Write a report on a run or on tracks, as one HTML page that opens without the internet.

    The report says what was read and set aside, and has tables and figures of daily patterns, spread, scales, movement
    modes, home ranges and encounters.

    Parameters
    ----------
    source : Run or Tracks
        What to analyse. Of a run, that is the survivors of its last generation.
    out : str or path
        The HTML file to write. It replaces an earlier report, but never a file that the sources were read from.
    against : Run or Tracks, optional
        What to compare the source with, on the same axes.
    names : str or list of str, optional
        What to call the source, and then the other. By default, each is named after its file or its generation.
    animals : id or list of ids, optional
        The animal of the source, and then of the other, to draw on its own. By default, or for None, it is the one with
        the most fixes, or a run's fittest elk.
    overwrite : bool, default False
        Whether to replace a file that is not an earlier report.

    Returns
    -------
    list of dict
        For the source, and then the other: its `name`, its numbers of `animals` and `daily_positions`, and the seven
        values of `wb.paths.patterns`, with None for any that is missing. A run also has the number of elk that were
        `lost`. Tracks that are compared with a run have the shares of `fixes_off_map` and `daily_positions_off_map`, if
        both have a CRS.

    Examples
    --------
    >>> walk = wb.walks.correlated(1, 3, step_length=500, interval="1D", seed=1)
    >>> (summary,) = wb.analyse(walk, "report.html", names="Simulated")
    >>> summary["name"], round(summary["displacement_mean"])
    ('Simulated', 500)
    """
    require_source(source, "source")
    sources = [source]
    if against is not None:
        require_source(against, "against")
        sources.append(against)
    path = place_for_report(out, overwrite, *sources)
    subjects = [
        _subject(*side) for side in zip(sources, _pair(names, "names"), _pair(animals, "animals"), strict=False)
    ]
    write_atomically(path, report(told_apart(subjects)).encode())
    return [_summary(subject, subjects) for subject in subjects]
