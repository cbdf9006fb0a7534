"""Small scenarios, runs and rasters, and the check that two runs are the same."""

import numpy as np
import pandas as pd
import rasterio

import workbench as wb

SMALL = {
    "seed": 1,
    "evolution.elk": 20,
    "evolution.generations": 6,
    "season.days": 8,
    "landscape.rows": 60,
    "landscape.columns": 70,
    "landscape.patches": 8,
    "landscape.patch_sd": 8,
    "landscape.territory_sd": 15,
}


def small(changes=None):
    return wb.Scenario().updated(SMALL | (changes or {}))


def evolved(changes=None, **options):
    return wb.evolve(small(changes), progress=False, **options)


def write_raster(path, values, west=581_460, north=5_740_540, cell=28.5, crs="EPSG:26911", **options):
    values = np.array(values, options.pop("dtype", "float32"), ndmin=3)
    count, height, width = values.shape
    options = {"driver": "GTiff", "transform": rasterio.Affine(cell, 0, west, 0, -cell, north)} | options
    with rasterio.open(
        path, "w", count=count, height=height, width=width, dtype=values.dtype, crs=crs, **options
    ) as file:
        file.write(values)
    return path


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.fitness, other.fitness, check_exact=True)
    pd.testing.assert_frame_equal(one.elk, other.elk, check_exact=True)
    pd.testing.assert_frame_equal(one.tracks(False).fixes, other.tracks(False).fixes, check_exact=True)
    np.testing.assert_array_equal(one.genomes(), other.genomes())


SMALL_STUDY = {
    "evolution.elk": 20,
    "season.days": 12,
    "landscape.rows": 90,
    "landscape.columns": 90,
    "landscape.edge": "barrier",
    "season.active_hours": 3,
}
