import contextlib
import json

import geopandas
import numpy as np
import pandas as pd
import pyogrio
import pyproj
import pytest
import rasterio
import shapely
from support.raster_files import maps_of
from support.scenarios import evolved, small, write_raster

import workbench as wb
from workbench.landscapes import Grid, build
from workbench.landscapes.rasters import describe_raster

ONES = np.ones((20, 20))


def lon_lat(maps):
    to_degrees = pyproj.Transformer.from_crs(Grid.of(maps).crs, 4326, always_xy=True)
    return to_degrees.transform(*np.meshgrid(maps.x, maps.y))


def test_presets():
    homogeneous, patchy, hills = (build(wb.Scenario.preset(name)) for name in ("homogeneous", "patchy", "foothills"))
    assert (homogeneous.forage == 100).all() and not homogeneous.risk.any() and not homogeneous.elevation.any()
    assert patchy.risk.max() == 1 and patchy.forage.max() >= 99.9
    # Each bell holds 2πσ² × 100, less what lies off the map.
    assert 0.85 < patchy.forage.sum() / (30 * 2 * np.pi * 30**2 * 100) <= 1
    assert np.ptp(hills.elevation.values) == 1300 and (hills.forage == 30).mean() == pytest.approx(0.4, abs=1e-3)
    assert "synthetic" in wb.landscapes.origins(hills)


def test_the_release_square_is_9_km_and_central():
    maps = build(wb.Scenario.preset("homogeneous"))
    rows, columns = np.nonzero(maps.release.values)
    assert (rows.min(), rows.max(), columns.min(), columns.max(), len(rows)) == (282, 597, 282, 597, 316**2)


def test_a_raster_on_the_models_grid_is_read_exactly(tmp_path):
    values = np.random.default_rng(0).uniform(0, 9, (20, 30)).astype("f4") * (np.arange(30) % 3 > 0)
    path = write_raster(tmp_path / "a.tif", values)
    maps = maps_of(forage=path, risk=path, elevation=path)
    for layer in "forage", "risk", "elevation":
        np.testing.assert_array_equal(maps[layer], values)
    assert (maps.x[1], maps.y[0]) == (581_502.75, 5_740_525.75)


@pytest.mark.parametrize("origin", ["xllcorner 0\nyllcorner 0", "XLLCENTER 5\r\nYLLCENTER 5"])
def test_an_ascii_grid_is_not_shifted(origin, tmp_path):
    (tmp_path / "a.asc").write_text(f"ncols 2\nnrows 2\n{origin}\ncellsize 10\n1 2\n3 4\n")
    forage = maps_of(forage=tmp_path / "a.asc", cell_size=10, crs="+proj=tmerc +lon_0=10 +datum=WGS84").forage
    assert forage.shape == (2, 2)
    assert (forage.sel(x=9, y=11, method="nearest"), forage.sel(x=11, y=9, method="nearest")) == (1, 4)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,5 2\n-9999 4e1", [[1.5, 2], [np.nan, 40]]),
        ("1.5\t2\r\nNaN\t4\r\n\r\n", [[1.5, 2], [np.nan, 4]]),
        ("1 2\r3 NA\r", "line 8"),
        ("1 2\n3 NA", "line 8"),
        ("1 1,207.5\n3 4", "line 7"),
        ("1 2 3\n4 5 6", "6 values"),
    ],
)
def test_an_ascii_grid_is_read_rightly_or_refused(rows, expected, tmp_path):
    header = "ncols 2\nnrows 2\nxllcorner 581460\nyllcorner 5715460\ncellsize 28.5\nNODATA_value -9999\n"
    (tmp_path / "a.asc").write_bytes((header + rows).encode())
    with pytest.raises(wb.WorkbenchError, match=expected) if isinstance(expected, str) else contextlib.nullcontext():
        np.testing.assert_array_equal(maps_of(forage=tmp_path / "a.asc", crs="EPSG:26911").forage, expected)


def plane_in(path, crs, lon, lat, cell, side):
    """A raster around a place, whose value is a plane in longitude and latitude."""
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(lon, lat)
    offsets = (np.arange(side) - side / 2 + 0.5) * cell
    degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(*np.meshgrid(x + offsets, y - offsets))
    return write_raster(path, plane(*degrees, lon, lat), x - side / 2 * cell, y + side / 2 * cell, cell, crs)


def plane(lons, lats, lon, lat):
    return 2000 + 3000 * ((lons - lon + 180) % 360 - 180) + 5000 * (lats - lat)


