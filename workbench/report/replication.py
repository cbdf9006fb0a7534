"""A study's scorecard and figures, as one page."""

from collections.abc import Callable, Iterator
from typing import Any

import holoviews as hv
import pandas as pd

from workbench import paths
from workbench.paths.daily_patterns import PATTERNS
from workbench.plots import replication as figures
from workbench.plots.replication.figures import NAMES
from workbench.replication import HERD_CREDIT, LANDSCAPES, Study, against_real_elk, scoring
from workbench.replication.herd import name_of
from workbench.report import place_for_report
from workbench.report.page import Block, Section, render
from workbench.scenario import Scenario
from workbench.scenario.declare import CALIBRATED, as_text
from workbench.tracks import Tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import PathLike, write_atomically

TITLE = "Morales et al. (2005), run again"
CAVEATS = [
    "Values that the paper leaves unstated were calibrated to its results, with one set for all three landscapes. "
    "Agreement shows that the results can be reached with this model. It does not confirm them independently.",
    "The paper's Alberta maps are not public. Our foothills map is synthetic, and was shaped to meet the paper's "
    "values, so the rows that rest on it are marked as fitted. It has wolves, though the paper names predation risk "
    "only for its patchy landscape, and without them the foothills' spread reaches no ceiling.",
    "All runs of a landscape share one map, the one used in calibration.",
]
INTERVALS = "From Figure 5 on, bands and crosses are 95% intervals, with animals as replicates."


def _scorecard(study: Study) -> list[Block]:
    card = scoring.readable(study.scorecard)
    card.index = pd.Index([f"{row}. {result}" for row, result in card.pop("Result").items()])
    names = NAMES | {scoring.ACROSS: f"Across landscapes: {'; '.join(LANDSCAPES)}"}
    return [
        Block(names[landscape]).fill([rows.drop(columns="Landscape")])
        for landscape, rows in card.groupby("Landscape", sort=False)
    ]


def _figure_blocks(figure: Callable[..., Any], *arguments: Any) -> list[Block]:
    """A block for each row of panels, so that a landscape keeps its column on a wide page."""
    try:
        drawn = figure(*arguments)
    except WorkbenchError as error:
        return [Block("").fill([str(error)])]
    panels = list(drawn) if isinstance(drawn, hv.Layout) else [drawn]
    across = len(LANDSCAPES)
    return [Block("").fill(panels[start : start + across]) for start in range(0, len(panels), across)]


def _real_elk(study: Study, real: Tracks | None) -> Iterator[Any]:
    simulated = study.tracks("foothills")
    medians = against_real_elk(simulated, real).loc["length"].loc[0.5]
    yield f"The median day's distance is {medians['simulated']:,.0f} m simulated, and {medians['real']:,.0f} m real."
    if real is None:
        yield HERD_CREDIT
    else:
        yield from real.reading.notes
        sides = [paths.patterns(simulated).rename("Simulated"), paths.patterns(real).rename(name_of(real))]
        yield pd.concat(sides, axis=1).rename(index=PATTERNS)


def _calibrated(study: Study) -> pd.DataFrame:
    by_landscape = [setting.values for setting in study.experiment.plan.scenarios.values()]

    def value(name: str) -> str:
        texts = [as_text(values[name]) for values in by_landscape]
        return "; ".join(texts) if len(set(texts)) > 1 else texts[0]

    rows = {
        name: {"Value": value(name), "Unit": declared.metadata["unit"], "Meaning": declared.doc}
        for name, declared in Scenario.declarations().items()
        if declared.metadata["source"] == CALIBRATED
    }
    table = pd.DataFrame(rows).T
    return table.assign(Meaning=table["Meaning"].str.removesuffix(f" ({CALIBRATED})"))


def _runs(study: Study) -> pd.DataFrame:
    columns = {
        "final_fitness": "Fitness (kg)",
        "learnt_by": "90% by",
        "survivors": "Survivors",
        "displacement_mean": "Metres a day",
        "displacement_cv": "CV",
        "returns": "Returns",
        "weibull_shape": "Shape",
        "msd_growth": "MSD growth",
        "turns_forward": "Forward",
        "turns_back": "Back",
    }
    runs = study.runs
    runs.index = pd.Index(runs["landscape"] + " " + (runs["replicate"] + 1).astype(str))
    return runs[list(columns)].rename(columns=columns)


def write_report(study: Study, out: PathLike, real: Tracks | None = None, *, overwrite: bool = False) -> None:
    """Write a study's scorecard and figures as one HTML page that opens without the internet.

    Parameters
    ----------
    study : Study
        What `wb.replication.replicate` returned.
    out : str or path
        The HTML file to write.
    real : Tracks, optional
        Real animals for Figures 7 and 8. By default, Figure 7 uses the stored percentiles of a real herd.
    overwrite : bool, default False
        Whether to replace a file that is not an earlier report.
    """
    path = place_for_report(out, overwrite, real)
    no_fixes = " A real animal is drawn beside it when tracks are given (--against FILE)." if real is None else ""
    sections = [
        Section("", "", [Block(f"{study.heading}.", [*CAVEATS, INTERVALS, *study.notes])]),
        Section("Scorecard", "A verdict is of the median across runs. Quartiles are across runs.", _scorecard(study)),
        Section(
            "Figure 3: fitness",
            "The median of the runs, in a band between their quartiles. In the paper, fitness is highest in the "
            "homogeneous landscape, and gains little after 200 generations, or 500 in the patchy one.",
            _figure_blocks(figures.figure3, study),
        ),
        Section(
            "Figure 4: daily displacements and turns",
            "From here on, the figures show each landscape's first run that has survivors. Elk step from cell to "
            "cell, so short distances take only a few values. In a rose, area is frequency and the dashed circle is "
            "chance. The paper finds short days most common, and many turns straight on or straight back.",
            _figure_blocks(figures.figure4, study),
        ),
        Section(
            "Figure 5: spread, and one elk's path",
            "Groups are the survivors with the highest and lowest fitness. In the paper, spread keeps growing in the "
            "homogeneous landscape, and reaches a ceiling in the others. Each path is of an elk drawn at random.",
            _figure_blocks(figures.figure5, study),
        ),
        Section(
            "Figure 6: redistribution kernels",
            "Weibull distributions, fitted to the distance from release. The paper's scale falls as elk spread, so "
            "A to C show it as a rate, and G to I the usual scale. Its shapes end near 1, above 2, and near 1.5.",
            _figure_blocks(figures.figure6, study),
        ),
        Section(
            "Figure 7: against real elk",
            "Each dot is a percentile. Distributions of one shape lie along the grey line through the quartiles, and "
            "equal ones along the dashed line. In the paper, real elk go much further, and turn alike.",
            [Block("").fill(_real_elk(study, real)), *_figure_blocks(figures.figure7, study, real)],
        ),
        Section(
            "Figure 8: net squared displacement",
            f"Of a foothills elk drawn at random.{no_fixes}",
            _figure_blocks(figures.figure8, study, real),
        ),
        Section(
            "Calibrated values", "Where the maps differ, in the order above.", [Block("").fill([_calibrated(study)])]
        ),
        Section("Every run", "", [Block("").fill([_runs(study)])]),
    ]
    write_atomically(path, render(TITLE, sections).encode())
