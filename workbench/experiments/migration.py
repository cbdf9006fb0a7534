"""Folders of format 1: what their plans mean today, and how the call that began one goes on with it."""

import warnings
from collections.abc import Mapping
from typing import Any

from workbench.experiments.plan import Setting
from workbench.experiments.versions import ENGINE, PACKAGE, VERSIONS
from workbench.scenario import Scenario
from workbench.scenario.formats import FORMAT_1_DEFAULTS

FORMAT_1_ENGINE = "fbee5e66"  # the code of the release that wrote format 1, whose results today's engine can give
BEGUN_IN_FORMAT_1 = "begun_in_format_1"  # the key that marks its folders, also once they are written again


def migrated(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Return the contents of an `experiment.json` in today's terms.

    Parameters
    ----------
    manifest : mapping
        As it was read, in any format.

    Returns
    -------
    dict
        Scenarios of format 1 have the values that give their results. If the release wrote them, this package and
        its engine stand in for that one, so more runs can be added. NumPy and numba must still be the same.
    """
    updated = dict(manifest)
    if updated["format"] == 1:
        defaults = Scenario().to_dict() | FORMAT_1_DEFAULTS
        updated["scenarios"] = {
            name: setting | {"values": defaults | setting["values"]} for name, setting in updated["scenarios"].items()
        }
        updated[BEGUN_IN_FORMAT_1] = updated["versions"][ENGINE] == FORMAT_1_ENGINE
    if updated.get(BEGUN_IN_FORMAT_1):
        updated["versions"] = updated["versions"] | {name: VERSIONS[name] for name in (PACKAGE, ENGINE)}
    return updated


def with_saved_defaults(settings: Mapping[str, Setting], manifest: Mapping[str, Any] | None) -> dict[str, Setting]:
    """Return a call's scenarios with the defaults under which its folder was begun, and warn if that changes any.

    Parameters
    ----------
    settings : mapping
        The scenarios that the call asks for, by name.
    manifest : mapping or None
        The migrated plan of the runs that the folder holds, if it holds any.

    Returns
    -------
    dict
        Where a scenario has today's default and the folder has that of format 1, the folder's. Any other difference
        is left, for the folder to refuse.
    """
    if not manifest or not manifest.get(BEGUN_IN_FORMAT_1) or list(settings) != list(manifest["scenarios"]):
        return dict(settings)
    today = Scenario().to_dict()
    restored: dict[str, Setting] = {}
    changed: dict[str, Any] = {}
    for name, setting in settings.items():
        saved = manifest["scenarios"][name]["values"]
        earlier = {
            parameter: value
            for parameter, value in FORMAT_1_DEFAULTS.items()
            if value != today[parameter] and (setting.values[parameter], saved[parameter]) == (today[parameter], value)
        }
        restored[name] = setting.updated(earlier)
        changed |= earlier
    if changed:
        values = ", ".join(f"{parameter} = {value}" for parameter, value in changed.items())
        warnings.warn(
            f"This folder was begun by version 0.1.0, so all its runs keep that version's model: {values}. "
            "For the corrected model, choose a new folder.",
            stacklevel=3,
        )
    return restored
