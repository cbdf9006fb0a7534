"""Controls for restoring fixes that were set aside, and for setting others aside."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import panel as pn

from workbench.app.analyse.removable_list import RemovableList
from workbench.app.components import elements, python_lines
from workbench.app.components.view import View
from workbench.plots.suspects import LABELS
from workbench.tracks import Tracks
from workbench.tracks.suspects import count_by_reason
from workbench.utils.errors import WorkbenchError

ANY_REASON, ALL_ANIMALS = {"Any reason": ""}, {"All animals": ""}
MOST_NAMED = 3  # animals, in the list of changes
HALF = {"width": 116, "margin": (2, 5)}
WIDE = {"width": 242, "margin": (2, 10)}


def _typed(field: pn.widgets.TextInput) -> str:
    return (field.value or "").strip()


def _animals_of(tracks: Tracks) -> list[str]:
    """With those whose fixes are all set aside."""
    suspect = tracks.reading.suspect
    return sorted(map(str, {*tracks.animals.index, *(() if suspect is None else suspect["id"].unique())}))


class Change(NamedTuple):
    """One call of `Tracks.restore` or `Tracks.set_aside`, and the animals and files that were there at the time."""

    method: str
    arguments: dict[str, Any]
    animals: Sequence[str] = ()
    files: Sequence[str] = ()

    def among(self, present: list[str]) -> "Change | None":
        """Limit it to those of its own animals that are present, so that no later one inherits it. None if none is."""
        own = self.arguments.get("ids") or self.animals or present
        ids = [animal for animal in present if animal in own]
        if ids == present and "ids" not in self.arguments:
            return self
        return self._replace(arguments=self.arguments | {"ids": ids}) if ids else None

    def applied(self, tracks: Tracks) -> Tracks:
        """Make the change."""
        return (tracks.restore if self.method == "restore" else tracks.set_aside)(**self.arguments)

    @property
    def python(self) -> str:
        """The line that makes it."""
        return "tracks = " + python_lines.call(f"tracks.{self.method}", **self.arguments)

    @property
    def label(self) -> str:
        """What it does, in the page's words."""
        given, words = self.arguments, ["Restored fixes" if self.method == "restore" else "Set aside fixes"]
        if ids := given.get("ids"):
            words.append(f"of {', '.join(ids)}" if len(ids) <= MOST_NAMED else f"of {len(ids):,} animals")
        if reason := given.get("reason"):
            words.append(f"({LABELS[reason].lower()})")
        words += [f"{word} {given[name]}" for name, word in (("start", "from"), ("end", "to")) if name in given]
        if area := given.get("area"):
            words.append(f"within {area[2]:,.10g} m of {area[0] / 1000:.10g}, {area[1] / 1000:.10g}")
        return " ".join(words)


class ScreeningForm:
    """The visitor's changes to what counts. Each is listed, and can be undone. `changed` is called after each."""

    def __init__(self, view: View, changed: Callable[[], None]) -> None:
        self.changes: list[Change] = []
        self._changed = changed
        self._tracks: Tracks | None = None
        self._files: list[str] = []
        self._animal = pn.widgets.Select(label="Fixes of", options=ALL_ANIMALS, **WIDE)
        self._reason = pn.widgets.Select(label="Set aside for", options=ANY_REASON, **WIDE)
        self._start, self._end = (
            pn.widgets.TextInput(label=label, placeholder="2004-05-01", **HALF) for label in ("From (UTC)", "To")
        )
        self._circle = [
            pn.widgets.TextInput(label=label, width=74, margin=(2, 5))
            for label in ("East, km", "North, km", "Radius, m")
        ]
        self._list = RemovableList(view, "Undo", self._undo)
        self._restorer, self._setter = (
            elements.button(label, view.guarded(action), align="start", margin=(4, 10, 8, 10))
            for label, action in (("Restore", self._restore), ("Set aside", self._set_aside))
        )
        fields = [
            self._animal,
            self._reason,
            self._restorer,
            pn.Row(self._start, self._end, margin=(0, 5)),
            pn.Row(*self._circle, margin=(0, 5)),
            self._setter,
        ]
        self.layout = pn.Column(
            elements.folded("Which fixes count", lambda: fields), self._list.layout, sizing_mode="stretch_width"
        )
        self.offer(None)

    def fitting(self, tracks: Tracks) -> list[Change]:
        """Give the changes that apply to these tracks, in order."""
        present = _animals_of(tracks)
        return [fitted for change in self.changes if (fitted := change.among(present))]

    def forget_file(self, name: str) -> None:
        """Drop the changes for which no file is left, once this one is removed."""
        remaining = [(change, [file for file in change.files if file != name]) for change in self.changes]
        self.changes = [change._replace(files=files) for change, files in remaining if files]

    def offer(self, tracks: Tracks | None, files: Sequence[str] = ()) -> None:
        """Suit the controls to the tracks as they now are, which come from these files."""
        self._tracks, self._files = tracks, list(files)
        reasons = count_by_reason(tracks.reading.suspect) if tracks else {}
        labels = [change.label for change in self.changes]
        if tracks:
            present = _animals_of(tracks)
            self._animal.options = ALL_ANIMALS | {animal: animal for animal in present}
            self._reason.options = ANY_REASON | {LABELS[reason]: reason for reason in reasons}
            fitted = [change.among(present) for change in self.changes]
            labels = [
                one.label if one else f"{label} (not read now)" for one, label in zip(fitted, labels, strict=True)
            ]
        self._list.show(labels)
        self._reason.disabled = self._restorer.disabled = not reasons
        for control in self._animal, self._start, self._end, *self._circle, self._setter:
            control.disabled = not tracks

    def _add(self, method: str, **arguments: Any) -> None:
        if not self._tracks:  # a second click can arrive before the button is disabled
            return
        ids = [self._animal.value] if self._animal.value else None
        given = {name: value for name, value in (arguments | {"ids": ids}).items() if value}
        change = Change(method, given, _animals_of(self._tracks), self._files)
        if len(change.applied(self._tracks).fixes) == len(self._tracks.fixes):
            raise WorkbenchError("No fix fits that, so nothing was changed.")
        self.changes.append(change)
        self._changed()

    def _restore(self) -> None:
        self._add("restore", reason=self._reason.value)

    def _set_aside(self) -> None:
        typed, area = [_typed(field) for field in self._circle], None
        if any(typed):
            try:
                east, north, radius = map(float, typed)
            except ValueError as error:
                raise WorkbenchError("An area needs three numbers: its centre on the map, and its radius.") from error
            area = round(1000 * east, 3), round(1000 * north, 3), radius
        self._add("set_aside", start=_typed(self._start), end=_typed(self._end), area=area)
        for field in self._start, self._end, *self._circle:
            field.value = ""

    def _undo(self, place: int) -> None:
        del self.changes[place]
        self._changed()
