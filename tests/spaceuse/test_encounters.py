"""Encounters, against counts of simulated walkers and hand calculations."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats
from support.ranging import START, fixes_of, hourly, residents, tracks_of

import workbench as wb
from workbench import spaceuse

D, ERROR, WALKERS, MINUTES = 2.0, 15.0, 20_000, 120
FIXES = np.array([[[0, 150, 60], [0, 40, 200]], [[200, 90, 0], [100, 0, 150]]], float)  # [animal, x or y, hour]
PAIR = tracks_of(*(fixes_of(name, [0, 1, 2], *xy) for name, xy in zip("ab", FIXES, strict=True)))
BRIDGES = {"diffusion": D, "gps_error": ERROR}
CIRCLE, TRIANGLE = (100, 50, 90), shapely.Polygon([(0, 0), (220, 0), (100, 180)])


@pytest.fixture(scope="module")
def walkers():
    """[animal, x or y, walker, minute]: free Brownian walks, each tied down to its own true positions at the fixes."""
    rng, share = np.random.default_rng(1), np.arange(61) / 60
    true = FIXES[:, :, None] + rng.normal(0, ERROR, (2, 2, WALKERS, 3))
    hours = []
    for hour in 0, 1:
        free = np.cumsum(rng.normal(0, np.sqrt(2 * D * 60), (2, 2, WALKERS, 61)) * (share > 0), axis=-1)
        start, end = true[..., [hour]], true[..., [hour + 1]]
        hours.append((start + free + share * (end - start - free[..., -1:]))[..., hour:])
    return np.concatenate(hours, axis=-1)


def inside(walkers, area):
    x, y = walkers[:, 0], walkers[:, 1]
    if area is CIRCLE:
        return np.hypot(x - 100, y - 50) <= 90
    return (y > 0) & (y < 1.8 * x) & (y < 1.5 * (220 - x))


def over_time(counts):
    """Each walker's share of the two hours."""
    return np.trapezoid(counts.astype(float), axis=-1) / MINUTES


def agree(ours, counts):
    """Within four standard errors of the mean over walkers."""
    return (np.abs(ours - counts.mean(axis=0)) <= 4 * counts.std(axis=0) / np.sqrt(WALKERS) + 2e-4).all()


@pytest.mark.parametrize("area", [CIRCLE, TRIANGLE])
def test_meeting_in_and_sharing_an_area_match_counts(walkers, area):
    a, b = inside(walkers, area)
    ours = spaceuse.meeting_in_area(PAIR, area, every="10min", draws=200_000, **BRIDGES)["a", "b"]
    assert ours.max() > 0.3 and agree(ours.to_numpy(), (a & b)[:, ::10])
    assert agree(spaceuse.sharing_area(PAIR, area, **BRIDGES)["a", "b"], over_time(a) * over_time(b))


def test_meeting_and_time_within_a_distance_match_counts(walkers):
    offsets = walkers[0] - walkers[1]
    close = np.hypot(*offsets) <= 80
    assert agree(spaceuse.meeting_within(PAIR, 80, every="10min", **BRIDGES)["a", "b"].to_numpy(), close[:, ::10])
    assert agree(spaceuse.time_within(PAIR, 80, **BRIDGES)["a", "b"], over_time(close))
    difference = spaceuse.difference_density(PAIR, "a", "b", cell=5, **BRIDGES)
    assert agree(difference.share((0, 0, 80)), over_time(close))
    assert agree(difference.share(shapely.box(0, -2000, 2000, 2000)), over_time(offsets[0] > 0))


def test_with_their_own_diffusion_bridges_predict_what_finely_known_walkers_did():
    rng = np.random.default_rng(2)
    true = np.cumsum(rng.normal(0, np.sqrt(2 * D * 300), (2, 60, 1201)), axis=-1)
    seen = hourly(true[..., ::12] + rng.normal(0, 40, (2, 60, 101)))
    ours = spaceuse.time_within(seen, 300, gps_error=40)
    first, second = np.triu_indices(60, 1)
    assert ours.mean() == pytest.approx((np.hypot(*(true[:, first] - true[:, second])) <= 300).mean(), rel=0.03)
    assert np.mean(list(ours.attrs["diffusion"].values())) == pytest.approx(D, rel=0.07)


@given(st.floats(0.01, 30), st.floats(0, 30))
def test_rice_agrees_with_scipy(radius, offset):
    assert spaceuse.rice_probability(7 * radius, 7 * offset, 7) == pytest.approx(
        stats.rice.cdf(radius, offset), abs=1e-10
    )


@pytest.mark.parametrize("radius, offset", [(1, 20), (5, 40), (0.001, 30), (1e6 - 25, 1e6), (1e6, 1e6), (1e-8, 0)])
def test_rice_keeps_its_digits_far_into_the_tail(radius, offset):
    def density(delta):
        return delta * np.exp(-((delta - offset) ** 2) / 2) * special.i0e(delta * offset)

    exact = integrate.quad(density, max(0, radius - 12), radius, epsabs=0, epsrel=1e-10)[0]
    assert exact > 0 and spaceuse.rice_probability(radius, offset, 1) == pytest.approx(exact, rel=1e-8, abs=0)


