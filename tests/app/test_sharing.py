"""What keeps a shared server fair and safe: workers, caps, uploads and kept runs."""

import gzip
import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
import rasterio.shutil
from hypothesis import given
from hypothesis import strategies as st
from support.raster_files import SLOPE, grid, maps_of, write_netcdf
from support.scenarios import evolved, small, write_raster

import workbench as wb
from workbench.app.session import uploads
from workbench.app.session import workers as pool
from workbench.app.session.limits import Limits
from workbench.app.session.session import Session, Setup
from workbench.runs import Run
from workbench.scenario.declare import as_text, from_text
from workbench.utils.files import file_name


@pytest.fixture
def session(tmp_path):
    return Session(Setup(small(), "study", Limits.for_class(small(), 4200)), tmp_path / "visitor")


def test_tasks_get_equal_time_whatever_the_length_of_their_turns(monkeypatch):
    clock, served, done = [0.0], {0.01: 0, 0.05: 0, 0.2: 0}, threading.Semaphore(0)
    monkeypatch.setattr(pool, "time", type("Clock", (), dict.fromkeys(("monotonic", "thread_time"), lambda: clock[0])))
    workers, all_in = pool.Workers(1), threading.Event()

    def task(length):
        def turn():
            all_in.wait()
            clock[0] += length
            served[length] += length
            return 0 if clock[0] < 30 else done.release()

        return turn

    for length in served:
        workers.submit(task(length))
    all_in.set()
    assert all(done.acquire(timeout=30) for _ in served)
    assert list(served.values()) == pytest.approx([10, 10, 10], abs=0.4)


def test_no_more_threads_work_than_the_pool_has():
    workers = pool.Workers(2)
    jobs = [pool.Task(workers, (time.sleep(0.002) or threading.get_ident() for _ in range(5))) for _ in range(20)]
    while not all(job.done for job in jobs):
        time.sleep(0.01)
    assert len({thread for job in jobs for thread in job.results}) == 2


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"evolution.elk": 501}, "500 elk"),
        ({"evolution.generations": 2001}, "2,000 generations"),
        ({"landscape.rows": 20_000}, "1,000,000 cells"),
        ({"networks.diet_nodes": 6}, "sizes fixed"),
        ({"landscape.cell_size": 1, "evolution.elk": 400}, "decisions a day"),
        ({"release.points": [(1, 1)], "release.crs": "+init=/etc/hostname:1"}, "as a code"),
    ],
)
def test_a_class_is_held_to_its_caps(session, changes, said):
    with pytest.raises(wb.WorkbenchError, match=said):
        session.begun(small(changes))


def test_a_raster_past_the_cap_is_refused_before_it_is_laid_out(session, tmp_path):
    with pytest.raises(wb.WorkbenchError, match="past the limit of 1,000,000"):
        session.begun(small({"landscape.risk": write_raster(tmp_path / "a.tif", np.ones((9, 9)), cell=5000)}))


@given(st.text() | st.text("./\\:aC"))
def test_a_name_stays_in_its_folder(tmp_path_factory, name):
    folder = tmp_path_factory.getbasetemp()
    assert (folder / file_name(name)).parent == folder and file_name(name) not in ("", ".", "..")
    assert not {*file_name(name)} & {*"/\\:"}


@pytest.mark.parametrize("kind", ["toml", "nc"])
def test_an_upload_cannot_name_a_file_on_the_server(session, tmp_path, kind):
    run = evolved({"landscape.risk": write_raster(tmp_path / "private.tif", np.ones((30, 30)))})
    content = run.to_bytes() if kind == "nc" else run.scenario.to_toml().encode()
    found = session.read(f"../../study.{kind}", content)
    scenario = found.scenario if kind == "nc" else found
    assert Path(scenario.landscape.risk).is_relative_to(session.uploads)
    with pytest.raises(wb.WorkbenchError) as refusal:
        session.begun(scenario)
    assert session.explained(refusal.value) == "There is no file 'private.tif'."
    assert not session.uploads.exists()


