"""Driving notebooks in a real JupyterLab."""

import contextlib
import json

import nbformat
from playwright.sync_api import expect

from support.browsing import server
from workbench.cli.class_commands import OFFLINE

FOR_TESTS = "--allow-root", "--expose-app-in-browser", "--IdentityProvider.token=test"
PANEL = "jupyterapp.shell.currentWidget"


def own_folders(folder):
    """The environment of a JupyterLab that shares no settings with the user's."""
    names = "_CONFIG", "_DATA", "_RUNTIME", "LAB_SETTINGS", "LAB_WORKSPACES"
    return {f"JUPYTER{name}_DIR": str(folder / name) for name in names}


def write_notebook(path, *sources):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)
    return path


def plain_jupyterlab(folder):
    """As a user starts it, without `workbench lab`."""
    return server("jupyterlab", f"--notebook-dir={folder}", *FOR_TESTS, *OFFLINE, **own_folders(folder))


def workbench_lab(folder):
    """As a student starts it. Their notebooks are in the folder `class`."""
    settings = {
        "ServerApp": {"allow_root": True},
        "IdentityProvider": {"token": "test"},
        "LabApp": {"expose_app_in_browser": True},
    }
    (folder / "jupyter_server_config.json").write_text(json.dumps(settings))
    folders = own_folders(folder) | {"JUPYTER_CONFIG_DIR": str(folder)}
    return server("workbench", "lab", "--folder", folder / "class", **folders)


class Notebook:
    """One notebook, open on a page."""

    def __init__(self, page, url, path):
        self.page = page
        page.on("dialog", lambda dialog: dialog.accept())  # about leaving with unsaved changes
        page.goto(f"{url}/lab/tree/{path}?token=test&reset")
        self.wait_until_idle()

    def wait_until_idle(self):
        expect(self.page.get_by_text("| Idle")).to_be_visible()

    def do(self, command):
        self.page.evaluate(f"jupyterapp.commands.execute('notebook:{command}')")

    def select(self, text):
        """Make the first cell that holds this text the active one, and give its locator."""
        index = self.page.evaluate(
            f"""text => {PANEL}.content.activeCellIndex =
                {PANEL}.content.widgets.findIndex(cell => cell.model.sharedModel.source.includes(text))""",
            text,
        )
        assert index >= 0, text
        self.page.evaluate(f"{PANEL}.content.scrollToItem({index})")
        return self.page.locator(f".jp-Cell[data-windowed-list-index='{index}']").filter(visible=True)

    def run(self, text):
        cell = self.select(text)
        self.do("run-cell")
        return cell

    def edit(self, old, new):
        self.select(old)
        self.page.evaluate(
            f"""([old, changed]) => {{
                const cell = {PANEL}.content.activeCell.model.sharedModel
                cell.setSource(cell.source.replace(old, changed))
            }}""",
            [old, new],
        )

    def save(self):
        self.page.evaluate(f"{PANEL}.context.save()")

    def reload(self):
        self.page.reload()
        self.wait_until_idle()

    def restart_kernel(self):
        self.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
        self.wait_until_idle()


def expect_figures(place, count):
    """So many figures are to be seen, and each has something drawn on it."""
    figures = place.locator(".bk-Figure").filter(visible=True)
    expect(figures).to_have_count(count)
    for figure in figures.all():
        canvas = figure.locator("canvas").first.element_handle()
        has_many_colours = """canvas => canvas.width && new Set(new Uint32Array(
            canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size > 20"""
        figure.page.wait_for_function(has_many_colours, arg=canvas)


@contextlib.contextmanager
def lab(page, notebook):
    with plain_jupyterlab(notebook.parent) as process:
        yield Notebook(page, process.url, notebook.name).do
