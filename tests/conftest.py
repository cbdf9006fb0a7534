from pathlib import Path

import browsing
import numpy as np
import pytest
import rasterio
from hypothesis import settings

import workbench as wb

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"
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


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the outside data in ../shared, which is not part of the project")
    return SHARED


@pytest.fixture
def chromium():
    with browsing.browser() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    return browsing.visitor(chromium)


@pytest.fixture(scope="session")
def run():
    """Do not change it: take a copy."""
    return evolved()