def test_without_gps_error_a_fix_is_certain():
    chances = spaceuse.meeting_within(PAIR, 80, times=[START, "2020-01-01 01:00"], diffusion=D)
    assert list(chances["a", "b"]) == [0, 1]


def test_other_schedules_work_and_time_apart_is_missing():
    hours = np.arange(96)
    tracks = tracks_of(
        fixes_of("a", hours, 10.0 * hours, 0.0),
        fixes_of("b", (kept := hours[(hours < 23) | (hours >= 48)][::2]) + 0.5, 10.0 * kept + 5, 30.0),
        fixes_of("c", hours + 1000, 10.0 * hours, 0.0),
    )
    area = (400, 0, 1000)
    for table in spaceuse.time_within(tracks, 50, period="1D"), spaceuse.sharing_area(tracks, area, period="1D"):
        assert list(table["a", "b"][:5]) == pytest.approx([1, np.nan, 1, 1, np.nan], nan_ok=True)
        assert table[["a", "b"]].xs("c", axis=1, level="second").isna().all(axis=None)
    for table in spaceuse.meeting_within(tracks, 50), spaceuse.meeting_in_area(tracks, area):
        assert table["a", "b"]["2020-01-01 10:15"] == pytest.approx(1)
        assert table["a", "b"]["2020-01-02"].isna().all() and table["a", "c"].isna().all()
    assert np.isnan(spaceuse.sharing_area(tracks, area)["a", "c"])
    rates = spaceuse.contact_rates(tracks, 50)
    assert list(rates.loc["a", "b"]) == pytest.approx([22 + 45.5, 2, 2 / 67.5, 1])
    assert rates.loc["a", "c"][1:].isna().all() and spaceuse.shift_test(tracks, 50).loc["a", "c"][1:].isna().all()
    with pytest.raises(wb.WorkbenchError, match="never tracked at the same time"):
        spaceuse.difference_density(tracks, "a", "c")


def test_contacts_by_hand_on_the_earth():
    east = 594_000 + np.array([500, 40, 10, 300, 900, 20, 400.0])
    tracks = tracks_of(fixes_of("a", range(7), east, 5.728e6), fixes_of("b", range(7), 594_000.0, 5.728e6), crs=26911)
    table = spaceuse.contacts(tracks, 50)
    assert list(table["start"].dt.hour) == [1, 5] and list(table["end"].dt.hour) == [2, 5]
    expected = [[7200, 10, 594_005, 5.728e6], [3600, 20, 594_010, 5.728e6]]
    assert table[["duration", "closest", "x", "y"]].to_numpy() == pytest.approx(np.array(expected), abs=0.01)
    assert spaceuse.contacts(tracks, 5).empty
    area = geopandas.GeoSeries([shapely.Point(594_000, 5.728e6).buffer(50)], crs=26911).to_crs(4326)
    for same in area, (594_000, 5.728e6, 50):
        assert list(spaceuse.meeting_in_area(tracks, same, every="1h")["a", "b"]) == [0, 1, 1, 0, 0, 1, 0]


def test_time_shifts_find_a_follower_and_an_avoider_and_clear_the_rest():
    xy = residents(16, 24 * 60)
    xy[:, 1] = np.roll(xy[:, 0], 1, axis=-1) + residents(1, 24 * 60, 1, 0)[:, 0] / 3
    apart = xy[:, 3] - xy[:, 2]
    xy[:, 3] = xy[:, 2] + apart * np.maximum(1, 200 / np.hypot(*apart))
    table = spaceuse.shift_test(hourly(xy), 150)
    assert table["verdict"][table["verdict"] != "no evidence"].to_dict() == {(0, 1): "seek", (2, 3): "avoid"}
    assert table["p_seek"].drop([(0, 1), (2, 3)]).mean() == pytest.approx(0.5, abs=0.08)


def test_a_shared_daily_routine_or_release_is_not_seeking():
    commute = 1500 * np.sin(np.arange(24 * 60) * np.pi / 12)
    released = np.cumsum(np.random.default_rng(3).normal(0, 100, (2, 12, 24 * 60)) * (np.arange(24 * 60) > 0), axis=-1)
    for xy in residents(12, 24 * 60, 4) + commute, released:
        table = spaceuse.shift_test(hourly(xy), 150)
        assert (table["verdict"] == "no evidence").all() and (table["p_seek"] <= 0.05).mean() < 0.12


@pytest.mark.parametrize(
    "mistake, cause",
    [
        (lambda: spaceuse.time_within(PAIR.select("a"), 50), "from 2 to"),
        (lambda: spaceuse.time_within(PAIR, 50, h_min=10), "no setting 'h_min'"),
        (lambda: spaceuse.meeting_within(PAIR, -1), "distance"),
        (lambda: spaceuse.meeting_within(PAIR, 50, times=[1, 2]), "times must be"),
        (lambda: spaceuse.meeting_within(PAIR, 50, every=1e-5), "raise every"),
        (lambda: spaceuse.meeting_in_area(PAIR, shapely.Point(0, 0)), "area must be"),
        (lambda: spaceuse.contacts(pd.DataFrame(), 50), "This needs tracks"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        mistake()


def test_a_range_that_both_carry_along_with_the_season_is_not_seeking():
    table = spaceuse.shift_test(hourly(residents(8, 24 * 90, 5) + 3 * np.arange(24 * 90)), 150)
    assert (table["verdict"] == "no evidence").all()
