"""Analyse, Inspect, Walks and the reports in a browser: typed text is used as typed, and nothing is cut off."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browsing import alert, browser, choose, click, dashboard, download, enter, slide, unfold, upload, visitor
from support.ranging import hourly, residents
from support.scenarios import SMALL_STUDY, evolved
from support.widths import cut_off

import workbench as wb
from workbench.report.replication import write_report

PHONE, TABLET, LAPTOP = 340, 800, 1366
# How many labels the axis of the networks' outputs paints, after it has dropped those that it thinks overlap.
OUTPUTS_NAMED = """() => {
    const figure = [...Bokeh.documents[0].all_models].findLast(one => one.title?.text == "Networks' outputs")
    const policy = figure.left[0].major_label_policy, filter = policy.filter.bind(policy)
    return new Promise(resolve => {
        policy.filter = (...given) => { const kept = filter(...given); resolve(kept.count); return kept }
        Bokeh.index.find_one(figure).request_repaint()
    })
}"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    evolved({"landscape.edge": "barrier", "season.days": 12}, out=folder / "run.nc")
    with dashboard(folder, folder / "run.nc") as process:
        yield process.url


@pytest.fixture(scope="module")
def chromium():
    with browser() as shared:
        yield shared


@pytest.fixture
def page(chromium, served):
    page = visitor(chromium)
    page.goto(served)
    yield page
    assert not page.outside and not page.errors
    page.context.close()


def finished(page):
    expect(page.get_by_text("Working…").filter(visible=True)).to_have_count(0)


def test_what_is_typed_in_a_box_is_what_is_used(page, tmp_path):
    rows = [f"a,b,2004-07-0{day} 12:00,-115.5{day},51.7" for day in (1, 2)]
    (tmp_path / "collars.csv").write_text("\n".join(["animal_id,id,time,lon,lat", *rows]))
    click(page, "Analyse")
    upload(page, "Collar files", tmp_path / "collars.csv")
    expect(page.locator(".results")).to_contain_text("1 animal and 2 fixes")
    unfold(page, "How the files are read")
    expect(page.get_by_role("textbox", name="Sheet")).to_be_disabled()
    enter(page, "Animal column", "id")
    for typed, used in ("MST", "from MST to UTC"), ("-7", "from UTC-07:00 to UTC"):
        enter(page, "Time zone", typed)
        expect(page.locator(".results")).to_contain_text(used)
        fixes = pd.read_csv(download(page, "Fixes that count (.csv)"))
        assert (fixes["id"][0], pd.Timestamp(fixes["time"][0]).hour) == ("b", 19)
    enter(page, "Time zone", "Edmonton")
    expect(alert(page)).to_contain_text("The time zone must be like")
    expect(page.locator(".results")).not_to_contain_text("1 animal and 2 fixes")
    expect(page.get_by_role("option", name="Fixes that count (.csv)")).to_have_count(0)


def test_analyse_fits_any_width_and_maps_any_animal(page, tmp_path):
    fixes = hourly(residents(14, 150)).fixes
    fixes.assign(id="Elk W" + fixes["id"].astype(str)).to_csv(
        tmp_path / "a_long_name_for_a_collar_file.csv", index=False
    )
    click(page, "Analyse")
    upload(page, "Collar files", tmp_path / "a_long_name_for_a_collar_file.csv")
    expect(page.locator(".results")).to_contain_text("14 animals")
    click(page, "Home ranges")
    page.get_by_text("Home ranges by animal").filter(visible=True).first.click()
    choose(page, "Animal to draw", "Elk W9")
    page.wait_for_function("[...Bokeh.documents[0].all_models].some(one => one.text?.includes('W9: recursion'))")
    finished(page)
    expect(page.locator(".results").get_by_role("row", name="Elk W13")).to_be_visible()
    assert [cut_off(page, width) for width in (LAPTOP, TABLET, PHONE)] == [[]] * 3
    expect(page.locator(".results").get_by_role("row", name="Elk W13")).to_be_visible()


def test_inspect_and_walks_fit_a_phone(page):
    click(page, "Inspect")
    click(page, "What a sense is worth")
    click(page, "Risk")
    expect(page.locator(".worth")).to_contain_text("Blind to risk")
    assert cut_off(page, PHONE) == []
    click(page, "One decision")
    expect(page.locator(".senses")).to_contain_text("All grass here")
    assert cut_off(page, PHONE) == []
    assert page.evaluate(OUTPUTS_NAMED) >= 11  # two choices and nine moves

    click(page, "Walks")
    slide(page, "Mean sine of turns", "End")
    slide(page, "Mean cosine of turns", "End")
    expect(alert(page)).to_contain_text("No turns have")
    expect(page.locator(".bk-Figure").filter(visible=True)).to_have_count(0)
    click(page, "Search race")
    expect(page.locator(".bk-Figure").filter(visible=True)).to_have_count(5)
    assert cut_off(page, PHONE) == []


def test_the_replication_report_fits_any_width(chromium, tmp_path):
    write_report(
        wb.replication.replicate(2, generations=2, changes=SMALL_STUDY, progress=False), tmp_path / "study.html"
    )
    page = visitor(chromium)
    page.goto((tmp_path / "study.html").as_uri())
    page.wait_for_function("document.body.dataset.drawn", timeout=120_000)
    assert page.locator("td").count() > 100
    widths = LAPTOP, 1100, 950, TABLET, 650, 500, PHONE
    assert [cut_off(page, width) for width in widths] == [[]] * len(widths) and not page.errors
