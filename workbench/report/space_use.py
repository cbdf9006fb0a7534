"""What a report says of home ranges and encounters. Each topic yields sentences, tables and figures."""

import functools
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench import plots, spaceuse
from workbench.plots.rendering import share_axes, titled
from workbench.plots.spaceuse.charts import VERDICTS
from workbench.report.comparison import Analysis, at_one_interval, on_same_axes, summarised, tables_by_animal, with_name
from workbench.report.page import File, Parts, Row
from workbench.report.subjects import Sample, Subject, compared_at
from workbench.report.tables import Table
from workbench.tracks import Tracks
from workbench.utils.display import number
from workbench.utils.errors import WorkbenchError
from workbench.utils.units import in_words

MAX_ANIMALS, MAX_FIXES = 100, 300_000  # for home ranges
MAX_HERD, MAX_PAIR_FIXES = 32, 4_500_000  # for encounters; each fix counts once for every other animal
DISTANCE = 100  # m
PAIRS_LISTED, NOTES_LISTED = 50, 10
# Each column's heading, and what to divide by for its unit.
AREAS = {
    "area_50": ("50% area (km²)", 1e6),
    "area_95": ("95% area (km²)", 1e6),
    "kernel": ("Kernel 95% (km²)", 1e6),
    "polygon": ("Polygon 95% (km²)", 1e6),
    "duration": ("Days", 86_400),
    "bridged": ("Bridged (%)", 0.01),
    "bandwidth": ("Bandwidth (m)", 1),
    "diffusion": ("Bridges' D (m²/s)", 1),
}
PAIRS = {
    "hours": ("Hours both tracked", 1),
    "contacts": ("Contacts", 1),
    "per_hour": ("Contacts per hour", 1),
    "share": ("In contact (%)", 0.01),
    "expected": ("With days shifted (%)", 0.01),
}
P_VALUE = "p, if independent"


class Ranges(NamedTuple):
    """One subject's home ranges, and their table."""

    densities: spaceuse.Densities
    table: pd.DataFrame


class Encounters(NamedTuple):
    """One subject's pairs, those that meet most first, and its figures by kind."""

    table: pd.DataFrame
    figures: dict[str, Any]


def _in_units(table: pd.DataFrame, columns: dict[str, tuple[str, float]]) -> pd.DataFrame:
    return pd.DataFrame({heading: table[name].astype(float) / divisor for name, (heading, divisor) in columns.items()})


def _first_animals(tracks: Tracks, count: int, most_fixes: float) -> tuple[Tracks, list[str]]:
    """The first animals, cut short if they have too many fixes, and a sentence on what is left out."""
    total = len(tracks.animals)
    kept = tracks.animal < count
    if kept.sum() > most_fixes:
        kept &= tracks.seconds <= np.partition(tracks.seconds[kept], int(most_fixes))[int(most_fixes)]
    if kept.all():
        return tracks, []
    subset = tracks.where(kept)
    is_cut = len(subset.fixes) < tracks.starts[min(count, total)]
    until = f", up to {subset.animals['last'].max():%Y-%m-%d}" if is_cut else ""
    return subset, [f"This is of {len(subset.animals):,} of {total:,} animals{until}. More would take too long here."]


def _for_ranges(sample: Sample) -> Tracks:
    """Thinned tracks lose their record of activity, so they are thinned only if they must be."""
    return sample.original if len(sample.original.fixes) == len(sample.resampled.fixes) else sample.resampled


def _within_range_limits(tracks: Tracks) -> tuple[Tracks, list[str]]:
    fitting = int(np.clip(np.searchsorted(tracks.starts, MAX_FIXES, "right") - 1, 1, MAX_ANIMALS))
    return _first_animals(tracks, fitting, MAX_FIXES if fitting > 1 else MAX_FIXES / 2)


def _outlines(ranges: spaceuse.Densities) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ranges.gpkg")
        ranges.save(path)
        return path.read_bytes()


