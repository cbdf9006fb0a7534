"""An experiment's maps. Files are read only here, by the process that started it."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import xarray as xr

from workbench import landscapes
from workbench.experiments.edits import apply_edit
from workbench.experiments.folder import ResultStore
from workbench.experiments.plan import Plan, Setting
from workbench.landscapes.hdf5 import require_readable
from workbench.runs import Run
from workbench.scenario import FILES, LAYERS, Scenario
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import UnavailableFileError, write_atomically

CACHED_LANDSCAPES = 4


def digest(maps: xr.Dataset, layers: tuple[str, ...] = (*LAYERS, "release")) -> str:
    """Hash the values and positions of a landscape's cells, as the model sees them."""
    hasher = hashlib.sha256(repr([round(edge, 3) for edge in landscapes.Grid.of(maps).bounds]).encode())
    for layer in layers:
        hasher.update(maps[layer].values.tobytes())
    return hasher.hexdigest()[:20]


class MapCache:
    """The landscapes that an experiment used last.

    With a folder, it saves a copy of each landscape that came from files or edits, so that its runs open anywhere.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder / "maps" if folder else None
        self._recent: dict[str, xr.Dataset] = {}

    def _cached(self, key: str, make: Callable[[], xr.Dataset]) -> xr.Dataset:
        if (maps := self._recent.pop(key, None)) is None:
            maps = make()
            for layer in maps.data_vars.values():
                layer.values.flags.writeable = False  # they are shared
        self._recent = dict([*self._recent.items(), (key, maps)][-CACHED_LANDSCAPES:])
        return maps

    def build(self, setting: Setting) -> xr.Dataset:
        """Return a setting's maps with its edits made. They are shared, and so read-only."""
        return self._cached(setting.map_key, lambda: _build_maps(setting))

    def save_copy(self, maps: xr.Dataset) -> None:
        """Save a landscape in the folder, if there is one and it has no copy yet."""
        if self._folder and not (path := self._folder / f"{digest(maps)}.nc").exists():
            encoding = {"compression": "gzip", "compression_opts": 1, "shuffle": True, "fletcher32": True}
            self._folder.mkdir(exist_ok=True)
            write_atomically(path, bytes(maps.to_netcdf(engine="h5netcdf", encoding=dict.fromkeys(maps, encoding))))

    def of_finished_run(self, setting: Setting, saved_digest: str) -> xr.Dataset:
        """Return the maps that a finished run had, and refuse if they can no longer be had."""
        if self._folder and (path := self._folder / f"{saved_digest}.nc").exists():
            return self._cached(saved_digest, lambda: _read_maps(path))
        maps = self.build(setting)
        if not setting.generated and digest(maps) != saved_digest:
            raise WorkbenchError(
                f"The maps are not as they were when this run was made. Has {_file_names(setting)} changed?"
            )
        return maps

    def changed_maps(self, plan: Plan, store: ResultStore) -> Iterator[str]:
        """Say where a saved run had other maps than the plan now gives it, which its files cannot always tell."""
        digests: dict[str, str] = {}
        for index in plan.indices:
            setting = plan.setting_at(index)
            if not setting.generated and (record := store.get(index)):
                if setting.map_key not in digests:
                    digests[setting.map_key] = digest(self.build(setting))
                if digests[setting.map_key] != record.metadata["maps"]:
                    yield f"at point {index.point}, the maps from {_file_names(setting)} have changed"

    def file_digests(self, plan: Plan) -> list[dict[str, str]]:
        """Hash every file that a plan names. A file or an edit that cannot be used is refused here, before any run."""
        files = []
        seen = set()
        for name, setting in plan.cases():
            paths = {parameter: setting.values[parameter] for parameter in FILES if setting.values[parameter]}
            key = (name, *paths.items())
            if setting.generated or key in seen or not _is_valid(setting):
                continue
            seen.add(key)
            maps = self.build(setting)
            for parameter, path in paths.items():
                files.append({"parameter": parameter, "file": path, "digest": digest(maps, (_layer(parameter),))})
        return files


def require_same_maps(run: Run, scenario: Scenario) -> None:
    """Refuse a scenario that takes its maps from where a run did, if they are no longer the run's.

    Parameters
    ----------
    run : Run
    scenario : Scenario
        The run's own, perhaps with changes. A layer that it takes from another file is not compared.
    """
    then = Setting.of(run.scenario)
    now = Setting.of(scenario)
    if now.map_key != then.map_key and not set(scenario.files()) & set(run.scenario.files()):
        return
    replaced = {name: now.values[name] for name in FILES if now.values[name] != then.values[name]}
    maps = _build_maps(then.updated(replaced))
    grid = landscapes.Grid.of(maps)
    same_extent = grid.shape == run.world.grid.shape and np.allclose(grid.bounds, run.world.grid.bounds, 0, 0.01)
    if replaced and not same_extent:  # the map covers the ground that all its rasters share
        return
    replaced_layers = [_layer(parameter) for parameter in replaced]
    layers = [layer for layer in LAYERS if layer not in replaced_layers]
    if not replaced:
        layers.append("release")
    for layer in layers:
        if not same_extent or not np.allclose(maps[layer].values, run.maps[layer].values, equal_nan=True):
            raise WorkbenchError(
                f"The run's scenario no longer gives the {layer} map that its elk evolved on. "
                f"Has {_file_names(then)} changed, or was the map edited? To use the maps as they are now, "
                "start from the run's scenario, which `workbench scenario RUN.nc --out STUDY.toml` writes."
            )


def _layer(parameter: str) -> str:
    return "release" if parameter == "release.file" else parameter.partition(".")[2]


def _file_names(setting: Setting) -> str:
    return ", ".join(filter(None, (setting.values[name] for name in FILES))) or "the landscape's generator"


def _build_maps(setting: Setting) -> xr.Dataset:
    maps = landscapes.build(setting.scenario())
    for edit in setting.edits:
        maps = apply_edit(edit, maps)
    return maps


def _read_maps(path: Path) -> xr.Dataset:
    try:
        require_readable(path)
        maps = xr.load_dataset(path, engine="h5netcdf").drop_encoding()
    except UnavailableFileError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise WorkbenchError(f"{path} is damaged. Delete it, and the rasters are read again.") from error
    return maps.assign_attrs(cell_size=float(maps.attrs["cell_size"]))


def _is_valid(setting: Setting) -> bool:
    """Tell whether a setting's values go together. If not, its runs fail by themselves, and say why."""
    try:
        setting.scenario().check()
    except WorkbenchError:
        return False
    return True
