"""Rasters in each format that GDAL reads, and how the commands tell them from runs and tracks."""

import gzip
import json
import struct
import zipfile

import numpy as np
import pytest
import rasterio.shutil
from click.testing import CliRunner
from support.raster_files import (
    DRIVERS,
    NORTH,
    SLOPE,
    WEST,
    geotiff,
    grid,
    layer_of,
    maps_of,
    write_format,
    write_netcdf,
)

import workbench as wb
from workbench.cli import cli
from workbench.landscapes import Grid, ascii_grid
from workbench.landscapes.formats import is_raster
from workbench.landscapes.rasters import describe_raster


def command(*words):
    return CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False).stdout


@pytest.mark.parametrize("name", DRIVERS)
def test_each_format_is_read_cell_for_cell(name, tmp_path):
    path = write_format(tmp_path / name, np.where(SLOPE == 333, -9999, SLOPE), nodata=-9999)
    files = set(tmp_path.iterdir())
    maps = maps_of(elevation=path, cell_size=30)
    np.testing.assert_array_equal(maps.elevation, np.where(SLOPE == 333, np.nan, SLOPE))
    assert Grid.of(maps).bounds == (WEST, NORTH - 600, WEST + 900, NORTH)
    said = json.loads(command("describe", path, "--json"))
    assert (said["kind"], said["crs"], said["max"], said["nodata_cells"]) == ("raster", "EPSG:32611", 699, 1)
    with pytest.raises(wb.WorkbenchError, match="is a raster, which holds no animals"):
        command("analyse", path, "--out", tmp_path / "report.html")
    assert set(tmp_path.iterdir()) == files


@pytest.mark.parametrize("name", DRIVERS)
def test_a_file_cut_short_is_never_filled_with_zeros(name, tmp_path):
    path = write_format(tmp_path / name, SLOPE)
    values = tmp_path / name.replace("a.grd", "a.gri")
    values.write_bytes(values.read_bytes()[: int(0.6 * values.stat().st_size)])
    with pytest.raises(wb.WorkbenchError, match=values.name):
        layer_of("elevation", path)


@pytest.mark.parametrize(
    ("name", "other"), [("a.bil", "a.hdr"), ("a.grd", "a.gri"), ("a.sdat", "a.sgrd"), ("a.rst", "a.rdc")]
)
def test_either_file_of_a_pair_will_do_but_not_alone(name, other, tmp_path):
    path = write_format(tmp_path / name, SLOPE)
    assert is_raster(tmp_path / other)
    np.testing.assert_array_equal(layer_of("elevation", tmp_path / other), SLOPE)
    (tmp_path / other).unlink()
    with pytest.raises(wb.WorkbenchError, match=other):
        layer_of("elevation", path)


def test_a_float_grid_as_arcgis_writes_it(tmp_path):
    SLOPE.astype(">f4").tofile(tmp_path / "a.flt")
    header = f"ncols 30\nnrows 20\nxllcorner {WEST}\nyllcorner {NORTH - 600}\ncellsize 30\nbyteorder MSBFIRST\n"
    (tmp_path / "a.hdr").write_text(header)
    (tmp_path / "a.prj").write_text("Projection UTM\nZone 11\nDatum WGS84\nZunits FEET\nUnits METERS\nParameters\n")
    np.testing.assert_allclose(layer_of("elevation", tmp_path / "a.flt"), 0.3048 * SLOPE, rtol=1e-6)
    (tmp_path / "a.hdr").write_text(header.replace("ncols 30", "ncols 29"))
    with pytest.raises(wb.WorkbenchError, match="2,400 bytes, but its header describes 2,320"):
        layer_of("elevation", tmp_path / "a.flt")


def test_an_arcinfo_grid_is_read_from_any_file_in_its_folder(tmp_path):
    header = struct.pack(">8s8xi236xdd16xiii4xi", b"GRID1.2", 2, 30, 30, 1, 1, 30, 20)  # one tile of floats
    start = struct.pack(">ih18xi72x", 9994, -1, 54)
    (tmp_path / "hdr.adf").write_bytes(header)
    (tmp_path / "dblbnd.adf").write_bytes(struct.pack(">4d", WEST, NORTH - 600, WEST + 900, NORTH))
    (tmp_path / "sta.adf").write_bytes(struct.pack(">4d", 100, 699, 400, 173))
    (tmp_path / "w001001x.adf").write_bytes(start + struct.pack(">ii", 50, 1200))
    (tmp_path / "w001001.adf").write_bytes(start + struct.pack(">H", 1200) + SLOPE.astype(">f4").tobytes())
    (tmp_path / "prj.adf").write_text("Projection UTM\nZone 11\nDatum WGS84\nZunits FEET\nUnits METERS\nParameters\n")
    for name in "hdr.adf", "w001001.adf":
        np.testing.assert_allclose(layer_of("elevation", tmp_path / name), 0.3048 * SLOPE, rtol=1e-6)


