"""What each network perceives (Fig. 1)."""

import numpy as np

from workbench.engine.blocks import block_means
from workbench.engine.feeding import TRACE
from workbench.engine.grass import standing_grass
from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, across, lane, lanes, store, total
from workbench.engine.state import BLOCKS, COLUMN_STEP, DIRECTIONS, MARGIN, ROW_STEP, Constants, Elk, Pasture
from workbench.engine.terrain import cell_at, cell_towards, slopes

CLASSES = ("young", "medium", "mature")
_SLOPES = [f"slope_{way}" for way in DIRECTIONS]
SENSES = {
    "switch": ["gut_fill", "fat", "time_of_day", "date", *CLASSES, "risk"],
    "diet": ["gut_fill", "gut_fibre", *(f"{name}_share" for name in CLASSES)],
    "forage": [*(f"{what}_{way}" for what in ("food", "risk") for way in (*DIRECTIONS, "here")), *_SLOPES, "gut_fill"],
    "explore": [
        *(f"{what}_{way}_{side}" for side in BLOCKS for way in DIRECTIONS for what in (*CLASSES, "risk")),
        *_SLOPES,
        *("fat", "date", "x", "y"),
    ],
}


@kernel
def gut_fill(elk: Elk) -> float:
    return elk.gut / elk.gut_capacity if elk.gut_capacity > 0 else 1.0


@kernel
def day_of_year(day: int, p: Constants) -> int:
    """The paper's Julian date, from 1 to 365, so many days after the release."""
    return (p.first_day + day - 1) % 365 + 1


@kernel
def sensed_date(day: int, p: Constants) -> float:
    """From 0 to 1, through the year or through the season."""
    return day_of_year(day, p) / 365 if p.senses_day_of_year else day / p.days


@kernel
def as_food(grass: Lanes, p: Constants) -> Lanes:
    return grass * p.per_food_scale


@kernel
def cover(senses: np.ndarray, elk: Elk, held: np.ndarray) -> None:
    if elk.blindfolded:
        for index in range(senses.size):
            if not np.isnan(held[index]):
                senses[index] = held[index]


@kernel
def sense_for_switch(senses: np.ndarray, pasture: Pasture, elk: Elk, grass: Lanes, p: Constants) -> None:
    store(senses, lanes((gut_fill(elk), elk.fatness, elk.clock / p.active_hours, pasture.today.date)))
    store(senses[4:], as_food(grass, p))
    senses[7] = pasture.ground[cell_at(elk.row, elk.column, p)].risk


@kernel
def sense_for_diet(senses: np.ndarray, elk: Elk, grass: Lanes) -> None:
    senses[0], senses[1] = gut_fill(elk), elk.gut_fibre * 0.01
    store(senses[2:], grass / (across(grass) + TRACE))


@kernel
def sense_for_foraging(senses: np.ndarray, pasture: Pasture, elk: Elk, p: Constants) -> None:
    for place in range(9):
        cell = cell_towards(elk, place, p) if place < 8 else cell_at(elk.row, elk.column, p)
        senses[place] = total(as_food(standing_grass(pasture, cell), p))
        senses[9 + place] = pasture.ground[cell].risk
    store(senses[18:], slopes(pasture.ground, elk, p))
    senses[26] = gut_fill(elk)


@kernel
def sense_place(pasture: Pasture, elk: Elk, scale: int, way: int, p: Constants) -> Lanes:
    """Grass and risk in a neighbouring cell (scale 0), or their means in a block further off."""
    row, column = elk.row + BLOCKS[scale] * ROW_STEP[way], elk.column + BLOCKS[scale] * COLUMN_STEP[way]
    if scale:
        grass, risk = block_means(pasture, scale, row, column)
    else:
        grass, risk = standing_grass(pasture, cell_at(row, column, p)), pasture.ground[cell_at(row, column, p)].risk
    food = as_food(grass, p)
    return lanes((lane(food, 0), lane(food, 1), lane(food, 2), risk))


@kernel
def sense_all_round(senses: np.ndarray, pasture: Pasture, elk: Elk, scale: int, p: Constants) -> None:
    def place(way: int) -> Lanes:
        return sense_place(pasture, elk, scale, way, p)

    # Written out, and all read before any is stored, so that the eight share their arithmetic.
    for way, seen in enumerate((place(0), place(1), place(2), place(3), place(4), place(5), place(6), place(7))):
        store(senses[32 * scale + 4 * way :], seen)


@kernel
def sense_for_exploring(senses: np.ndarray, pasture: Pasture, elk: Elk, p: Constants) -> None:
    sense_all_round(senses, pasture, elk, 0, p)
    sense_all_round(senses, pasture, elk, 1, p)
    sense_all_round(senses, pasture, elk, 2, p)
    store(senses[96:], slopes(pasture.ground, elk, p))
    east, north = (elk.column - MARGIN + 0.5) / p.columns, 1 - (elk.row - MARGIN + 0.5) / p.rows
    store(senses[104:], lanes((elk.fatness, pasture.today.date, east, north)))
