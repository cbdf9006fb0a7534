"""The commands of a class: open the notebooks, and check an install."""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

import click

from workbench.cli.install_checks import CHECKS
from workbench.cli.notebook_copies import START, hand_out
from workbench.cli.options import as_json
from workbench.utils.errors import explained

OFFLINE = [
    "--ServerApp.ip=127.0.0.1",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",  # the usual one searches PyPI
    f"--LabApp.app_settings_dir={Path(__file__).with_name('lab_settings')}",  # or it still offers the news
]
KERNELS = "--ServerApp.kernel_spec_manager_class=workbench.cli.lab_kernels.LessonKernels"


@click.command()
@click.option("--folder", metavar="FOLDER", default="~/workbench-notebooks", show_default=True, help="Where they go.")
@click.option("--solutions", is_flag=True, help="For teachers: add the worked solutions.")
@click.option("--copy-only", is_flag=True, help="Copy the notebooks, and do not start JupyterLab.")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: the first free one from 8888]")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@as_json
@click.argument("jupyter_options", nargs=-1, type=click.UNPROCESSED)
def lab(
    folder: str,
    solutions: bool,
    copy_only: bool,
    port: int | None,
    no_browser: bool,
    as_json: bool,
    jupyter_options: tuple[str, ...],
) -> None:
    """Open the tour and the lessons in JupyterLab, on this computer only.

    It works on copies, and never replaces one. Options of JupyterLab's own go after a --.
    """
    if jupyter_options and not jupyter_options[0].startswith("-"):
        raise click.UsageError(f"To choose where the notebooks go, use --folder {jupyter_options[0]}")
    done = hand_out(folder, solutions)
    if as_json:
        click.echo(json.dumps(done))
    else:
        click.echo(f"Copied {len(done['copied'])} notebooks to {done['folder']}")
        if done["kept"]:
            click.echo(f"Kept the {len(done['kept'])} that were there. For a fresh copy of one, rename or delete it.")
    if copy_only:
        return
    from jupyterlab.labapp import LabApp

    places = f"--ServerApp.root_dir={done['folder']}", f"--LabApp.default_url=/lab/tree/{START}"
    asked = [f"--port={port}"] * (port is not None) + ["--no-browser"] * no_browser
    LabApp.launch_instance([*OFFLINE, KERNELS, *places, *asked, *jupyter_options])


@click.command()
@as_json
def check(as_json: bool) -> None:
    """Confirm that this install works, and compile all that the lessons and the dashboard use.

    Run it once before a class. The first time takes about a minute.
    """
    results = []
    for name, attempt in CHECKS.items():
        if not as_json:
            click.echo(f"{name:<12}", nl=False)
        began = time.perf_counter()
        try:
            passed, found = attempt()
        except Exception as error:  # a broken install can fail in any way, and the other checks still tell something
            passed, found = False, explained(error)
        seconds = round(time.perf_counter() - began, 1)
        results.append({"name": name, "ok": bool(passed), "found": found, "seconds": seconds})
        if not as_json:
            click.echo(f"{'ok' if passed else 'FAILED':<8}{found}")
    ok = all(result["ok"] for result in results)
    install = {"version": version("herbivore-workbench"), "python": sys.version.split()[0], "platform": sys.platform}
    if as_json:
        click.echo(json.dumps({"ok": ok, **install, "checks": results}))
    else:
        verdict = "Ready for class." if ok else "Not ready. Send all of this to your teacher."
        click.echo(f"{verdict} ({', '.join(f'{name} {value}' for name, value in install.items())})")
    sys.exit(0 if ok else 1)
