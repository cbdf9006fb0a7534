"""`workbench lab` and `workbench check`."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from workbench.cli import cli, install_checks
from workbench.cli.notebook_copies import NOTEBOOKS

# Prints the kernels for which a class, after the check, would still have to wait.
AFTER_THE_CHECK = """
import gc, json, sys
from numba.core.dispatcher import Dispatcher
import workbench as wb
from workbench.cli import cli
from workbench.cli.notebook_copies import NOTEBOOKS

def ready():
    kernels = [one for one in gc.get_objects() if isinstance(one, Dispatcher) and one.stats.cache_path]
    return {f"{one.py_func.__qualname__}{signature}" for one in kernels for signature in one.signatures}

try:
    cli(["check", "--json"])
except SystemExit as end:
    assert not end.code
before, report = ready(), sys.stdout
sys.stdout = sys.stderr
for path in sorted(NOTEBOOKS.glob("lessons/[456]*.ipynb")):
    cells = json.loads(path.read_bytes())["cells"]
    exec("\\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"), {})
small = {"seed": 1, "evolution.elk": 8, "evolution.generations": 8, "season.days": 20, "landscape.edge": "barrier"}
run = wb.evolve(wb.Scenario.preset("classroom").updated(small))
run.replay().worth(), run.replay().decisions(0, 0)[0], wb.plots.season(run)
wb.analyse(run, "report.html")
wb.walks.search(detection=0.5, renewal=100, replicates=3)
print(json.dumps(sorted(ready() - before)), file=report)
"""


def copy(*arguments):
    return CliRunner().invoke(cli, ["lab", "--copy-only", "--json", "--folder", *map(str, arguments)])


def test_lab_copies_what_is_missing_and_never_touches_a_students_work(tmp_path):
    first = json.loads(copy(tmp_path).stdout)
    assert len(first["copied"]) == len(list(tmp_path.rglob("*.ipynb"))) >= 13 and not first["kept"]
    assert not any("# solution" in path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.ipynb"))
    edited, deleted = sorted(tmp_path.glob("lessons/*"))[:2]
    edited.write_text("my work")
    deleted.unlink()
    assert json.loads(copy(tmp_path).stdout)["copied"] == [f"lessons/{deleted.name}"]
    assert len(json.loads(copy(tmp_path, "--solutions").stdout)["copied"]) == 6
    assert (tmp_path / "solutions" / edited.name).read_bytes() == (NOTEBOOKS / "lessons" / edited.name).read_bytes()
    assert edited.read_text() == "my work"
    assert "is a file" in str(copy(edited).exception)
    assert "originals" in str(copy(NOTEBOOKS).exception)
    assert "use --folder mine" in copy(tmp_path, "mine").stderr


@pytest.mark.slow
def test_check_passes_and_leaves_nothing_to_compile(tmp_path):
    done = subprocess.run([sys.executable, "-c", AFTER_THE_CHECK], cwd=tmp_path, capture_output=True, text=True)
    assert not done.returncode, done.stdout + done.stderr[-3000:]
    report, missed = map(json.loads, done.stdout.splitlines())
    assert report["ok"] and [one["name"] for one in report["checks"]] == list(install_checks.CHECKS)
    assert missed == []


def test_check_reports_every_failure_without_a_traceback(monkeypatch):
    jobs = {"wrong": lambda: (False, "2 is not 3"), "broken": lambda: 1 / 0, "fine": lambda: (True, "")}
    monkeypatch.setattr("workbench.cli.class_commands.CHECKS", jobs)
    result = CliRunner().invoke(cli, ["check"])
    assert result.exit_code == 1 and result.stdout.count("FAILED") == 2
    assert "ZeroDivisionError" in result.stdout and "Not ready" in result.stdout
