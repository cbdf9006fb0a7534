"""The format of a saved scenario, and what an earlier one meant by the values that it leaves out."""

from typing import Any

FORMAT = 2

# The parameters that format 1 lacks, at the values that give its results.
ADDED_IN_FORMAT_2: dict[str, Any] = {
    "season.hemisphere": "north",
    "season.solar_start_hour": 7.0,
    "grass.first_growing_day": 1,
    "grass.last_growing_day": 365,
    "feeding.gut_limit": "before_bout",
    "feeding.min_meal": 0.0,
    "networks.date_sense": "share_of_season",
}
FORMAT_1_DEFAULTS: dict[str, Any] = ADDED_IN_FORMAT_2 | {
    "season.start_hour": 7.0,
    "grass.maturing": 0.25,
    "networks.food_scale": 3.0,
}
