import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support import browsing
from support.scenarios import evolved, small

from workbench.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the outside data in ../shared, which is not part of the project")
    return SHARED


@pytest.fixture
def chromium():
    with browsing.browser() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    return browsing.visitor(chromium)


@pytest.fixture(scope="session")
def run():
    """Do not change it: take a copy."""
    return evolved()


@pytest.fixture
def workbench(tmp_path, monkeypatch, capsys):
    """Runs a command line, and returns its output or, if it failed, its message."""

    def command(line, fails=False):
        monkeypatch.setattr(sys, "argv", ["workbench", *line.split()])
        with pytest.raises(SystemExit) as end:
            main()
        assert bool(end.value.code) == fails, end.value.code
        output = capsys.readouterr()
        return f"{output.err}{end.value.code}" if fails else output.out

    monkeypatch.chdir(tmp_path)
    small().save("study.toml")
    return command


@pytest.fixture
def ctrl_c_is_heard():
    """A background job starts with it ignored."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler, "the handler was not put back"


def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in getattr(item, "fixturenames", ()) or item.path.name.startswith("test_browser"):
            item.add_marker(pytest.mark.browser)
        if item.path.suffix == ".ipynb":
            item.add_marker(pytest.mark.slow)
