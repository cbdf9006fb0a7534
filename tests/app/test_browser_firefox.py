"""The dashboard in Firefox."""

import io

import numpy as np
from PIL import Image
from support.browsing import dashboard, until
from support.firefox import firefox

import workbench as wb


def brown_pixels(browser):
    red, green, blue = np.moveaxis(np.asarray(Image.open(io.BytesIO(browser.screenshot())).convert("RGB"), int), 2, 0)
    return ((red > green + 15) & (green > blue + 25))[160:480, 340:660].sum()  # within the map


def test_a_visit_in_firefox(tmp_path, run):
    run.save(tmp_path / "saved.nc")
    with firefox(tmp_path) as browser, dashboard(tmp_path, "--seed", "3") as server:
        browser.open(server.url, 1280, 600)
        browser.wait_for("status", "mean fitness")
        until(lambda: brown_pixels(browser) > 100)
        assert browser.evaluate("find('.timeline')[0].getBoundingClientRect().bottom") <= 600
        assert browser.evaluate("find('.caption')[0].getBoundingClientRect().left") > 700

        browser.enter("Elk", "15")
        browser.wait_for("status", "15 elk")
        browser.click("Step")
        browser.wait_for("status", "Paused · Generation 1 of")
        browser.click("Download")
        until(lambda: (tmp_path / "run-2.nc").exists() and (tmp_path / "run-2.nc").stat().st_size)
        assert len(wb.load_run(tmp_path / "run-2.nc").elk) == 15
        browser.click("Open a saved run")
        browser.upload(tmp_path / "saved.nc")
        browser.wait_for("status", "Finished · Generation 6 of 6")

        browser.open(server.url, 1280, 600)
        browser.click("Run 2: classroom, Elk 15")
        browser.wait_for("status", "15 elk")
        browser.click("Run 3: saved.nc")
        browser.wait_for("status", "Generation 6 of 6")
        for view, pane, text in (
            ("Inspect", "elk", "kg of fat"),
            ("Analyse", "results", "daily positions"),
            ("Walks", "topic", "Correlated"),
        ):
            browser.click(view)
            browser.wait_for(pane, text)
        assert not browser.errors
