"""No run is lost unasked: through changes of settings, reloads, restarts and a full list."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.scenarios import assert_same, evolved, small
from support.views import TOKEN, Server, answer, changed, evolve, leave, listed, settled, show, view_of

import workbench as wb
from workbench.app.server.visitors import token_from


def delete(view):
    view._menu._delete.clicks += 1
    return answer(view, f"Delete {view.session.listed.title}")


def test_every_run_stays_and_is_named_by_what_was_changed(tmp_path):
    server = Server(tmp_path)
    view = server.view
    first = evolve(view, 6)
    second = evolve(changed(view, "predation.hazard", "0.002"), 1)
    changed(changed(view, "evolution.elk", "11"), "evolution.elk", "12")
    names = [
        "Run 1: study\n6 of 6 generations",
        "Run 2: study, Wolf hazard 0.002 per h\n1 of 6 generations",
        "Run 3: study, Elk 12, Wolf hazard 0.002 per h\nnot started",
    ]
    assert listed(view) == listed(server.reload()) == listed(server.restart()) == names
    view = server.view
    assert_same(show(view, 1), first)
    assert_same(show(view, 2), second)
    assert view._scenario_controls._settings.values == small({"predation.hazard": 0.002}).to_dict()
    assert_same(evolve(view, 5), evolved({"predation.hazard": 0.002}))

    view = server.restart(small({"seed": 5}))  # what the server now offers comes first
    assert view.run.scenario.seed == 5 and len(view.session.runs.started) == 2
    assert show(view, 2).generations == 6


def test_a_compared_run_is_kept_and_changes_places_when_it_is_shown(tmp_path):
    server = Server(tmp_path)
    first = evolve(server.view, 2)
    second = evolve(changed(server.view, "season.days", "5"), 3)
    server.view._menu._compared.value = 1
    settled(server.view)
    view = server.restart()
    assert_same(view.session.compared, first)
    assert "Run 1, at generation 2, has Season 8 days." in view._patterns.pane.object
    assert "wb.paths.patterns(other.tracks())" in view._recipe()
    show(view, 1)
    assert_same(view.session.compared, second)
    assert delete(view).session.compared is None and listed(server.restart()) == listed(view)
    assert [path.name for path in tmp_path.glob("*/*.nc")] == ["run-2.nc"]


def test_at_the_quota_the_visitor_is_asked(tmp_path, run):
    view = Server(tmp_path, runs=2).view
    evolve(view, 1)
    evolve(changed(view, "evolution.elk", "11"), 1)
    assert "2; limit 2" in view._menu._heading.object
    assert evolve(changed(view, "evolution.elk", "12"), 1).generations == 0
    assert [entry.number for entry in answer(view, "Cancel").session.runs.started] == [1, 2]
    evolve(view, 1)
    assert [entry.number for entry in answer(view, "Delete Run 1 and go on").session.runs.started] == [2, 3]

    view._scenario_controls._received("mine.nc", run.to_bytes())
    assert len(settled(view).session.runs.started) == 2 and view.run.generations == 1
    assert_same(answer(view, "Delete Run 2 and go on").run, run)


@pytest.mark.parametrize("how", ["served", "uploaded"])
def test_reset_returns_to_the_generation_that_was_opened_after_any_restart(tmp_path, run, how):
    server = Server(tmp_path, run if how == "served" else None)
    if how == "uploaded":
        server.view._scenario_controls._received("mine.nc", run.to_bytes())
    evolve(changed(settled(server.view), "evolution.generations", "8"), 2)
    view = server.restart(small({"seed": 9}))
    assert show(view, 1).generations == view._scenario_controls._settings.values["evolution.generations"] == 8
    view.reset()
    view.reset()
    assert_same(view.run, run)
    assert [entry.generations for entry in server.restart().session.runs.started] == [8, 6]


def test_a_run_outlasts_lower_caps_and_one_that_cannot_be_read_is_left_alone(tmp_path):
    server = Server(tmp_path)
    evolve(server.view, 1)
    run = evolve(changed(server.view, "evolution.elk", "40"), 2)
    view = server.restart(elk=30)
    assert_same(view.run, run)
    with pytest.raises(wb.WorkbenchError, match="up to 30 elk"):
        view.start()

    (file := next(tmp_path.glob("*/run-1.nc"))).write_text("of a later version")
    assert_same(show(view, 1), run)
    assert "Run 1 cannot be opened. run-1.nc is not" in view._question.layout[0].object
    answer(view, "Keep it")
    assert len(listed(server.restart())) == 2 and file.read_text() == "of a later version"


def test_runs_are_found_with_no_index_and_in_the_folder_of_the_first_release(tmp_path):
    server = Server(tmp_path)
    run = evolve(server.view, 2)
    server.visitors.save()
    (folder,) = tmp_path.iterdir()
    (folder / "runs.json").write_text("{")
    shutil.copy(old := Path(__file__).parents[1] / "saved" / "format-1.nc", folder / "pinned.nc")
    server.visitors = None
    server.restart()
    view = server.restart()
    first, second = view.session.runs.started
    assert_same(show(view, first.number), run)
    assert_same(show(view, second.number), wb.load_run(old))


def test_saved_runs_and_visitors_who_left_cost_no_memory(tmp_path):
    server = Server(tmp_path)
    evolve(server.view, 1)
    evolve(changed(server.view, "evolution.elk", "11"), 1)
    server.visitors.save()
    assert [bool(entry.contents) for entry in server.view.session.runs.entries] == [False, True]
    server.visitors.left(TOKEN, leave)
    server.visitors.save()
    assert not server.visitors._present
    assert not server.visitors.admit(token_from("../" + TOKEN), leave).runs.started


def test_a_failed_save_is_shown_and_does_not_stop_the_others(tmp_path):
    server = Server(tmp_path)
    other = view_of(server.visitors.admit(token_from(None), leave))
    evolve(other, 1)
    evolve(server.view, 1).to_bytes = lambda names_only: bytes(2**62)
    server.visitors.save()
    assert len(list(tmp_path.glob("*/run-1.nc"))) == 1
    assert "cannot write" in settled(server.view).warnings.object and not settled(other).warnings.visible


@pytest.mark.parametrize("at_once", [True, False])
def test_saved_runs_that_are_dropped_together_are_all_listed(tmp_path, run, at_once):
    view = Server(tmp_path).view
    for name, content in ("a.nc", run.to_bytes()), ("b.nc", b"damaged"), ("c.nc", evolved({"seed": 2}).to_bytes()):
        view.receiving(view._scenario_controls._received)(name, content)
        if not at_once:
            settled(view)
    assert [name.partition("\n")[0] for name in listed(view)] == ["Run 1: a.nc", "Run 2: c.nc"]
    assert "b.nc is not a saved run" in (view.alert if at_once else view.warnings).object


@pytest.mark.slow
@settings(max_examples=2)
@given(st.permutations(["step", "change", "change", "slip", "reset", "show", "show", "delete", "reload", "restart"]))
def test_in_any_order_only_delete_takes_a_run_away(tmp_path_factory, actions):
    server, expected = Server(tmp_path_factory.mktemp("visitors")), {}
    for turn, action in enumerate(["step", *actions, "restart"]):
        view = server.view
        if action in ("change", "slip"):
            changed(view, "evolution.elk", str(5 + turn) if action == "change" else "many")
        if action in ("step", "change") and view._scenario_controls.is_applied:
            generations = evolve(view, 1).generations
            expected[view.session.listed.number] = generations
        elif action == "reset":
            view.reset()
        elif action == "show" and expected:
            assert show(view, min(expected)).generations == expected[min(expected)]
        elif action == "delete" and expected.pop(view.session.listed.number, None):
            delete(view)
        elif action in ("reload", "restart"):
            getattr(server, action)()
        assert {entry.number: entry.generations for entry in settled(server.view).session.runs.started} == expected
