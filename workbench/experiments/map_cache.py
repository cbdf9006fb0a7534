"""An experiment's maps. Files are read only here, by the process that started it."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import xarray as xr

from workbench import landscapes
from workbench.experiments.folder import Shelf
from workbench.experiments.plan import Plan, Setting
from workbench.landscapes.hdf5 import require_readable
from workbench.runs import Run
from workbench.scenario import FILES, LAYERS, Scenario
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import UnavailableFileError, write_atomically

KEPT = 4  # landscapes in memory


def digest(maps: xr.Dataset, layers: tuple[str, ...] = (*LAYERS, "release")) -> str:
    """Of the cells' values and places, as the model sees them."""
    found = hashlib.sha256(repr([round(edge, 3) for edge in landscapes.Grid.of(maps).bounds]).encode())
    for layer in layers:
        found.update(maps[layer].values.tobytes())
    return found.hexdigest()[:20]


class Atlas:
    """With a folder, it keeps a copy of each landscape that came from files, so that its runs open anywhere."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder and folder / "maps"
        self._built: dict[str, xr.Dataset] = {}

    def _kept(self, key: str, make: Callable[[], xr.Dataset]) -> xr.Dataset:
        if (maps := self._built.pop(key, None)) is None:
            maps = make()
            for layer in maps.data_vars.values():
                layer.values.flags.writeable = False  # they are shared
        self._built = dict([*self._built.items(), (key, maps)][-KEPT:])
        return maps

    def build(self, setting: Setting) -> xr.Dataset:
        return self._kept(setting.land, lambda: _built(setting))

    def keep(self, maps: xr.Dataset) -> None:
        if self._folder and not (path := self._folder / f"{digest(maps)}.nc").exists():
            packed = {"compression": "gzip", "compression_opts": 1, "shuffle": True, "fletcher32": True}
            self._folder.mkdir(exist_ok=True)
            write_atomically(path, bytes(maps.to_netcdf(engine="h5netcdf", encoding=dict.fromkeys(maps, packed))))

    def as_they_were(self, setting: Setting, then: str) -> xr.Dataset:
        """The maps of a finished run, which had this digest."""
        if self._folder and (path := self._folder / f"{then}.nc").exists():
            return self._kept(then, lambda: _read(path))
        maps = self.build(setting)
        if not setting.generated and digest(maps) != then:
            raise WorkbenchError(
                f"The maps are not as they were when this run was made. Has {_files(setting)} changed?"
            )
        return maps

    def changes(self, plan: Plan, shelf: Shelf) -> Iterator[str]:
        """Where a saved run had other maps than the plan now gives it. Its list of files cannot always tell."""
        now: dict[str, str] = {}
        for place in plan.places:
            if not (setting := plan.setting_at(place)).generated and (record := shelf.get(place)):
                if setting.land not in now:
                    now[setting.land] = digest(self.build(setting))
                if now[setting.land] != record.facts["maps"]:
                    yield f"at point {place.point}, the maps from {_files(setting)} have changed"

    def contents(self, plan: Plan) -> list[dict[str, str]]:
        """Of every file that the plan names. A file or an edit that cannot be used is refused here, before any run."""
        found, seen = [], set()
        for name, setting in plan.cases():
            paths = {parameter: setting.values[parameter] for parameter in FILES if setting.values[parameter]}
            if setting.generated or (key := (name, *paths.items())) in seen or not _sound(setting):
                continue
            seen.add(key)
            maps = self.build(setting)
            for parameter, path in paths.items():
                found.append({"parameter": parameter, "file": path, "digest": digest(maps, (_layer(parameter),))})
        return found


def require_same_maps(run: Run, scenario: Scenario) -> None:
    """Refuse a scenario that takes its maps from where a run did, if they are no longer the run's.

    Parameters
    ----------
    run : Run
    scenario : Scenario
        The run's own, perhaps with changes. A layer that it takes from another file is not compared.
    """
    then, now = Setting.of(run.scenario), Setting.of(scenario)
    if now.land != then.land and not set(scenario.files()) & set(run.scenario.files()):
        return
    replaced = {name: now.values[name] for name in FILES if now.values[name] != then.values[name]}
    maps = _built(then.updated(replaced))
    grid = landscapes.Grid.of(maps)
    same_ground = grid.shape == run.world.grid.shape and np.allclose(grid.bounds, run.world.grid.bounds, 0, 0.01)
    if replaced and not same_ground:  # the map covers the ground that all its rasters share
        return
    layers = [layer for layer in LAYERS if layer not in map(_layer, replaced)] if replaced else [*LAYERS, "release"]
    for layer in layers:
        if not same_ground or not np.allclose(maps[layer].values, run.maps[layer].values, equal_nan=True):
            raise WorkbenchError(
                f"The run's scenario no longer gives the {layer} map that its elk evolved on. "
                f"Has {_files(then)} changed, or was the map edited? To use the maps as they are now, "
                "start from the run's scenario, which `workbench scenario RUN.nc --out STUDY.toml` writes."
            )


def _layer(parameter: str) -> str:
    return "release" if parameter == "release.file" else parameter.partition(".")[2]


def _files(setting: Setting) -> str:
    return ", ".join(filter(None, (setting.values[name] for name in FILES))) or "the landscape's generator"


def _built(setting: Setting) -> xr.Dataset:
    maps = landscapes.build(setting.scenario())
    for edit in setting.edits:
        maps = edit.applied(maps)
    return maps


def _read(path: Path) -> xr.Dataset:
    try:
        require_readable(path)
        maps = xr.load_dataset(path, engine="h5netcdf").drop_encoding()
    except UnavailableFileError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise WorkbenchError(f"{path} is damaged. Delete it, and the rasters are read again.") from error
    return maps.assign_attrs(cell_size=float(maps.attrs["cell_size"]))


def _sound(setting: Setting) -> bool:
    """If not, its runs fail by themselves, and say why."""
    try:
        setting.scenario().check()
    except WorkbenchError:
        return False
    return True