def _ranges(_: Subject, sample: Sample) -> Analysis[Ranges]:
    tracks, left_out = _within_range_limits(_for_ranges(sample))
    yield from left_out
    ranges = spaceuse.bridge_density(tracks)
    yield None
    table = ranges.areas().assign(
        kernel=pd.Series({animal: density.area() for animal, density in spaceuse.kernel_density(tracks).items()}),
        polygon=spaceuse.convex_polygons(tracks).set_index("id")["area"],
    )
    if table["activity"].any():
        yield "Areas count only active time, from the tracks' column of activity."
    if growing := (~table["levelled_off"]).sum():
        yield (
            f"For {growing:,} of {len(table):,}, the range has not levelled off, as in a migrant or a short track. "
            "Its area describes the time tracked, not a settled home range."
        )
    for note, animals in table[table["notes"] != ""].groupby("notes", sort=False).groups.items():
        more = f" and {len(animals) - NOTES_LISTED:,} more" if len(animals) > NOTES_LISTED else ""
        yield f"{', '.join(map(str, animals[:NOTES_LISTED]))}{more}: {note}."
    levelled_off = np.where(table["levelled_off"], "yes", "no")
    return Ranges(ranges, _in_units(table, AREAS).assign(**{"Levelled off": levelled_off}))


def home_ranges(subjects: list[Subject]) -> Parts:
    """Tabulate and draw the animals' home ranges, and offer their outlines."""
    results = yield from at_one_interval(subjects, _ranges)
    if not results:
        return
    yield from tables_by_animal("Home ranges", {subject: ranges.table for subject, ranges in results.items()})
    densities = {subject: ranges.densities for subject, ranges in results.items()}
    for subject, ranges in densities.items():
        yield File(with_name("Home-range outlines", subject, subjects), ".gpkg", functools.partial(_outlines, ranges))
    first, *others = densities.values()
    yield plots.spaceuse.area_curves(first, others[0] if others else None, [subject.name for subject in densities])
    herds = {subject: ranges for subject, ranges in densities.items() if len(ranges) > 1}
    named = len(subjects) > 1
    areas = {subject: plots.spaceuse.areas(ranges) for subject, ranges in herds.items() if not subject.simulated}
    yield from on_same_axes(areas, "x", named=named)
    outlines = {side: plots.spaceuse.ranges(ranges, legend=not side.simulated) for side, ranges in herds.items()}
    yield from on_same_axes(outlines, "scale", named=named)
    overlaps = {subject: plots.spaceuse.overlap(spaceuse.overlap(ranges)) for subject, ranges in herds.items()}
    yield from on_same_axes(overlaps, "colours", named=named)


def one_animals_range(subjects: list[Subject]) -> Parts:
    """Map where one animal of each subject spent time, stayed long and came often."""
    yield "The maps show where it spent time (utilisation), stayed long (intensity), and came often (recursion)."
    rows = []
    for subject in subjects:
        sample = subject.sampled(compared_at(subjects))
        tracks = _for_ranges(sample)
        if subject.animal is not None and subject.animal not in tracks.animals.index:
            yield f"{subject.animal} is drawn from its own fixes, which are at another interval than the others'."
            tracks = sample.original
        elif tracks.fixes.empty:
            continue
        animal = subject.drawn_animal(tracks.animals.index)
        animal_tracks, cut_short = _within_range_limits(tracks.select([animal]))
        yield from cut_short
        panels = []
        for kind in "ud", "id", "rd":
            figure = plots.spaceuse.density(spaceuse.bridge_density(animal_tracks, kind)[animal], size=210)
            panels += titled(subject.name if len(subjects) > 1 else "", figure)
            yield None
        share_axes(panels, ["x", "y"])
        rows.append(panels)
    if rows:
        share_axes([panel for panels in rows for panel in panels], ["scale"])
    yield from map(Row, rows)


def _synchronised(original: Tracks, resampled: Tracks) -> Tracks:
    """The tracks at one interval, with the animals' fixes at the same times if their clocks allow it."""
    if len(original.fixes) == len(resampled.fixes) or not resampled.interval:
        return original
    together = original.select(resampled.animals.index).sample(resampled.interval)
    keeps_most = (together.animals["fixes"].reindex(resampled.animals.index) >= 0.8 * resampled.animals["fixes"]).all()
    return together if keeps_most else resampled


def _over_time(tracks: Tracks, pairs: pd.MultiIndex) -> Any:
    """Bridges cost far more than fixes do, so they are for the animals of the pairs that meet most."""
    closest = tracks.select(pd.unique(pairs.to_frame().to_numpy().ravel())[:8])
    span = closest.seconds.max() - closest.seconds.min()
    period = next((length for length in (60, 3600, 86_400) if span / length <= 400), 7 * 86_400)
    title = f"Time within {DISTANCE} m, every {in_words(period)}, among the {len(closest.animals)} that meet most"
    return plots.spaceuse.over_time(spaceuse.time_within(closest, DISTANCE, period=period), title)


