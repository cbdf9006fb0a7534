"""Real elk to compare with: a user's own, or the quantiles of a herd in Alberta."""

from importlib import resources

import pandas as pd

from workbench import paths
from workbench.paths.quantiles import quantiles_of
from workbench.tracks import Tracks
from workbench.utils.errors import WorkbenchError

HERD = "Ya Ha Tinda elk"
HERD_CREDIT = (
    "The real elk are eight females of the Ya Ha Tinda herd in Alberta, from May to September 2004, and not the "
    "paper's eight, whose tracks are not public. The data are from Mark Hebblewhite and the Ya Ha Tinda project: "
    "Hebblewhite and Merrill (2015), Movebank Data Repository, doi:10.5441/001/1.k8s2g5v7."
)


def herd_quantiles() -> pd.DataFrame:
    """Percentiles of the herd's daily `length` (m) and `turn` (radians), with 95% intervals. See `HERD_CREDIT`."""
    with resources.files(__package__).joinpath("ya-ha-tinda.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file, comment="#", index_col=["quantity", "probability"])


def name_of(real: Tracks | None) -> str:
    return HERD if real is None else real.reading.source or "Real elk"


def real_quantiles(real: Tracks | None = None) -> pd.DataFrame:
    if real is None:
        return herd_quantiles()
    if paths.daily_displacement(real).empty:
        raise WorkbenchError("The real tracks have no animal with positions on two days in a row.")
    return quantiles_of(real, "real")


def against_real_elk(simulated: Tracks, real: Tracks | None = None) -> pd.DataFrame:
    """Percentiles of daily `length` and `turn`, `simulated` and `real`. The real elk are the herd's, unless given."""
    return quantiles_of(simulated, "simulated").join(real_quantiles(real))
