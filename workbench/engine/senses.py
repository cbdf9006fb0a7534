"""What each network perceives (Fig. 1)."""

import numpy as np

from workbench.engine.blocks import block_means
from workbench.engine.feeding import TRACE
from workbench.engine.grass import standing_grass
from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, broadcast_sum, lane, lanes, store, total
from workbench.engine.state import BLOCKS, COLUMN_STEP, DIRECTIONS, MARGIN, ROW_STEP, Constants, Elk, Pasture
from workbench.engine.terrain import cell_at, cell_towards, slopes

CLASSES = ("young", "medium", "mature")
_SLOPES = [f"slope_{direction}" for direction in DIRECTIONS]
SENSES = {
    "switch": ["gut_fill", "fat", "time_of_day", "date", *CLASSES, "risk"],
    "diet": ["gut_fill", "gut_fibre", *(f"{name}_share" for name in CLASSES)],
    "forage": [
        *(f"{quantity}_{direction}" for quantity in ("food", "risk") for direction in (*DIRECTIONS, "here")),
        *_SLOPES,
        "gut_fill",
    ],
    "explore": [
        *(f"{name}_{direction}_{side}" for side in BLOCKS for direction in DIRECTIONS for name in (*CLASSES, "risk")),
        *_SLOPES,
        *("fat", "date", "x", "y"),
    ],
}


@kernel
def gut_fill(elk: Elk) -> float:
    """Return the gut's contents as a share of its capacity."""
    return elk.gut / elk.gut_capacity if elk.gut_capacity > 0 else 1.0


@kernel
def day_of_year(day: int, p: Constants) -> int:
    """Return the paper's Julian date, from 1 to 365, so many days after the release."""
    return (p.first_day + day - 1) % 365 + 1


@kernel
def sensed_date(day: int, p: Constants) -> float:
    """Return the date as the networks sense it: from 0 to 1, through the year or through the season."""
    return day_of_year(day, p) / 365 if p.senses_day_of_year else day / p.days


@kernel
def as_food(grass: Lanes, p: Constants) -> Lanes:
    """Scale grass in g/m² to the unit in which the networks sense it."""
    return grass * p.per_food_scale


@kernel
def apply_blindfold(senses: np.ndarray, elk: Elk, held: np.ndarray) -> None:
    """Replace a blindfolded elk's inputs by their held values, except where those are NaN."""
    if elk.blindfolded:
        for index in range(senses.size):
            if not np.isnan(held[index]):
                senses[index] = held[index]


@kernel
def sense_for_switch(senses: np.ndarray, pasture: Pasture, elk: Elk, grass: Lanes, p: Constants) -> None:
    """Fill in the inputs of the switch network, in the order of `SENSES["switch"]`."""
    store(senses, lanes((gut_fill(elk), elk.fatness, elk.clock / p.active_hours, pasture.today.date)))
    store(senses[4:], as_food(grass, p))
    senses[7] = pasture.ground[cell_at(elk.row, elk.column, p)].risk


@kernel
def sense_for_diet(senses: np.ndarray, elk: Elk, grass: Lanes) -> None:
    """Fill in the inputs of the diet network, in the order of `SENSES["diet"]`."""
    senses[0] = gut_fill(elk)
    senses[1] = elk.gut_fibre * 0.01
    store(senses[2:], grass / (broadcast_sum(grass) + TRACE))


@kernel
def sense_for_foraging(senses: np.ndarray, pasture: Pasture, elk: Elk, p: Constants) -> None:
    """Fill in the inputs of the foraging-move network, in the order of `SENSES["forage"]`."""
    for place in range(9):
        cell = cell_towards(elk, place, p) if place < 8 else cell_at(elk.row, elk.column, p)
        senses[place] = total(as_food(standing_grass(pasture, cell), p))
        senses[9 + place] = pasture.ground[cell].risk
    store(senses[18:], slopes(pasture.ground, elk, p))
    senses[26] = gut_fill(elk)


@kernel
def sense_place(pasture: Pasture, elk: Elk, scale: int, direction: int, p: Constants) -> Lanes:
    """Return the grass and risk in a neighbouring cell (scale 0), or their means in a block further off."""
    row = elk.row + BLOCKS[scale] * ROW_STEP[direction]
    column = elk.column + BLOCKS[scale] * COLUMN_STEP[direction]
    if scale:
        grass, risk = block_means(pasture, scale, row, column)
    else:
        grass = standing_grass(pasture, cell_at(row, column, p))
        risk = pasture.ground[cell_at(row, column, p)].risk
    food = as_food(grass, p)
    return lanes((lane(food, 0), lane(food, 1), lane(food, 2), risk))


@kernel
def sense_all_round(senses: np.ndarray, pasture: Pasture, elk: Elk, scale: int, p: Constants) -> None:
    """Fill in the grass and risk in all eight directions, at one scale of perception."""

    def place(direction: int) -> Lanes:
        return sense_place(pasture, elk, scale, direction, p)

    # Written out, and all read before any is stored, so that the eight share their arithmetic.
    for direction, seen in enumerate((place(0), place(1), place(2), place(3), place(4), place(5), place(6), place(7))):
        store(senses[32 * scale + 4 * direction :], seen)


@kernel
def sense_for_exploring(senses: np.ndarray, pasture: Pasture, elk: Elk, p: Constants) -> None:
    """Fill in the inputs of the exploratory-move network, in the order of `SENSES["explore"]`."""
    sense_all_round(senses, pasture, elk, 0, p)
    sense_all_round(senses, pasture, elk, 1, p)
    sense_all_round(senses, pasture, elk, 2, p)
    store(senses[96:], slopes(pasture.ground, elk, p))
    east = (elk.column - MARGIN + 0.5) / p.columns
    north = 1 - (elk.row - MARGIN + 0.5) / p.rows
    store(senses[104:], lanes((elk.fatness, pasture.today.date, east, north)))
