"""A form for a scenario, made from its declarations."""

import functools
from collections.abc import Callable
from typing import Any

import panel as pn
import param

from workbench.app.components import elements, wording
from workbench.app.components.view import View
from workbench.app.components.wording import DECLARED
from workbench.app.evolve.map_box import MapBox
from workbench.app.evolve.question import Question
from workbench.app.session.map_files import files_of
from workbench.scenario import FILES, LAYERS, Scenario
from workbench.scenario.applicability import unused_parameters
from workbench.scenario.declare import YOURS, as_text, expected, from_text

IN_FRONT = (  # those that matter most
    "evolution.elk",
    "evolution.generations",
    "season.days",
    "evolution.mutation_rate",
    "predation.hazard",
    "landscape.peak_forage",
    "landscape.seed",
    "seed",
)
OWN_MAPS = "Your own maps"
NARROW_TEXT = 6  # characters, which fit in a box beside its label


def options_of(parameter: str) -> list[str]:
    """List the parameters that say how a scenario's file is read."""
    names = f"{parameter}_band", f"{parameter}_factor", f"{parameter.partition('.')[0]}.crs"
    return [name for name in names if name in DECLARED]


def _fold(name: str) -> str:
    group = name.partition(".")[0]
    return OWN_MAPS if group == "landscape" and DECLARED[name].metadata["source"] == YOURS else group.capitalize()


class ScenarioForm:
    """A field for each parameter, which is disabled while it has no effect. A file is never typed: it is uploaded.

    Parameters
    ----------
    view : View
    question : Question
    scenario : Scenario
        What it shows at first.
    changed : callable
        It is called after each edit.
    """

    def __init__(self, view: View, question: Question, scenario: Scenario, changed: Callable[[], None]) -> None:
        self._view, self._question, self._changed = view, question, changed
        self.values = scenario.to_dict()  # as typed, so they may be wrong
        self._fields: dict[str, Any] = {}
        self._boxes: dict[str, MapBox] = {}
        self.front = pn.Column(*map(self._field, IN_FRONT), margin=(0, 0, 4, 0))
        rest = [name for name in DECLARED if name not in IN_FRONT]
        folds = {title: [name for name in rest if _fold(name) == title] for title in [OWN_MAPS, *map(_fold, rest)]}
        self.folds = [elements.folded(title, functools.partial(self._group, names)) for title, names in folds.items()]

    def scenario(self, but: dict[str, Any] | None = None) -> Scenario:
        """Make the scenario of the form's values, `but` for some, or refuse one that is wrong."""
        return Scenario().updated(self.values | (but or {}))

    def show(self, values: dict[str, Any]) -> None:
        """Put these values in the form, by their full names."""
        self.values = self.values | values
        for name in values.keys() & self._boxes.keys():
            self._boxes[name].show(values[name])
        with self._view.quietly():
            for name in values.keys() & self._fields.keys():
                self._fields[name].value = as_text(values[name])
        self._dress(*self._fields)

    def _dress(self, *names: str) -> None:
        """Give fields the help, the state and the width that their values call for."""
        unused = unused_parameters(self.values)
        for name in names:
            declared, field = DECLARED[name], self._fields[name]
            help_ = f"{declared.doc}. Takes {expected(declared)}."
            if name in unused:
                help_ = f"This has no effect, because {unused[name]}. {help_}"
            short = isinstance(declared, param.Number) and len(field.value or "") <= NARROW_TEXT
            field.param.update(
                disabled=name in unused,
                description=f"{wording.in_page_words(help_)}<br>`{name}`",
                stylesheets=[
                    elements.FIELD if short else elements.WIDE_FIELD,
                    elements.keyboard_help(wording.in_page_words(help_)),
                ],
            )

    def _group(self, names: list[str]) -> list[Any]:
        return [self._box(name).layout if name in FILES else self._field(name) for name in names]

    def _field(self, name: str) -> Any:
        declared, unit = DECLARED[name], wording.unit(name)
        style = {"label": wording.label(name) + (f" ({unit})" if unit else ""), "width": 242, "margin": (1, 10)}
        if isinstance(declared, param.Selector):
            options = {wording.choice(option): option for option in declared.objects}
            field: Any = pn.widgets.Select(options=options, value=self.values[name], **style)
        else:
            hint = "random" if name == "seed" else ""
            field = pn.widgets.TextInput(placeholder=hint, value=as_text(self.values[name]), **style)
        self._fields[name] = field
        self._dress(name)
        return self._view.control(field, lambda: self._typed(name, from_text(declared, field.value or "")))

    def _typed(self, name: str, value: Any) -> None:
        self.values[name] = value
        self._dress(*self._fields)
        self._changed()

    def _box(self, name: str) -> MapBox:
        dropped = functools.partial(self._dropped, name)
        box = MapBox(self._view, self._question, name, dropped, lambda: list(files_of(self.values).values()))
        box.show(self.values[name])
        self._boxes[name] = box
        return box

    def _dropped(self, name: str, path: str | None, replaces: bool) -> None:
        values = {name: path}
        if replaces:  # what described the old file could misread the new
            values |= {option: DECLARED[option].default for option in options_of(name)}
            if any(self.values[f"landscape.{layer}"] for layer in LAYERS if f"landscape.{layer}" != name):
                values.pop("landscape.crs", None)
        self.show(values)
        self._changed()
