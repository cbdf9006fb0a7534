"""The workbench leaves the rest of a user's program as it was."""

import http.server
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from support.scenarios import write_raster

IMPORT_EVERYTHING = """
import importlib, os, pkgutil, sys, warnings
import bokeh.core.property.bases, holoviews as hv, holoviews.plotting.bokeh.plot, numpy, pandas, panel, pyproj

def settings():
    return {
        "environment": dict(os.environ),
        "network": pyproj.network.is_network_enabled(),
        "validation": (bokeh.core.property.bases.validation_on, holoviews.plotting.bokeh.plot.validate),
        "renderer": hv.renderer("bokeh").param.values(),
        "panel": (panel.config.sizing_mode, panel.config.inline, list(panel.config.raw_css)),
        "numpy": (numpy.geterr(), numpy.get_printoptions()),
        "python": (sys.getswitchinterval(), sys.excepthook, warnings.showwarning),
    }

before = settings()
import workbench
for module in pkgutil.walk_packages(workbench.__path__, "workbench."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
print([name for name, value in settings().items() if value != before[name]])
"""

# NAD27 goes to NAD83 by a grid, which PROJ would download.
CHANGE_DATUM = """
import sys
from concurrent.futures import ThreadPoolExecutor
import pandas as pd, pyproj
import workbench as wb

maps = wb.landscapes.build(wb.Scenario().updated({
    "landscape.forage": "forage.tif", "landscape.elevation": "nad27.tif",
    "release.points": [(-115.8085, 51.8045)], "release.crs": "EPSG:4267",
}))
fixes = {"id": "A", "time": pd.date_range("2004-05-01", periods=2, tz="UTC"), "x": [582000, 582100], "y": 5740000}
tracks = wb.Tracks(pd.DataFrame(fixes), crs="EPSG:26711")
there = tracks.xy_in("EPSG:26911")
assert (ThreadPoolExecutor().submit(tracks.xy_in, "EPSG:26911").result() == there).all()
print(float(maps["elevation"].sum()), there.tolist(), flush=True)
sys.stdin.read()
pyproj.Transformer.from_crs(26711, 26911).transform(582000, 5740000)
"""


@pytest.mark.slow
def test_importing_changes_no_setting_of_another_library():
    environment = os.environ | {"PROJ_NETWORK": "ON"}
    done = subprocess.run([sys.executable, "-c", IMPORT_EVERYTHING], env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr


@pytest.mark.slow
def test_no_datum_grid_is_fetched_for_us_but_the_users_own_calls_still_fetch(tmp_path):
    asked = []

    class NoGrids(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    slope = np.add.outer(np.arange(80.0), np.arange(80.0))
    write_raster(tmp_path / "forage.tif", slope)
    write_raster(tmp_path / "nad27.tif", 1500 + slope, crs="EPSG:26711")
    with http.server.HTTPServer(("127.0.0.1", 0), NoGrids) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        results = []
        for setting in "OFF", "ON":
            environment = os.environ | {
                "PROJ_NETWORK": setting,
                "PROJ_NETWORK_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
                "PROJ_USER_WRITABLE_DIRECTORY": str(tmp_path),
                "no_proxy": "127.0.0.1",
            }
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            with subprocess.Popen([sys.executable, "-c", CHANGE_DATUM], env=environment, cwd=tmp_path, **pipes) as user:
                results.append(user.stdout.readline())
                assert asked == []
            assert user.returncode == 0
        server.shutdown()
    assert results[0] == results[1] and "inf" not in results[0]
    assert asked