@pytest.mark.parametrize(
    ("lon", "lat", "rasters"),
    [
        (-115.5, 51.7, [("EPSG:4326", 2e-4, 200), ("EPSG:26911", 100, 60), ("EPSG:3857", 15, 400)]),
        (-120.5, 38.5, [("EPSG:2226", 40, 200), ("EPSG:4326", 1e-3, 90), ("EPSG:5070", 10, 300)]),  # US feet
        (179.995, -17, [("EPSG:4326", 1e-4, 300), ("EPSG:32760", 60, 90), ("EPSG:4326", 1e-4, 400)]),
        (15, 86, [("EPSG:3413", 10, 200)] * 3),
    ],
)
def test_rasters_of_any_crs_size_and_extent_line_up_in_true_metres(lon, lat, rasters, tmp_path):
    layers = dict(zip(["forage", "elevation", "risk"], rasters, strict=True))
    maps = maps_of(
        **{name: plane_in(tmp_path / f"{name}.tif", crs, lon, lat, *size) for name, (crs, *size) in layers.items()}
    )
    lons, lats = lon_lat(maps)
    assert np.isfinite(maps.forage).mean() > 0.5
    one_cell = np.abs(np.diff(plane(lons, lats, lon, lat), axis=0)).max()
    for name in layers:
        assert np.nanmedian(np.abs(maps[name] - plane(lons, lats, lon, lat))) < 0.15 * one_cell
    geod = pyproj.Geod(ellps="WGS84")
    for row, column in (0, 1), (1, 0):
        assert geod.inv(lons[0, 0], lats[0, 0], lons[row, column], lats[row, column])[2] == pytest.approx(
            28.5, rel=0.005
        )


def test_fine_pixels_are_averaged_and_scaled(tmp_path):
    path = write_raster(tmp_path / "a.tif", np.tile([[0, 0, 90]], (30, 10)), cell=9.5, dtype="int16")
    with rasterio.open(path, "r+") as file:
        file.scales = [2]
    np.testing.assert_allclose(maps_of(forage=path, forage_factor=0.1).forage, np.full((10, 10), 6))


def test_a_south_up_raster_is_turned_over(tmp_path):
    values = np.arange(16).reshape(4, 4)
    path = write_raster(tmp_path / "a.tif", values, transform=rasterio.Affine(28.5, 0, 581_460, 0, 28.5, 5_740_540))
    np.testing.assert_array_equal(maps_of(forage=path).forage, values[::-1])


@pytest.mark.parametrize("layer", ["forage", "risk", "elevation"])
@pytest.mark.parametrize(("cell", "width"), [(30, 1), (10, 3)])
def test_a_masked_river_stays_a_barrier(layer, cell, width, tmp_path):
    for start in range(20, 29):
        values = np.ones((12, 60))
        values[:, start : start + width] = np.nan
        barred = maps_of(**{layer: write_raster(tmp_path / "a.tif", values, cell=cell)})[layer].isnull()
        assert 1 <= barred.all("y").sum() == barred.any("y").sum() <= 2


def test_no_data_is_a_barrier_and_zero_is_not(tmp_path):
    forage = np.pad(np.zeros((4, 4)), 3, constant_values=-9999)
    forage[1, 1] = 50  # an island
    run = evolved({"landscape.forage": write_raster(tmp_path / "a.tif", forage, nodata=-9999), "release.square": 1})
    bouts = run.replay().bouts()
    assert run.fitness["left_map"].sum() == 0
    assert set(zip(bouts["row"], bouts["column"], strict=True)) == set(zip(*np.nonzero(forage >= 0), strict=True))
    assert np.isfinite(run.elk["fat"]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"values": [ONES, ONES]}, "2 bands. Set landscape.forage_band"),
        ({"crs": None}, "no CRS. Set landscape.crs"),
        ({"crs": 'LOCAL_CS["site",UNIT["metre",1]]'}, "no CRS. Set landscape.crs"),
        ({"crs": "EPSG:4326"}, "not on Earth"),
        ({"values": ONES - 10_000 * np.eye(20)}, "holds -9999"),
        ({"values": ONES * np.inf}, "holds inf"),
        ({"nodata": 1}, "no data"),
        ({"cell": 8000}, "past the limit of 25,000,000"),
        ({"cell": 1}, "lower landscape.cell_size"),
        ({"driver": "HFA"}, "cannot be read as a GeoTIFF"),
    ],
)
def test_a_raster_that_cannot_be_used_says_why(options, message, tmp_path):
    with pytest.raises(wb.WorkbenchError, match=message):
        maps_of(forage=write_raster(tmp_path / "a.tif", **{"values": ONES} | options))


@pytest.mark.parametrize("driver", ["GTiff", "AAIGrid"])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_cut_raster_is_refused(driver, kept, tmp_path):
    path = write_raster(tmp_path / "a.grid", ONES, driver=driver)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(wb.WorkbenchError, match=r"a\.grid"):
        maps_of(forage=path)


def test_rasters_that_do_not_overlap_are_refused(tmp_path):
    with pytest.raises(wb.WorkbenchError, match="does not overlap"):
        maps_of(
            forage=write_raster(tmp_path / "a.tif", ONES), risk=write_raster(tmp_path / "b.tif", ONES, west=500_000)
        )


