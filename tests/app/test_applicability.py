"""A parameter that is said to have no effect has none, and the page neither offers it nor reports it."""

import numpy as np
import pytest
from support.scenarios import assert_same, evolved, small, write_raster
from support.views import Server, changed, drop, evolve, listed

import workbench as wb
from workbench.scenario.applicability import effective_changes, unused_parameters

VALUES = 5 + 50 * np.random.default_rng(0).random((30, 30))
GENERATED = """kind rows columns seed peak_forage patches patch_sd territories territory_sd peak_risk
    relief hill_size meadow_size meadow_share forest_forage"""


def another(name, value):
    if name == "landscape.kind":
        return "patchy" if value == "foothills" else "foothills"
    return value + 3 if isinstance(value, int) else value * 0.7


@pytest.mark.parametrize("kind", ["patchy", "homogeneous", "foothills"])
@pytest.mark.parametrize("layers", [(), ("forage",), ("elevation", "risk"), ("forage", "elevation", "risk")])
def test_a_generated_maps_parameter_is_unused_exactly_when_it_changes_no_map(tmp_path, kind, layers):
    raster = write_raster(tmp_path / "a.tif", VALUES)
    scenario = small({"landscape.kind": kind} | {f"landscape.{layer}": raster for layer in layers})
    values, maps = scenario.to_dict(), wb.landscapes.build(scenario)
    for name in (f"landscape.{leaf}" for leaf in GENERATED.split()):
        other = wb.landscapes.build(scenario.updated({name: another(name, values[name])}))
        assert other.equals(maps) == (name in unused_parameters(values)), name


def test_the_other_unused_parameters_change_no_run():
    given = {"landscape.territories": 0, "release.points": [(900, 900)], "evolution.mutation_rate": 0}
    idle = {"predation.hazard": 0.5, "body.uphill_cost": 900, "body.downhill_saving": 9, "release.square": 1}
    idle |= {"evolution.mutation_sd": 5, "landscape.peak_risk": 9}
    assert not effective_changes(small(given | idle), small(given))
    assert len(effective_changes(small(idle), small())) == len(idle) - 2  # that map is flat too
    assert_same(evolved(given | idle), evolved(given))


def test_the_page_disables_an_unused_setting_and_never_counts_it(tmp_path):
    view = Server(tmp_path).view
    field = view._scenario_controls._settings._fields["landscape.peak_forage"]
    evolve(changed(view, "landscape.peak_forage", "50"), 1)
    run = evolve(drop(view, "forage", write_raster(tmp_path / "mine.tif", VALUES)), 1)
    assert field.disabled and "forage comes from your map" in field.description
    changed(changed(view, "landscape.peak_forage", "70"), "landscape.kind", "homogeneous")
    assert view.run is run and listed(view)[1:] == ["Run 2: study, Forage map mine.tif\n1 of 6 generations"]
