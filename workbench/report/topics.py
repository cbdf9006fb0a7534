"""The topics of the report and of the dashboard's Analyse view. To add one to both, list it here."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from workbench import paths
from workbench.paths.stepping import has_steps, without_steps
from workbench.report import sections, space_use
from workbench.report.page import Block, Section, render
from workbench.report.sections import Parts
from workbench.report.subjects import Subject, compared_at
from workbench.tracks import Tracks
from workbench.units import in_words

Blocks = Callable[[list[Subject]], list[tuple[str, Parts]]]  # a named block is about one subject of two


class Topic(NamedTuple):
    about: str
    blocks: Blocks


def _each(parts: Callable[[Subject], Parts]) -> Blocks:
    return lambda subjects: [(subject.name if len(subjects) > 1 else "", parts(subject)) for subject in subjects]


def _at_one_interval(parts: Callable[[Tracks, Tracks], Parts]) -> Blocks:
    """`parts` gets the tracks as they are, and those of the animals that can be brought to the interval."""

    def of(subject: Subject, subjects: list[Subject]) -> Parts:
        interval = compared_at(subjects)
        tracks = subject.finest(interval)
        even = tracks if tracks.interval == interval else paths.at_one_interval(tracks, interval)
        if subject.run:
            yield f"From virtual collars that fix every {in_words(interval)}, without error."
        else:
            yield f"From fixes {in_words(interval)} apart."
        yield from without_steps(tracks, even)
        if (stepping := has_steps(even)).any():
            yield from parts(tracks, even if stepping.all() else even.where(stepping[even.animal]))

    return lambda subjects: _each(lambda subject: of(subject, subjects))(subjects)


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
        "In the figures, each faint line is an animal, and the dark one "
        "their median. A peak in the variance of first-passage time marks the scale of area-restricted search.",
        _at_one_interval(sections.scales),
    ),
    "Modes, from residence time": Topic(
        "Intensive movement lingers in a patch; extensive movement is travel. An animal that shows no two modes "
        "has a dash. The figures are of the longest track that has modes.",
        _at_one_interval(sections.residence_phases),
    ),
    "Modes, from steps and turns": Topic("A two-state hidden Markov model.", _at_one_interval(sections.hidden_states)),
    "Home ranges": Topic(
        "The smallest areas that hold half, and 95%, of each animal's time.", _at_one_interval(space_use.home_ranges)
    ),
    "Encounters": Topic(
        "Who met whom, and whether more often than their own routines explain.", _at_one_interval(space_use.encounters)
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
