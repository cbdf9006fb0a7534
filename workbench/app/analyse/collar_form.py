"""Collar files, and a control for each thing that such a file can leave open."""

import contextlib
import html
import itertools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn

from workbench import io
from workbench.app.analyse.collar_files import CollarFiles
from workbench.app.analyse.removable_list import RemovableList
from workbench.app.analyse.screening_form import HALF, WIDE, Change, ScreeningForm
from workbench.app.components import elements
from workbench.app.components.view import View
from workbench.app.session import uploads
from workbench.report.wording import NO_COLUMN, ROLES
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import file_name, write_atomically

ORDERS = {"As the file shows": None, "Day first": True, "Month first": False}
# By argument of the reader: a label and an example. They are plain text boxes, since on Enter a box that suggests
# takes its first suggestion in place of what was typed.
BOXES = {
    "time_format": ("Time format", "as in %d/%m/%Y %H:%M"),
    "crs": ("CRS of x and y", "as in EPSG:26911"),
    "timezone": ("Time zone", "as in America/Edmonton or -7"),
    "sep": ("Separator", "as in ;"),
    "encoding": ("Encoding", "as in cp1250"),
    "sheet": ("Sheet", ""),
    "layer": ("Layer", ""),
}
# The kinds of file that a box applies to, if not to all. An archive could hold any.
ONLY_FOR = {
    "sep": (*uploads.TEXTS, ".zip"),
    "encoding": (*uploads.TEXTS, ".zip"),
    "sheet": (".xlsx", ".xlsm", ".gz", ".zip"),
    "layer": (".gpkg", ".gpx"),
}
SHAPEFILE = (".shp", *io.SHAPEFILE_PARTS)
LABEL = "<b>Collar files</b>: CSV, xlsx, GPX, KML, GeoJSON, GeoPackage, Parquet, a shapefile's parts or a zip"


def _unused_name(name: str, taken: list[str]) -> str:
    """Such as "collars (2).csv.gz"."""
    stem, dot, endings = name.partition(".")
    numbered = (f"{stem} ({count}){dot}{endings}" for count in itertools.count(2))
    return next(one for one in numbered if one.lower() not in taken)


