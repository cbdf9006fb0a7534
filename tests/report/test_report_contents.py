"""What a report says and draws: its numbers, its words, its summaries and its axes."""

import ast
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from support.ranging import hourly, residents
from support.scenarios import evolved

import workbench as wb
from workbench.plots.suspects import LABELS
from workbench.report.page import Heading, blocks_of
from workbench.report.subjects import Subject, told_apart
from workbench.report.tables import as_html, summary
from workbench.report.topics import TOPICS, reporting
from workbench.report.wording import in_page_words
from workbench.tracks.screening.reasons import REASONS
from workbench.utils.display import number

ARGUMENT = r"\b(crs|timezone|dayfirst|time_format|columns|sep|encoding|keep_suspect)="


@pytest.fixture(scope="module")
def subjects():
    """Residents that range far more widely than the elk do."""
    run = evolved({"season.days": 25, "landscape.edge": "barrier", "evolution.elk": 12, "evolution.generations": 2})
    return [Subject.of(hourly(5 * residents(6, 700)), "Real"), Subject.of(run)]


@pytest.fixture(scope="module")
def blocks(subjects):
    return {title: list(filter(None, blocks_of(topic.all_parts(subjects)))) for title, topic in TOPICS.items()}


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.175_46, "0.175"), (0.270_46, "0.27"), (3.14e-5, "0.0000314"), (12_800.4, "12,800"), (-1e-17, "0")],
)
def test_a_number_is_rounded_once(value, text):
    assert number(value) == text


def test_a_table_names_each_cell_and_counts_the_rows_that_it_leaves_out():
    page = BeautifulSoup(as_html(pd.DataFrame({'<"n">': np.arange(1000, 1600), "x": np.nan})), "html.parser")
    assert [(cell["data-heading"], cell.text) for cell in page.tbody.tr("td")] == [('<"n">', "1,000"), ("x", "–")]
    assert len(page.tbody("tr")) == 500 and "500 of 600 rows" in page.p.text


def test_a_summary_has_quartiles_and_counts():
    first = pd.DataFrame({"Step": [1.0, 2, 3, 4, 100], "Kind": list("aabbb")})
    table = summary({"First": first, "Second": first[:1]}, "Steps")
    assert table.text["First"].tolist() == ["5", "3 (2 to 4)", "2", "3"]
    assert table.text["Second"].tolist() == ["1", "1", "1", "0"]
    assert table.values.loc["Step", "First: upper quartile"] == 4


def test_no_message_of_the_reader_keeps_its_python():
    package = Path(wb.__file__).parent
    messages = []
    for file in [*package.glob("io/*.py"), package / "tracks/reading.py", package / "tracks/revision.py"]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.JoinedStr):
                text = "".join(part.value if isinstance(part, ast.Constant) else "True" for part in node.values)
                messages.append(text.replace(": True}", ": None}"))
            elif isinstance(node, ast.Constant) and str(node.value).endswith(".") and "\n" not in node.value:
                messages.append(node.value)
    messages = [message for message in messages if re.search(ARGUMENT, message)]
    assert len(messages) > 25
    assert [text for text in map(in_page_words, messages) if re.search(r"\w=|[{}]|the the", text)] == []


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Rows that are no fix, by reason. no_position: 1,200; zero_zero: 2.", "1,200 with no position; 2 at 0, 0."),
        ("Set aside, by_user (at your request): 3 of by_user.", "Set aside, at your request: 3 of by_user."),
        (
            "No row is a usable fix: 3 bad_time, 1 failed_fix.",
            "3 with no readable time, 1 marked as failed in the file.",
        ),
        ('Give columns={"x": "E_1", "y": "N_1"}.', "Give the x column as E_1 and the y column as N_1."),
        ("It is damaged, or is not what its name says: Bad magic number. Stop", "is not what its name says."),
    ],
)
def test_codes_become_words_and_users_names_stay(message, words):
    assert in_page_words(message).endswith(words)
    assert set(LABELS) == set(REASONS)


