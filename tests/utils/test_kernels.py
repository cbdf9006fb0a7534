"""The cache of compiled code: after an upgrade, and where nothing can be written."""

import os
import shutil
import subprocess
import sys

import pytest

from workbench.utils import kernels

MODULES = {
    "__init__.py": "",
    "constants.py": "FACTOR = 2\n",
    "parts/__init__.py": "",
    "parts/scaling.py": """
from workbench.constants import FACTOR
from workbench.utils.kernels import inner

@inner
def scaled(x):
    return FACTOR * x
""",
    "analysis.py": """
from workbench.utils.kernels import kernel
from workbench.parts import (
    scaling,
)

@kernel
def answer(x):
    return scaling.scaled(x)

@kernel
def unused(x):
    return x
""",
}
ASK = "from workbench.analysis import answer; print(answer(10), len(answer.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    """A package of that name, with the real kernels.py and a kernel that takes in two other files."""
    (tmp_path / "workbench/parts").mkdir(parents=True)
    for name, source in MODULES.items():
        (tmp_path / "workbench" / name).write_text(source)
    (tmp_path / "workbench" / "utils").mkdir()
    shutil.copy(kernels.__file__, tmp_path / "workbench" / "utils")
    return tmp_path / "workbench"


def asked(package, **environment):
    line, environment = [sys.executable, "-B", "-c", ASK], os.environ | environment
    return subprocess.run(line, cwd=package.parent, env=environment, capture_output=True, text=True, check=True)


@pytest.mark.slow
def test_a_kernel_is_compiled_again_when_what_it_takes_in_changes_and_only_then(package):
    assert asked(package).stdout.split() == ["20", "0"]
    (package / "unrelated.py").write_text("NEW = 1\n")
    assert asked(package).stdout.split() == ["20", "1"]
    (package / "constants.py").write_text("FACTOR = 3\n")
    assert asked(package).stdout.split() == ["30", "0"]


def test_with_nowhere_to_cache_kernels_work_and_one_warning_says_what_to_do(package):
    (blocked := package / "__pycache__").touch()  # a file in a folder's place stops even an administrator
    done = asked(package, **dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked)))
    assert done.stdout.split() == ["20", "0"]
    assert done.stderr.count("set the environment variable NUMBA_CACHE_DIR") == 1
