"""One self-contained HTML report on a run or on tracks, alone or against another."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench import paths
from workbench.files import Kind, PathLike, place_for, write_atomically
from workbench.report.page import GENERATOR
from workbench.report.subjects import Subject
from workbench.report.topics import report
from workbench.runs import Run
from workbench.tracks import Tracks
from workbench.units import several

__all__ = ["analyse"]


def _is_a_report(path: Path) -> bool:
    with path.open("rb") as file:
        return GENERATOR.encode() in file.read(300)


def place_for_report(out: PathLike, overwrite: bool = False, *sources: Run | Tracks | None) -> Path:
    """Check that a report may be written.

    Parameters
    ----------
    out : path
    overwrite : bool, default False
        Whether it may replace a file that is not a report.
    *sources : Run, Tracks or None
        What it is a report on. Their files are never replaced.

    Returns
    -------
    pathlib.Path
    """
    inputs = [file for one in sources if isinstance(one, Run) for file in one.files]
    inputs += [file for one in sources if isinstance(one, Tracks) for file in one.reading.files]
    return place_for(out, overwrite, Kind("a report", ".html", _is_a_report), inputs)


def analyse(
    source: Run | Tracks,
    out: PathLike,
    against: Run | Tracks | None = None,
    *,
    names: str | Sequence[str] = (),
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """Write the report, replacing only an earlier one unless told. Returns each side's patterns and footing."""
    path = place_for_report(out, overwrite, source, against)
    sources = [source] if against is None else [source, against]
    subjects = [
        Subject.of(one, name) for one, name in zip(sources, [*map(str, several(names)), None, None], strict=False)
    ]
    write_atomically(path, report(subjects).encode())
    return [
        {"name": subject.name, **subject.footing(other if other is not subject else None)}
        | paths.patterns(subject.daily).astype(object).where(lambda values: values.notna(), None).to_dict()
        for subject, other in zip(subjects, subjects[::-1], strict=True)
    ]
