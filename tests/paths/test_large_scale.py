"""Verdicts on movement at the large scale, for simulated animals and real elk."""

import numpy as np
import pytest
from support.lifestyles import RIGHT, lifestyle
from support.ranging import hourly, residents

import workbench as wb
from workbench import paths

NO_VERDICT = ["too few patches", "unclear"]


def verdicts(tracks):
    return paths.large_scale_movement(tracks, paths.phases(tracks))["movement"]


def levelled_off(tracks):
    return wb.spaceuse.kernel_density(tracks).areas()["levelled_off"]


@pytest.mark.parametrize("kind", RIGHT)
def test_verdicts_are_right_and_agree_with_home_ranges(kind):
    tracks = lifestyle(kind, 12, seed=3)
    found, settled = verdicts(tracks), levelled_off(tracks)
    given = ~found.isin(NO_VERDICT)
    assert (found[given] != RIGHT[kind]).sum() <= 1
    assert (settled[given] == (found[given] == "home-ranging")).all()
    if "den" not in kind.split():  # a den is the one great patch
        assert given.sum() >= 10


@pytest.mark.parametrize("kind", ["disperser", "migrant"])
def test_a_shift_needs_no_patches(kind):
    assert (verdicts(lifestyle(kind, 6, seed=3, patches=False)) == "range shift").all()


def test_leaving_in_the_first_days_is_a_shift_and_a_trip_as_long_is_not():
    xy, share = residents(2, 3000), np.arange(3000) / 3000
    xy[0] += 20_000 * np.array([share < 0.03, np.abs(share - 0.5) < 0.015])
    assert (verdicts(hourly(xy)) == "range shift").tolist() == [True, False]
    assert levelled_off(hourly(xy)).tolist() == [False, True]


def test_real_migrants_shift_their_range_and_residents_keep_theirs(shared):
    elk = wb.read_tracks(shared / "data" / "yahatinda" / "elk8_summer.csv").sample("2h")
    found = verdicts(elk)
    assert (found[["YL73", "GR104", "YL92", "YL96"]] == "range shift").all()
    assert found[["YL58", "YL80"]].isin(["home-ranging", *NO_VERDICT]).all()
    assert found["YL93"] != "home-ranging"  # it goes out and back by easy stages
