"""What every topic does alike, for one subject or two: analyse each, then set their tables and figures together."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

import pandas as pd

from workbench.plots.rendering import share_axes, titled
from workbench.report.page import Heading, Parts, Row
from workbench.report.subjects import Sample, Subject, compared_at
from workbench.report.tables import Table, summary
from workbench.utils.errors import WorkbenchError

SIDE_BY_SIDE = "Side by side"
FEWEST_SUMMARISED = 5  # real animals; fewer are quicker to read one by one
Result = TypeVar("Result")
Analysis = Generator[Any, None, Result]  # yields the parts that are one subject's own, and returns what it found


def for_each(
    subjects: list[Subject], analyse: Callable[[Subject], Analysis[Result]], heading: str = SIDE_BY_SIDE
) -> Analysis[dict[Subject, Result]]:
    """Analyse each subject under its own heading. One that cannot be analysed says why, and is left out.

    Parameters
    ----------
    subjects : list of Subject
        One subject, or two.
    analyse : callable
        It yields a subject's notes, and returns its result.
    heading : str
        For what follows, if there are two results.

    Returns
    -------
    dict
        The results, by subject.
    """
    results = {}
    for subject in subjects:
        if len(subjects) > 1:
            yield Heading(subject.name)
        try:
            results[subject] = yield from analyse(subject)
        except WorkbenchError as error:
            yield str(error)
    if len(subjects) > 1 and results:
        yield Heading(heading if len(results) > 1 else f"{next(iter(results)).name} alone")
    return results


def at_one_interval(
    subjects: list[Subject], analyse: Callable[[Subject, Sample], Analysis[Result]]
) -> Analysis[dict[Subject, Result]]:
    """Analyse each subject as `for_each` does, on its tracks at the one interval at which all are compared."""

    def sampled(subject: Subject) -> Analysis[Result]:
        sample = subject.sampled(compared_at(subjects))
        yield from sample.notes
        if sample.resampled.fixes.empty:
            raise WorkbenchError("No animal has a step to analyse.")
        return (yield from analyse(subject, sample))

    return (yield from for_each(subjects, sampled))


def with_name(title: str, subject: Subject, subjects: Sequence[Subject]) -> str:
    """Add a subject's name to a title, if there is another subject."""
    return f"{title}: {subject.name}" if len(subjects) > 1 else title


def summarised(topic: str, tables: dict[Subject, pd.DataFrame], rows: str = "Animals") -> Parts:
    """Give one table that summarises the subjects' own, unless a few real animals' rows say it all."""
    if len(tables) > 1 or any(
        subject.simulated or len(table) >= FEWEST_SUMMARISED for subject, table in tables.items()
    ):
        # A median of p-values would mean nothing.
        measures = {
            subject.name: table.loc[:, ~table.columns.str.startswith("p, ")] for subject, table in tables.items()
        }
        yield summary(measures, topic, rows)


def tables_by_animal(topic: str, tables: dict[Subject, pd.DataFrame]) -> Parts:
    """Give a summary of the subjects, and a row for each real animal. Simulated ones' rows are only for download."""
    yield from summarised(topic, tables)
    for subject, table in tables.items():
        title = with_name(f"{topic} by animal", subject, list(tables))
        yield Table(title, table.rename_axis("Animal"), shown=not subject.simulated)


def on_same_axes(figures: dict[Subject, Any], *shared: str, named: bool = False) -> Parts:
    """Give each subject's figure, with each of its panels beside the other's and on the same axes.

    Parameters
    ----------
    figures : dict
        By subject, HoloViews figures of one kind.
    *shared : str
        What they share, as in `share_axes`.
    named : bool, default False
        Whether a lone figure is to have its subject's name too.
    """
    if len(figures) == 1:
        ((subject, figure),) = figures.items()
        yield from titled(subject.name if named else "", figure)
        return
    for panels in zip(*(titled(subject.name, figure) for subject, figure in figures.items()), strict=True):
        share_axes(panels, shared)
        yield Row(list(panels))
