"""A run as one NetCDF file. docs/files.md describes the format."""

import contextlib
import functools
import json
import math
import platform
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np
import xarray as xr

from workbench.engine.genetics import gene_count, genes_of, genomes_from
from workbench.engine.networks import genome_layout
from workbench.landscapes.formats import RUN_TITLE, is_raster
from workbench.landscapes.hdf5 import require_readable
from workbench.runs.generation import ELK_COLUMNS, HISTORY, HISTORY_COLUMNS, OUTCOME, Generation
from workbench.runs.lineage import Lineage
from workbench.runs.world import World, network_sizes
from workbench.scenario import LAYERS, Scenario
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import UnavailableFileError

FORMAT = 2  # it differs from format 1 only in the format of its scenario
LIBRARIES = ("herbivore-workbench", "numpy", "numba", "llvmlite", "scipy", "rasterio", "xarray", "h5netcdf")


@functools.cache
def versions() -> dict[str, str]:
    """Return the platform, and the versions of Python and of the libraries on which a run's results depend."""
    here = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    return {name: version(name) for name in LIBRARIES} | here


def _as_dataset(world: World, lineage: Lineage, last: Generation, names_only: bool) -> xr.Dataset:
    data = world.maps.copy()
    keyframes = {number: genomes for number, genomes in lineage.keyframes.copy().items() if number <= last.number}
    data.coords.update(
        {
            "generation": np.arange(1, last.number + 1),
            "elk": np.arange(len(last.outcome)),
            "day": np.arange(len(last.rows)),
            "keyframe": list(keyframes),
        }
    )
    history = lineage.history(last.number)
    for name, (_, about) in HISTORY_COLUMNS.items():
        data[f"history_{name}"] = "generation", history[name], {"long_name": about}
    for name, (_, about) in ELK_COLUMNS.items():
        data[f"elk_{name}"] = "elk", last.outcome[name], {"long_name": about}
    for name, values in zip("xy", last.positions(world), strict=True):
        data[f"track_{name}"] = ("day", "elk"), values, {"long_name": f"{name} each morning", "units": "m"}
    data["parents"] = ("generation", "elk"), np.array(lineage.parents[: last.number])
    # Relatives share most genes, so with elk as the last axis these compress to a fraction.
    data["genomes"] = ("gene", "elk"), genes_of(last.genomes).T
    data["keyframes"] = ("keyframe", "gene", "elk"), np.array([genes_of(genomes).T for genomes in keyframes.values()])
    return data.assign_attrs(
        title=RUN_TITLE,
        format_version=FORMAT,
        scenario=world.scenario.to_toml(names_only),
        provenance=json.dumps(lineage.provenance),
    )


def to_bytes(world: World, lineage: Lineage, last: Generation, names_only: bool) -> bytes:
    """Return a run as the bytes of a NetCDF file, built in memory because HDF5 does not recover from a full disk."""
    data = _as_dataset(world, lineage, last, names_only)
    packed = {"compression": "gzip", "compression_opts": 1, "fletcher32": True}
    encoding = {name: packed | {"shuffle": name in LAYERS} for name in data.data_vars}
    return bytes(data.to_netcdf(engine="h5netcdf", encoding=encoding))


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[xr.Dataset]:
    try:
        if is_raster(path):
            raise WorkbenchError(f"{path} is not a saved run. It is a raster, which a scenario can take as a map.")
        require_readable(path)
        with xr.open_dataset(path, engine="h5netcdf", phony_dims="sort") as data:
            if data.attrs.get("title") != RUN_TITLE:
                raise WorkbenchError(f"{path} is not a saved run.")
            if (found := data.attrs["format_version"]) not in (1, FORMAT):
                raise WorkbenchError(f"{path} has format {found}, and this version reads 1 to {FORMAT}. Upgrade.")
            yield data
    except WorkbenchError:
        raise
    except PermissionError as error:
        raise UnavailableFileError(f"You may not read {path}, or another program has it open.") from error
    except (OSError, KeyError, ValueError, RuntimeError) as error:
        raise WorkbenchError(f"{path} is not a saved run, or is damaged or cut short: {error}") from error


def _table(data: xr.Dataset, prefix: str, kind: np.dtype) -> np.ndarray:
    return np.asarray(np.rec.fromarrays([data[prefix + name].values for name in kind.names or ()], dtype=kind))


def _checked_scenario(data: xr.Dataset, within: Path | None) -> Scenario:
    """The kernels check no index, so sizes that disagree must stop here."""
    scenario = Scenario.from_toml(data.attrs["scenario"], within or ".", names_only=bool(within))
    scenario.check()
    sizes = {"elk": scenario.evolution.elk, "day": scenario.season.days + 1}
    sizes["gene"] = gene_count(genome_layout(**network_sizes(scenario)))
    shapes: dict[str, tuple[str, ...]] = dict.fromkeys((*LAYERS, "release"), ("y", "x"))
    shapes |= {"parents": ("generation", "elk"), "track_y": ("day", "elk")}
    shapes |= {"genomes": ("gene", "elk"), "keyframes": ("keyframe", "gene", "elk"), "track_x": ("day", "elk")}
    if any(data.sizes[name] != size for name, size in sizes.items()) or any(
        data[name].dims != dims for name, dims in shapes.items()
    ):
        raise ValueError("its tables do not fit its scenario")
    return scenario


def read(path: Path, within: Path | None = None, max_bytes: float = math.inf) -> tuple[World, Lineage]:
    """Read a saved run, unless it unpacks to more than `max_bytes`.

    For a file from a stranger, give `within`: the rasters that it names are then taken to be in that folder.
    """
    with _opened(path) as data:
        if data.nbytes > max_bytes:
            raise WorkbenchError(f"{path} unpacks to {data.nbytes:,} bytes, past the limit of {max_bytes:,}.")
        scenario = _checked_scenario(data, within)
        maps = data[[*LAYERS, "release"]].load().drop_encoding()
        if "spatial_ref" in data:
            maps.coords["spatial_ref"] = data["spatial_ref"].load()
        maps.attrs = {"cell_size": data.attrs["cell_size"]}
        world = World(scenario, maps)
        cells = world.grid.cells(data["track_x"].values, data["track_y"].values)
        rows, columns = (np.nan_to_num(axis, nan=-1).astype(np.int32) for axis in cells)
        genomes = genomes_from(data["genomes"].values.T, world.layout)
        keyframes = zip(data["keyframe"].values.tolist(), data["keyframes"].values, strict=True)
        return world, Lineage(
            keyframes={number: genomes_from(genes.T, world.layout) for number, genes in keyframes},
            provenance=json.loads(data.attrs["provenance"]),
            last=Generation(data.sizes["generation"], genomes, _table(data, "elk_", OUTCOME), rows, columns),
            rows=_table(data, "history_", HISTORY).tolist(),
            parents=list(data["parents"].values),
        )


def holds_earlier_state(path: Path, world: World, lineage: Lineage) -> bool:
    """Tell whether a file is this same run, no further on, so that writing over it loses nothing."""
    try:
        with _opened(path) as data:
            scenario = Scenario.from_toml(data.attrs["scenario"])
            saved = data["history_checksum"].values
    except UnavailableFileError:
        raise
    except WorkbenchError:
        return False
    same_length = {"evolution.generations": world.scenario.evolution.generations}
    ours = lineage.history(min(len(saved), lineage.done))["checksum"]
    return scenario.updated(same_length) == world.scenario and np.array_equal(saved, ours)
