import re
import tomllib
from pathlib import Path

import examples
import parameters
import pytest

import workbench as wb
from workbench.plots import saving

ROOT = Path(__file__).resolve().parents[2]
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if examples.code_of(page)], ids=lambda page: page.name)
def test_the_manuals_examples_run_and_save_its_pictures(page, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "_image_from_browser", lambda *_: b"")  # docs/build.py does the browser's part
    assert examples.run_examples(page, tmp_path)["wb"] is wb
    assert [name for name in examples.pictures_of(page) if not (tmp_path / name).exists()] == []
    if page.stem in ("README", "scenarios", "runs", "tracks", "paths"):
        assert list(tmp_path.iterdir()), "each of these pages saves something"


def test_the_manuals_links_lead_somewhere():
    def anchors(text):
        return {
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.M)
        }

    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / path).resolve() if path else page
            assert target.exists() and (not anchor or anchor in anchors(PAGES[target])), (page.name, path, anchor)


def test_the_table_of_parameters_is_up_to_date():
    assert PAGES[parameters.PAGE] == parameters.text(), "run python -m tests.parameters"


def test_conda_users_get_the_same_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    conda = re.findall(r"^  - (\S+[<>]\S+)$", (ROOT / "environment.yml").read_text(encoding="utf-8"), re.MULTILINE)
    assert conda == [
        f"python{project['requires-python']}",
        *(one for one in project["dependencies"] if "changeforest" not in one),
    ]


def test_the_version_is_the_projects():
    assert wb.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
