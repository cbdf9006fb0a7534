"""Which parameters have no effect, given the others."""

from collections.abc import Mapping
from typing import Any

from workbench.scenario.scenario import LAYERS, Scenario

RELEASE_PLACES = ("release.points", "release.polygon", "release.file")


def unused_parameters(values: Mapping[str, Any]) -> dict[str, str]:
    """Find the parameters whose values cannot change a run.

    Parameters
    ----------
    values : mapping
        Every value by its full name, as from `Scenario.to_dict`. They need not be valid.

    Returns
    -------
    dict
        For each such parameter, the reason, as a clause.
    """
    unused: dict[str, str] = {}

    def unused_if(condition: object, reason: str, group: str, *names: str) -> None:
        if condition:
            for name in names:
                unused.setdefault(f"{group}.{name}", reason)

    forage, elevation, risk = rasters = [values[f"landscape.{layer}"] for layer in LAYERS]
    kind = values["landscape.kind"]
    meadows = ("meadow_size", "meadow_share", "forest_forage")
    unused_if(any(rasters), "your maps set the size", "landscape", "rows", "columns")
    unused_if(not any(rasters), "there is no map of your own", "landscape", "crs")
    for layer, raster in zip(LAYERS, rasters, strict=True):
        unused_if(not raster, f"there is no {layer} map of your own", "landscape", f"{layer}_band", f"{layer}_factor")

    unused_if(forage, "forage comes from your map", "landscape", "peak_forage", "patches", "patch_sd", *meadows)
    unused_if(elevation, "elevation comes from your map", "landscape", "relief", "hill_size")
    unused_if(forage and elevation, "forage and elevation come from your maps", "landscape", "kind")
    unused_if(kind != "patchy", "the map is not patchy", "landscape", "patches", "patch_sd")
    unused_if(kind == "patchy" and values["landscape.patches"] == 0, "there are no patches", "landscape", "patch_sd")
    unused_if(kind != "foothills", "the map is not of foothills", "landscape", "relief", "hill_size", *meadows)
    unused_if(kind != "foothills" and not elevation, "the map is flat", "body", "uphill_cost", "downhill_saving")

    no_wolves = not risk and values["landscape.territories"] == 0
    unused_if(risk, "risk comes from your map", "landscape", "territories", "territory_sd", "peak_risk")
    unused_if(no_wolves, "there are no wolf territories", "landscape", "territory_sd", "peak_risk")
    unused_if(no_wolves, "there are no wolf territories", "predation", "hazard")
    drawn_at_random = {f"landscape.{name}" for name in ("patch_sd", "hill_size", "meadow_size", "territory_sd")}
    unused_if(drawn_at_random <= unused.keys(), "nothing on the map is drawn at random", "landscape", "seed")

    has_places = any(values[name] for name in RELEASE_PLACES)
    unused_if(has_places, "the release sites are given", "release", "square")
    unused_if(not has_places, "no release sites are given", "release", "crs")
    unused_if(values["season.start_hour"] is not None, "the start is given in UTC", "season", "solar_start_hour")
    unused_if(values["evolution.mutation_rate"] == 0, "no gene mutates", "evolution", "mutation_sd")
    return unused


def effective_changes(scenario: Scenario, other: Scenario) -> dict[str, Any]:
    """Find the differences between two scenarios that can change a run.

    Parameters
    ----------
    scenario, other : Scenario

    Returns
    -------
    dict
        The values of `scenario` that it uses and that differ from those of `other`, by full name.
    """
    unused = unused_parameters(scenario.to_dict())
    changes = {name: value for name, value in scenario.changes_from(other).items() if name not in unused}
    if scenario.landscape.forage and "foothills" not in (scenario.landscape.kind, other.landscape.kind):
        changes.pop("landscape.kind", None)  # it then only chooses the terrain, and both are flat
    return changes
