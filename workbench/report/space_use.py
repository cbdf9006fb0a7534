"""What a report says of home ranges and encounters. Each part yields sentences, tables and figures."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from workbench import plots, spaceuse
from workbench.errors import WorkbenchError
from workbench.tracks import Tracks
from workbench.units import in_words

MAX_ANIMALS, MAX_FIXES = 100, 300_000  # for home ranges
MAX_HERD, MAX_PAIR_FIXES = 32, 4_500_000  # for encounters; each fix counts once for every other animal
DISTANCE = 100  # m
PAIRS_LISTED = 50
# Each column's heading, and what to divide by for its unit.
AREAS = {
    "area_50": ("50% (km²)", 1e6),
    "area_95": ("95% (km²)", 1e6),
    "kernel": ("Kernel 95% (km²)", 1e6),
    "polygon": ("Polygon 95% (km²)", 1e6),
    "duration": ("Days", 86_400),
    "bridged": ("Bridged (%)", 0.01),
    "bandwidth": ("Bandwidth (m)", 1),
    "diffusion": ("D (m²/s)", 1),
}
PAIRS = {
    "hours": ("Hours together", 1),
    "contacts": ("Contacts", 1),
    "per_hour": ("Per hour", 1),
    "share": ("In contact (%)", 0.01),
    "expected": ("With days shifted (%)", 0.01),
}


def _in_units(table: pd.DataFrame, columns: dict[str, tuple[str, float]]) -> pd.DataFrame:
    return pd.DataFrame({heading: table[name].astype(float) / per for name, (heading, per) in columns.items()})


def _some(tracks: Tracks, count: int, most_fixes: float, function: str) -> tuple[Tracks, list[str]]:
    """The first animals, cut short if they have too many fixes, and a sentence on what is left out."""
    total = len(tracks.animals)
    kept = tracks.animal < count
    if kept.sum() > most_fixes:
        kept &= tracks.seconds <= np.partition(tracks.seconds[kept], int(most_fixes))[int(most_fixes)]
    if kept.all():
        return tracks, []
    some = tracks.where(kept)
    until = f", up to {some.animals['last'].max():%Y-%m-%d}" * bool(len(some.fixes) < tracks.starts[min(count, total)])
    return some, [f"This is of {len(some.animals):,} of {total:,} animals{until}. {function} takes them all, whole."]


def home_ranges(whole: Tracks, even: Tracks) -> Iterator[Any]:
    tracks = whole if len(whole.fixes) == len(even.fixes) else even  # thinned tracks lose their record of activity
    fitting = int(np.clip(np.searchsorted(tracks.starts, MAX_FIXES, "right") - 1, 1, MAX_ANIMALS))
    tracks, left_out = _some(tracks, fitting, MAX_FIXES if fitting > 1 else MAX_FIXES / 2, "wb.spaceuse.bridge_density")
    yield from left_out
    ranges = spaceuse.bridge_density(tracks)
    table = ranges.areas().assign(
        kernel=pd.Series({one: density.area() for one, density in spaceuse.kernel_density(tracks).items()}),
        polygon=spaceuse.convex_polygons(tracks).set_index("id")["area"],
    )
    yield "Areas are of the utilisation distribution from biased random bridges, smoothed to suit each animal's track."
    if table["activity"].any():
        yield "They count only active time, from the tracks' column of activity."
    if growing := (~table["levelled_off"]).sum():
        yield (
            f"For {growing:,} of {len(table):,}, the range has not levelled off, as in a migrant or a short track. "
            "Its area describes the time tracked, not a settled home range."
        )
    yield from [f"{one}: {note}." for one, note in table["notes"].items() if note][:10]
    yield _in_units(table, AREAS).assign(**{"Levelled off": np.where(table["levelled_off"], "yes", "no")})
    if len(ranges) > 1:
        yield plots.spaceuse.ranges(ranges)
        yield plots.spaceuse.areas(ranges)
        yield plots.spaceuse.overlap(spaceuse.overlap(ranges))
    yield "Bridges follow the trail, so their area can go on growing within a settled range. Compare like durations."
    yield plots.spaceuse.area_curves(ranges)
    longest = table["fixes"].idxmax()
    yield "The three maps are of the longest track: where it spent time, where it stayed long, and where it came often."
    yield plots.spaceuse.density(ranges[longest], size=270)
    for kind in "id", "rd":
        yield plots.spaceuse.density(spaceuse.bridge_density(tracks.select([longest]), kind)[longest], size=270)


def _in_step(whole: Tracks, even: Tracks) -> Tracks:
    """The tracks at one interval, with the animals' fixes at the same times if their clocks allow it."""
    if len(whole.fixes) == len(even.fixes) or not even.interval:
        return whole
    together = whole.select(even.animals.index).sample(even.interval)
    keeps_most = (together.animals["fixes"].reindex(even.animals.index) >= 0.8 * even.animals["fixes"]).all()
    return together if keeps_most else even


