"""Reading a visitor's collar files together, so that no file spoils the others or inherits their settings."""

import contextlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from workbench.io import FixTable, read_fixes
from workbench.io.sources import from_file
from workbench.tracks import Tracks, read_tracks
from workbench.utils.errors import WorkbenchError

MOST_EXPLAINED = 3  # files that were left out


@dataclass
class CollarFiles:
    """What came of reading some files.

    Attributes
    ----------
    tracks : Tracks or None
        Of the files that could be read.
    read : list of Path
        Those files.
    refused : dict
        For each file that could not be read, why.
    waiting : list of Path
        Files that are left out until the visitor says that the settings suit them too.
    headings : list of str
        The files' columns, as far as they are known.
    """

    tracks: Tracks | None = None
    read: list[Path] = field(default_factory=list)
    refused: dict[Path, str] = field(default_factory=dict)
    waiting: list[Path] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)

    def problems(self) -> list[str]:
        """Say why each file was left out."""
        reasons = list(dict.fromkeys(self.refused.values()))
        sentences = reasons[:MOST_EXPLAINED]
        if len(reasons) > MOST_EXPLAINED:
            sentences.append(f"{len(reasons) - MOST_EXPLAINED:,} more could not be read either.")
        if self.waiting:
            sentences.append(
                f"Not read yet: {', '.join(path.name for path in self.waiting)}. All files are read with the same "
                "settings, and these were chosen for an earlier one. Press “Use the same settings” if they suit, or "
                "else remove the earlier files."
            )
        if sentences and self.read:
            sentences.append(f"What is shown is of the other file{'s' * (len(self.read) > 1)}.")
        return sentences


def _same_fixes(first: FixTable, second: FixTable) -> bool:
    arrays = zip((first.animal, first.time, first.xy), (second.animal, second.time, second.xy), strict=True)
    return first.crs == second.crs and first.ids.equals(second.ids) and all(np.array_equal(*pair) for pair in arrays)


def _needs_consent(path: Path, options: dict[str, Any]) -> bool:
    """Whether the settings change how a file is read. It raises if the file can be read neither way."""
    settings = {name: value for name, value in options.items() if name != "keep_suspect"}
    try:
        plain = read_fixes(path)
    except WorkbenchError as error:
        try:
            read_fixes(path, **settings)
        except WorkbenchError:
            raise error from error.__cause__
        return True
    try:
        return settings != options or not _same_fixes(plain, read_fixes(path, **settings))
    except WorkbenchError:
        return True


def _at_fault(paths: list[Path], message: str) -> Path:
    """The file that an error begins by naming, or of several the latest to arrive."""
    named = [path for path in paths if re.match(rf"Cannot read (.*, )?{re.escape(path.name)}([,.] |/)", message)]
    alone = [path for path in named if message.startswith((f"Cannot read {path.name}. ", f"Cannot read {path.name}/"))]
    return (alone or named or paths)[-1]


def _headings(paths: list[Path], options: dict[str, Any]) -> list[str]:
    known = {name: options[name] for name in ("sheet", "layer", "sep", "encoding") if name in options}
    names: list[str] = []
    for path in paths:
        with contextlib.suppress(WorkbenchError, LookupError):  # the second is an encoding that does not exist
            names += list(from_file(path, {}, **known).rows.columns)
    return names


def read_collars(paths: list[Path], newcomers: Collection[Path], options: dict[str, Any]) -> CollarFiles:
    """Read as many of the files as can be read together.

    Parameters
    ----------
    paths : list of Path
        In the order in which they arrived.
    newcomers : collection of Path
        Those that arrived after the settings were chosen. One is read only if the settings make no difference to it.
    options : dict
        The settings, as arguments of `read_tracks`.

    Returns
    -------
    CollarFiles
    """
    found, wanted = CollarFiles(), list[Path]()
    for path in paths:
        try:
            is_waiting = bool(options) and path in newcomers and _needs_consent(path, options)
            (found.waiting if is_waiting else wanted).append(path)
        except WorkbenchError as error:
            found.refused[path] = str(error)
    while wanted and not found.tracks:
        try:
            found.tracks, found.read = read_tracks(sorted(wanted), **options), sorted(wanted)
        except WorkbenchError as error:
            wanted.remove(path := _at_fault(wanted, str(error)))
            found.refused[path] = str(error)
    headings = _headings(list(found.refused), options)
    if found.tracks:
        headings = [*found.tracks.reading.columns.values(), *found.tracks.fixes.columns[4:], *headings]
    found.headings = list(dict.fromkeys(map(str, headings)))
    return found