def test_a_warning_is_said_under_its_own_heading_and_an_error_loses_nothing_before_it():
    def parts():
        yield Heading("First")
        warnings.warn("'A' is never active.", stacklevel=1)
        yield Heading("Second")
        yield "Read."
        raise wb.WorkbenchError("If not, give timezone=.")

    assert [(block.name, block.notes) for block in blocks_of(parts()) if block] == [
        ("First", ["'A' is never active."]),
        ("Second", ["Read.", "If not, give the time zone."]),
    ]


def test_an_analysis_own_warning_reaches_the_report(monkeypatch):
    def coarse(tracks, estimate=wb.spaceuse.kernel_density):
        return estimate(tracks, cell=0.01)

    monkeypatch.setattr(wb.spaceuse, "kernel_density", coarse)
    monkeypatch.setattr("workbench.spaceuse.densities.MAX_CELLS", 100_000)
    *_, page = reporting([Subject.of(hourly(residents(1, 50)))], ("Home ranges",))
    assert "0.01 m cells would be too many" in page


@pytest.mark.slow
def test_real_and_simulated_animals_share_axes_in_every_topic(subjects, blocks):
    names = {subject.name for subject in subjects}
    for title, topic in blocks.items():
        by_kind, together = {}, 0
        for figure in (figure for block in topic for figure in block.figures):
            labels = {
                item.label.value for legend in figure.legend for item in legend.items if hasattr(item.label, "value")
            }
            together += labels >= names
            name, _, kind = figure.title.text.partition("\n")
            if name in names:
                by_kind.setdefault((re.sub(r"^Animal \d+", "", kind)[:5], figure.xaxis.axis_label), []).append(figure)
        pairs = [figures for figures in by_kind.values() if len(figures) > 1]
        assert together or pairs or title == "Patterns"
        for first, *_, second in pairs:
            if bars := [bar.color_mapper.high for one in (first, second) for bar in one.right]:
                assert len(set(bars)) == 1, first.title.text
            if first.xaxis.axis_label or not bars:  # a matrix's axes are its animals
                for axis in "x_range", "y_range":
                    spans = [getattr(one, axis).end - getattr(one, axis).start for one in (first, second)]
                    assert spans[0] == pytest.approx(spans[1]), first.title.text


def test_far_smaller_moves_can_still_be_seen_beside_larger_ones(subjects):
    real, simulated = wb.plots.daily_displacement(*(subject.daily for subject in subjects))
    assert list(real.edges) == list(simulated.edges)
    assert [real["Frequency"].sum(), simulated["Frequency"].sum()] == pytest.approx([100, 100])
    assert (simulated["Frequency"] > 0).sum() > 4


@pytest.mark.slow
def test_simulated_elk_are_summarised_and_real_animals_listed(subjects, blocks):
    tables = {table.title: table for topic in blocks.values() for block in topic for table in block.tables}
    own = [table.shown for title, table in tables.items() if title.endswith(subjects[1].name)]
    assert own == [False] * 4 and len(tables["Home ranges by animal: Real"].values) == 6
    median = wb.paths.statistics(subjects[1].run.tracks(every="2h"))["mean_step"].median()
    assert tables["Steps and turns: medians, with quartiles"].text.iloc[3, 1].startswith(f"{median:.3g} (")


@pytest.mark.slow
def test_any_animal_can_be_drawn_even_one_on_another_schedule(subjects):
    fixes = subjects[0].tracks.fixes
    uneven = wb.Tracks(fixes[(fixes["id"] != 4) | (fixes["time"].dt.hour % 3 == 0)])
    for animal in 2, 4:
        chosen = [Subject.of(uneven).showing(str(animal)), subjects[1]]
        for topic in filter(lambda topic: topic.one_animal, TOPICS.values()):
            (block,) = filter(None, blocks_of(topic.one_animal(chosen)))
            assert block.figures[0].title.text.startswith(f"tracks\nAnimal {animal}: ")
    with pytest.raises(wb.WorkbenchError, match="no animal 'Z'"):
        subjects[0].showing("Z")


def test_two_subjects_of_one_name_are_told_apart(subjects):
    (block, _) = filter(None, blocks_of(TOPICS["Patterns"].parts(told_apart(subjects[:1] * 2))))
    assert list(block.tables[0].text) == ["Real (1)", "Real (2)"]
