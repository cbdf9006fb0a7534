"""A user's own notebook in a plain JupyterLab, offline: cells run twice, reloads, restarts and interruptions."""

import re

import pytest
from playwright.sync_api import expect
from support.browsing import click, generation, status
from support.lab_driver import Notebook, expect_figures, plain_jupyterlab, write_notebook


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    with plain_jupyterlab(folder) as process:
        yield lambda page, name, *sources: Notebook(page, process.url, write_notebook(folder / name, *sources).name)


def test_figures_draw_after_the_first_cell_is_run_twice_and_the_page_is_reloaded(page, opened):
    notebook = opened(
        page,
        "figures.ipynb",
        "import workbench as wb\nwalk = wb.walks.correlated(3, 50, seed=1)\nwb.plots.tracks(walk)",
        "(wb.plots.walks.paths(walk) + wb.plots.walks.mean_squared_displacement(walk)).opts(title='Two walks')",
    )
    notebook.do("run-all-cells")
    expect_figures(page, 3)
    notebook.run("import workbench")
    notebook.save()
    notebook.reload()
    expect_figures(page, 3)
    expect(page.locator(".jp-OutputArea").get_by_text("Two walks")).to_be_visible()

    notebook.select("import workbench")
    notebook.do("clear-cell-output")
    notebook.restart_kernel()
    notebook.save()
    notebook.reload()
    expect_figures(page, 2)
    notebook.do("hide-all-cell-outputs")
    expect_figures(page, 0)
    notebook.do("show-all-cell-outputs")
    expect_figures(page, 2)
    assert not page.outside and not page.errors


def test_a_live_view_works_after_a_reload_and_an_interruption_pauses_it(page, opened):
    notebook = opened(
        page,
        "live.ipynb",
        "import workbench as wb\nwb.app.LiveView\nwb.plots.tracks(wb.walks.brownian(1, 9))",
        "view = wb.live(wb.Scenario.preset('classroom').updated({'evolution.generations': 100_000}))",
        "print('Waiting')\nawait view",
    )
    notebook.run("import workbench")
    notebook.run("import workbench")
    notebook.save()
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(str(frame))))
    notebook.reload()
    expect_figures(page, 1)
    notebook.run("wb.live")
    expect(status(page)).to_contain_text(re.compile("Running.*mean fitness"))

    output = notebook.select("await view").locator(".jp-OutputArea-output")
    page.keyboard.press("Control+Enter")
    expect(output).to_have_text("Waiting")
    notebook.do("interrupt-kernel")
    expect(output).to_have_text(["Waiting", "Interrupted, so the run is paused. Press Run to go on with it."])
    expect(status(page)).to_contain_text("Paused")
    paused_at = generation(page)
    click(page, "Run")
    expect(status(page)).to_contain_text("Running")
    click(page, "Pause")
    expect(status(page)).to_contain_text("Paused")
    assert generation(page) >= paused_at
    changes = [frame for frame in sent if "ModelChanged" in frame]
    assert changes and not [frame for frame in changes if "mean fitness" in frame], "the kernel's own are not echoed"

    note = page.get_by_text("To get this view's controls back")
    expect(note).to_be_hidden()
    notebook.restart_kernel()
    expect(note).to_be_visible()
    assert not page.outside
