"""The solutions, the students' versions, and the marking."""

import itertools
import json
import re

import holoviews as hv
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from support.lesson_hints import follow_the_hint

import workbench as wb
from workbench.cli.notebook_copies import NOTEBOOKS, for_students, hand_out
from workbench.lessons import Lesson, Mystery, Neighbours, exposure, pasture

SOLUTIONS = sorted(NOTEBOOKS.glob("lessons/*.ipynb"))


def test_there_are_six_lessons():
    assert [path.name[0] for path in SOLUTIONS] == list("123456")


@pytest.mark.slow
@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)
def test_a_solution_runs_and_shows_what_it_says(path, tmp_path):
    client = NotebookClient(nbformat.read(path, 4), timeout=120, resources={"metadata": {"path": tmp_path}})
    # Under nbmake, the client plays the browser's part for widgets, which hides their errors and can stall the kernel.
    client.comm_open_handlers.clear()
    outputs = [output for cell in client.execute().cells for output in cell.get("outputs", [])]
    assert outputs and not [output for output in outputs if output.output_type == "error"]
    assert not [output for output in outputs if "warning" in output.get("text", "").lower()]


@pytest.mark.slow
@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)
def test_a_students_version_runs_untouched_and_its_hints_and_controls_work(path, monkeypatch):
    notebook, controls, verdicts, check = for_students(json.loads(path.read_bytes())), [], [], Lesson.check
    nbformat.validate(notebook)
    assert not re.search("# solution|For teachers|reveal|assert", json.dumps(notebook))
    monkeypatch.setattr(wb.lessons, "interact", lambda **given: lambda draw: controls.append((draw, given)))
    monkeypatch.setattr(Lesson, "check", lambda *given: verdicts.append(check(*given)))
    names, sources = {}, ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    sources = [source.replace('generations": 60', 'generations": 60 // 10') for source in sources]
    for source in sources:  # the solutions evolve in full
        exec(source, names)
    assert [verdict.state for verdict in verdicts] == ["Not yet"] * len(names["lesson"].states)
    assert all(verdict.hint for verdict in verdicts) and controls

    monkeypatch.undo()
    made_up = names["mystery"].name if "mystery" in names else ""  # only a notebook keeps it
    exec(sources[0].replace("name = ...", f"name = {made_up!r}"), names)  # the first cell may be run again at any time
    for source in sources:
        if "lesson.check" in source:
            follow_the_hint(source, names)
    assert names["lesson"].finished

    if "run" in names:
        names["run"].resume(60, progress=False)
    for draw, given in controls:
        for end in 0, -1:
            assert hv.render(draw(**{name: getattr(one, "options", one)[end] for name, one in given.items()}))


@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)
def test_a_lesson_says_how_to_use_a_notebook_and_has_a_field_under_each_prediction(path):
    sources = [cell.source for cell in nbformat.read(path, 4).cells]
    assert all(words in sources[0] for words in ("Shift+Enter", "`...`", "Run All Above Selected Cell"))
    fields = [below for above, below in itertools.pairwise(sources) if "**Predict.**" in above.split("\n\n")[-1]]
    assert all(field.startswith("lesson.predict(") for field in fields)
    assert len(set(fields)) == "".join(sources).count("**Predict.**") > 0


