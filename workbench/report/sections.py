"""What a report says. Each part yields sentences, tables and figures."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from workbench import paths, plots
from workbench.errors import WorkbenchError
from workbench.paths.emergent import PATTERNS
from workbench.paths.stepping import without_steps
from workbench.report.page import number
from workbench.report.subjects import Subject
from workbench.tracks import Tracks

Parts = Iterator[Any]
SET_ASIDE = {"fate": "Fate", "reason": "Reason", "fixes": "Fixes", "start": "From (UTC)", "end": "To"}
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
    "movement": "At the large scale",
}
STATES = {
    "share": "Share of steps",
    "step_mean": "Mean step, if not zero (m)",
    "zero_mass": "Zero steps",
    "turn_mean": "Mean turn (radians)",
    "turn_concentration": "Concentration",
}


def _set_aside(tracks: Tracks) -> Parts:
    """A row for each animal and reason, and the figure."""
    suspect, doubtful = tracks.reading.suspect, tracks.reading.doubtful
    if suspect is None or doubtful is None or not len(suspect) + len(doubtful):
        return
    aside = suspect.groupby(["id", "reason"])["time"].agg(fixes="size", start="min", end="max").reset_index()
    table = pd.concat([aside.assign(fate="set aside"), doubtful.assign(fate="kept, in doubt")])
    table = table.sort_values(["id", "start"]).set_index("id")
    dates = {name: table[name].dt.strftime("%Y-%m-%d %H:%M") for name in ("start", "end")}
    yield table.assign(**dates)[list(SET_ASIDE)].rename(columns=SET_ASIDE)
    yield plots.suspects(tracks)


def what_was_read(subject: Subject, other: Subject | None) -> Parts:
    tracks, facts = subject.tracks, subject.footing(other)
    first, last = tracks.animals["first"].min(), tracks.animals["last"].max()
    yield (
        f"{facts['animals']:,} animal{'s' * (facts['animals'] > 1)} and {len(tracks.fixes):,} fixes, from "
        f"{first:%Y-%m-%d} to {last:%Y-%m-%d}, giving {facts['daily_positions']:,} daily positions."
    )
    yield from tracks.reading.sentences()
    yield from (f"For daily patterns: {sentence}" for sentence in without_steps(tracks, subject.daily))
    yield from _set_aside(tracks)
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


def scales(tracks: Tracks, even: Tracks) -> Parts:
    yield paths.statistics(even)[list(STATISTICS)].rename(columns=STATISTICS)
    views: dict[Callable[[Tracks], pd.DataFrame], list[str]] = {
        paths.by_interval: ["sinuosity", "diffusion", "mean_free_path"],
        paths.by_step_length: ["analysis_sinuosity", "straightness"],
        paths.by_radius: ["residence_time", "visits", "log_passage_variance"],
    }
    for analysis, measures in views.items():
        table = analysis(tracks)
        yield from (plots.by_scale(table, measure) for measure in measures)


def residence_phases(_: Tracks, even: Tracks) -> Parts:
    phases = paths.phases(even)
    if not (paths.steps(even)["length"] > 0).any():
        raise WorkbenchError("No animal moves between fixes, so there are no modes.")
    longest = phases.groupby("id")["mode"].count().idxmax()
    yield f"Phases come from residence times within {number(phases.attrs['radius'])} m."
    intensive = (phases["mode"] == "intensive").where(phases["mode"].notna()).astype(float).groupby(phases["id"]).mean()
    verdicts = paths.large_scale_movement(even, phases).assign(intensive=100 * intensive)
    yield verdicts[list(VERDICTS)].rename(columns=VERDICTS)
    yield plots.phases(phases, longest)
    yield plots.modes_map(even, phases, longest)


def hidden_states(_: Tracks, even: Tracks) -> Parts:
    fit = paths.hidden_markov(even)
    yield from fit.notes
    yield fit.parameters.set_index("mode")[list(STATES)].rename(columns=STATES)
    yield plots.hidden_markov(fit)
