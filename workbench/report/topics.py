"""The topics of the report and of the dashboard's Analyse view. To add one to both, list it here."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from workbench.report import sections, space_use
from workbench.report.page import Block, Section, render
from workbench.report.sections import Parts
from workbench.report.subjects import COLLAR_INTERVAL, Subject
from workbench.tracks import Tracks

Blocks = Callable[[list[Subject]], list[tuple[str, Parts]]]  # a named block is about one subject of two


class Topic(NamedTuple):
    about: str
    blocks: Blocks


def _each(parts: Callable[[Subject], Parts]) -> Blocks:
    return lambda subjects: [(subject.name if len(subjects) > 1 else "", parts(subject)) for subject in subjects]


def _finely(parts: Callable[[Tracks], Parts]) -> Blocks:
    def of(subject: Subject) -> Parts:
        if subject.run:
            yield f"From virtual collars that fix every {COLLAR_INTERVAL}, without error."
        yield from parts(subject.finest)

    return _each(of)


def _what_was_read(subjects: list[Subject]) -> list[tuple[str, Parts]]:
    def of(subject: Subject) -> Parts:
        return sections.what_was_read(subject, next((one for one in subjects if one is not subject), None))

    return [*_each(of)(subjects), ("", sections.maps(subjects))]


TOPICS = {
    "What was read": Topic("", _what_was_read),
    "Patterns": Topic(
        "Of daily positions, with the animals pooled. In a comparison, each dot is a percentile: distributions of one "
        "shape lie along the grey line, and equal ones along the dashed line.",
        lambda subjects: [("", sections.patterns(subjects))],
    ),
    "From day to day": Topic(
        "In the rose, area is frequency and the dashed circle is chance.", _each(sections.day_to_day)
    ),
    "Spread": Topic(
        "A Weibull shape of 2, and a spread that rises in a straight line, are diffusion.", _each(sections.spread)
    ),
    "Scale of observation": Topic(
        "The table is at the tracks' own interval. In the figures, each faint line is an animal, and the dark one "
        "their median. A peak in the variance of first-passage time marks the scale of area-restricted search.",
        _finely(sections.scales),
    ),
    "Modes, from residence time": Topic(
        "Intensive movement lingers in a patch; extensive movement is travel. An animal that shows no two modes "
        "has a dash. The figures are of the longest track that has modes.",
        _finely(sections.residence_phases),
    ),
    "Modes, from steps and turns": Topic("A two-state hidden Markov model.", _finely(sections.hidden_states)),
    "Home ranges": Topic(
        "The smallest areas that hold half, and 95%, of each animal's time.", _finely(space_use.home_ranges)
    ),
    "Encounters": Topic(
        "Who met whom, and whether more often than their own routines explain.", _finely(space_use.encounters)
    ),
}


def reporting(subjects: list[Subject]) -> Iterator[str | None]:
    """Pauses after each table or figure, and ends with the page."""
    done = []
    for title, topic in TOPICS.items():
        done.append(Section(title, topic.about, []))
        for name, parts in topic.blocks(subjects):
            done[-1].blocks.append(block := Block(name))
            yield from block.filling(parts)
    yield render(" against ".join(subject.name for subject in subjects), done)


def report(subjects: list[Subject]) -> str:
    return str(list(reporting(subjects))[-1])