def encounters(whole: Tracks, even: Tracks) -> Iterator[Any]:
    tracks = _in_step(whole, even)
    if len(tracks.animals) < 2:
        raise WorkbenchError("There is one animal, so there are no encounters.")
    others = np.arange(len(tracks.animals))
    count = int(np.clip((others * tracks.starts[1:] <= MAX_PAIR_FIXES).sum(), 2, MAX_HERD))
    tracks, left_out = _some(tracks, count, MAX_PAIR_FIXES / max(count - 1, 10), "wb.spaceuse.contact_rates")
    yield from left_out
    rates = spaceuse.contact_rates(tracks, DISTANCE)
    together = rates[rates["hours"] > 0]
    if together.empty:
        raise WorkbenchError("No two animals were tracked at the same time.")
    met = spaceuse.contacts(tracks, DISTANCE)
    yield (
        f"Pairs tracked at the same time: {len(together):,} of {len(rates):,}. "
        f"Contacts within {DISTANCE} m: {len(met):,}."
    )
    test = spaceuse.shift_test(tracks, DISTANCE)
    verdicts = test["verdict"].value_counts()
    if verdicts.sum():
        yield (
            f"Against whole-day time shifts, of {verdicts.sum():,} tested, {verdicts.get('seek', 0):,} are together "
            f"more than their own routines explain, and {verdicts.get('avoid', 0):,} less."
        )
    else:
        yield "No pair was tracked together for long enough to test against whole-day time shifts."
    # Bridges cost far more than fixes do, so they are for the animals of the pairs that meet most.
    listed = together.nlargest(int(np.clip((together["contacts"] > 0).sum(), 10, PAIRS_LISTED)), "share")
    closest = tracks.select(pd.unique(listed.index.to_frame().to_numpy().ravel())[:8])
    span = closest.seconds.max() - closest.seconds.min()
    period = next((each for each in (60, 3600, 86_400) if span / each <= 400), 7 * 86_400)
    table = listed.join(test.drop(columns="days"))
    names = [f"{first} and {second}" for first, second in table.index]
    yield (
        f"The table has the {len(table):,} that meet most."
        if len(table) < len(together)
        else "The table has every pair."
    )
    chances = table["p_seek"].map(lambda p: "< 0.0001" if p < 1e-4 else f"{p:.2g}", na_action="ignore")
    verdict = pd.DataFrame({"p, if independent": chances, "Verdict": table["verdict"]}, dtype=object).fillna("–")
    yield _in_units(table, PAIRS).join(verdict).set_axis(names)
    yield plots.spaceuse.pairs(rates["per_hour"], "Rate of contact")
    if len(met):
        yield plots.spaceuse.contacts(met)
    if verdicts.sum():
        yield plots.spaceuse.shift_test(test)
    yield plots.spaceuse.density(spaceuse.difference_density(tracks, *table.index[0]), circle=DISTANCE, size=300)
    title = f"Time within {DISTANCE} m, every {in_words(period)}, among the {len(closest.animals)} that meet most"
    yield plots.spaceuse.over_time(spaceuse.time_within(closest, DISTANCE, period=period), title)
