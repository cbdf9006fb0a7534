"""What a newcomer sees, judged from the screen."""

import io
import re

import nbformat
import numpy as np
from PIL import Image
from playwright.sync_api import expect
from support.browsing import click, dashboard, enter, figure_box, generation, said, slide, status, until
from support.lab_driver import lab

LAPTOP = {"width": 1280, "height": 600}
# Whatever holds a digit and is wider than its box, or lies past the window's right edge.
CUT_OFF = """() => {
    const all = root => [...root.querySelectorAll("*")].flatMap(e => [e, ...e.shadowRoot ? all(e.shadowRoot) : []])
    const text = e => e.tagName == "INPUT" ? e.value : e.children.length ? "" : e.innerText ?? ""
    const cut = e => e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > innerWidth
    return all(document.body).filter(e => e.checkVisibility() && /\\d/.test(text(e)) && cut(e)).map(text)
}"""


def pixels(page, box):
    return np.asarray(Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB"), int)


def brown_and_green(page):
    red, green, blue = np.moveaxis(pixels(page, figure_box(page, "layer", "frame")), 2, 0)
    return (red > green + 15) & (green > blue + 25), (green > red + 3) & (green > blue + 25)


def on_day(page, day):
    slide(page, "Day", "Home", *["ArrowRight"] * day)
    expect(page.get_by_text(f"Day: {day}", exact=True)).to_be_visible()
    page.wait_for_timeout(1500)
    expect(status(page)).to_contain_text("Paused")
    return brown_and_green(page)


def assert_in_view(page, top, bottom):
    the_map, curve = figure_box(page, "layer"), figure_box(page, "Mean")
    controls = [page.locator(".timeline"), page.locator(".caption"), page.get_by_role("button", name="Step")]
    for box in the_map, curve, *(control.bounding_box() for control in controls):
        assert top <= box["y"] and box["y"] + box["height"] <= bottom and box["x"] + box["width"] <= LAPTOP["width"]
    assert curve["x"] >= the_map["x"] + the_map["width"]


def mean_fitness(page):
    return float(re.search(r"mean fitness ([\d.]+)", said(page))[1])


def test_untouched_the_first_page_shows_grazing_regrowth_and_learning(page, tmp_path):
    page.set_viewport_size(LAPTOP)
    with dashboard(tmp_path, "--seed", "3") as server:
        page.goto(server.url)
        expect(status(page)).to_contain_text(re.compile("Running · Generation 1 of.*mean fitness"))
        at_first = mean_fitness(page)
        expect(page.locator(".caption")).to_contain_text("Each dot is a simulated elk")
        until(lambda: generation(page) >= 20 and brown_and_green(page)[0].mean() > 0.01)
        assert mean_fitness(page) > 3 * at_first
        assert_in_view(page, 0, LAPTOP["height"])

        click(page, "Pause")
        expect(status(page)).to_contain_text("Paused")
        slide(page, "Generation", "Home", *["ArrowRight"] * 19)
        expect(status(page)).to_contain_text("Generation 20 of")
        (unspoilt, fresh), (brown, _), (_, green_later) = (on_day(page, day) for day in (0, 4, 30))
        eaten, regrown = (fresh & brown).sum(), (brown & green_later).sum()
        assert not unspoilt.any() and eaten > 0.02 * fresh.sum() and regrown > 0.2 * eaten, (eaten, regrown)

        enter(page, "Wolf hazard", "0.00012345")
        enter(page, "Run seed", str(2**63 - 1))
        expect(status(page)).to_contain_text(f"seed {2**63 - 1}")
        for width in 1280, 900, 375:
            page.set_viewport_size({"width": width, "height": 600})
            page.wait_for_timeout(500)
            assert page.evaluate(CUT_OFF) == []
    assert not page.errors and not page.outside


def test_the_view_fits_a_cell_beside_the_file_browser_and_can_be_read_in_both_themes(page, tmp_path):
    code = "import workbench as wb\nwb.live(wb.Scenario.preset('classroom').updated({'evolution.generations': 5}))"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata=kernel), tmp_path / "a.ipynb"
    )
    page.set_viewport_size(LAPTOP)
    with lab(page, tmp_path / "a.ipynb") as do:
        do("run-cell")
        expect(status(page)).to_contain_text("Finished")
        expect(page.locator("#filebrowser")).to_be_visible()
        for theme in "Light", "Dark":
            page.evaluate(f"jupyterapp.commands.execute('apputils:change-theme', {{theme: 'JupyterLab {theme}'}})")
            expect(page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
            expect(page.locator("#jupyterlab-splash")).to_be_hidden()
            page.locator(".jp-OutputArea").get_by_role("button", name="Settings").evaluate("e => e.scrollIntoView()")
            notebook = page.locator(".jp-WindowedPanel-outer").bounding_box()
            assert_in_view(page, notebook["y"], notebook["y"] + notebook["height"])
            for text in status(page), page.get_by_text("Day: 45"), page.get_by_text("Paths", exact=True):
                lightness = pixels(page, text.bounding_box()).mean(axis=2)
                assert np.median(lightness) > 230 and lightness.min() < 100  # dark on light
