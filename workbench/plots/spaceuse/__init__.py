"""Draw the home ranges, overlaps and encounters that `wb.spaceuse` estimates."""

from workbench.plots.spaceuse.charts import against_truth, area_curves, areas, over_time, overlap, pairs, shift_test
from workbench.plots.spaceuse.maps import contacts, density, meeting_area, ranges

__all__ = [
    "against_truth",
    "area_curves",
    "areas",
    "contacts",
    "density",
    "meeting_area",
    "over_time",
    "overlap",
    "pairs",
    "ranges",
    "shift_test",
]
