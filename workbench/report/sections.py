"""What a report says of what was read, and of daily movement. Each topic yields sentences, tables and figures."""

import pandas as pd

from workbench import paths, plots
from workbench.paths.daily_patterns import PATTERNS
from workbench.paths.steps_and_turns import without_steps
from workbench.plots.sides import animal_name
from workbench.plots.suspects import LABELS
from workbench.report.comparison import Analysis, for_each, on_same_axes, with_name
from workbench.report.page import Heading, Parts
from workbench.report.subjects import Subject, other_than
from workbench.report.tables import Table, side_by_side, with_range
from workbench.tracks import Tracks
from workbench.tracks.screening.reasons import DOUBTS
from workbench.utils.projections import crs_name

SET_ASIDE = {"fate": "Fate", "reason": "Reason", "fixes": "Fixes", "start": "From (UTC)", "end": "To"}
MAP = {"frame_width": 420, "frame_height": 420}  # two fit abreast on a laptop
INTERVALS = {"value": "value", "value_low": "95% from", "value_high": "95% to"}


def _set_aside(tracks: Tracks, title: str) -> Parts:
    """A row for each animal and reason, and the figure."""
    suspect, doubtful = tracks.reading.suspect, tracks.reading.doubtful
    if suspect is None or doubtful is None or not len(suspect) + len(doubtful):
        return
    aside = suspect.groupby(["id", "reason"])["time"].agg(fixes="size", start="min", end="max").reset_index()
    table = pd.concat([aside.assign(fate="Set aside"), doubtful.assign(fate="Kept, in doubt")])
    table = table.sort_values(["id", "start"]).set_index("id").rename_axis("Animal")
    reasons = LABELS | {reason: seen.capitalize() for reason, (seen, _) in DOUBTS.items()}
    dates = {name: table[name].dt.strftime("%Y-%m-%d %H:%M") for name in ("start", "end")}
    table = table.assign(reason=table["reason"].map(reasons), **dates)
    yield Table(title, table[list(SET_ASIDE)].rename(columns=SET_ASIDE))
    yield plots.suspects(tracks)


def _percent(share: float) -> str:
    """Never 0% for some, nor 100% for all but some."""
    if 0 < share < 0.01:
        return "under 1%"
    if 0.99 < share < 1:
        return "over 99%"
    return f"{share:.0%}"


def _reading_notes(subject: Subject, subjects: list[Subject]) -> Analysis[None]:
    other = other_than(subject, subjects)
    tracks = subject.tracks
    facts = subject.coverage(other)
    first, last = tracks.animals["first"].min(), tracks.animals["last"].max()
    if subject.run:
        counted = f"{facts['animals']:,} elk of generation {subject.run.generations:,}"
    else:
        noun = "animals" if facts["animals"] > 1 else "animal"
        counted = f"{facts['animals']:,} {noun} and {len(tracks.fixes):,} fixes"
    yield f"{counted}, from {first:%Y-%m-%d} to {last:%Y-%m-%d}, giving {facts['daily_positions']:,} daily positions."
    yield from tracks.reading.sentences()
    yield from (f"For daily patterns: {sentence}" for sentence in without_steps(tracks, subject.daily))
    if "fixes_off_map" in facts:
        yield (
            f"{_percent(facts['fixes_off_map']).capitalize()} of these fixes, and "
            f"{_percent(facts['daily_positions_off_map'])} of the daily positions, lie off the simulated map. "
            "All are in the comparison."
        )
    elif other and other.run and not subject.run:
        yield "These fixes cannot be placed on the simulated map, because one of the two has no CRS."
    yield from _set_aside(tracks, with_name("Fixes set aside or in doubt", subject, subjects))


def _path_map(subject: Subject) -> object:
    return plots.tracks(subject.tracks, maps=subject.run.maps if subject.run else None).opts(**MAP)


def what_was_read(subjects: list[Subject]) -> Parts:
    """Say what each subject holds and what was left out of it, and map its animals."""
    yield from for_each(subjects, lambda subject: _reading_notes(subject, subjects))
    first, second = subjects[0], subjects[-1]
    if first is second or not first.shares_a_map_with(second):
        yield from on_same_axes({subject: _path_map(subject) for subject in subjects}, "scale")
    else:
        run = second.run or first.run
        if run and run.world.grid.crs != first.tracks.crs:
            yield f"The map of both is in the run's CRS, {crs_name(run.world.grid.crs)}."
        yield plots.tracks(first.tracks, beside=second.tracks, maps=run.maps if run else None).opts(**MAP)
        herd_maps = {side: _path_map(side) for side in subjects if not side.simulated and len(side.tracks.animals) > 1}
        yield from on_same_axes(herd_maps, "scale", named=True)
    yield from on_same_axes({subject: plots.fitness(subject.run) for subject in subjects if subject.run}, "x", "y")


def one_path(subjects: list[Subject]) -> Parts:
    """Map one animal of each subject."""
    figures = {}
    for subject in subjects:
        animal = subject.drawn_animal(subject.tracks.animals.index)
        path = plots.tracks(subject.tracks.select([animal]))
        figures[subject] = path.opts(title=f"{animal_name(animal)}: path", **MAP)
    if any(len(subject.tracks.animals) > 1 for subject in subjects):
        yield from on_same_axes(figures, "scale")


def _last_days(subjects: list[Subject], named: bool) -> str:
    """The last day that half of each subject's animals reach, as words to end a sentence."""
    days = []
    for subject in subjects:
        seen = paths.net_displacement(subject.daily).notna().mean(axis=1)
        days.append(f"day {seen[seen >= 0.5].index.max():,}" + (f" for {subject.name}" if named else ""))
    return ", and ".join(days)


def patterns(subjects: list[Subject]) -> Parts:
    """Tabulate the paper's seven patterns, and compare two subjects' percentiles."""
    yield f"The last day is the latest that half of the animals reach: {_last_days(subjects, len(subjects) > 1)}."
    estimates = {subject.name: paths.pattern_intervals(subject.daily).rename(index=PATTERNS) for subject in subjects}
    text = pd.DataFrame({name: table.apply(lambda row: with_range(*row), axis=1) for name, table in estimates.items()})
    values = side_by_side({name: table.rename(columns=INTERVALS) for name, table in estimates.items()})
    yield Table("Daily patterns", values, text)
    if len(subjects) == 2:
        yield Heading("")
        yield (
            "Each dot is a percentile. Distributions of one shape lie along the grey line, and equal ones along the "
            "dashed line."
        )
        yield plots.quantiles(*(subject.daily for subject in subjects))


def day_to_day(subjects: list[Subject]) -> Parts:
    """Draw the daily distances, returns and turns."""
    daily = [subject.daily for subject in subjects]
    yield plots.daily_displacement(*daily)
    yield plots.returns(*daily)
    yield from on_same_axes({subject: plots.turning_angles(subject.daily) for subject in subjects}, "x", "y")


def spread(subjects: list[Subject]) -> Parts:
    """Draw how far the animals get from their first fixes."""
    daily = [subject.daily for subject in subjects]
    if unequal := [side for side in subjects if side.daily.animals["span"].dt.round("D").nunique() > 1]:
        yield (
            "Tracks differ in length, so a curve can jump when one of them ends. Fewer than half of the animals "
            f"are seen after {_last_days(unequal, len(subjects) > 1)}."
        )
    yield plots.mean_squared_displacement(*daily)
    yield plots.redistribution_kernels(*daily)
    yield plots.net_displacement(*daily)
