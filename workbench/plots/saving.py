"""A figure as a file: a page that needs no internet, or an image for a paper."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import holoviews as hv
from bokeh.embed import file_html
from bokeh.models import GridPlot, Plot
from bokeh.models.annotations.legends import Legend
from bokeh.resources import Resources

from workbench.utils.errors import WorkbenchError, one_of, require, whole_number
from workbench.utils.files import PathLike, full_path, place_for, write_atomically

SCREEN_DPI = 96
IS_DRAWN = "window.Bokeh?.documents[0]?.is_idle"
AS_SVG = "Bokeh.index.roots[0].export('svg').ctx.get_serialized_svg(true)"
LEGEND_KEYS = "svg {width: 20px; height: 20px}"  # or Bokeh lays out a legend for keys of 500 px
HOW_TO_INSTALL = "Install the extra `images` (or `pip install playwright`), then run `playwright install chromium`."


def _image_from_browser(page: str, ending: str, dpi: int) -> bytes:
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError as error:
        raise WorkbenchError(f"Images are drawn by a browser. {HOW_TO_INSTALL}") from error
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error as error:
            raise WorkbenchError(f"Chromium, which draws images, did not start. {HOW_TO_INSTALL}") from error
        tab = browser.new_page(viewport={"width": 3000, "height": 3000}, device_scale_factor=dpi / SCREEN_DPI)
        tab.set_content(page)
        tab.add_style_tag(content="html, body {height: auto} body > div {width: fit-content}")
        tab.wait_for_function(IS_DRAWN, timeout=120_000)
        if ending == ".svg":
            return str(tab.evaluate(AS_SVG)).encode()
        figure = tab.locator("[data-root-id] > div")
        if ending == ".png":
            return figure.screenshot()
        box: Any = figure.bounding_box()
        return tab.pdf(width=f"{box['width'] + 1}px", height=f"{box['height'] + 1}px", page_ranges="1")


def save(figure: Any, path: PathLike, overwrite: bool = False, *, dpi: int = 300) -> None:
    """Save a figure as a web page that needs no internet, or as an image for a paper.

    Images are drawn by Chromium. For them, install the extra `images` and run ``playwright install chromium``.

    Parameters
    ----------
    figure : holoviews object
        A figure from `wb.plots`, or several joined with ``+``.
    path : str or path
        The file to write. Its ending chooses the format: .html, .png, .svg or .pdf.
    overwrite : bool, default False
        Whether to replace a file that already exists.
    dpi : int, default 300
        The resolution of a PNG, in dots per inch, from 50 to 1,200.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> wb.plots.save(wb.plots.tracks(walk), "paths.html")
    """
    require(figure, "figure", hv.core.Dimensioned, "a figure, such as wb.plots.tracks(elk)")
    ending = one_of(full_path(path).suffix.lower(), "The ending of path", (".html", ".png", ".svg", ".pdf"))
    target = place_for(path, overwrite)
    dpi = whole_number(dpi, "dpi", 50, 1200)
    rendered = hv.render(figure)
    for model in rendered.references():
        if isinstance(model, Plot):
            model.output_backend = "svg" if ending in (".svg", ".pdf") else "canvas"
            model.sizing_mode = None
        if isinstance(model, Legend):
            model.stylesheets = [LEGEND_KEYS]
        if isinstance(model, Plot | GridPlot) and ending != ".html":
            model.toolbar_location = None
    page = file_html(rendered, Resources("inline"), target.stem)
    with ThreadPoolExecutor(1) as thread:  # Playwright will not share a thread with a notebook's event loop
        content = page.encode() if ending == ".html" else thread.submit(_image_from_browser, page, ending, dpi).result()
    write_atomically(target, content)
