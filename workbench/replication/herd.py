"""Real elk to compare with: a user's own, or the quantiles of a herd in Alberta."""

from importlib import resources

import pandas as pd

from workbench import paths
from workbench.paths.quantiles import quantiles_of
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError

HERD = "Ya Ha Tinda elk"
HERD_CREDIT = (
    "The real elk are eight females of the Ya Ha Tinda herd in Alberta, from May to September 2004, and not the "
    "paper's eight, whose tracks are not public. The data are from Mark Hebblewhite and the Ya Ha Tinda project: "
    "Hebblewhite and Merrill (2015), Movebank Data Repository, doi:10.5441/001/1.k8s2g5v7."
)


def herd_quantiles() -> pd.DataFrame:
    """Return the percentiles of daily distance and turning of eight real elk of the Ya Ha Tinda herd, Alberta.

    They are females, followed from May to September 2004. The data are from Mark Hebblewhite and the Ya Ha Tinda
    project, and ``wb.replication.HERD_CREDIT`` is the credit to give.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``quantity``, which is "length" (m a day) or "turn" (radians), and ``probability``. ``real`` is the
        percentile, and ``real_low`` and ``real_high`` are its 95% interval, with animals as replicates.

    References
    ----------
    Hebblewhite and Merrill (2015). Data from: A multi-scale test of the forage maturation hypothesis in a partially
    migratory ungulate population. Movebank Data Repository, doi:10.5441/001/1.k8s2g5v7.

    Examples
    --------
    >>> round(wb.replication.herd_quantiles().loc[("length", 0.5), "real"])
    1157
    """
    with resources.files(__package__).joinpath("ya-ha-tinda.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file, comment="#", index_col=["quantity", "probability"])


def name_of(real: Tracks | None) -> str:
    """Return a label for the real tracks, or for the herd if there are none."""
    if real is None:
        return HERD
    return real.reading.source or "Real elk"


def real_quantiles(real: Tracks | None = None) -> pd.DataFrame:
    """Compute the columns of `herd_quantiles` for real tracks, or return the herd's if there are none."""
    if real is None:
        return herd_quantiles()
    require_tracks(real, "real")
    if paths.daily_displacement(real).empty:
        raise WorkbenchError("The real tracks have no animal with positions on two days in a row.")
    return quantiles_of(real, "real")


def against_real_elk(simulated: Tracks, real: Tracks | None = None) -> pd.DataFrame:
    """Compare percentiles of daily distance and turning in simulated and real elk, as the paper's Fig. 7 does.

    Parameters
    ----------
    simulated : Tracks
        The simulated tracks. Finer ones are sampled daily.
    real : Tracks, optional
        The real tracks. By default the percentiles are those of `herd_quantiles`.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``quantity``, which is "length" (m a day) or "turn" (radians), and ``probability``. ``simulated`` and
        ``real`` are the percentiles, each with the ``_low`` and ``_high`` of its 95% interval.

    Examples
    --------
    >>> walk = wb.walks.correlated(4, 30, step_length=1000, interval="1D", seed=1)
    >>> list(wb.replication.against_real_elk(walk).columns)
    ['simulated', 'simulated_low', 'simulated_high', 'real', 'real_low', 'real_high']
    """
    require_tracks(simulated, "simulated")
    return quantiles_of(simulated, "simulated").join(real_quantiles(real))