class CollarForm:
    """The files, how they are read, and which of their fixes count. All are kept for after a reload.

    Parameters
    ----------
    view : View
    changed : callable
        Called when the files must be read again.
    revised : callable
        Called when only the fixes that count have changed.
    """

    def __init__(self, view: View, changed: Callable[[], None], revised: Callable[[], None]) -> None:
        self.paths: list[Path] = []  # in the order in which they arrived
        self.newcomers: set[Path] = set()  # those that arrived after the settings were chosen
        self._view, self._read, self._revised = view, changed, revised
        self._kept = view.session.uploads / ".collars.json"  # no upload's name begins with a dot
        self._files = RemovableList(view, "Remove", self._remove)
        self.screening = ScreeningForm(view, self._screened)

        def box(label: str, **style: Any) -> Any:
            return view.control(pn.widgets.TextInput(label=label, **style), self._changed)

        self._boxes = {
            name: box(label, placeholder=example, **HALF if name in ONLY_FOR else WIDE)
            for name, (label, example) in BOXES.items()
        }
        self._columns = {role: box(f"{label} column", **HALF) for role, label in ROLES.items()}
        self._order = view.control(pn.widgets.Select(label="Date order", options=list(ORDERS), **WIDE), self._changed)
        self._keep = view.control(pn.widgets.Checkbox(label="Keep every fix", margin=(8, 10)), self._changed)
        self._headings = elements.words(margin=(0, 10), styles={"overflow-wrap": "anywhere"})
        fields = [
            elements.words(elements.quiet("These apply to every file."), margin=(0, 10)),
            self._order,
            *(self._boxes[name] for name in BOXES if name not in ONLY_FOR),
            pn.GridBox(*self._columns.values(), *(self._boxes[name] for name in ONLY_FOR), ncols=2, margin=(0, 5)),
            self._headings,
            self._keep,
        ]
        self._fold = elements.folded("How the files are read", lambda: fields)
        self._consent = elements.button(
            "Use the same settings", view.guarded(self._admit), visible=False, align="start", margin=(4, 10)
        )
        dropper = uploads.dropper(LABEL, view.session.limits.upload, view.receiving(self._received))
        self.dropper = pn.Column(dropper, self._files.layout, self._consent, sizing_mode="stretch_width")
        self.settings = pn.Column(self._fold, self.screening.layout, sizing_mode="stretch_width")

        self._controls = self._boxes | self._columns | {"order": self._order, "keep": self._keep}
        self._blank = self._values()
        with contextlib.suppress(OSError, ValueError):
            self._restore(*json.loads(self._kept.read_bytes()))
        self._suit_files()

    def _restore(self, names: list[str], values: dict[str, Any], changes: Any = (), newcomers: Any = ()) -> None:
        self._fill(values)
        self.paths = [self._kept.with_name(name) for name in names]
        self.newcomers = {self._kept.with_name(name) for name in newcomers}
        self.screening.changes += [Change(*change) for change in changes]

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self._controls.items()}

    def _fill(self, values: dict[str, Any]) -> None:
        with self._view.quietly():
            for name, control in self._controls.items():
                control.value = self._blank[name] if values.get(name) is None else values[name]

    def _save(self) -> None:
        if self._kept.parent.is_dir():
            names, newcomers = ([path.name for path in paths] for paths in (self.paths, self.newcomers))
            state = [names, self._values(), self.screening.changes, newcomers]
            write_atomically(self._kept, json.dumps(state).encode())

    def _suit_files(self) -> None:
        """List the files, and disable the controls that apply to none of them."""
        self._files.show([path.name for path in self.paths])
        self._consent.visible = False
        suffixes = {path.suffix.lower() for path in self.paths}
        for name, control in self._controls.items():
            control.disabled = suffixes.isdisjoint(ONLY_FOR.get(name, suffixes))
        if not self.paths:
            self.report(CollarFiles())

    def _changed(self) -> None:
        if self._values() == self._blank:  # so whatever is chosen next is chosen for all
            self.newcomers.clear()
        self._suit_files()
        self._save()
        self._read()

    def _screened(self) -> None:
        self._save()
        self._revised()

    def _name_for(self, name: str, content: bytes) -> str:
        """A name that takes the place of no listed file, unless that is the same file again."""
        stem, suffix = Path(name).stem.lower(), Path(name).suffix.lower()
        listed = {path.name.lower(): path for path in self.paths}
        owner = listed.get(f"{stem}.shp" if suffix in SHAPEFILE else name.lower())
        held = owner and owner.with_suffix(Path(name).suffix if suffix in io.SHAPEFILE_PARTS else owner.suffix)
        if not held or not held.exists():
            return name
        if held.read_bytes() == content:
            return held.name
        if suffix in SHAPEFILE:
            raise WorkbenchError(f"Another {name} is already here. Remove it, and then drop all the new one's parts.")
        unused = _unused_name(name, list(listed))
        notice = (
            f"Another {name} is already here, so the new one is listed as {unused}. Remove whichever is not wanted."
        )
        self._view.warn("names", [UserWarning(notice)])
        return unused

    def _received(self, name: str, content: bytes) -> None:
        path = self._view.session.keep(self._name_for(file_name(name), content), content, uploads.COLLARS)
        if path.suffix.lower() in uploads.COLLARS and path not in self.paths:
            self.paths.append(path)
            self.newcomers.add(path)
        self._changed()

    def _admit(self) -> None:
        self.newcomers.clear()
        self._changed()

    def _remove(self, place: int) -> None:
        path = self.paths.pop(place)
        self.newcomers.discard(path)
        for part in path.parent.iterdir():
            is_sidecar = path.suffix.lower() == ".shp" and part.stem == path.stem and part.suffix.lower() in SHAPEFILE
            if part == path or is_sidecar:
                part.unlink()
        if self.newcomers.issuperset(self.paths):  # no file is left for which the settings were chosen
            self._fill(self._blank)
        self.screening.forget_file(path.name)
        self._view.warn("names", [])
        self._changed()

    def options(self) -> dict[str, Any]:
        """Give the settings that apply to these files, as arguments of `read_tracks`."""
        typed = {name: box.value if name == "sep" else box.value.strip() for name, box in self._boxes.items()}
        options = {name: text for name, text in typed.items() if text and not self._boxes[name].disabled}
        uploads.plain_crs(options.get("crs"), "the CRS")
        if options.get("sep") == r"\t":  # a tab cannot be typed in a box
            options["sep"] = "\t"
        named = {role: box.value.strip() for role, box in self._columns.items() if box.value.strip()}
        chosen = {
            "columns": {role: None if (role, name) == ("id", NO_COLUMN) else name for role, name in named.items()},
            "keep_suspect": self._keep.value,
        }
        options |= {name: value for name, value in chosen.items() if value}
        if (dayfirst := ORDERS[self._order.value]) is not None:
            options["dayfirst"] = dayfirst
        return options

    def report(self, found: CollarFiles) -> None:
        """Show which files and columns were read, and open the settings if one of them would help."""
        self._files.show([path.name + ("" if path in found.read else " (not read)") for path in self.paths])
        self._consent.visible = bool(found.waiting)
        used = found.tracks.reading.columns if found.tracks else {}
        for role, box in self._columns.items():
            box.placeholder = used.get(role, "")
        listed = html.escape(", ".join(found.headings))
        self._headings.object = f'<p class="quiet">The columns are {listed}.</p>' if listed else ""
        if found.waiting or any("=" in reason for reason in found.refused.values()):  # it names an argument
            self.unfold()

    def unfold(self) -> None:
        """Open the settings."""
        self._fold.collapsed = False
