"""The views in a real JupyterLab."""

import re
import shutil
from pathlib import Path

import nbformat
from playwright.sync_api import expect
from support.browsing import choose, click, download, drawn, generation, status, unfold, upload
from support.lab_driver import lab

import workbench as wb

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "a-first-evolution.ipynb"


def test_the_notebook_draws_while_it_runs(page, tmp_path):
    with lab(page, Path(shutil.copy(NOTEBOOK, tmp_path))) as do:
        for _ in range(4):
            do("run-cell-and-select-next")
        expect(status(page)).to_contain_text(re.compile("Running.*mean fitness"))
        click(page, "Pause")
        expect(status(page)).to_contain_text("Paused")
        run = wb.load_run(download(page, "Run (.nc)"))
        expect(status(page)).to_contain_text(f"Generation {run.generations} of")
        assert 0 < len(drawn(page, "Mean", "fitness")) == generation(page) == run.generations < 200
        click(page, "Run")
        expect(status(page)).to_contain_text("Running")
        do("run-all-below")
        expect(status(page)).to_contain_text("Finished · Generation 200")
        assert len(drawn(page, "Mean", "fitness")) == 200
        assert page.locator(".status").count() == 1


def test_each_other_view_works_in_a_cell(page, run, tmp_path):
    run.save(tmp_path / "run.nc")
    run.tracks().save(tmp_path / "collars.csv")
    cells = [
        "import workbench as wb\nrun = wb.load_run('run.nc')\nwb.app.InspectView(run, generation=4, elk=3)",
        "wb.app.AnalyseView(run)",
        "wb.app.WalksView()",
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel)
    nbformat.write(notebook, tmp_path / "views.ipynb")
    with lab(page, tmp_path / "views.ipynb") as do:
        do("run-cell-and-select-next")
        expect(page.locator(".elk")).to_contain_text(f"fitness {run.replay(4).elk['fitness'][3]:.1f} kg")
        do("run-cell-and-select-next")
        unfold(page, "Settings")
        upload(page, "Collar files", tmp_path / "collars.csv")
        choose(page, "Topic", "Scale of observation")
        expect(page.locator(".results h3")).to_contain_text(["collars.csv", "Simulated, generation"])
        page.get_by_text("wb.app.WalksView()").click()
        do("run-cell")
        expect(page.get_by_role("heading", name="Correlated")).to_be_visible()
