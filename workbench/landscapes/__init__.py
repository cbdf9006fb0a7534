"""Forage, risk and elevation grids, generated or read."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench.landscapes import synthetic
from workbench.landscapes.grid import Grid
from workbench.landscapes.release import release_sites
from workbench.scenario import LAYERS, Scenario, require_scenario
from workbench.scenario.groups import MAX_CELLS
from workbench.utils.errors import WorkbenchError, whole_number

if TYPE_CHECKING:
    import xarray as xr

__all__ = ["build"]

ABOUT = {
    "forage": {"long_name": "peak forage", "units": "g m-2"},
    "elevation": {"long_name": "elevation", "units": "m"},
    "risk": {"long_name": "predation risk", "units": "1"},
    "release": {"long_name": "release sites in the cell"},
}


def build(scenario: Scenario, max_cells: int = MAX_CELLS) -> "xr.Dataset":
    """Make a scenario's maps, by reading its rasters and generating the layers that have none.

    Parameters
    ----------
    scenario : Scenario
        Its ``landscape`` and ``release`` parameters describe the maps.
    max_cells : int, default 25,000,000
        The most cells that the rasters may cover. It can only be lowered.

    Returns
    -------
    xarray.Dataset
        ``forage`` (g/m²), ``elevation`` (m) and ``risk``, which are all NaN where any has no data, and the number of
        ``release`` sites in each cell. The coordinates ``y`` and ``x`` are in metres. A layer's attributes give its
        ``source``, and the unit that it was ``converted_from``, if any.

    Examples
    --------
    >>> maps = wb.landscapes.build(wb.Scenario.preset("classroom"))
    >>> maps["forage"].shape, maps["forage"].attrs["source"]
    ((200, 200), 'synthetic (patchy)')
    """
    require_scenario(scenario)
    max_cells = whole_number(max_cells, "max_cells", 1, MAX_CELLS)
    scenario.check()
    land = scenario.landscape
    grid = Grid(0, land.rows * land.cell_size, land.cell_size, land.rows, land.columns)
    layers: dict[str, np.ndarray] = {}
    converted_from: dict[str, str] = {}
    if any(getattr(land, layer) for layer in LAYERS):
        from workbench.landscapes.align import read_aligned  # GDAL is slow to import

        grid, layers, converted_from = read_aligned(land, max_cells)
    if "elevation" not in layers:
        layers["elevation"] = synthetic.elevation(land, grid.shape)
    if "forage" not in layers:
        layers["forage"] = synthetic.forage(land, layers["elevation"])
    if "risk" not in layers:
        layers["risk"] = synthetic.risk(land, grid.shape)
    known = np.logical_and.reduce([np.isfinite(values) for values in layers.values()])
    if not known.any():
        raise WorkbenchError("No cell has data in all of the rasters.")

    maps = grid.empty_maps()
    mapping = {"grid_mapping": "spatial_ref"} if grid.crs else {}
    for name in LAYERS:
        origin = Path(path).name if (path := getattr(land, name)) else f"synthetic ({land.kind})"
        values = np.where(known, layers.pop(name), np.nan).astype(np.float32)
        maps[name] = ("y", "x"), values, ABOUT[name] | mapping | {"source": origin}
        if name in converted_from:
            maps[name].attrs["converted_from"] = converted_from[name]
    maps["release"] = ("y", "x"), release_sites(scenario.release, grid, known), ABOUT["release"] | mapping
    return maps


def origins(maps: "xr.Dataset") -> str:
    """Say which layers came from which files, which were converted, and which are synthetic.

    Parameters
    ----------
    maps : xarray.Dataset
        From `build`, or a run's.

    Returns
    -------
    str
    """
    sources = {name: maps[name].attrs["source"] for name in LAYERS}
    for name in LAYERS:
        if unit := maps[name].attrs.get("converted_from"):
            sources[name] += f" (converted from {unit})"
    if len(set(sources.values())) == 1:
        return f"maps: {sources['forage']}"
    return ", ".join(f"{name}: {source}" for name, source in sources.items())
