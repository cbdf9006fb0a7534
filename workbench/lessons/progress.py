"""What a student has done in a lesson, kept in a file beside the notebook."""

import json
import warnings
from pathlib import Path

from workbench.utils.errors import WorkbenchError
from workbench.utils.files import write_atomically

FORMAT = 1
SECTIONS = "states", "answers", "predictions", "student"


class Progress:
    """Texts by section and name. The file is read before each use, since a cell that is run again shares it.

    Parameters
    ----------
    path : pathlib.Path or None
        With None, nothing outlasts the object.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._sections: dict[str, dict[str, str]] = {section: {} for section in SECTIONS}
        self._load()
        self._save()  # a folder that cannot be written to shows now, and not unseen behind a field

    def section(self, section: str) -> dict[str, str]:
        """Give the texts of one of `SECTIONS`, by name."""
        self._load()
        return dict(self._sections[section])

    def record(self, section: str, name: str, text: str) -> None:
        """Keep a text under a name in one of `SECTIONS`, in place of any that was there."""
        self._load()
        self._sections[section][name] = text
        self._save()

    def _load(self) -> None:
        if not self._path or not self._path.exists():
            return
        try:
            kept = json.loads(self._path.read_bytes())
            self._sections = {
                section: {name: str(text) for name, text in kept[section].items()} for section in SECTIONS
            }
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            raise WorkbenchError(
                f"{self._path} cannot be read as a lesson's progress. Rename or delete it, and run this cell again. "
                "Your answers are still in their cells."
            ) from None

    def _save(self) -> None:
        if not self._path:
            return
        try:
            write_atomically(self._path, json.dumps({"format": FORMAT, **self._sections}, indent=1).encode())
        except WorkbenchError as error:
            self._path = None
            warnings.warn(f"Your predictions will not be kept once the kernel stops. {error}", stacklevel=4)
