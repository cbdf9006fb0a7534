"""One self-contained HTML report on a run or on tracks, alone or against another."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench import paths
from workbench.report.page import GENERATOR
from workbench.report.subjects import SIMULATED, Subject, told_apart
from workbench.report.topics import report
from workbench.runs import Run
from workbench.tracks import Tracks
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
    animals: Any = (),
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """Write a report on a run or on tracks, as one HTML page that opens without the internet.

    Parameters
    ----------
    source : Run or Tracks
    out : path
        Where to write it.
    against : Run or Tracks, optional
        What to compare it with, on the same axes.
    names : str or list of str, optional
        What to call the source, and then the other.
    animals : id or list of ids, optional
        The animal of the source, and then of the other, to draw on its own. Unless given, or if None, it is the one
        with the most fixes, or a run's fittest elk.
    overwrite : bool, default False
        Whether to replace a file that is not an earlier report.

    Returns
    -------
    list of dict
        For each side, its name, its daily patterns, and how many animals and positions they rest on.
    """
    path = place_for_report(out, overwrite, source, against)
    sources = [source] if against is None else [source, against]
    given, chosen = [*map(str, several(names)), None, None], [*several(animals), None, None]
    subjects = [
        Subject.of(one, name).showing(animal) for one, name, animal in zip(sources, given, chosen, strict=False)
    ]
    write_atomically(path, report(told_apart(subjects)).encode())
    return [
        {"name": subject.name.removeprefix(SIMULATED), **subject.footing(other if other is not subject else None)}
        | paths.patterns(subject.daily).astype(object).where(lambda values: values.notna(), None).to_dict()
        for subject, other in zip(subjects, subjects[::-1], strict=True)
    ]
