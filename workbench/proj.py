"""pyproj, kept off the network. Import it from here."""

import os

import pyproj

from workbench.errors import WorkbenchError

# Conda lets PROJ download datum grids. Results would then depend on the network, and be blank without it.
os.environ["PROJ_NETWORK"] = "OFF"
pyproj.network.set_network_enabled(False)

__all__ = ["crs_name", "parse_crs", "pyproj"]


def parse_crs(text: object, parameter: str) -> pyproj.CRS:
    try:
        return pyproj.CRS.from_user_input(text)
    except pyproj.exceptions.CRSError as error:
        raise WorkbenchError(f"{parameter} must be a CRS such as EPSG:26911, not {text!r}.") from error


def crs_name(crs: object) -> str:
    """Its code, such as EPSG:26911, if it has one."""
    crs = pyproj.CRS(crs)
    code = ("EPSG", "4326") if crs.equals("EPSG:4326", ignore_axis_order=True) else crs.to_authority()
    return ":".join(code) if code else crs.name
