"""The dates on which, by the user's word, each collar was on its animal."""

import datetime
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.io.columns import candidates, listed, named
from workbench.io.ids import id_text
from workbench.utils.errors import WorkbenchError
from workbench.utils.units import moment


def _periods(deployments: Any, ids: pd.Index) -> list[tuple[Any, Any]]:
    if isinstance(deployments, pd.DataFrame):
        frame = deployments.reset_index(drop=deployments.index.name is None).rename(columns=str)
        columns = [
            candidates(frame, "id"),
            *(named(frame, f"{word}(date|time.*)?") for word in ("(start|deployon)", "(end|deployoff)")),
        ]
        if not all(columns):
            raise WorkbenchError(f"deployments needs the columns id, start and end, but has {listed(frame)}.")
        return [
            (animal_id, (start, end))
            for animal_id, start, end in frame[[names[0] for names in columns]].to_numpy(object)
        ]
    return (
        list(deployments.items())
        if isinstance(deployments, Mapping)
        else [(animal_id, deployments) for animal_id in ids]
    )


def outside_deployment(
    deployments: Any,
    animal: np.ndarray,
    ids: pd.Index,
    times: np.ndarray,
    zone: datetime.tzinfo | None,
    notes: list[str],
) -> np.ndarray:
    """Mark the fixes that are outside the periods in which, by the user's dates, their collar was on its animal.

    Parameters
    ----------
    deployments : mapping, pair or pandas.DataFrame
        As for `read_tracks`. An animal with no period keeps all its fixes, and one with several keeps those in any.
    animal, ids, times
        Each fix's animal as a place in `ids`, the ids, and each fix's time in UTC.
    zone : datetime.tzinfo or None
        The zone of the user's dates.
    notes : list of str
        It gains a note if a table names animals that have no fixes.

    Returns
    -------
    numpy.ndarray of bool
    """
    inside, limited = np.zeros(len(times), bool), np.zeros(len(times), bool)
    periods, rows_of = _periods(deployments, ids), pd.Series(animal).groupby(animal).indices
    names = id_text(pd.Series([animal_id for animal_id, _ in periods], dtype=object)).fillna("")
    known = names.isin(ids)
    # A study's table lists animals from other files too, but a stray name in a dict is a slip.
    if not known.all() and not (isinstance(deployments, pd.DataFrame) and known.any()):
        raise WorkbenchError(f"deployments names {listed(names[~known].unique())}, but the animals are {listed(ids)}.")
    if not known.all():
        notes.append(f"deployments also names {listed(names[~known].unique())}, with no fixes here.")
    for name, (_, period) in itertools.compress(zip(names, periods, strict=True), known):
        if not isinstance(period, list | tuple) or len(period) != 2:
            raise WorkbenchError(f'deployments must be like {{"YL93": ("2004-05-01", None)}}, not {period!r}.')
        start, end = moment(period[0], "deployments", zone, end=False), moment(period[1], "deployments", zone, end=True)
        if end < start:
            raise WorkbenchError(f"The deployment of {name!r} ends before it starts.")
        rows = rows_of[ids.get_loc(name)]
        limited[rows] = True
        inside[rows] |= (times[rows] >= start) & (times[rows] <= end)
    return limited & ~inside
