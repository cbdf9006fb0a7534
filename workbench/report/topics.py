"""The topics of the report and of the dashboard's Analyse view. To add one to both, list it here."""

from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from workbench.report import movement, sections, space_use
from workbench.report.page import Heading, Parts, Section, blocks_of, explained_parts, render
from workbench.report.subjects import Subject

ONE_ANIMAL = "One animal"


class Topic(NamedTuple):
    """How to read a topic, its parts, and the further parts that draw one chosen animal of each subject."""

    about: str
    parts: Callable[[list[Subject]], Parts]
    one_animal: Callable[[list[Subject]], Parts] | None = None

    def all_parts(self, subjects: list[Subject]) -> Parts:
        """Give the parts, and then those of one animal under their own heading."""
        yield from explained_parts(self.parts(subjects))
        if self.one_animal:
            yield Heading(ONE_ANIMAL)
            yield from self.one_animal(subjects)


TOPICS = {
    "What was read": Topic("", sections.what_was_read, sections.one_path),
    "Patterns": Topic(
        "Of daily positions, with the animals pooled. Turns and days are shares, from 0 to 1. In brackets are 95% "
        "intervals, with animals as replicates.",
        sections.patterns,
    ),
    "From day to day": Topic(
        "The first and last bars of distance also hold any shorter and longer days. In a rose, area is frequency and "
        "the dashed circle is chance.",
        sections.day_to_day,
    ),
    "Spread": Topic(
        "A Weibull shape of 2, and a spread that grows in proportion to time, are diffusion. Bands are 95% intervals "
        "for each day, with animals as replicates. Where two sets of animals differ greatly, an axis is logarithmic.",
        sections.spread,
    ),
    "Scale of observation": Topic(
        "In the figures, each faint line is an animal, and the bold one their median. A peak in the variance of "
        "first-passage time marks the scale of area-restricted search.",
        movement.scales,
    ),
    "Modes, from residence time": Topic(
        "Intensive movement lingers in a patch; extensive movement is travel.",
        movement.residence_phases,
        movement.one_animals_phases,
    ),
    "Modes, from steps and turns": Topic("A two-state hidden Markov model.", movement.hidden_states),
    "Home ranges": Topic(
        "The smallest areas that hold half, and 95%, of each animal's time, from biased random bridges. Bridges "
        "follow the trail, so their area can go on growing within a settled range: compare like durations. Their D is "
        "of the wandering between fixes, and is not the diffusion of the whole path.",
        space_use.home_ranges,
        space_use.one_animals_range,
    ),
    "Encounters": Topic("Who met whom, and whether more often than their own routines explain.", space_use.encounters),
}


def _section(title: str, subjects: list[Subject]) -> Generator[None, None, Section]:
    section = Section(title, TOPICS[title].about, [])
    for block in blocks_of(TOPICS[title].all_parts(subjects)):
        if block and (block.notes or block.tables or block.figures):
            section.blocks.append(block)
        yield None
    return section


def reporting(subjects: list[Subject], titles: tuple[str, ...] = tuple(TOPICS)) -> Iterator[str | None]:
    """Write a page of these topics. It gives None after each table or figure, and ends with the HTML."""
    finished = []
    for title in titles:
        finished.append((yield from _section(title, subjects)))
    yield render(" against ".join(subject.name for subject in subjects), finished)


def report(subjects: list[Subject]) -> str:
    """Write a page of every topic, as HTML."""
    return str(list(reporting(subjects))[-1])
