"""Every reader, given a file that is empty, cut short or of another kind."""

import numpy as np
import pytest
from support.scenarios import small, write_raster

import workbench as wb

READERS = {
    "tracks.csv": wb.read_tracks,
    "tracks.gpkg": wb.read_tracks,
    "tracks.parquet": wb.read_tracks,
    "tracks.xlsx": wb.read_tracks,
    "tracks.csv.gz": wb.read_tracks,
    "study.toml": wb.Scenario.load,
    "run.nc": wb.load_run,
    "map.asc": lambda path: wb.landscapes.build(small({"landscape.risk": path, "landscape.crs": "EPSG:26911"})),
    "map.tif": lambda path: wb.landscapes.build(small({"landscape.risk": path})),
}


@pytest.fixture(scope="module")
def sound(run, tmp_path_factory):
    folder, tracks = tmp_path_factory.mktemp("sound"), run.tracks()
    for name in "tracks.csv", "tracks.gpkg", "tracks.parquet":
        tracks.save(folder / name)
    table = tracks.fixes.assign(time=tracks.fixes["time"].dt.tz_localize(None))
    table.to_excel(folder / "tracks.xlsx", index=False)
    table.to_csv(folder / "tracks.csv.gz", index=False)
    run.save(folder / "run.nc")
    run.scenario.save(folder / "study.toml")
    values = np.random.default_rng(0).random((40, 40))
    write_raster(folder / "map.asc", values, driver="AAIGrid")
    write_raster(folder / "map.tif", values)
    return folder


def refused(name, content, folder):
    (folder / name).write_bytes(content)
    with pytest.raises(wb.WorkbenchError, match=name):
        READERS[name](folder / name)
    assert (folder / name).read_bytes() == content


@pytest.mark.parametrize("name", READERS)
def test_an_empty_file_or_one_of_another_kind_is_refused_by_name(name, sound, tmp_path):
    READERS[name](sound / name)
    refused(name, b"", tmp_path)
    for other in "study.toml", "run.nc", "map.asc", "tracks.xlsx":
        if READERS[other] is not READERS[name] and other[:3] != name[:3]:
            refused(name, (sound / other).read_bytes(), tmp_path)


@pytest.mark.parametrize("name", [name for name in READERS if name != "tracks.csv"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_file_cut_short_is_refused_by_name(name, share, sound, tmp_path):
    content = (sound / name).read_bytes()
    refused(name, content[: int(share * len(content))], tmp_path)


def test_a_table_cut_short_keeps_its_whole_rows_and_says_so(sound, tmp_path):
    lines = (sound / "tracks.csv").read_bytes().splitlines(keepends=True)
    (tmp_path / "tracks.csv").write_bytes(b"".join(lines[:50]) + lines[50][:26])
    tracks = wb.read_tracks(tmp_path / "tracks.csv")
    assert len(tracks.fixes) == 49 and sum(tracks.reading.dropped.values()) == 1
