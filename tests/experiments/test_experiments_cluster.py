"""On a real Dask cluster of two processes, on this machine's loopback address."""

import socket

import numpy as np
import psutil
import pytest
from support.scenarios import evolved, small, write_raster

import workbench as wb
from workbench.experiments import Edit, compare, executors, folder, job, replicate

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow  # the cluster takes seconds to start
QUIET = {"progress": False}
FORAGE = np.random.default_rng(1).uniform(20, 120, (40, 50))


@pytest.fixture(scope="module")
def client():
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_worker_killed_midway_changes_nothing_and_rasters_are_sent_once(client, tmp_path, monkeypatch):
    raster = write_raster(tmp_path / "forage.tif", FORAGE)
    study = small({"landscape.forage": raster, "evolution.generations": 25})
    expected = replicate(study, 10, **QUIET).table
    sent, saved, lodged, put = [], [], executors._send_maps, folder.Folder.put
    pids = client.run(lambda: psutil.Process().pid)

    def send(*given):
        raster.unlink()  # so no worker can read it
        sent.append(lodged(*given))
        return sent[-1]

    def save(*given):
        put(*given)
        saved.append(given[1])
        if len(saved) == 2:
            busy = next(address for address, tasks in client.processing().items() if tasks)
            psutil.Process(pids[busy]).kill()

    monkeypatch.setattr(executors, "_send_maps", send)
    monkeypatch.setattr(folder.Folder, "put", save)
    found = replicate(study, 10, scheduler=client.scheduler.address, out=tmp_path / "out", **QUIET)
    assert found.table.equals(expected) and len(sent) == 1 and len(saved) == 10
    client.wait_for_workers(2)
    assert set(client.run(lambda: psutil.Process().pid).values()) != set(pids.values())


def test_treatments_are_the_same_as_on_threads(client):
    treatments = {"burn": Edit("forage", [(0, 0), (900, 0), (900, 900)], value=0)}
    there, here = (
        compare(evolved(), treatments, 2, seasons=1, **QUIET, **where) for where in ({"scheduler": client}, {})
    )
    assert there.table.equals(here.table) and there.change("burn").identical(here.change("burn"))
    assert client.status == "running"


def test_a_worker_with_another_version_is_named(client, monkeypatch):
    monkeypatch.setitem(job.VERSIONS, "numba", "0.1")
    with pytest.raises(wb.WorkbenchError, match=r"The worker has numba \S+, and the experiment 0.1"):
        replicate(small(), 1, scheduler=client.cluster, **QUIET)


def test_an_address_where_nothing_answers(tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(wb.WorkbenchError, match="No Dask scheduler answers"):
            replicate(small(), 1, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
