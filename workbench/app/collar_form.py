"""Collar files, and a control for each thing that such a file can leave open."""

import contextlib
import json
import re
import zoneinfo
from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn

from workbench.app import parts, uploads
from workbench.app.removable import Removable
from workbench.app.screening_form import Change, ScreeningForm
from workbench.app.view import View
from workbench.errors import WorkbenchError
from workbench.files import write_atomically
from workbench.io.sources import from_file

NO_COLUMN = "(none)"
ROLES = {"id": "Animal", "time": "Time", "date": "Date", "lon": "Longitude", "lat": "Latitude", "x": "x", "y": "y"}
ORDERS = {"As the file shows": None, "Day first": True, "Month first": False}
# The reader's messages name its arguments. Here they name the controls.
WORDING = {
    r'columns=\{"id": None\}': f"the Animal column as {NO_COLUMN}",
    r'columns=\{"(\w+)": "([^"]*)"\}': lambda found: f"the {ROLES[found[1]]} column as {found[2]}",
    r"columns=\{[^}]*\}": lambda found: "the {} box".format(
        " and ".join(ROLES[role] for role in re.findall(r'"(\w+)":', found[0]))
    ),
    r"columns=": "the column boxes",
    r"dayfirst=True or False": "the date order",
    r"dayfirst=True": "the date order “Day first”",
    r"dayfirst=False": "the date order “Month first”",
    r"dayfirst=": "the date order",
    r"timezone=": "the time zone",
    r'crs="([^"]*)"': r"the CRS as \1",
    r"(the right )?crs=": "the CRS",
    r"(sheet|layer)=": r"the \1 box",
    r"time_format=": "the time format",
    r"sep=": "the separator",
    r"encoding=": "the encoding",
    r"keep_suspect=True": "“Keep every fix”",
}


def in_page_words(message: str) -> str:
    for argument, control in WORDING.items():
        message = re.sub(argument, control, message)  # type: ignore[call-overload]
    return message


def headings(paths: list[Path], options: dict[str, Any]) -> list[str]:
    """Give the names of the files' columns, as far as they can be read."""
    names: list[str] = []
    for path in paths:
        with contextlib.suppress(WorkbenchError):
            names += list(from_file(path, {}, options.get("sheet"), options.get("layer")).rows.columns)
    return list(dict.fromkeys(names))


class CollarForm:
    """The files, how they are read, and which of their fixes count. All are kept for after a reload."""

    def __init__(self, view: View, changed: Callable[[], None], revised: Callable[[], None]) -> None:
        self.paths: list[Path] = []
        self._view, self._read, self._revised = view, changed, revised
        self._kept = view.desk.uploads / ".collars.json"  # no upload's name begins with a dot
        self._files = Removable(view, "Remove", self._remove)
        self.screening = ScreeningForm(view, self._screened)

        def box(label: str, options: list[str], **more: Any) -> Any:
            suggest = {"restrict": False, "case_sensitive": False, "search_strategy": "includes", "min_characters": 0}
            look = {"width": 116, "margin": (2, 5), "placeholder": "as in the file"} | more
            return view.control(
                pn.widgets.AutocompleteInput(label=label, options=options, **suggest, **look), self._changed
            )

        wide = {"width": 242, "margin": (2, 10)}
        self._boxes = {
            "crs": box("CRS of x and y", [], **wide | {"placeholder": "as in EPSG:26911"}),
            "timezone": box(
                "Time zone", sorted(zoneinfo.available_timezones()), **wide | {"placeholder": "as in America/Edmonton"}
            ),
            "time_format": box("Time format", [], **wide | {"placeholder": "as in %d/%m/%Y %H:%M"}),
            "sep": box("Separator", []),
            "encoding": box("Encoding", ["utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "shift_jis"]),
            "sheet": box("Sheet", []),
            "layer": box("Layer", []),
        }
        self._columns = {role: box(f"{label} column", [NO_COLUMN] * (role == "id")) for role, label in ROLES.items()}
        self._order = view.control(pn.widgets.Select(label="Date order", options=list(ORDERS), **wide), self._changed)
        self._keep = view.control(pn.widgets.Checkbox(label="Keep every fix", margin=(8, 10)), self._changed)
        wide_boxes = [self._boxes[name] for name in ("time_format", "crs", "timezone")]
        small_boxes = [self._boxes[name] for name in ("sep", "encoding", "sheet", "layer")]
        small = pn.GridBox(*self._columns.values(), *small_boxes, ncols=2, margin=(0, 5))
        self._fold = parts.folded("How the files are read", lambda: [self._order, *wide_boxes, small, self._keep])
        label = "<b>Collar files</b>: CSV, xlsx, GPX, KML, GeoJSON, GeoPackage, Parquet, a shapefile's parts or a zip"
        dropper = uploads.dropper(label, view.desk.limits.upload, view.guarded(self._received, given=True))
        self.dropper = pn.Column(dropper, self._files.layout, sizing_mode="stretch_width")
        self.settings = pn.Column(self._fold, self.screening.layout, sizing_mode="stretch_width")

        self._controls = self._boxes | self._columns | {"order": self._order, "keep": self._keep}
        self._blank = self._values()
        with contextlib.suppress(OSError, ValueError):
            names, values, changes = json.loads(self._kept.read_bytes())
            self._fill(values)
            self.paths = [self._kept.with_name(name) for name in names]
            self.screening.changes += [Change(*change) for change in changes]
        self._files.show([path.name for path in self.paths])

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self._controls.items()}

    def _fill(self, values: dict[str, Any]) -> None:
        with self._view.quietly():
            for name, control in self._controls.items():
                control.value = values.get(name, control.value)

    def _save(self) -> None:
        if self._kept.parent.is_dir():
            state = [[path.name for path in self.paths], self._values(), self.screening.changes]
            write_atomically(self._kept, json.dumps(state).encode())

    def _changed(self) -> None:
        self._files.show([path.name for path in self.paths])
        self._save()
        self._read()

    def _screened(self) -> None:
        self._save()
        self._revised()

    def _received(self, name: str, content: bytes) -> None:
        path = self._view.desk.keep(name, content, uploads.COLLARS)
        if path.suffix.lower() in uploads.COLLARS:
            self.paths = sorted({*self.paths, path})
            self._fill(self._blank)  # what settled one file could misread the next
        self._changed()

    def _remove(self, place: int) -> None:
        path = self.paths.pop(place)
        if path.suffix.lower() not in (*uploads.PLACES, *uploads.RASTERS):  # which a run may be using
            path.unlink(missing_ok=True)
        if not self.paths:
            self._fill(self._blank)
            self.screening.changes.clear()
        self._changed()

    def options(self) -> dict[str, Any]:
        """For `read_tracks`."""
        typed = {name: text for name, box in self._boxes.items() if (text := (box.value or "").strip())}
        uploads.plain_crs(typed.get("crs"), "the CRS")
        columns = {
            role: None if box.value == NO_COLUMN else box.value for role, box in self._columns.items() if box.value
        }
        chosen = {
            "columns": columns or None,
            "dayfirst": ORDERS[self._order.value],
            "keep_suspect": self._keep.value or None,
        }
        return typed | {name: value for name, value in chosen.items() if value is not None}

    def suggest(self, names: list[str], used: dict[str, str], unsettled: bool) -> None:
        for role, box in self._columns.items():
            box.param.update(options=[*names, *[NO_COLUMN] * (role == "id")], placeholder=used.get(role, ""))
        self._fold.collapsed &= not unsettled
