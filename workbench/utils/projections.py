"""Coordinate reference systems, and moving between them without the network.

Conda lets PROJ download datum grids. Results would then depend on the network, and be blank without it. So it is off
while our own transformations are chosen, and the user's setting holds for everything else.
"""

import functools
import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyproj

from workbench.utils.errors import WorkbenchError

MAX_SCALE_ERROR = 0.005
_PYPROJ_SETTING, _GDAL_SETTING = threading.Lock(), threading.Lock()


def parse_crs(text: object, parameter: str) -> pyproj.CRS:
    """Turn the argument called `parameter` into a CRS, and refuse anything that pyproj cannot read as one."""
    try:
        return pyproj.CRS.from_user_input(text)
    except (pyproj.exceptions.CRSError, ValueError) as error:  # the second for a table or an array
        raise WorkbenchError(f"{parameter} must be a CRS such as EPSG:26911, not {text!r:.200}.") from error


def crs_name(crs: object) -> str:
    """Name a CRS for a reader: by its code, such as EPSG:26911, if it has one."""
    crs = pyproj.CRS(crs)
    code = ("EPSG", "4326") if crs.equals("EPSG:4326", ignore_axis_order=True) else crs.to_authority()
    return ":".join(code) if code else crs.name


def crs_text(crs: pyproj.CRS) -> str:
    """Write a CRS as one short line that `parse_crs` reads back: its code, or else its PROJ string."""
    if code := crs.to_authority(min_confidence=100):
        return ":".join(code)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return crs.to_proj4()


@functools.lru_cache(128)
def _transformer(source: Any, target: Any, _thread: threading.Thread) -> pyproj.Transformer:
    """Make a transformer once for each thread, since that takes as long as moving 50,000 points."""
    with _PYPROJ_SETTING:
        users_setting = pyproj.network.is_network_enabled()
        pyproj.network.set_network_enabled(False)
        try:
            return pyproj.Transformer.from_crs(source, target, always_xy=True)
        finally:
            pyproj.network.set_network_enabled(users_setting)


def transformer(source: Any, target: Any) -> pyproj.Transformer:
    """Give a transformer between two CRSs, for this thread, that downloads nothing.

    Parameters
    ----------
    source, target : pyproj.CRS, str or int

    Returns
    -------
    pyproj.Transformer
        It takes and gives x first.
    """
    return _transformer(source, target, threading.current_thread())


def without_datum_downloads(warp: Callable[[], np.ndarray]) -> np.ndarray:
    """Call a function that reprojects with GDAL, so that it downloads nothing.

    GDAL has its own PROJ, which reads the setting from the environment, once in each thread.

    Parameters
    ----------
    warp : callable

    Returns
    -------
    numpy.ndarray
        What the function returns.
    """
    with _GDAL_SETTING, ThreadPoolExecutor(1) as new_thread:
        users_setting = os.environ.get("PROJ_NETWORK")
        os.environ["PROJ_NETWORK"] = "OFF"
        try:
            return new_thread.submit(warp).result()
        finally:
            if users_setting is None:
                del os.environ["PROJ_NETWORK"]
            else:
                os.environ["PROJ_NETWORK"] = users_setting


def moved_shapes(shapes: Any, source: Any, target: Any) -> Any:
    """Move shapes from one CRS to another.

    Parameters
    ----------
    shapes : shapely.Geometry, or an array of them
    source, target : pyproj.CRS, str or int

    Returns
    -------
    shapely.Geometry, or an array of them
    """
    import shapely

    return shapely.transform(shapes, lambda xy: np.column_stack(moved(xy[:, 0], xy[:, 1], source, target)))


def moved(x: Any, y: Any, source: Any, target: Any) -> tuple[Any, Any]:
    """Transform x and y from the `source` CRS to the `target`. Either both or neither may be None."""
    if source is target or source == target:
        return x, y
    if source is None or target is None:
        raise WorkbenchError("One of these has a CRS and the other has none, so they cannot be put on one map.")
    return transformer(source, target).transform(x, y)


def reprojected(xy: np.ndarray, old: Any, new: Any) -> np.ndarray:
    """Transform many points, as [x or y, point], from the `old` CRS to the `new`."""
    if old == new or not xy.size:
        return xy
    result = np.array(xy, float, order="C")
    transformation = transformer(old, new)
    if "proj=utm" in transformation.definition:  # twice as fast: PROJ uses its series where that is within 0.1 mm
        transformation = pyproj.Transformer.from_pipeline(transformation.definition.replace("=utm", "=utm algo=auto"))
    transformation.transform(result[0], result[1], inplace=True)
    return result


def _is_true_to_scale(crs: pyproj.CRS, lon: np.ndarray, lat: np.ndarray) -> bool:
    """Tell whether a CRS's metres are metres on the ground at these places, as Web Mercator's are not."""
    if not crs.is_projected or crs.axis_info[0].unit_conversion_factor != 1:
        return False
    factors = pyproj.Proj(crs).get_factors(lon, lat)
    scales = np.array([factors.tissot_semimajor, factors.tissot_semiminor])
    return bool((np.abs(scales - 1) < MAX_SCALE_ERROR).all())


def metric_crs(preferred: list[pyproj.CRS], lon: np.ndarray, lat: np.ndarray) -> pyproj.CRS:
    """Choose a CRS whose metres are true at some places.

    Parameters
    ----------
    preferred : list of pyproj.CRS
        The ones to try first, in order.
    lon, lat : numpy.ndarray
        The places, in degrees, with their centre first.

    Returns
    -------
    pyproj.CRS
        The first of `preferred` that is true to scale, or else the centre's UTM zone, or else an azimuthal
        equidistant projection around the centre.
    """
    utm = pyproj.CRS.from_epsg((32601 if lat[0] >= 0 else 32701) + int((lon[0] + 180) % 360 // 6))
    one_side = (np.cos(np.radians(lon - lon[0])) > 0).all()  # UTM is true again behind the pole, but upside down
    for crs in [*preferred, utm] if one_side else preferred:
        if _is_true_to_scale(crs, lon, lat):
            return crs
    return pyproj.CRS(proj="aeqd", lon_0=lon[0], lat_0=lat[0], datum="WGS84")


def is_centred(crs: pyproj.CRS | None) -> bool:
    """Tell whether a CRS is the last resort of `metric_crs`, in which only distances from the centre are true."""
    return bool(crs and crs.coordinate_operation and "Azimuthal Equidistant" in crs.coordinate_operation.method_name)