def test_a_raster_cannot_point_to_another(session, tmp_path):
    private = write_raster(tmp_path / "private.tif", np.ones((30, 30)))
    rasterio.shutil.copy(private, tmp_path / "window.vrt", driver="VRT")
    window = (tmp_path / "window.vrt").read_bytes()
    with pytest.raises(wb.WorkbenchError, match="cannot be read as a GeoTIFF"):
        session.begun(small({"landscape.risk": session.keep("a.tif", window, uploads.RASTERS)}))
    for name in "a.vrt", "a.tif.msk", "a.tif.ovr", "a.tif.aux.xml":
        with pytest.raises(wb.WorkbenchError, match="cannot be used here"):
            session.keep(name, window, uploads.RASTERS)
    with rasterio.open(private, "r+") as raster:
        raster.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=str(private))
    for name, content in ("a.tif", private.read_bytes()), ("a.prj", b'EXTENSION["PROJ4","+nadgrids=../x"]'):
        with pytest.raises(wb.WorkbenchError, match="points to another file"):
            session.keep(name, content, uploads.RASTERS)
    assert session.keep("a.prj", b'EXTENSION["PROJ4","+nadgrids=@null +wktext"]', uploads.RASTERS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.prj", 'EXTENSION["PROJ4","+proj=longlat +nadg\r\nrids={}"]'),
        ("a.prj", 'VERT_DATUM["v",2005,EXTENSION["PROJ4_GRIDS","{}"]]'),
        ("a.prj", 'PARAMETERFILE ("Latitude and longitude difference file","{}")'),
        ("a.hdr", 'ENVI\ncoordinate system string = {{EXTENSION["PROJ4","+nadgrids=@null,\n{}"]}}'),
        ("a.grd", "[georeference]\nprojection=init={}:1"),
        ("a.grd", '[georeference]\nprojection=+proj=longlat +nadgrids="{}"'),
        ("a.grd", "[georeference]\nprojection=+proj=tinshift file={}"),
        *(("a.grd", f"projection=+proj=longlat +nadgrids{gap}{{}}") for gap in ("=@null, ", "=@null = a,", " ;+ =")),
        ("a.rdc", "rows        : 2\rref. system : ../private\r"),
    ],
)
def test_a_header_cannot_point_to_another_file(session, tmp_path, name, text):
    with pytest.raises(wb.WorkbenchError, match="points to another file"):
        session.keep(name, text.format(tmp_path / "private").encode(), uploads.RASTERS)
    assert not session.uploads.exists()


@pytest.mark.parametrize("pointer", ["values", "pyramids"])
def test_an_erdas_image_cannot_point_to_another_file(session, tmp_path, pointer):
    image = write_raster(tmp_path / "a.img", np.ones((99, 99)), driver="HFA", use_spill=pointer == "values")
    if pointer == "pyramids":
        with rasterio.Env(HFA_USE_RRD=True), rasterio.open(image, "r+") as raster:
            raster.build_overviews([2])
    assert image.with_suffix(".ige" if pointer == "values" else ".rrd").exists()
    with pytest.raises(wb.WorkbenchError, match="points to another file"):
        session.keep("a.img", image.read_bytes(), uploads.RASTERS)
    assert (maps_of(risk=image).risk == 1).all()  # on one's own machine


def test_a_pointer_to_overviews_is_found_however_it_is_spelt(session, tmp_path):
    path = write_raster(tmp_path / "a.tif", np.ones((30, 30)))
    with rasterio.open(path, "r+") as raster:
        raster.update_tags(ns="OVERVIEWS", OVERVIEW_____FILE=str(tmp_path / "private.tif"))
    kept = session.keep("a.tif", path.read_bytes().replace(b"W_____F", b"W&#95;F"), uploads.RASTERS)
    with pytest.raises(wb.WorkbenchError, match="points to another file"):
        session.begun(small({"landscape.risk": kept}))


@pytest.mark.parametrize("name", ["a.dat", "a.csv", "a.gz", "a.asc.gz", "N51W116.hgt.gz", "a.nc"])
def test_a_geotiff_that_was_not_checked_is_not_opened(session, tmp_path, name):
    content = write_raster(tmp_path / "a.tif", np.ones((30, 30))).read_bytes()
    for each in content, gzip.compress(content):
        session.keep(name, each, (*uploads.COLLARS, ".nc"))
        scenario = small({"landscape.risk": name}).to_toml().encode()
        with pytest.raises(wb.WorkbenchError, match=name):
            session.begun(session.read("study.toml", scenario))


@pytest.mark.parametrize("trick", ["link", "link in a group", "storage", "virtual", "crs", "json"])
def test_netcdf_cannot_point_to_another_file(session, tmp_path, trick):
    private, path = (write_netcdf(tmp_path / name, grid(SLOPE)) for name in ("private.nc", "a.nc"))
    with h5py.File(path, "r+") as file:
        if trick.startswith("link"):
            file["more" if trick == "link" else "group/more"] = h5py.ExternalLink(private, "v")
        elif trick == "storage":
            file.create_dataset("more", (8,), "u1", external=[(private, 0, 8)])
        elif trick == "virtual":
            layout = h5py.VirtualLayout(SLOPE.shape, "f4")
            layout[:] = h5py.VirtualSource(private, "v", SLOPE.shape)
            file.create_virtual_dataset("more", layout)
        else:
            file["crs"].attrs["crs_wkt"] = (
                f"+init={private}:1" if trick == "crs" else json.dumps({"init": str(private)})
            )
    with pytest.raises(wb.WorkbenchError, match="to another file"):
        session.begun(small({"landscape.risk": session.keep("a.nc", path.read_bytes(), uploads.RASTERS)}))


