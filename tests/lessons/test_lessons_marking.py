"""Rounded answers, tables as a student sees them, and the progress that is kept."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.lessons import Lesson, lesson
from workbench.lessons.marking import Wrong, number


@pytest.mark.parametrize(
    ("truth", "right", "wrong"),
    [
        (0.1267, [0.13, 0.127, 0.1], [0.12, 0.14, 0.2, 0, 13]),
        (19.8, [20, 20.0, 19.8], [19, 21, 10]),
        (24.4, [24], [20, 25]),
        (-7.54, [-8, -7.5], [-7, 8, -10]),
        (0.125, [0.12, 0.13], [0.11]),
        (0.002877, [0.003, 0.0029], [0.002, 0.0028, 0]),
        (0.6, [0.6], [1]),
        (123.75, [124, 120], [100, 130]),
        (0, [0], [0.1]),
    ],
)
def test_a_rightly_rounded_answer_is_right_and_a_wrongly_rounded_one_is_not(truth, right, wrong):
    for answer in right:
        number(answer, truth)
    for answer in wrong:
        with pytest.raises(Wrong):
            number(answer, truth)


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-6, 1e6), st.sampled_from([-1, 1]), st.integers(2, 8))
def test_any_rounding_to_two_figures_or_more_is_right(size, sign, figures):
    number(float(f"{sign * size:.{figures}g}"), sign * size)


def test_a_rounded_mistake_is_named():
    def said(answer):
        return Lesson(2).check("diet", answer, pd.Series({"young": 12.67, "mature": 87.33})).message

    assert said(0.13) == "13% of what your herd ate was young grass."
    assert "not a percentage" in said(13)
    assert "rounded too far" in said(0)
    assert "no comma" in said((0, 13))
    with pytest.raises(Wrong, match="too low"):
        number(120, 123, within=0)


def test_a_function_may_round_but_may_not_ignore_its_argument():
    assert Lesson(1).check("bad_luck", lambda elk: round((1 - 2 / elk) ** elk, 2)).state == "Right"
    assert "the same number" in Lesson(1).check("bad_luck", lambda elk: 0.1).message


def test_what_a_rounded_table_shows_is_right():
    def passed(number, exercise, answers, table):
        return [answer for answer in answers if Lesson(number).check(exercise, answer, table).state == "Right"]

    schedules = pd.DataFrame({"seen": [1, 0.85, 0.797, 0.6]}, [1, 5, 10, 15])
    assert passed(4, "schedule", [1, 5, 10, 15], schedules) == [5, 10]
    errors = pd.DataFrame({"kernel": 0.221, "bridges": 0.224, "fixes": 0.23}, [24])
    assert passed(6, "best_estimator", list(errors), errors) == ["kernel", "bridges"]
    worth = pd.DataFrame({"worth_low": [0, 1, 0.0002]}, ["none", "risk", "date"])
    assert passed(3, "senses", [["risk"], ["risk", "date"], ["date"]], worth) == [["risk"], ["risk", "date"]]


@pytest.fixture
def progress_file(tmp_path, monkeypatch):
    """Lessons behave as in a notebook, but show nothing."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lesson.display, "in_notebook", lambda: True)
    monkeypatch.setattr(lesson.display, "load_ipython_extension", lambda shell: None)
    monkeypatch.setattr(lesson.display, "show_control", lambda control, name: None)
    return tmp_path / "lesson-4-progress.json"


def test_the_tally_the_answers_and_a_made_up_name_outlast_the_lesson(progress_file):
    first, second = Lesson(4), Lesson(4)
    first.check("twin_step", 380, 20, 0.9)
    second.check("sinuosity", "<b>")
    name = first.student(...)

    tomorrow = Lesson(4)
    assert repr(tomorrow) == "Lesson 4: 1 of 4 exercises right" and tomorrow.states["sinuosity"] == "Try again"
    assert tomorrow.student(" ") == name and tomorrow.student("Zoë") == "Zoë"
    assert "You last gave: <pre>380</pre>" in tomorrow.check("twin_step", ..., 20, 0.9)._repr_html_()
    assert "<pre>&#x27;&lt;b&gt;" in tomorrow.check("sinuosity", ...)._repr_html_()
    assert json.loads(progress_file.read_bytes())["answers"]["twin_step"] == "380"
    assert repr(Lesson(5)).startswith("Lesson 5: 0 of")


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b'{"states": 3}', b"\xff\xfe\xfd"])
def test_a_damaged_file_of_progress_is_named_and_left_alone(progress_file, content):
    progress_file.write_bytes(content)
    with pytest.raises(wb.WorkbenchError, match=r"lesson-4-progress.json cannot be read.*Rename or delete it"):
        Lesson(4)
    assert progress_file.read_bytes() == content


def test_a_lesson_goes_on_where_its_progress_cannot_be_saved(progress_file, monkeypatch):
    monkeypatch.setattr(lesson.Path, "cwd", lambda: progress_file.parent / "gone")
    with pytest.warns(UserWarning, match="will not be kept"):
        unsaved = Lesson(4)
    unsaved.check("twin_step", 380, 20, 0.9)
    assert "1 of 4" in repr(unsaved)


def test_outside_a_notebook_a_lesson_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Lesson(4).check("twin_step", 380, 20, 0.9)
    assert not list(tmp_path.iterdir()) and "0 of 4" in repr(Lesson(4))
