"""Every public call of the lessons refuses a wrong argument, and names it."""

import pandas as pd
import public_api
import pytest
from support.arguments import WRONG, argument_faults

import workbench as wb
from workbench import lessons

CALLS = {
    name.removeprefix("workbench.lessons."): value
    for name, value in public_api.public_objects("workbench.lessons").items()
    if not public_api.is_property(value) and value is not lessons.Verdict  # which users read, but do not make
}
# Nothing that a student types as an answer or as their name may stop a lesson.
ACCEPTED = {
    "Lesson.check": {"answer": WRONG},
    "Lesson.predict": {"topic": ["text"]},
    "Lesson.student": {"name": WRONG},
    "Mystery": {"name": WRONG},
    "curves": {"table": ["table"], "x": ["text"], "y": ["text"], "title": ["text"]},
    "dense_intake": {"bite": ["huge", "table"]},  # a huge bite gives the rate of chewing
    "slider": {"label": ["text"]},
}


@pytest.fixture(scope="module")
def baselines():
    scenario = wb.Scenario.preset("classroom").updated({"seed": 1, "predation.hazard": 0.001})
    replay = wb.evolve(scenario, generations=1, progress=False).replay()
    lesson = lessons.Lesson(1)
    return {
        "Lesson": {"number": 1},
        "Lesson.check": {"self": lesson, "name": "bad_luck", "answer": ...},
        "Lesson.predict": {"self": lesson, "topic": "Fitness"},
        "Lesson.student": {"self": lesson, "name": "Ada"},
        "Mystery": {"name": "Ada"},
        "Mystery.reveal": {"self": lessons.Mystery("Ada")},
        "Neighbours": {"seed": 1},
        "Neighbours.reveal": {"self": lessons.Neighbours(1)},
        "curves": {"table": pd.DataFrame({"mean": [1, 2]}), "x": "Generation", "y": "Fitness"},
        "dense_intake": {"scenario": scenario, "bite": [0.5, 2]},
        "exposure": {"replay": replay},
        "interact": {},
        "pasture": {"replay": replay, "day": 1},
        "slider": {"label": "Day", "options": [1, 2], "start": 1},
    }


@pytest.mark.parametrize("name", CALLS)
def test_wrong_arguments_are_refused_by_name(name, baselines):
    function, baseline = CALLS[name], dict(baselines[name])
    if "self" in baseline:
        function = getattr(baseline.pop("self"), function.__name__)
    assert argument_faults(function, baseline, ACCEPTED.get(name)) == []


@pytest.mark.parametrize("kind", WRONG)
def test_any_answer_is_marked_and_any_name_is_taken(kind):
    lesson = lessons.Lesson(4)
    assert lesson.check("twin_step", WRONG[kind], 10, 0.8).state == "Try again"
    assert lesson.student(WRONG[kind]) == str(WRONG[kind])
