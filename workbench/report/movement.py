"""What a report says of steps, scales and modes of movement. Each topic yields sentences, tables and figures."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from workbench import paths, plots
from workbench.paths.hmm import HiddenMarkov
from workbench.report.comparison import Analysis, at_one_interval, on_same_axes, tables_by_animal
from workbench.report.page import Parts
from workbench.report.subjects import Sample, Subject, compared_at
from workbench.report.tables import Table
from workbench.tracks import Tracks
from workbench.utils.display import number
from workbench.utils.errors import WorkbenchError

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
SCALES: dict[Callable[[Tracks], pd.DataFrame], list[str]] = {
    paths.by_interval: ["sinuosity", "diffusion", "mean_free_path"],
    paths.by_step_length: ["analysis_sinuosity", "straightness"],
    paths.by_radius: ["residence_time", "visits", "log_passage_variance"],
}
VERDICTS = {
    "intensive": "Intensive (%)",
    "patches": "Patches",
    "p_value": "p, if patches diffuse",
    "movement": "At the large scale",
}


def _at_each_scale(_: Subject, sample: Sample) -> Analysis[tuple[pd.DataFrame, list[pd.DataFrame]]]:
    """The table of statistics, and as many of the tables by scale as the tracks support."""
    statistics = paths.statistics(sample.resampled)[list(STATISTICS)].rename(columns=STATISTICS)
    by_scale = []
    try:
        for analysis in SCALES:
            yield None
            by_scale.append(analysis(sample.resampled))
    except WorkbenchError as error:
        yield str(error)
    return statistics, by_scale


def scales(subjects: list[Subject]) -> Parts:
    """Tabulate steps and turns, and draw how each measure changes with the scale of observation."""
    results = yield from at_one_interval(subjects, _at_each_scale)
    yield from tables_by_animal("Steps and turns", {subject: table for subject, (table, _) in results.items()})
    for position, measures in enumerate(SCALES.values()):
        tables = {
            subject.name: by_scale[position] for subject, (_, by_scale) in results.items() if position < len(by_scale)
        }
        if tables:
            first, *others = tables.values()
            beside = others[0] if others else None
            yield from (plots.by_scale(first, measure, beside, list(tables)) for measure in measures)


def _phases(subject: Subject, resampled: Tracks) -> pd.DataFrame:
    return subject.cached(("phases", resampled.interval), lambda: paths.phases(resampled))


def _large_scale(subject: Subject, sample: Sample) -> Analysis[pd.DataFrame]:
    if not (paths.steps(sample.resampled)["length"] > 0).any():
        raise WorkbenchError("No animal moves between fixes, so there are no modes.")
    phases = _phases(subject, sample.resampled)
    yield f"Phases come from residence times within {number(phases.attrs['radius'])} m, which suits these steps."
    intensive = (phases["mode"] == "intensive").where(phases["mode"].notna()).astype(float).groupby(phases["id"]).mean()
    if without := intensive.isna().sum():
        yield f"No two modes show in {without:,} of {len(intensive):,} animals, so they have no intensive share."
    verdicts = paths.large_scale_movement(sample.resampled, phases).assign(intensive=100 * intensive)
    return verdicts[list(VERDICTS)].rename(columns=VERDICTS)


def residence_phases(subjects: list[Subject]) -> Parts:
    """Tabulate the time spent in patches, and the movement from patch to patch."""
    results = yield from at_one_interval(subjects, _large_scale)
    if any((table[VERDICTS["movement"]] == "range shift").any() for table in results.values()):
        yield "A range shift is seen in the whole track, so that verdict does not rest on the patches or their p."
    yield from tables_by_animal("Modes", results)


def one_animals_phases(subjects: list[Subject]) -> Parts:
    """Draw one animal of each subject through time and on the map, coloured by mode."""
    in_time, on_map = {}, {}
    for subject in subjects:
        original, tracks, _ = subject.sampled(compared_at(subjects))
        if subject.animal is not None and subject.animal not in tracks.animals.index:
            yield f"{subject.animal} is drawn from its own fixes, which are at another interval than the others'."
            tracks = original.select([subject.animal])
            phases = paths.phases(tracks)
        elif tracks.fixes.empty:
            continue
        else:
            phases = _phases(subject, tracks)
        with_modes = phases.dropna(subset="mode")["id"].unique()
        animal = subject.drawn_animal(pd.Index(with_modes) if len(with_modes) else tracks.animals.index)
        in_time[subject] = plots.phases(phases, animal)
        on_map[subject] = plots.modes_map(tracks, phases, animal)
    yield from on_same_axes(in_time, "duration", "y", named=len(subjects) > 1)
    yield from on_same_axes(on_map, "scale", named=len(subjects) > 1)


def _fit(_: Subject, sample: Sample) -> Analysis[HiddenMarkov]:
    fit = paths.hidden_markov(sample.resampled)
    yield from fit.notes
    return fit


def _states(fit: HiddenMarkov) -> pd.DataFrame:
    states = fit.parameters.set_index("mode")
    return pd.DataFrame(
        {
            "Steps (%)": 100 * states["share"],
            "Mean step, if not zero (m)": states["step_mean"],
            "Zero steps (%)": 100 * states["zero_mass"],
            "Mean turn (degrees)": np.degrees(states["turn_mean"]),
            "Concentration of turns": states["turn_concentration"],
        }
    )


def hidden_states(subjects: list[Subject]) -> Parts:
    """Fit a hidden Markov model to each subject, and draw its states over the steps and turns."""
    fits = yield from at_one_interval(subjects, _fit)
    if not fits:
        return
    tables = [
        _states(fit).add_prefix(f"{subject.name}, " if len(subjects) > 1 else "", axis=0)
        for subject, fit in fits.items()
    ]
    yield Table("States of the hidden Markov model", pd.concat(tables).rename_axis("State"))
    others = reversed(fits.values())
    figures = {side: plots.hidden_markov(fit, other) for (side, fit), other in zip(fits.items(), others, strict=True)}
    yield from on_same_axes(figures, "x", "y")
