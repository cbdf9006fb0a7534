"""Units that rasters declare, wherever and however they spell them."""

import contextlib

import numpy as np
import pytest
import rasterio
from support.raster_files import SLOPE, geotiff, grid, layer_of, write_format, write_netcdf

import workbench as wb
from workbench.landscapes.rasters import describe_raster
from workbench.landscapes.value_units import parse_unit

MASS_PER_AREA, LENGTH, SHARE = (1, -2), (0, 1), (0, 0)
FEET_CRS = "EPSG:26911+6360"


@pytest.mark.parametrize(
    ("spellings", "size", "dimension"),
    [
        (
            "g/m2|g/m²|g m-2|g m^-2|g m**-2|g.m-2|g·m⁻²|gm-2|G/M^2|g/sq m|grams per square metre|gDM/m2",
            1,
            MASS_PER_AREA,
        ),
        (
            "kg/ha|kg ha-1|Kg / Ha|kg DM/ha|kg_per_ha|kgha-1|kg/ha-1|kilograms per hectare (dry matter)",
            0.1,
            MASS_PER_AREA,
        ),
        ("t/ha|Mg/ha|Mg ha-1|tonnes/hectare|tons/ha|t DM ha−1|metric tons per hectare", 100, MASS_PER_AREA),
        ("kg m-2|kg/m^2", 1000, MASS_PER_AREA),
        ("lb/ac|lbs/acre|pounds per acre|lb acre-1", 0.1120851, MASS_PER_AREA),
        ("tons/acre|short tons per acre", 224.1702, MASS_PER_AREA),
        ("m|M|metre|Meters|m a.s.l.|masl|m amsl|metres above sea level|meters (NAVD88)", 1, LENGTH),
        ("ft|feet|Foot|international feet|ft MSL|feet above mean sea level", 0.3048, LENGTH),
        ("US survey foot|ftUS|Foot_US|us-ft|U.S. survey feet|US_survey_feet|ft (US)", 0.30480061, LENGTH),
        ("dm|0.1 m|decimeters", 0.1, LENGTH),
        ("%|percent|per cent|1e-2", 0.01, SHARE),
    ],
)
def test_spellings(spellings, size, dimension):
    for text in spellings.split("|"):
        measure = parse_unit(text)
        assert measure and (measure.size, measure.dimension) == (pytest.approx(size, rel=1e-6), dimension), text


@pytest.mark.parametrize("text", ["g C m-2", "kg/ha/yr", "mg/ha", "tons", "g/0.25 m2", "m s-1", "ms", "DN", "0 m", "/"])
def test_a_unit_that_is_only_partly_understood_is_not_guessed(text):
    assert parse_unit(text) is None


def in_feet(place, folder):
    if place in ("a.img", "a.rst", "a.asc.gz", "a.gpkg"):
        return write_format(folder / place, SLOPE, unit="ft")
    if place in ("a.sdat", "a.grd", "a.dat"):
        path = write_format(folder / place, SLOPE)
        ending, line = {"a.sdat": (".sgrd", "UNIT\t= feet"), "a.grd": (".grd", "zunit=ft")}.get(
            place, (".hdr", "z units = Feet\npixel size = {30, 30,\n units=Meters}")
        )
        with path.with_suffix(ending).open("a") as header:
            header.write(line + "\n")
        return path
    if place == "attribute":
        return write_netcdf(folder / "a.nc", grid(SLOPE, units="feet"))
    if place == "long name":
        return write_netcdf(folder / "a.nc", grid(SLOPE, long_name="Height [ft]"))
    path = geotiff(folder / "a.tif", SLOPE, crs=FEET_CRS if place == "vertical CRS" else "EPSG:32611")
    with rasterio.open(path, "r+") as raster:
        if place == "band":
            raster.units = ["ft"]
        elif place == "description":
            raster.descriptions = ["elevation (feet)"]
        elif place != "vertical CRS":
            raster.update_tags(1 if place == "band tag" else 0, **{"UNITS" if place == "band tag" else place: "feet"})
    return path


