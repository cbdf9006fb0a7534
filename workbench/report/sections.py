"""What a report says. Each part yields sentences, tables and figures."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from workbench import paths, plots
from workbench.errors import WorkbenchError
from workbench.paths.emergent import PATTERNS
from workbench.report.page import number
from workbench.report.subjects import Subject
from workbench.tracks import Tracks
from workbench.units import in_words

Parts = Iterator[Any]
STATISTICS = {
    "steps": "Steps",
    "turns": "Turns",
    "mean_step": "Mean step (m)",
    "mean_cosine": "Mean cosine",
    "sinuosity": "Sinuosity (1/√m)",
    "straightness": "Straightness",
    "diffusion": "Diffusion (m²/s)",
    "mean_free_path": "Mean free path (m)",
}
VERDICTS = {
    "intensive": "Intensive (%)",
    "patches": "Patches",
    "p_value": "p, if diffusive",
    "movement": "From patch to patch",
}
STATES = {
    "share": "Share of steps",
    "step_mean": "Mean step, if not zero (m)",
    "zero_mass": "Zero steps",
    "turn_mean": "Mean turn (radians)",
    "turn_concentration": "Concentration",
}


def _left_out(tracks: Tracks, sampled: Tracks, where: str) -> Parts:
    if len(ids := tracks.animals.index.difference(paths.steps(sampled)["id"].unique())):
        names = ", ".join(map(str, ids[:10])) + ", …" * (len(ids) > 10)
        yield f"{len(ids):,} of {len(tracks.animals):,} animals have no steps {where}: {names}."


def what_was_read(subject: Subject, other: Subject | None) -> Parts:
    tracks, facts = subject.tracks, subject.footing(other)
    first, last = tracks.animals["first"].min(), tracks.animals["last"].max()
    yield (
        f"{facts['animals']:,} animal{'s' * (facts['animals'] > 1)} and {len(tracks.fixes):,} fixes, from "
        f"{first:%Y-%m-%d} to {last:%Y-%m-%d}, giving {facts['daily_positions']:,} daily positions."
    )
    if dropped := [
        f"{count:,} ({reason.replace('_', ' ')})" for reason, count in tracks.reading.dropped.items() if count
    ]:
        yield f"Rows left out: {', '.join(dropped)}."
    yield from tracks.reading.notes
    yield from _left_out(tracks, subject.daily, "from one day to the next")
    if "fixes_off_map" in facts:
        yield (
            f"{facts['fixes_off_map']:.0%} of these fixes, and {facts['daily_positions_off_map']:.0%} of the daily "
            "positions, lie off the simulated map. All are in the comparison."
        )
    elif other and other.run and not subject.run:
        yield "These fixes cannot be placed on the simulated map, because one of the two has no CRS."


def maps(subjects: list[Subject]) -> Parts:
    real = sorted(subjects, key=lambda subject: subject.run is not None)
    if len(real) == 2 and real[0].shares_a_map_with(real[1]):
        yield plots.tracks(real[0].tracks, beside=real[1].tracks, maps=real[1].run.maps if real[1].run else None)
    else:
        for subject in subjects:
            figure = plots.tracks(subject.tracks, maps=subject.run.maps if subject.run else None)
            yield figure.opts(title=plots.style.plain(subject.name))
    yield from (plots.fitness(subject.run) for subject in subjects if subject.run)


def patterns(subjects: list[Subject]) -> Parts:
    def cell(row: pd.Series) -> str:
        value, low, high = row
        return (
            "–" if np.isnan(value) else number(value) + ("" if np.isnan(low) else f" ({number(low)} to {number(high)})")
        )

    columns = [paths.pattern_intervals(each.daily).apply(cell, axis=1).rename(each.name) for each in subjects]
    yield pd.concat(columns, axis=1).rename(index=PATTERNS)
    if len(subjects) == 2:
        yield plots.quantiles(*(subject.daily for subject in subjects))


def day_to_day(subject: Subject) -> Parts:
    yield from (plot(subject.daily) for plot in (plots.daily_displacement, plots.turning_angles, plots.returns))


def spread(subject: Subject) -> Parts:
    yield plots.mean_squared_displacement(subject.daily)
    yield plots.redistribution_kernels(subject.daily)
    yield plots.net_displacement(subject.daily)


def scales(tracks: Tracks) -> Parts:
    yield paths.statistics(tracks)[list(STATISTICS)].rename(columns=STATISTICS)
    views: dict[Callable[[Tracks], pd.DataFrame], list[str]] = {
        paths.by_interval: ["sinuosity", "diffusion", "mean_free_path"],
        paths.by_step_length: ["analysis_sinuosity", "straightness"],
        paths.by_radius: ["residence_time", "visits", "log_passage_variance"],
    }
    for analysis, measures in views.items():
        table = analysis(tracks)
        yield from (plots.by_scale(table, measure) for measure in measures)


def _evenly(tracks: Tracks) -> Tracks:
    return tracks if tracks.interval else tracks.sample(paths.usual_interval(tracks))


def residence_phases(tracks: Tracks) -> Parts:
    even = _evenly(tracks)
    phases = paths.phases(even)
    if not (paths.steps(even)["length"] > 0).any():
        raise WorkbenchError("No animal moves between fixes, so there are no modes.")
    yield from _left_out(tracks, even, "at this interval")
    longest = phases.groupby("id")["mode"].count().idxmax()
    interval, radius = in_words(even.interval or 0), number(phases.attrs["radius"])
    yield f"Fixes are {interval} apart here. Phases come from residence times within {radius} m."
    intensive = (phases["mode"] == "intensive").where(phases["mode"].notna()).astype(float).groupby(phases["id"]).mean()
    verdicts = paths.large_scale_movement(even, phases).assign(intensive=100 * intensive)
    yield verdicts[list(VERDICTS)].rename(columns=VERDICTS)
    yield plots.phases(phases, longest)
    yield plots.modes_map(even, phases, longest)


def hidden_states(tracks: Tracks) -> Parts:
    fit = paths.hidden_markov(_evenly(tracks))
    yield from fit.notes
    yield fit.parameters.set_index("mode")[list(STATES)].rename(columns=STATES)
    yield plots.hidden_markov(fit)
