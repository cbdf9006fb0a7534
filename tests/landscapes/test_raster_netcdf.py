"""NetCDF grids, as the CF conventions allow them and as xarray, R and GDAL write them."""

import h5py
import numpy as np
import pandas as pd
import pyproj
import pytest
import rasterio.shutil
import xarray as xr
from support.raster_files import CRS, NORTH, SLOPE, WEST, geotiff, grid, layer_of, maps_of, write_netcdf

import workbench as wb
from workbench.landscapes import Grid
from workbench.landscapes.rasters import describe_raster

BACKWARDS = slice(None, None, -1)


@pytest.mark.parametrize("version", [3, 4])
@pytest.mark.parametrize("order", ["yx", "xy"])
@pytest.mark.parametrize("reversed_axes", ["", "x", "y", "xy"])
def test_axes_may_be_in_any_order_and_direction(version, order, reversed_axes, tmp_path):
    data = grid(SLOPE).transpose(*order).isel(dict.fromkeys(reversed_axes, BACKWARDS))
    path = write_netcdf(tmp_path / "a.nc", data, version)
    maps = maps_of(forage=path, elevation=path, risk=geotiff(tmp_path / "part.tif", np.ones((9, 12))), cell_size=30)
    for layer in "forage", "elevation":
        np.testing.assert_array_equal(maps[layer], SLOPE[:9, :12])
    assert Grid.of(maps).bounds == (WEST, NORTH - 270, WEST + 360, NORTH)


@pytest.mark.parametrize("version", [3, 4])
def test_packed_values_are_unpacked_and_invalid_ones_are_missing(version, tmp_path):
    values = np.where(SLOPE == 333, np.nan, SLOPE)
    data = grid(values, valid_range=np.array([-990, 1990], "i2"))  # 301 to 599
    path = write_netcdf(
        tmp_path / "a.nc", data, version, dtype="i2", scale_factor=np.float32(0.1), add_offset=400.0, _FillValue=-32000
    )
    expected = np.where((values >= 301) & (values <= 599), values, np.nan)
    np.testing.assert_allclose(layer_of("forage", path), expected, rtol=1e-6)


def test_unsigned_bytes_with_flags_for_cloud_are_a_quantity(tmp_path):
    stored = (SLOPE % 256).astype("u1")
    flags = {"flag_values": np.array([251, 252], "u1").view("i1"), "flag_meanings": "cloud snow"}
    data = grid(stored.view("i1"), _Unsigned="true", valid_range=np.array([0, 250], "u1").view("i1"), **flags)
    forage = layer_of("forage", write_netcdf(tmp_path / "a.nc", data, 3))
    np.testing.assert_array_equal(forage, np.where(stored > 250, np.nan, stored))


def test_cells_that_were_never_written_are_missing(tmp_path):
    data = grid(np.where(SLOPE == 333, 9.969209968386869e36, SLOPE).astype("f4"))
    assert describe_raster(write_netcdf(tmp_path / "a.nc", data, _FillValue=None))["nodata_cells"] == 1


@pytest.mark.parametrize("version", [3, 4])
def test_each_variable_on_each_date_is_a_band(version, tmp_path):
    data = grid(SLOPE)
    weeks = xr.DataArray([1, 2], {"time": pd.to_datetime(["2021-05-01", "2021-05-08"])})
    data["biomass"] = (data["v"] * weeks).transpose("y", "time", "x").assign_attrs(units="kg/ha", grid_mapping="crs")
    data["time_bounds"] = ("time", "ends"), np.zeros((2, 2))
    path = write_netcdf(tmp_path / "a.nc", data.rename(v="Elevation"), version)
    with pytest.raises(wb.WorkbenchError, match=r"forage_band .* 1 to 3: .*\d is biomass 2021-05-08"):
        layer_of("forage", path)
    said = describe_raster(path)
    band = said["date"].index("2021-05-08")
    assert (said["name"][band], said["unit"][band], said["max"][band]) == ("biomass", "kg/ha", 1398)
    maps = maps_of(forage=path, forage_band=band + 1, elevation=path, cell_size=30)
    np.testing.assert_allclose(maps.forage, 0.2 * SLOPE, rtol=1e-6)
    np.testing.assert_array_equal(maps.elevation, SLOPE)


def test_dates_in_a_models_calendar_are_still_bands(tmp_path):
    data = grid(SLOPE)
    data["v"] = data["v"].expand_dims(time=[0, 30])
    data["time"].attrs = {"units": "days since 2000-01-01", "calendar": "360_day"}
    assert describe_raster(write_netcdf(tmp_path / "a.nc", data))["level"] == ["time 0", "time 30"]


def test_maps_saved_by_xarray_are_read_back(tmp_path):
    maps = maps_of(forage=geotiff(tmp_path / "a.tif", SLOPE))
    path = write_netcdf(tmp_path / "maps.nc", maps)
    xr.testing.assert_equal(maps_of(forage=path, elevation=path, risk=path), maps)


def test_a_file_that_gdal_wrote(tmp_path):
    with rasterio.Env() as env:
        if "netCDF" not in env.drivers():
            pytest.skip("this build of GDAL writes no NetCDF")
    rasterio.shutil.copy(geotiff(tmp_path / "a.tif", SLOPE), tmp_path / "a.nc", driver="netCDF")
    np.testing.assert_array_equal(layer_of("forage", tmp_path / "a.nc"), SLOPE)


