"""Classes are never averaged, and quantities in whole numbers are not taken for them."""

import numpy as np
import pandas as pd
import pyogrio
import pytest
import rasterio
from scipy import ndimage
from support.raster_files import geotiff, grid, layer_of, maps_of, write_format, write_netcdf

import workbench as wb
from workbench.landscapes.rasters import describe_raster

NAMES = ["water", "forest", "grass"]
COLOURS = {code: (code, 255 - code, 0, 255) for code in range(256)}


def patches(values, seed=0):
    """Each value in blocks of 4 × 4, in no order."""
    return np.random.default_rng(seed).choice(list(values), (15, 15)).repeat(4, 0).repeat(4, 1)


def hills(highest, seed=0):
    """A smooth quantity, rounded to whole numbers from 0."""
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(60, 60)), 6)
    return np.rint((field - field.min()) / np.ptp(field) * highest)


def with_sidecar(path, band):
    text = f'<PAMDataset><PAMRasterBand band="1">{band}</PAMRasterBand></PAMDataset>'
    path.with_name(path.name + ".aux.xml").write_text(text)


def table(name, kind, cells):
    fields = [("Value", 0, 5), (name, kind, 0)]
    head = "".join(
        f'<FieldDefn index="{at}"><Name>{name}</Name><Type>{kind}</Type><Usage>{usage}</Usage></FieldDefn>'
        for at, (name, kind, usage) in enumerate(fields)
    )
    rows = "".join(f'<Row index="{at}"><F>{10 * at + 10}</F><F>{cell}</F></Row>' for at, cell in enumerate(cells))
    return f"<GDALRasterAttributeTable>{head}{rows}</GDALRasterAttributeTable>"


def marked(mark, folder):
    """Codes that could as well be forage, so that only the mark tells."""
    values, flags = patches([10, 20, 30]), {"flag_values": [10, 20, 30], "flag_meanings": " ".join(NAMES)}
    if mark == "flags":
        return write_netcdf(folder / "a.nc", grid(values.astype("i1"), units="1", **flags))
    if mark == "R factor":
        path = write_format(folder / "a.grd", values)
        factor = (
            f"categorical=TRUE\nratnames=ID:cover\nrattypes=integer:character\nratvalues=10:20:30:{':'.join(NAMES)}"
        )
        path.write_text(path.read_text().replace("categorical=FALSE", factor))
        return path
    path = geotiff(folder / "a.tif", values, dtype="uint8", driver="HFA" if mark == "thematic" else "GTiff")
    with rasterio.open(path, "r+") as raster:
        if mark == "colours":
            raster.write_colormap(1, COLOURS)
        elif mark == "thematic":
            raster.update_tags(1, LAYER_TYPE="thematic")
        elif mark == "flags as tags":
            raster.update_tags(**flags)
        elif mark == "unit":
            raster.units = ["classes"]
    if mark == "categories":
        names = dict(zip([10, 20, 30], NAMES, strict=True))
        listed = "".join(f"<Category>{names.get(code, '')}</Category>" for code in range(31))
        with_sidecar(path, f"<CategoryNames>{listed}</CategoryNames>")
    elif mark == "table":
        with_sidecar(path, table("cover", 2, NAMES))
    elif mark == "ArcGIS table":
        pyogrio.write_dataframe(pd.DataFrame({"VALUE": [10, 20, 30], "COVER": NAMES}), folder / "a.tif.vat.dbf")
    return path.rename(folder / "a.img") if mark == "thematic" else path


NAMED = ["categories", "table", "ArcGIS table", "R factor", "flags", "flags as tags"]


@pytest.mark.parametrize("mark", [*NAMED, "colours", "thematic", "unit"])
def test_classes_that_a_file_declares_are_refused_as_any_layer(mark, tmp_path):
    path = marked(mark, tmp_path)
    for layer, factor in ("forage", 1), ("forage", 10), ("elevation", 1), ("risk", 1):
        with pytest.raises(wb.WorkbenchError, match="holds classes"):
            layer_of(layer, path, **{f"{layer}_factor": factor})
    said = describe_raster(path)
    assert (said["classes"], said.get("class_names")) == ([10, 20, 30], NAMES if mark in NAMED else None)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize(
    "codes", [[11, 42, 71], [0, 41, 52, 90, 255], [112, 231, 243], range(17), [*range(1, 13), 255]]
)
def test_classes_that_only_their_values_show(codes, dtype, tmp_path):
    path = geotiff(tmp_path / "a.tif", patches(codes), dtype=dtype)
    for layer in "forage", "elevation", "risk":
        with pytest.raises(wb.WorkbenchError, match="holds classes"):
            layer_of(layer, path)
    np.testing.assert_array_equal(layer_of("forage", path, forage_factor=2), 2 * patches(codes))
    np.testing.assert_array_equal(layer_of("forage", geotiff(path, patches(codes), "g/m2")), patches(codes))


@pytest.mark.parametrize(
    ("layer", "values"),
    [
        ("forage", patches([0, 10, 20, 40, 50, 80, 90, 100, 110, 150])),
        ("forage", patches([0, 5, 10, 15, 20])),
        ("forage", patches([13, 30, 47, 112])),
        ("forage", patches([21, 22, 23, 24])),
        ("forage", np.random.default_rng(0).integers(0, 20, (60, 60))),
        ("risk", patches([0, 1])),
        ("risk", patches(range(1, 11))),
        *((layer, hills(highest)) for layer in ("forage", "elevation") for highest in (4, 12, 25, 200)),
    ],
)
def test_a_quantity_in_whole_numbers_is_read(layer, values, tmp_path):
    np.testing.assert_array_equal(layer_of(layer, geotiff(tmp_path / "a.tif", values, dtype="uint8")), values)


def test_a_colour_ramp_or_a_table_of_counts_marks_no_classes(tmp_path):
    ramp = geotiff(tmp_path / "ramp.tif", hills(200), dtype="uint8")
    with rasterio.open(ramp, "r+") as raster:
        raster.write_colormap(1, COLOURS)
    np.testing.assert_array_equal(layer_of("forage", ramp), hills(200))
    counted = geotiff(tmp_path / "a.tif", patches([10, 20, 30]), dtype="uint8")
    with_sidecar(counted, table("Count", 0, [5, 6, 7]))
    pyogrio.write_dataframe(pd.DataFrame({"Value": [10, 20, 30], "Count": [5, 6, 7]}), tmp_path / "a.tif.vat.dbf")
    np.testing.assert_array_equal(layer_of("forage", counted), patches([10, 20, 30]))


@pytest.mark.parametrize(("layer", "unit"), [("forage", "g/m2"), ("risk", "index")])
def test_a_declared_unit_makes_coloured_values_a_quantity(layer, unit, tmp_path):
    with rasterio.open(path := marked("colours", tmp_path), "r+") as raster:
        raster.units = [unit]
    np.testing.assert_array_equal(layer_of(layer, path), patches([10, 20, 30]))


def test_real_land_cover_is_refused_and_the_forage_made_from_it_is_not(shared, tmp_path):
    for name in "faults/land_cover.tif", "yahatinda/range/landcover.tif":
        with pytest.raises(wb.WorkbenchError, match="holds classes"):
            maps_of(forage=shared / "data" / name)
    with rasterio.open(shared / "data/yahatinda/forage.tif") as raster:
        values = raster.read(1)
    np.testing.assert_array_equal(layer_of("forage", geotiff(tmp_path / "no-unit.tif", values, dtype="uint8")), values)