@pytest.mark.parametrize(
    ("name", "content"), [("imspatio.bil", b"1"), ("a.tif.vat.dbf", b'{"type": "FeatureCollection"}'), ("a.adf", b"1")]
)
def test_other_uploads_that_could_lead_gdal_elsewhere_are_refused(session, name, content):
    with pytest.raises(wb.WorkbenchError, match=name):
        session.keep(name, content, uploads.RASTERS)


def test_a_raster_dropped_as_a_run_is_named_as_one(session, tmp_path):
    content = write_netcdf(tmp_path / "a.nc", grid(SLOPE)).read_bytes()
    with pytest.raises(wb.WorkbenchError, match="is a raster, not a saved run"):
        session.read("a.nc", content)


@pytest.mark.parametrize("name", ["sites.geojson", "sites.csv"])
def test_an_upload_that_came_as_collars_is_not_opened_as_release_sites(session, name):
    path = session.keep(name, b'{"type": "FeatureCollection", "features": []}', uploads.COLLARS)
    with pytest.raises(wb.WorkbenchError, match="cannot be the release sites"):
        session.begun(wb.Scenario.preset("classroom").updated({"release.file": str(path)}))


def test_a_collar_file_cannot_point_to_another(run, tmp_path):
    run.tracks().save(tmp_path / "private.gpkg")
    (tmp_path / "window.gpkg").write_text(
        f'<OGRVRTDataSource><OGRVRTLayer name="fixes"><SrcDataSource>{tmp_path / "private.gpkg"}</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    code = """import workbench as wb
print(wb.read_tracks('window.gpkg'))
wb.app.session.uploads.confine_gdal()
print(wb.read_tracks('private.gpkg'))
wb.read_tracks('window.gpkg')"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout.count("<Tracks") == 2 and "Cannot read window.gpkg" in done.stderr


@pytest.mark.parametrize("trick", ["link", "storage", "size"])
def test_a_run_holds_only_its_own_tables_of_the_right_sizes(run, tmp_path, trick):
    for name in "private.nc", "run.nc":
        run.save(tmp_path / name)
    with h5py.File(tmp_path / "run.nc", "r+") as file:
        if trick == "link":
            file["more"] = h5py.ExternalLink(tmp_path / "private.nc", "risk")
        elif trick == "storage":
            file.create_dataset("more", (8,), "u1", external=[(tmp_path / "private.nc", 0, 8)])
        else:
            file.attrs["scenario"] = small({"evolution.elk": 21}).to_toml()
    with pytest.raises(wb.WorkbenchError, match="do not fit" if trick == "size" else "points to another file"):
        wb.load_run(tmp_path / "run.nc")


def test_an_error_in_a_worker_shows_on_the_page(monkeypatch):
    def broken(self):
        raise MemoryError("no <room>")
        yield

    monkeypatch.setattr(Run, "steps", broken)
    view = wb.live(small())
    with pytest.raises(MemoryError):
        view.wait()
    view.tick()
    assert view.alert.visible and "ran out of memory" in view.alert.object


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("evolution.generations", " 1,000 ", 1000),
        ("evolution.generations", "1 000", 1000),
        ("evolution.generations", "1.000", "1.000"),
        ("evolution.generations", "1,5", "1,5"),
        ("predation.hazard", "0,002", 0.002),
        ("predation.hazard", "2e-4", 0.0002),
        ("body.start_lean", "1,500", "1,500"),
        ("grass.fibre", "35, 55.5, 75", [35, 55.5, 75]),
        ("release.points", "[1, 2]", [[1, 2]]),
        ("release.points", "[[1, 2], [3, 4]]", [[1, 2], [3, 4]]),
        ("seed", "", None),
    ],
)
def test_values_are_read_as_people_type_them_or_left_to_be_refused(name, typed, value):
    assert from_text(wb.Scenario.declarations()[name], typed) == value


def test_every_value_survives_the_form():
    scenario = small({"release.points": [(1.5, 2), (3, 4e6)], "predation.hazard": 1 / 3e5})
    typed = {
        name: from_text(wb.Scenario.declarations()[name], as_text(value)) for name, value in scenario.to_dict().items()
    }
    assert wb.Scenario().updated(typed) == scenario