def test_a_band_can_be_chosen(tmp_path):
    path = write_raster(tmp_path / "a.tif", [ONES, 2 * ONES])
    assert (maps_of(forage=path, forage_band=2).forage == 2).all()
    with pytest.raises(wb.WorkbenchError, match="from 1 to 2"):
        maps_of(forage=path, forage_band=3)


def starts(changes):
    return evolved(changes).tracks(survivors_only=False).fixes.groupby("id").first()


def test_elk_are_shared_evenly_among_points(tmp_path):
    centres = [(581_502.75, 5_740_525.75), (581_759.25, 5_740_240.75)]
    degrees = list(pyproj.Transformer.from_crs(26911, 4326, always_xy=True).itransform(centres))
    geopandas.GeoSeries([shapely.MultiPoint(degrees)], crs=4326).to_file(tmp_path / "sites.geojson")
    land = {"landscape.forage": write_raster(tmp_path / "a.tif", ONES)}
    for release in {"points": centres}, {"points": degrees, "crs": "EPSG:4326"}, {"file": tmp_path / "sites.geojson"}:
        where = starts(land | {f"release.{name}": value for name, value in release.items()})
        assert where.value_counts(["x", "y"]).to_dict() == dict.fromkeys(centres, 10)
    with pytest.raises(wb.WorkbenchError, match=r"Point 1 of release.points is off the map.*EPSG:4326"):
        starts(land | {"release.points": degrees})


def test_release_files_as_people_save_them(tmp_path):
    places = [shapely.box(0, 0, 285, 285), shapely.box(1000, 1000, 1002, 1002)]  # 100 cells, and part of one
    (tmp_path / "plain.geojson").write_text(shapely.to_geojson(shapely.MultiPolygon(places)))
    assert build(small({"release.file": tmp_path / "plain.geojson"})).release.sum() == 101

    on_earth = geopandas.GeoSeries(places, crs=26911).translate(581_460, 5_738_830)
    on_earth.to_file(tmp_path / "styled.gpkg")
    pyogrio.write_dataframe(pd.DataFrame({"style": ["x"]}), tmp_path / "styled.gpkg", layer="layer_styles")
    (tmp_path / "utm.geojson").write_text(shapely.to_geojson(on_earth.union_all()))
    land = {"landscape.forage": write_raster(tmp_path / "a.tif", np.ones((60, 60)))}
    assert build(small(land | {"release.file": tmp_path / "styled.gpkg"})).release.sum() == 101
    utm = land | {"release.file": tmp_path / "utm.geojson"}
    assert build(small(utm | {"release.crs": "EPSG:26911"})).release.sum() == 101
    with pytest.raises(wb.WorkbenchError, match="has no CRS"):
        build(small(utm))


def test_elk_start_inside_a_polygon():
    corners = [(100, 100), (900, 100), (100, 700)]
    where = starts({"release.polygon": corners})
    assert shapely.contains_xy(shapely.Polygon(corners), where["x"], where["y"]).all()
    assert len(where.drop_duplicates(["x", "y"])) == 20
    with pytest.raises(wb.WorkbenchError, match=r"release\.polygon covers no cell"):
        starts({"release.polygon": [(-9, -9), (-5, -9), (-5, -5)]})


@pytest.mark.parametrize("name", ["elevation_degrees.asc", "elevation_degrees_nodata.tif", "habitat_four_bands.tif"])
def test_sample_rasters(name, shared):
    forms = shared / "data" / "forms"
    listed = json.loads((forms / "expected.json").read_text(encoding="utf-8"))
    entry = listed.get("files", listed)[name]
    expected = entry["if_told"]["reading"] if "if_told" in entry else entry["expected"]
    found = describe_raster(forms / name)
    for key in "shape", "bands", "crs", "cell_size", "cell_unit", "bounds_wsen", "min", "max":
        assert found[key] == pytest.approx(expected[key], abs=1e-3 if key in ("min", "max") else 1e-6), key
    assert np.sum(found["nodata_cells"]) == expected["nodata_cells"]
    heights = maps_of(elevation=forms / name, elevation_band=1, cell_size=min(expected["shape"]) * 2).elevation
    assert np.min(expected["min"][:1] if found["bands"] > 1 else expected["min"]) <= heights.min() < heights.max()


def test_alberta_is_read_as_it_is(shared):
    files = {"forage": "forage.tif", "elevation": "elevation.tif", "risk": "wolf_use.tif"}
    paths = {layer: shared / "data" / "yahatinda" / name for layer, name in files.items()}
    maps = maps_of(**paths)
    assert Grid.of(maps).bounds == (581_460, 5_715_460, 606_540, 5_740_540)
    for layer, path in paths.items():
        with rasterio.open(path) as file:
            np.testing.assert_array_equal(maps[layer], file.read(1))
