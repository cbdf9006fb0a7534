import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PIL import Image

import workbench as wb


@pytest.fixture(scope="module")
def figure():
    walk = wb.walks.correlated(3, 50, seed=1).named("<b>&")
    return wb.plots.walks.paths(walk) + wb.plots.walks.mean_squared_displacement(walk)


def test_a_page_needs_no_internet_and_replaces_nothing_unasked(figure, page, tmp_path):
    wb.plots.save(figure, path := tmp_path / "figure.html")
    page.goto(path.as_uri())
    page.wait_for_function("Bokeh.documents[0]?.is_idle")
    assert page.locator(".bk-Figure").count() == 2 and not page.outside and not page.errors
    with pytest.raises(wb.WorkbenchError, match="already exists"):
        wb.plots.save(figure, path)
    with pytest.raises(wb.WorkbenchError, match=r"or '.pdf', not '.eps'"):
        wb.plots.save(figure, tmp_path / "figure.eps")


def test_a_map_can_be_shown_and_saved_more_than_once(tmp_path):
    paths = wb.plots.tracks(wb.walks.square())
    for name in "ab":
        wb.plots.save(paths, tmp_path / f"{name}.html")
    assert "tick / 1000" in (tmp_path / "b.html").read_text("utf-8")


@pytest.mark.slow
def test_images_are_whole_and_as_fine_as_asked(figure, chromium, tmp_path):
    for dpi in 96, 288:
        wb.plots.save(figure, tmp_path / f"{dpi}.png", dpi=dpi)
    coarse, fine = (Image.open(tmp_path / f"{dpi}.png").convert("RGB") for dpi in (96, 288))
    assert 700 < coarse.width < 1000 and fine.size == pytest.approx(3 * np.array(coarse.size), abs=3)
    for half in np.array_split(np.asarray(fine), 2, axis=1):
        assert (half == (0x00, 0x72, 0xB2)).all(axis=2).sum() > 300
    wb.plots.save(figure, tmp_path / "figure.svg")
    svg = ET.parse(tmp_path / "figure.svg").getroot()
    assert {"Spread", "Theory", "East (m)"} <= set(svg.itertext())
    assert (float(svg.get("width")), float(svg.get("height"))) == pytest.approx(coarse.size, abs=3)
    wb.plots.save(figure, tmp_path / "figure.pdf")
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 1 and b"/Font" in pdf and b"/Subtype /Image" not in pdf
