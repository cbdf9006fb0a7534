"""Driving a real browser: only there does a blank page show."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

MODELS = "Bokeh.documents.flatMap(d => [...d.all_models])"
expect.set_options(timeout=60_000)


@contextlib.contextmanager
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs chromium or google-chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def visitor(browser):
    """A page with cookies of its own, on a projector's screen, and without the internet."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    page, outside, errors = context.new_page(), [], []
    page.outside, page.errors = outside, errors
    page.on("pageerror", lambda error: errors.append(str(error)))
    context.route(
        re.compile(r"^https?://(?!localhost|127\.0\.0\.1)"),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    return page


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def server(*arguments, port=None, listens_on="127.0.0.1", stdout=None, **env):
    """Yields the process, with its `url`."""
    port = port or free_port()
    line = [sys.executable, "-m", *map(str, arguments), "--port", str(port), "--no-browser"]
    with psutil.Popen(line, env=os.environ | env, stdin=subprocess.DEVNULL, stdout=stdout, text=True) as process:
        try:
            while not (
                listening := {
                    c.laddr.ip for c in process.net_connections() if c.laddr.port == port and c.status == "LISTEN"
                }
            ):
                assert process.poll() is None
                time.sleep(0.1)
            assert listening == {listens_on}
            process.url = f"http://127.0.0.1:{port}"
            yield process
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                for each in [*process.children(recursive=True), process]:
                    each.kill()


def dashboard(folder, *arguments, **options):
    return server("workbench", "serve", "--folder", folder / "kept", *arguments, **options)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).select_option(option)


def enter(page, label, text):
    page.get_by_role("textbox", name=re.compile(f"^{label}")).fill(text)
    page.keyboard.press("Enter")


def unfold(page, title):
    page.get_by_role("button", name=re.compile(title)).click()


def upload(page, label, *files):
    box = page.locator(".dropper").filter(has_text=label)
    box.locator("input[type=file]").set_input_files(files)


def download(page, label):
    choose(page, "Take it with you", label)
    with page.expect_download() as arriving:
        click(page, "Download")
    return arriving.value.path()


def slide(page, label, *keys):
    page.locator(".bk-input-group").filter(has_text=f"{label}:").get_by_role("slider").focus()
    for key in keys:
        page.keyboard.press(key)


def status(page):
    return page.locator(".status").first


def listed_runs(page):
    return page.locator(".runs").get_by_role("button")


def show_run(page, name):
    listed_runs(page).filter(has_text=name).click()


def alert(page):
    return page.locator("div[role=alert], p[role=alert]").filter(visible=True)


def said(page):
    expect(status(page)).to_be_visible()
    return status(page).evaluate("pane => pane.shadowRoot.querySelector('div').innerText")


def generation(page):
    return int(re.search(r"Generation ([\d,]+)", said(page))[1].replace(",", ""))


def layer(page, name, what="data_source.data"):
    """A property of the browser's own renderer of that name."""
    return page.evaluate(f"{MODELS}.find(m => m.name == '{name}').{what}")


def drawn(page, name, column):
    return page.evaluate(f"[...{MODELS}.find(m => m.name == '{name}').data_source.data['{column}']]")


def on_the_map(page, x, y):
    """Where on the screen that place is."""
    return page.evaluate(
        """([x, y]) => {
            const view = [...Bokeh.index.all_views()].find(v => v.model.renderers?.some?.(r => r.name == "layer"))
            const box = view.el.getBoundingClientRect()
            return [box.x + view.frame.x_scale.compute(x), box.y + view.frame.y_scale.compute(y)]
        }""",
        [x, y],
    )


def figure_box(page, renderer, part="el"):
    """Where on the screen the figure with that renderer is, or only its frame."""
    return page.evaluate(
        """([name, part]) => {
            const view = [...Bokeh.index.all_views()].find(v => v.model.renderers?.some?.(r => r.name == name))
            const {x, y, width, height} = view.el.getBoundingClientRect(), frame = view.frame.bbox
            if (part == "el") return {x, y, width, height}
            return {x: x + frame.x, y: y + frame.y, width: frame.width, height: frame.height}
        }""",
        [renderer, part],
    )


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
