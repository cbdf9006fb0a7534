"""The box on which one of a scenario's maps is dropped, with its sidecars."""

import functools
import html
from collections.abc import Callable
from pathlib import Path

from workbench.app.components import elements, wording
from workbench.app.components.view import View
from workbench.app.evolve.question import Question
from workbench.app.session import uploads
from workbench.app.session.map_files import upload_checksum
from workbench.landscapes.checksums import goes_with, with_sidecars
from workbench.utils.errors import WorkbenchError

MOST_OFFERED = 5  # files, of those that were dropped on a box that was full


class MapBox:
    """A browser sends files one by one, in any order, and does not say which were dropped together.

    So they count as one drop until a name comes a second time, and a new map never takes an old one's sidecars.

    Parameters
    ----------
    view : View
    question : Question
    parameter : str
        Such as "landscape.forage".
    changed : callable
        It gets the map's path, or None, and whether that takes the place of another map.
    wanted : callable
        It gives the maps in all of the form's boxes.
    """

    def __init__(
        self,
        view: View,
        question: Question,
        parameter: str,
        changed: Callable[[str | None, bool], None],
        wanted: Callable[[], list[str]],
    ) -> None:
        self._session, self._question, self._parameter = view.session, question, parameter
        self._changed, self._wanted = changed, wanted
        self._path: Path | None = None
        self._sidecars: dict[str, bytes] = {}  # of this drop
        self._maps: dict[str, Path] = {}  # of this drop
        self._offered: list[str] = []  # those of them that came when the box was full
        about = wording.DECLARED[parameter].doc.partition(" (")[0].replace(", shapefile or GeoJSON", " or shapefile")
        self.layout = uploads.dropper(
            html.escape(about), view.session.limits.upload, view.guarded(self.receive, given=True)
        )
        self._names = elements.words(margin=(0, 10), styles={"overflow-wrap": "anywhere"})
        self._remove = elements.button("Remove", view.guarded(self._removed), align="start", margin=(2, 10, 6, 10))
        self.layout.extend([self._names, self._remove])

    def show(self, path: str | None) -> None:
        """Say which files the box holds."""
        self._path = Path(path) if path else None
        text = ""
        if self._path and self._path.exists():
            text = ", ".join(part.name for part in with_sidecars(self._path))
        elif self._path:
            text = f"{self._path.name} has not been uploaded"
        self._names.param.update(object=f"<b>{html.escape(text)}</b>", visible=bool(path))
        self._remove.visible = bool(path)

    def receive(self, given: str, content: bytes) -> None:
        """Take one file of a drop."""
        kinds, limit = uploads.kinds_for(self._parameter), self._session.limits.upload
        name = uploads.checked_name(given, content, kinds, limit)
        if name in self._sidecars or name in self._maps:
            self._start_afresh()
        if Path(name).suffix.lower() in kinds:
            self._take_map(name, content)
        else:
            if sum(map(len, self._sidecars.values())) + len(content) > 2 * limit * 1e6:
                self._start_afresh()
            self._take_sidecar(name, content)

    def _start_afresh(self) -> None:
        self._sidecars, self._maps, self._offered = {}, {}, []

    def _kept(self, name: str, files: dict[str, bytes]) -> Path:
        return self._session.keep_map(name, files, [*self._wanted(), *map(str, self._maps.values())])

    def _take_map(self, name: str, content: bytes) -> None:
        sidecars = {other: part for other, part in self._sidecars.items() if goes_with(other, name)}
        self._maps[name] = self._kept(name, {name: content} | sidecars)
        if not self._path or not self._path.exists() or self._path.name == name:
            return self._use(name)
        self._offered = [*self._offered, name][-MOST_OFFERED:]
        self._question.ask(
            f"The {wording.label(self._parameter).lower()} can be only one file. Which is it?",
            {f"Use {each}": functools.partial(self._use, each) for each in self._offered},
            refusal=f"Keep {self._path.name}",
        )

    def _take_sidecar(self, name: str, content: bytes) -> None:
        self._sidecars[name] = content

        def completed(path: Path) -> Path:
            return self._kept(
                path.name, {part.name: part.read_bytes() for part in with_sidecars(path)} | {name: content}
            )

        for other, path in self._maps.items():
            if goes_with(name, other):
                self._maps[other] = completed(path)
        if self._path and upload_checksum(self._path) and goes_with(name, self._path.name):
            self._changed(str(completed(self._path)), False)
        elif not any(goes_with(name, other) for other in self._maps):
            raise WorkbenchError(f"{name} goes with another file of that name. Drop that here too.")

    def _use(self, name: str) -> None:
        if name in self._maps:
            path, old, self._offered = self._maps[name], self._path, []
            replaces = bool(old and old.exists() and old.read_bytes() != path.read_bytes())
            self._changed(str(path), replaces)

    def _removed(self) -> None:
        self._start_afresh()
        self._changed(None, True)
