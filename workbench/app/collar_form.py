"""A collar file, and a control for each thing that such a file can leave open."""

import contextlib
import json
import re
import zoneinfo
from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn

from workbench.app import parts, uploads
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
    r"keep_suspect=True": "“Keep spikes”",
    r" To leave them out, give deployments=\.": "",
}


def in_page_words(message: str) -> str:
    for argument, control in WORDING.items():
        message = re.sub(argument, control, message)  # type: ignore[call-overload]
    return message


def headings(path: Path, options: dict[str, Any]) -> list[str]:
    with contextlib.suppress(WorkbenchError):
        return list(from_file(path, {}, options.get("sheet"), options.get("layer")).rows.columns)
    return []


class CollarForm:
    def __init__(self, view: View, changed: Callable[[], None]) -> None:
        self.path: Path | None = None
        self._view, self._read = view, changed
        self._kept = view.desk.uploads / ".collars.json"  # for after a reload. No upload's name begins with a dot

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
            "sheet": box("Sheet", []),
            "layer": box("Layer", []),
        }
        self._columns = {role: box(f"{label} column", [NO_COLUMN] * (role == "id")) for role, label in ROLES.items()}
        self._order = view.control(pn.widgets.Select(label="Date order", options=list(ORDERS), **wide), self._changed)
        self._spikes = view.control(pn.widgets.Checkbox(label="Keep spikes", margin=(8, 10)), self._changed)
        small = pn.GridBox(*self._columns.values(), self._boxes["sheet"], self._boxes["layer"], ncols=2, margin=(0, 5))
        self._fold = parts.folded(
            "How the file is read",
            lambda: [self._order, self._boxes["crs"], self._boxes["timezone"], small, self._spikes],
        )
        label = "<b>A collar file</b>: CSV, xlsx, GPX, GeoPackage, Parquet or a shapefile's parts"
        self.contents = [
            uploads.dropper(label, view.desk.limits.upload, view.guarded(self._received, given=True)),
            self._fold,
        ]

        self._controls = self._boxes | self._columns | {"order": self._order, "spikes": self._spikes}
        self._blank = self._values()
        with contextlib.suppress(OSError, ValueError):
            name, values = json.loads(self._kept.read_bytes())
            self._fill(values)
            self.path = self._kept.with_name(name)

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self._controls.items()}

    def _fill(self, values: dict[str, Any]) -> None:
        with self._view.quietly():
            for name, control in self._controls.items():
                control.value = values.get(name, control.value)

    def _changed(self) -> None:
        if self.path:
            write_atomically(self._kept, json.dumps([self.path.name, self._values()]).encode())
        self._read()

    def _received(self, name: str, content: bytes) -> None:
        path = self._view.desk.keep(name, content, uploads.COLLARS)
        if path.suffix.lower() in uploads.COLLARS and path != self.path:
            if self.path and self.path.suffix.lower() not in uploads.PLACES:  # which may be a run's release sites
                with contextlib.suppress(OSError):  # or files tried once would use up the visitor's room
                    self.path.unlink()
            self.path = path
            self._fill(self._blank)  # what settled one file could misread the next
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
            "keep_suspect": self._spikes.value or None,
        }
        return typed | {name: value for name, value in chosen.items() if value is not None}

    def suggest(self, names: list[str], used: dict[str, str], unsettled: bool) -> None:
        for role, box in self._columns.items():
            box.param.update(options=[*names, *[NO_COLUMN] * (role == "id")], placeholder=used.get(role, ""))
        self._fold.collapsed &= not unsettled