def test_notebooks_have_no_outputs_and_their_links_lead_somewhere(tmp_path):
    hand_out(tmp_path, solutions=True)
    linked = set()
    for path in tmp_path.rglob("*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            assert not cell.get("outputs"), path.name
            linked |= {(path.parent / link).resolve() for link in re.findall(r"\]\((\S+\.ipynb)\)", cell.source)}
    assert all(path.exists() for path in linked)
    assert {*tmp_path.glob("*.ipynb"), *tmp_path.glob("lessons/*.ipynb")} <= linked


def test_answers_are_marked_against_the_students_own_run(run):
    lesson, mean = Lesson(1), run.fitness["mean"]
    gain = mean[6] - mean[1]
    assert lesson.check("gain", gain, run).state == "Right" and "1 of 4" in repr(lesson)
    assert lesson.check("gain", gain, run.copy().resume(12, progress=False)).state == "Try again"
    assert "where it began" in lesson.check("gain", mean[6], run).message
    for wrong in "12", mean, [gain], True, np.nan, np.inf, gain + 1:
        verdict = lesson.check("gain", wrong, run)
        assert verdict.state == "Try again" and "<summary>Hint" in verdict._repr_html_()
    assert not lesson.finished
    with pytest.raises(wb.WorkbenchError, match="no exercise 'gian'"):
        lesson.check("gian", 1)


def test_a_students_function_may_be_wrong_or_broken():
    def said(answer):
        return Lesson(1).check("bad_luck", answer)

    def broken(elk):
        raise ValueError("<b>")

    assert said(lambda elk: np.power((elk - 2) / elk, elk)).state == "Right"
    assert repr(said(lambda elk: 1 - 2 / elk)).startswith("Try again. For (4): 0.5 is too high.")
    assert "ValueError: &lt;b&gt;" in said(broken)._repr_html_()
    assert "without brackets" in said(0.1).message


def test_lists_of_words_are_marked_whatever_their_case_or_order():
    worth = pd.DataFrame({"worth_low": [np.nan, 1, -1, 2]}, ["none", "risk", "date", "position"])
    answers = [["Position", "risk"], ["risk"], ["risk", "date", "position"], "smell", 3, []]
    assert [Lesson(3).check("senses", one, worth).state for one in answers] == ["Right", *["Try again"] * 5]
    assert Lesson(3).check("senses", [], -worth.abs()).state == "Right"


def test_each_name_has_its_own_unlabelled_tracks():
    mine, again, other = Mystery("Zoë <b>"), Mystery(" zoë  <B>"), Mystery("Zoe")
    assert mine.tracks.fixes.equals(again.tracks.fixes) and not np.isin(mine.tracks.xy, other.tracks.xy).any()
    assert set(mine.reveal().values()) == {"levy", "composite", "elk"}
    assert list(mine.tracks.fixes) == ["id", "time", "x", "y"] and len(mine.tracks.animals.drop_duplicates()) == 1
    assert not re.search("levy|composite|elk|<b>\\W", repr(mine) + mine.tracks._repr_html_())

    def said(answer):
        return repr(Lesson(5).check("which_is_which", answer, mine))

    assert said({letter: kind.title().replace("Le", "Lé") for letter, kind in mine.reveal().items()}).startswith(
        "Right"
    )
    assert re.match(r"Try again. You have [12] of 4", said(dict.fromkeys("ABCD", "elk")))
    assert "each of A, B, C, D" in said({"A": "elk"})


def test_the_follower_is_where_its_leader_was():
    herd = Neighbours(3)
    first, second = (herd.tracks.select(name).xy for name in herd.reveal())
    gaps = [np.hypot(*(a[:, 4:] - b[:, :-4])).mean() for a, b in [(first, second), (second, first)]]
    assert min(gaps) == pytest.approx(5 * np.sqrt(np.pi / 2), rel=0.05)


def test_exposure_and_grazed_cells_agree_with_the_bouts(run):
    replay = run.replay()
    bouts = replay.bouts().query("behaviour != 'rest'")
    hours = run.maps["risk"].values[bouts["row"], bouts["column"]] * bouts["duration"] / 3600
    alive = replay.elk["fate"] == "alive"
    assert exposure(replay)[alive].tolist() == pytest.approx(hours.groupby(bouts["id"]).sum()[alive].tolist(), rel=0.01)
    cells = pasture(replay, 5)
    young = cells["young"] / cells[["young", "medium", "mature"]].sum(axis=1)
    assert np.ptp(young[~cells["grazed"]]) < 1e-5 and young[cells["grazed"]].mean() > young[~cells["grazed"]].max()