@pytest.mark.parametrize(
    "place",
    [
        *("band", "band tag", "units", "ELEVATION_UNITS", "description", "vertical CRS", "attribute", "long name"),
        *("a.img", "a.rst", "a.asc.gz", "a.gpkg", "a.sdat", "a.grd", "a.dat"),
    ],
)
def test_a_unit_is_found_wherever_it_is_declared(place, tmp_path):
    path = in_feet(place, tmp_path)
    np.testing.assert_allclose(layer_of("elevation", path), 0.3048 * SLOPE, rtol=1e-5)
    assert describe_raster(path)["conversion"].startswith("× 0.3048")
    for layer in "forage", "risk":
        with pytest.raises(wb.WorkbenchError, match="cannot be converted"):
            layer_of(layer, path)


def test_feet_of_x_and_y_or_a_cell_size_in_a_name_are_not_the_values_unit(tmp_path):
    path = geotiff(tmp_path / "a.tif", SLOPE, crs="EPSG:2226", west=6_500_000, north=2_000_000)
    with rasterio.open(path, "r+") as raster:
        raster.descriptions = ["elevation (30 ft)"]
    assert describe_raster(path)["unit"] is None


def test_a_name_and_unit_that_are_not_utf8_are_read(tmp_path):
    path = geotiff(tmp_path / "a.tif", SLOPE, "kg/m~")
    with rasterio.open(path, "r+") as raster:
        raster.descriptions = ["prairie s~che"]
    path.write_bytes(path.read_bytes().replace(b"kg/m~", b"kg/m\xb2").replace(b"s~che", b"s\xe8che"))
    assert describe_raster(path)["conversion"] == "× 1000 to g/m² as forage"


def test_a_bands_own_unit_comes_before_a_vertical_crs(tmp_path):
    path = geotiff(tmp_path / "a.tif", SLOPE, "m", FEET_CRS)
    with pytest.warns(UserWarning, match="read in m, .* not in US survey foot"):
        np.testing.assert_array_equal(layer_of("elevation", path), SLOPE)
    path = geotiff(tmp_path / "b.tif", SLOPE, crs=FEET_CRS)
    with rasterio.open(path, "r+") as raster:
        raster.update_tags(units="g/m2")
    np.testing.assert_array_equal(layer_of("forage", path), SLOPE)


@pytest.mark.parametrize(
    ("layer", "unit", "factor", "expected"),
    [
        ("forage", "kg/ha", 1, 0.1),
        ("forage", "kg/ha", 0.1, 0.1),  # a scenario that converts by hand is not converted twice
        ("elevation", "US survey foot", 0.3048, 0.3048),
        ("risk", "%", 0.01, 0.01),
        ("forage", "kg/ha", 0.5, 0.05),
        ("risk", "%", 0.5, 0.005),
        ("risk", "%", 1, 0.01),
        ("risk", "wolves per 1000 km2", 1, 1),
        ("risk", "km-2", 1, 1),
        ("forage", "unspecified", 1, 1),
        ("forage", "g C m-2", 2.2, 2.2),
        ("forage", "1", 0.3, 0.3),
        ("forage", "1", 1, None),
        ("forage", "g C m-2", 1, None),
        ("forage", "%", 1, None),
        ("elevation", "g/m2", 1, None),
        ("elevation", "degrees", 1, None),
        ("risk", "kg/ha", 1, None),
    ],
)
@pytest.mark.filterwarnings("ignore:.*_factor")
def test_a_unit_and_a_factor_together(layer, unit, factor, expected, tmp_path):
    path = geotiff(tmp_path / "a.tif", SLOPE, unit)
    with contextlib.nullcontext() if expected else pytest.raises(wb.WorkbenchError, match=f"is in '{unit}'"):
        np.testing.assert_allclose(layer_of(layer, path, **{f"{layer}_factor": factor}), expected * SLOPE, rtol=1e-6)


def test_the_plausible_range_is_in_the_models_unit(tmp_path):
    assert layer_of("elevation", geotiff(tmp_path / "a.tif", SLOPE + 14_000, "ft")).max() < 4500
    with pytest.raises(wb.WorkbenchError, match="holds 100, but elevation must be"):
        layer_of("elevation", geotiff(tmp_path / "b.tif", SLOPE, "km"))
