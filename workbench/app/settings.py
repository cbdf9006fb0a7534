"""A form for a scenario, made from its declarations."""

import functools
import html
from collections.abc import Callable
from typing import Any

import panel as pn
import param

from workbench.app import parts, uploads
from workbench.app.view import View
from workbench.errors import WorkbenchError
from workbench.files import file_name
from workbench.scenario import FILES, Scenario
from workbench.scenario.declare import YOURS, as_text, expected, from_text

DECLARED = Scenario.declarations()
IN_FRONT = {  # those that matter most, and their labels
    "evolution.elk": "Elk",
    "evolution.generations": "Generations",
    "season.days": "Season",
    "evolution.mutation_rate": "Mutation rate",
    "predation.hazard": "Wolf hazard",
    "landscape.peak_forage": "Peak forage",
    "landscape.seed": "Map seed",
    "seed": "Run seed",
}
OWN_MAPS = "Your own maps"
ACRONYMS = {"sd": "SD", "crs": "CRS"}


def _fold(name: str) -> str:
    group = name.partition(".")[0]
    return OWN_MAPS if group == "landscape" and DECLARED[name].metadata["source"] == YOURS else group.capitalize()


def _label(name: str) -> str:
    words = name.rpartition(".")[2].split("_")
    label = IN_FRONT.get(name) or " ".join(ACRONYMS.get(word, word) for word in words)
    unit = DECLARED[name].metadata["unit"]
    return label[0].upper() + label[1:] + (f" ({unit})" if unit and unit not in label.lower().split() else "")


class Settings:
    """`changed` is told which parameter was edited. A file is never typed: it is uploaded."""

    def __init__(self, view: View, scenario: Scenario, changed: Callable[[str], None]) -> None:
        self._view, self._changed = view, changed
        self._values = scenario.to_dict()
        self._fields: dict[str, Any] = {}
        self.front = pn.Column(*map(self._field, IN_FRONT), margin=(0, 0, 8, 0))
        rest = [name for name in DECLARED if name not in IN_FRONT]
        folds = {title: [name for name in rest if _fold(name) == title] for title in [OWN_MAPS, *map(_fold, rest)]}
        self.folds = [parts.folded(title, functools.partial(self._group, names)) for title, names in folds.items()]

    def scenario(self, but: dict[str, Any] | None = None) -> Scenario:
        return Scenario().updated(self._values | (but or {}))

    def value(self, name: str) -> Any:
        return self._values[name]

    def show(self, scenario: Scenario, only: str | None = None) -> None:
        values = scenario.to_dict()
        self._values = self._values | {only: values[only]} if only else values
        for name in self._fields.keys() & {only} if only else self._fields:
            self._fill(name)

    def _fill(self, name: str) -> None:
        field, value = self._fields[name], self._values[name]
        with self._view.quietly():
            if name in FILES:
                field.param.update(label=f"Remove {file_name(value or '')}", visible=bool(value))
            else:
                field.value = as_text(value)

    def _group(self, names: list[str]) -> list[Any]:
        return [self._file(name) if name in FILES else self._field(name) for name in names]

    def _field(self, name: str) -> Any:
        declared = DECLARED[name]
        help_ = f"{declared.doc}. Takes {expected(declared)}."
        about = {"label": _label(name), "description": f"{help_}<br>`{name}`"}
        look = parts.FIELD if isinstance(declared, param.Number) else parts.WIDE_FIELD
        look = parts.SEED_FIELD if name == "seed" else look
        size = {"width": 242, "margin": (2, 10), "stylesheets": [look, parts.keyboard_help(help_)]}
        self._fields[name] = field = (
            pn.widgets.Select(options=list(declared.objects), **about, **size)
            if isinstance(declared, param.Selector)
            else pn.widgets.TextInput(placeholder="random" if name == "seed" else "", **about, **size)
        )
        self._fill(name)
        return self._view.control(field, lambda: self._set(name, from_text(declared, field.value or "")))

    def _set(self, name: str, value: Any) -> None:
        self._values[name] = value
        if name in FILES:
            self._fill(name)
            if value is None:  # and what described that file goes with it
                for option in f"{name}_band", f"{name}_factor", f"{name.partition('.')[0]}.crs":
                    if option in DECLARED and not (option.endswith("crs") and any(map(self.value, FILES))):
                        self.show(Scenario(), option)
        self._changed(name)

    def _file(self, name: str) -> pn.Column:
        kinds = uploads.kinds_for(name)

        def received(given: str, content: bytes) -> None:
            for other in set(FILES) - {name}:
                if self._values[other] == str(self._view.desk.uploads / file_name(given)):
                    raise WorkbenchError(f"{other} already has a file named {given}. Rename this one.")
            path = self._view.desk.keep(given, content, kinds)
            if path.suffix.lower() in kinds:
                self._set(name, str(path))
            elif self._values[name]:
                self._changed(name)

        label = html.escape(DECLARED[name].doc.partition(" (")[0].replace(", shapefile or GeoJSON", " or shapefile"))
        box = uploads.dropper(label, self._view.desk.limits.upload, self._view.guarded(received, given=True))
        self._fields[name] = parts.button(
            "", self._view.guarded(lambda: self._set(name, None)), align="start", margin=(0, 10, 6, 10)
        )
        self._fill(name)
        box.append(self._fields[name])
        return box