def _encounters(_: Subject, sample: Sample) -> Analysis[Encounters]:
    tracks = _synchronised(sample.original, sample.resampled)
    if len(tracks.animals) < 2:
        raise WorkbenchError("There is one animal, so there are no encounters.")
    others = np.arange(len(tracks.animals))
    count = int(np.clip((others * tracks.starts[1:] <= MAX_PAIR_FIXES).sum(), 2, MAX_HERD))
    tracks, left_out = _first_animals(tracks, count, MAX_PAIR_FIXES / max(count - 1, 10))
    yield from left_out
    rates = spaceuse.contact_rates(tracks, DISTANCE)
    together = rates[rates["hours"] > 0].sort_values("share", ascending=False, kind="stable")
    if together.empty:
        raise WorkbenchError("No two animals were tracked at the same time.")
    contacts = spaceuse.contacts(tracks, DISTANCE)
    yield (
        f"Pairs tracked at the same time: {len(together):,} of {len(rates):,}. "
        f"Contacts within {DISTANCE} m: {len(contacts):,}."
    )
    test = spaceuse.shift_test(tracks, DISTANCE)
    verdicts = test["verdict"].value_counts()
    figures = {"rates": plots.spaceuse.pairs(rates["per_hour"], "Rate of contact (grey: never both tracked)")}
    if len(contacts):
        figures["contacts"] = plots.spaceuse.contacts(contacts)
    if verdicts.sum():
        figures["test"] = plots.spaceuse.shift_test(test)
        yield (
            f"Of the {verdicts.sum():,} pairs tested against whole-day time shifts, {verdicts.get('seek', 0):,} are "
            f"together more than their own routines explain, and {verdicts.get('avoid', 0):,} are together less."
        )
    else:
        yield "No pair was tracked together for long enough to test against whole-day time shifts."
    closest = spaceuse.difference_density(tracks, *together.index[0])
    figures["separation"] = plots.spaceuse.density(closest, circle=DISTANCE, size=300)
    yield None
    figures["over time"] = _over_time(tracks, together.index)
    table = together.join(test.drop(columns="days"))
    tested = {P_VALUE: table[["p_seek", "p_avoid"]].min(axis=1), "Verdict": table["verdict"].map(VERDICTS)}
    names = pd.Index([f"{first} and {second}" for first, second in table.index], name="Pair")
    return Encounters(_in_units(table, PAIRS).assign(**tested).set_axis(names), figures)


def _pairs_table(subject: Subject, subjects: list[Subject], table: pd.DataFrame) -> Table:
    """All the pairs are downloaded, and those that meet most are shown."""
    listed = table.iloc[: int(np.clip((table["Contacts"] > 0).sum(), 10, PAIRS_LISTED))]
    p_values = listed[P_VALUE].map(lambda p: "< 0.0001" if p < 1e-4 else number(p), na_action="ignore")
    topic = "Encounters by pair, most frequent first" if len(listed) < len(table) else "Encounters by pair"
    title = with_name(topic, subject, subjects)
    return Table(title, table, listed.assign(**{P_VALUE: p_values}), shown=not subject.simulated)


def encounters(subjects: list[Subject]) -> Parts:
    """Tabulate and draw who met whom."""
    results = yield from at_one_interval(subjects, _encounters)
    tables = {subject: result.table for subject, result in results.items()}
    if any(table[P_VALUE].notna().any() and not subject.simulated for subject, table in tables.items()):
        yield (
            "Each p is one-sided, and for its pair alone. A verdict allows for both sides and for the number of "
            "pairs, so a p under 0.05 can still be no evidence."
        )
    yield from summarised("Encounters", tables, "Pairs")
    yield from (_pairs_table(subject, subjects, table) for subject, table in tables.items())
    shared = {
        "rates": ["colours"],
        "contacts": ["scale", "colours"],
        "test": ["x", "y"],
        "separation": ["scale"],
        "over time": ["duration", "y"],
    }
    for kind, axes in shared.items():
        figures = {subject: result.figures[kind] for subject, result in results.items() if kind in result.figures}
        yield from on_same_axes(figures, *axes, named=len(subjects) > 1)
