"""Controls for restoring fixes that were set aside, and for setting others aside."""

from collections.abc import Callable
from typing import Any, NamedTuple

import panel as pn

from workbench.app import parts, recipes
from workbench.app.removable import Removable
from workbench.app.view import View
from workbench.errors import WorkbenchError
from workbench.tracks import Tracks
from workbench.tracks.suspects import count_by_reason

ANY_REASON = "any reason"
HALF = {"width": 116, "margin": (2, 5)}
WIDE = {"width": 242, "margin": (2, 10)}


def _typed(field: pn.widgets.TextInput) -> str:
    return (field.value or "").strip()


class Change(NamedTuple):
    """One call of `Tracks.restore` or `Tracks.set_aside`."""

    method: str
    arguments: dict[str, Any]

    def applied(self, tracks: Tracks) -> Tracks:
        """Make the change."""
        return (tracks.restore if self.method == "restore" else tracks.set_aside)(**self.arguments)

    @property
    def python(self) -> str:
        """The line that makes it."""
        return "tracks = " + recipes.call(f"tracks.{self.method}", **self.arguments)

    @property
    def label(self) -> str:
        """What it does, in the page's words."""
        wording = {"ids": "of {}", "reason": "({})", "start": "from {}", "end": "to {}"}
        given = self.arguments | {"ids": ", ".join(self.arguments.get("ids", []))}
        words = [text.format(given[name]) for name, text in wording.items() if given.get(name)]
        if area := self.arguments.get("area"):
            words.append(f"within {area[2]:,g} m of {area[0] / 1000:g}, {area[1] / 1000:g}")
        return " ".join(["Restored fixes" if self.method == "restore" else "Set aside fixes", *words])


class ScreeningForm:
    """The visitor's changes to what counts. Each is listed, and can be undone."""

    def __init__(self, view: View, changed: Callable[[], None]) -> None:
        self.changes: list[Change] = []
        self._changed = changed
        self._tracks: Tracks | None = None
        self._animals = pn.widgets.MultiChoice(label="Animals", placeholder="all", **WIDE)
        self._reason = pn.widgets.Select(label="Set aside for", options=[ANY_REASON], **WIDE)
        self._start, self._end = (
            pn.widgets.TextInput(label=label, placeholder="2004-05-01", **HALF) for label in ("From (UTC)", "To")
        )
        self._circle = [
            pn.widgets.TextInput(label=label, width=74, margin=(2, 5))
            for label in ("East, km", "North, km", "Radius, m")
        ]
        self._list = Removable(view, "Undo", self._undo)
        buttons = [
            parts.button(label, view.guarded(action), align="start", margin=(4, 10, 8, 10))
            for label, action in (("Restore", self._restore), ("Set aside", self._set_aside))
        ]
        fields = [
            self._animals,
            self._reason,
            buttons[0],
            pn.Row(self._start, self._end, margin=(0, 5)),
            pn.Row(*self._circle, margin=(0, 5)),
            buttons[1],
        ]
        self.layout = pn.Column(
            parts.folded("Which fixes count", lambda: fields), self._list.layout, sizing_mode="stretch_width"
        )
        self.offer(None)

    def applied(self, tracks: Tracks) -> Tracks:
        """Make every change, in order."""
        for change in self.changes:
            tracks = change.applied(tracks)
        return tracks

    def offer(self, tracks: Tracks | None) -> None:
        """Suit the controls to the tracks as they now are."""
        self._tracks = tracks
        self._list.show([change.label for change in self.changes])
        if tracks:
            suspect = tracks.reading.suspect
            ids = {*tracks.animals.index, *(() if suspect is None else suspect["id"].unique())}
            names = sorted(map(str, ids))
            self._animals.param.update(options=names, value=[name for name in self._animals.value if name in names])
            self._reason.options = [ANY_REASON, *count_by_reason(suspect)]

    def _add(self, method: str, **arguments: Any) -> None:
        if not self._tracks:
            raise WorkbenchError("There are no fixes yet. Drop a collar file, and wait for it to be read.")
        given = {name: value for name, value in (arguments | {"ids": list(self._animals.value)}).items() if value}
        change = Change(method, given)
        if len(change.applied(self._tracks).fixes) == len(self._tracks.fixes):
            raise WorkbenchError("No fix fits that, so nothing was changed.")
        self.changes.append(change)
        for field in self._start, self._end, *self._circle:
            field.value = ""
        self._changed()

    def _restore(self) -> None:
        self._add("restore", reason=None if self._reason.value == ANY_REASON else self._reason.value)

    def _set_aside(self) -> None:
        typed, area = [_typed(field) for field in self._circle], None
        if any(typed):
            try:
                east, north, radius = map(float, typed)
            except ValueError as error:
                raise WorkbenchError("An area needs three numbers: its centre on the map, and its radius.") from error
            area = round(1000 * east, 3), round(1000 * north, 3), radius
        self._add("set_aside", start=_typed(self._start), end=_typed(self._end), area=area)

    def _undo(self, place: int) -> None:
        del self.changes[place]
        self._changed()