def test_a_saga_grid_is_scaled_as_its_header_says(tmp_path):
    path, header = write_format(tmp_path / "a.sdat", SLOPE), tmp_path / "a.sgrd"
    header.write_text(header.read_text().replace("Z_FACTOR\t= 1.000000", "Z_FACTOR\t= 0.5\nZ_OFFSET\t= 7"))
    np.testing.assert_array_equal(layer_of("elevation", path), 0.5 * SLOPE + 7)


@pytest.mark.parametrize("ending", [".hgt", ".hgt.zip"])
def test_an_srtm_tile_is_placed_by_its_name(ending, tmp_path):
    content = np.repeat(np.arange(3000, 1799, -1), 1201).astype(">i2").tobytes()  # 1,200 m a degree, from 51° N
    path = tmp_path / f"N51W116{ending}"
    if ending == ".hgt.zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("N51W116.hgt", content)
    else:
        path.write_bytes(content)
    heights = maps_of(elevation=path, forage=geotiff(tmp_path / "a.tif", SLOPE)).elevation
    latitude = rasterio.warp.transform(32611, 4326, [WEST + 450], [NORTH - 300])[1][0]
    assert float(heights.mean()) == pytest.approx(1800 + 1200 * (latitude - 51), abs=0.2)


def test_a_gzipped_grid_is_checked_and_limited(tmp_path, monkeypatch):
    path = write_format(tmp_path / "a.asc.gz", SLOPE)
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b" 333", b" NA")))
    with pytest.raises(wb.WorkbenchError, match=r"a\.asc\.gz, line 13"):
        describe_raster(path)
    monkeypatch.setattr(ascii_grid, "MAX_UNZIPPED", 1000)
    with pytest.raises(wb.WorkbenchError, match="limit of 1,000 bytes"):
        describe_raster(path)


def test_a_format_that_can_point_anywhere_is_a_raster_but_is_not_read(tmp_path):
    rasterio.shutil.copy(geotiff(tmp_path / "a.tif", SLOPE), tmp_path / "a.vrt", driver="VRT")
    with pytest.raises(wb.WorkbenchError, match="export it as a GeoTIFF"):
        command("describe", tmp_path / "a.vrt")


def test_runs_and_tracks_are_not_taken_for_rasters(run, tmp_path):
    run.save(tmp_path / "run.nc")
    run.tracks().save(tmp_path / "tracks.gpkg")
    for name in "tracks.txt", "tracks.dat", "tracks.csv.gz":
        run.tracks().fixes.to_csv(tmp_path / name, index=False)
    assert not any(map(is_raster, tmp_path.iterdir()))
    assert json.loads(command("describe", tmp_path / "run.nc", "--json"))["kind"] == "run"
    with pytest.raises(wb.WorkbenchError, match="is a saved run, not a raster"):
        maps_of(forage=tmp_path / "run.nc")


@pytest.mark.parametrize("version", [3, 4])
def test_netcdf_is_described_and_evolved_on_but_not_resumed(version, run, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", grid(SLOPE, units="kg ha-1"), version)
    assert "unit: kg ha-1\nconversion: × 0.1 to g/m² as forage\n" in command("describe", path)
    run.scenario.save(tmp_path / "study.toml")
    command("evolve", tmp_path / "study.toml", "--forage", path, "--out", tmp_path / "run.nc", "--quiet")
    assert "forage: a.nc (converted from kg ha-1)" in command("describe", tmp_path / "run.nc")
    with pytest.raises(wb.WorkbenchError, match="is a raster"):
        command("evolve", path)


@pytest.mark.parametrize(
    ("name", "layer", "highest"),
    [
        ("elevation_in_feet.tif", "elevation", 5000 * 1200 / 3937),
        ("forage_kg_ha.tif", "forage", 150),
        ("dem.img", "elevation", 1399),
        ("dem.bil", "elevation", 1399),
        ("dem.asc.gz", "elevation", 1003),
    ],
)
def test_sample_formats(name, layer, highest, shared):
    assert float(layer_of(layer, shared / "data" / "faults" / name).max()) == pytest.approx(highest)
