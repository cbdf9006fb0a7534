"""The figures and the report's sections of space use."""

import holoviews as hv
import numpy as np
import pytest
from bokeh.models import HoverTool
from support.ranging import fixes_of, hourly, residents, tracks_of

import workbench as wb
from workbench import spaceuse
from workbench.plots import spaceuse as figures
from workbench.report import space_use
from workbench.report.page import Block, Heading
from workbench.report.subjects import Subject
from workbench.report.topics import TOPICS

HERD = hourly(residents(3, 400))


def test_a_map_is_darkest_on_the_densest_cell_and_outlines_the_area():
    tracks = tracks_of(fixes_of("{a}", range(4), [0, 0, 0, 900.0], [0, 0, 0, 2000.0]))
    density = spaceuse.kernel_density(tracks, bandwidth=100, cell=20)["{a}"]
    figure = figures.density(density)
    image, outer, _ = figure
    assert image[0, 0] <= 1 < image[900, 2000] < image[900, 0] == 100
    assert outer.label == f"95%: {density.area() / 1e6:.3g} km²"
    assert hv.render(figure).title.text == "(a): kernel density"


def test_a_range_in_thousands_of_equal_specks_is_drawn_in_bounded_size():
    specks = hourly(500.0 * np.mgrid[:50, :50].reshape(2, 1, -1))
    _, outer, _ = figures.density(spaceuse.kernel_density(specks, bandwidth=20, cell=20)[0])
    assert 1000 < len(outer) < 5000


def test_a_pairs_value_is_drawn_in_its_own_row_and_column():
    values = spaceuse.time_within(HERD, 100)
    (image,) = figures.pairs(values)
    assert image[2, 0] == image[0, 2] == pytest.approx(values[0, 2]) and np.isnan(image[1, 1])
    table = spaceuse.overlap(spaceuse.kernel_density(HERD), "hr")
    assert figures.overlap(table).get(0)[2, 0] == pytest.approx(table.loc[0, 2])


def test_the_other_figures_draw_even_when_there_is_nothing_to_show():
    apart = tracks_of(fixes_of("a", [0, 1], 0.0, 0.0), fixes_of("b", [5, 6], 900.0, 0.0))
    drawn = list(figures.against_truth(spaceuse.against_truth(HERD)))
    for tracks in HERD, apart:
        drawn += [
            figures.ranges(spaceuse.convex_polygons(tracks, [0.5, 0.95])),
            figures.ranges(spaceuse.kernel_density(tracks, by="month")),
            figures.meeting_area(tracks, (0, 0, 200)),
            figures.over_time(spaceuse.meeting_in_area(tracks, (0, 0, 200))),
            figures.contacts(spaceuse.contacts(tracks, 50)),
            figures.shift_test(spaceuse.shift_test(tracks, 50)),
        ]
    assert all(hv.render(figure).renderers for figure in drawn)
    with pytest.raises(wb.WorkbenchError, match="one density"):
        figures.density(spaceuse.kernel_density(HERD))


def reported(topic, tracks):
    parts = TOPICS[topic].all_parts([Subject.of(tracks)])
    return Block("").fill(part for part in parts if not isinstance(part, Heading))


def test_the_report_has_every_animal_and_pair():
    ranges, met = reported("Home ranges", HERD), reported("Encounters", HERD)
    assert (len(ranges.figures), len(met.figures)) == (7, 5)
    assert len(ranges.tables[0].values) == len(met.tables[0].values) == 3
    assert "3 of 3" in met.notes[1]


def test_the_report_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr(space_use, "MAX_FIXES", 300)
    assert reported("Home ranges", HERD).notes[1].startswith("This is of 1 of 3 animals, up to 2020-01-07.")
    lone = tracks_of(fixes_of("a", [0, 1], 0.0, 0.0))
    assert len(reported("Home ranges", lone).figures) == 4
    assert reported("Encounters", lone).notes[1:] == ["There is one animal, so there are no encounters."]


def test_each_of_many_outlines_is_named_and_has_its_own_colour():
    herd = hourly(residents(12, 60))
    for figure in figures.ranges(spaceuse.kernel_density(herd)), wb.plots.tracks(herd):
        drawn = hv.render(figure)
        (lines,), (entry,) = drawn.renderers, drawn.legend.items
        assert list(lines.data_source.data[entry.label.field]) == [str(animal) for animal in range(12)]
        assert len(set(lines.glyph.line_color.transform.palette[:12])) == 12
        assert [tool.tooltips for tool in drawn.select(HoverTool)] == [[("animal", "@{animal}")]]