@pytest.mark.parametrize("form", ["parameters in km", "proj4, as R writes it", "none"])
def test_a_crs_in_other_forms(form, tmp_path):
    data, told = grid(SLOPE), {}
    if form == "parameters in km":
        data["crs"].attrs = pyproj.CRS(CRS).to_cf() | {"false_easting": 500.0, "crs_wkt": ""}
        data = data.assign_coords({axis: (data[axis] / 1000).assign_attrs(units="km") for axis in "xy"})
    elif form == "none":
        data, told = data.drop_vars("crs"), {"crs": CRS}
        with pytest.raises(wb.WorkbenchError, match="has no CRS"):
            layer_of("forage", write_netcdf(tmp_path / "a.nc", data))
    else:
        data["crs"].attrs = {"proj4": "+proj=utm +zone=11 +datum=WGS84"}
        data = data.rename(x="longitude", y="latitude")
    path = write_netcdf(tmp_path / "a.nc", data)
    maps = maps_of(forage=geotiff(tmp_path / "a.tif", SLOPE), risk=path, cell_size=30, **told)
    np.testing.assert_allclose(maps.risk, SLOPE, rtol=1e-5)


@pytest.mark.parametrize(("west", "turn"), [(-115.5, 0), (-115.5, 360), (179.99, 0)])
def test_degrees_in_single_precision_and_either_range_of_longitude(west, turn, tmp_path):
    east, north = np.arange(40) * 5e-4, np.arange(30) * 5e-4
    lon, lat = (west + east + 180) % 360 - 180 + turn, 51.7 + north
    plane = 100 + 3000 * east + 5000 * north[:, None]
    data = xr.Dataset({"v": (("lat", "lon"), plane)}, {"lon": lon.astype("f4"), "lat": lat.astype("f4")})
    maps = maps_of(elevation=write_netcdf(tmp_path / "a.nc", data))
    to_degrees = pyproj.Transformer.from_crs(Grid.of(maps).crs, 4326, always_xy=True)
    lons, lats = to_degrees.transform(*np.meshgrid(maps.x, maps.y))
    expected = 100 + 3000 * ((lons - west + 180) % 360 - 180) + 5000 * (lats - 51.7)
    assert np.isfinite(maps.elevation).mean() > 0.8
    assert np.nanmedian(np.abs(maps.elevation - expected)) < 0.1  # a pixel is 1.5 across


@pytest.mark.parametrize("version", [3, 4])
def test_a_map_across_greenwich_is_whole_on_a_grid_from_0_to_360(version, tmp_path):
    lon, lat = np.arange(0.5, 360), np.arange(89.5, -90, -1)
    world = xr.Dataset(
        {"v": (("lat", "lon"), np.tile(np.where(lon > 180, 7.0, 3.0), (180, 1)))}, {"lon": lon, "lat": lat}
    )
    path = write_netcdf(tmp_path / "a.nc", world, version)
    risk = maps_of(forage=geotiff(tmp_path / "a.tif", SLOPE, crs=32630, west=706_600), risk=path, cell_size=30).risk
    assert risk.shape == SLOPE.shape and (risk[:, 0] == 7).all() and (risk[:, -1] == 3).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.assign_coords(x=data.x**1.5 // 1e5 * 1e5), "unevenly spaced values of x"),
        (lambda data: data.isel(y=[0]), "only one y"),
        (lambda data: data.drop_vars("x"), "no x or longitude axis"),
        (lambda data: data.drop_vars("v"), "no variable on a grid"),
        (lambda data: data.assign_coords(lon=[1.0, 2.0]), "several grids"),
        (lambda data: data.assign(crs=((), 0, {"crs_wkt": "nonsense"})), "CRS that cannot be understood"),
    ],
)
def test_what_is_no_regular_grid_says_why(change, message, tmp_path):
    with pytest.raises(wb.WorkbenchError, match=message):
        describe_raster(write_netcdf(tmp_path / "a.nc", change(grid(SLOPE))))


@pytest.mark.parametrize("version", [3, 4])
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.95])
def test_a_file_cut_short_is_refused(version, share, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", grid(SLOPE), version)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(wb.WorkbenchError, match=r"a\.nc cannot be read as NetCDF"):
        layer_of("forage", path)


def test_only_the_window_under_the_map_is_read(tmp_path):
    side = 100_000  # 40 GB, of which one corner is stored
    with h5py.File(tmp_path / "a.nc", "w") as file:
        values = file.create_dataset("v", (side, side), "f4", chunks=(64, 64))
        values[:20, :30] = SLOPE
        for at, (axis, start, step) in enumerate([("y", NORTH, -30), ("x", WEST, 30)]):
            file[axis] = start + step * (np.arange(side) + 0.5)
            file[axis].make_scale(axis)
            values.dims[at].attach_scale(file[axis])
    maps = maps_of(forage=tmp_path / "a.nc", risk=geotiff(tmp_path / "a.tif", SLOPE), crs=CRS, cell_size=30)
    np.testing.assert_array_equal(maps.forage, SLOPE)
    assert "were not read" in describe_raster(tmp_path / "a.nc")["notes"][0]


def test_sample_dates(shared):
    path = shared / "data" / "faults" / "ndvi.nc"
    assert describe_raster(path)["date"] == ["2021-05-01", "2021-05-17", "2021-06-02"]
    with xr.open_dataset(path, engine="scipy") as data:
        mean = float(data["ndvi"][1].mean())
    assert float(maps_of(risk=path, risk_band=2).risk.mean()) == pytest.approx(mean, rel=0.01)
