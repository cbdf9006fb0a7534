"""An elk's decisions (Fig. 1), and the days that they fill."""

import numpy as np

from workbench.engine.blocks import update_blocks_in_sight
from workbench.engine.body import appetite_eq4, energy_balance_eq6, step_cost, wake
from workbench.engine.feeding import foraging_time_eq1, is_hungry, meal_size, swallow
from workbench.engine.grass import graze, set_day, standing_grass
from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, lane, lanes, prefetch, store, total
from workbench.engine.networks import best_outputs, choose, greater_of_two, output_sigmoid, think
from workbench.engine.scheduler import anyone_due, next_elk, schedule
from workbench.engine.senses import (
    cover,
    day_of_year,
    sense_for_diet,
    sense_for_exploring,
    sense_for_foraging,
    sense_for_switch,
    sensed_date,
)
from workbench.engine.state import (
    ALIVE,
    COLUMN_STEP,
    FORAGE,
    IDLE,
    LEFT_MAP,
    REST,
    ROW_STEP,
    STEP_LENGTH,
    Constants,
    Elk,
    Genome,
    Herd,
    Log,
    Mind,
    Pasture,
    Records,
)
from workbench.engine.terrain import cell_at, cell_towards

STAY = -1
NO_MEAL = (0.0, 0.0, 0.0)
DISTANCE = np.array([*STEP_LENGTH, 1.0])  # an elk walled in spends one straight step's time on trying


@kernel
def eat(pasture: Pasture, elk: Elk, genome: Genome, mind: Mind, grass: Lanes, hours: float, p: Constants) -> Lanes:
    """The diet network chooses among the classes. The meal leaves the cell as the bout starts."""
    if not (is_hungry(elk, p) or elk.watched):
        return lanes(NO_MEAL)
    sense_for_diet(mind.diet_senses, elk, grass)
    sums = think(mind.diet_senses, genome.diet_hidden, genome.diet_output)
    store(mind.diet_sums, sums)
    meal = meal_size(elk, grass, output_sigmoid(sums), hours, p) if is_hungry(elk, p) else lanes(NO_MEAL)
    if total(meal) > p.min_meal:
        swallow(elk, meal, p)
        graze(pasture, elk, meal * (1 / p.cell_size**2), p)
        return meal
    return lanes(NO_MEAL)


@kernel
def best_foraging_moves(pasture: Pasture, elk: Elk, genome: Genome, herd: Herd, p: Constants) -> int:
    mind = herd.mind
    sense_for_foraging(mind.forage_senses, pasture, elk, p)
    cover(mind.forage_senses, elk, herd.blindfold.forage_senses)
    sums = think(mind.forage_senses, genome.forage_hidden, genome.forage_output)
    store(mind.move_sums, sums)
    return best_outputs(sums, pasture.ground[cell_at(elk.row, elk.column, p)].open, p)


@kernel
def best_exploring_moves(pasture: Pasture, elk: Elk, genome: Genome, herd: Herd, habits: Records, p: Constants) -> int:
    """Elk often pace. Back in a cell on the same day, with no new bite in sight, the network's answer stands."""
    cell, bites = cell_at(elk.row, elk.column, p), update_blocks_in_sight(pasture, elk, p)
    mind, habit = herd.mind, habits[elk.row & 7, elk.column & 7]
    if elk.watched | (habit.cell != np.int64(cell)) | (habit.stamp != pasture.today.stamp) | (habit.bites != bites):
        sense_for_exploring(mind.explore_senses, pasture, elk, p)
        cover(mind.explore_senses, elk, herd.blindfold.explore_senses)
        sums = think(mind.explore_senses, genome.explore_hidden, genome.explore_output)
        store(mind.move_sums, sums)
        habit.cell, habit.stamp, habit.bites = cell, pasture.today.stamp, bites
        habit.best = best_outputs(sums, pasture.ground[cell].open, p)
    return habit.best


@kernel
def step(ground: Records, elk: Elk, way: int, p: Constants) -> None:
    here = ground[cell_at(elk.row, elk.column, p)]
    elk.row += ROW_STEP[way]
    elk.column += COLUMN_STEP[way]
    there = ground[cell_at(elk.row, elk.column, p)]
    elk.spent += step_cost(elk, DISTANCE[way] * p.cell_size, there.elevation - here.elevation, p)
    if not there.on_map:
        elk.fate = LEFT_MAP


@kernel
def look_ahead(pasture: Pasture, elk: Elk, p: Constants) -> None:
    """Have the cells around an elk fetched from memory while the others take their turns."""
    for corner in 1, 3, 5, 7, 0, 4:
        cell = cell_towards(elk, corner, p)
        prefetch(pasture.ground[cell])
        prefetch(pasture.grazing[cell])


@kernel
def log_bout(
    log: Log,
    pasture: Pasture,
    herd: Herd,
    index: int,
    behaviour: int,
    hours: float,
    meal: Lanes,
    way: int,
    p: Constants,
) -> None:
    elk, today = herd.elk[index], pasture.today
    if today.bouts < log.bouts.size:
        bout = log.bouts[today.bouts]
        bout.elk, bout.day, bout.cell = index, today.day, cell_at(elk.row, elk.column, p)
        bout.behaviour = IDLE if behaviour == FORAGE and total(meal) == 0 else behaviour
        bout.direction, bout.start, bout.hours = way, elk.clock, hours
        bout.gut, bout.fat = elk.gut, elk.fat
        store(bout.meal, meal)
    if today.bouts < log.minds.size:
        log.minds[today.bouts] = herd.mind
    today.bouts += 1


@kernel
def decide(pasture: Pasture, herd: Herd, index: int, log: Log, p: Constants) -> None:
    """One bout: forage or explore in the present cell, then step to a neighbour."""
    elk, genome, mind = herd.elk[index], herd.genomes[index], herd.mind
    cell, hours_left = cell_at(elk.row, elk.column, p), p.active_hours - elk.clock
    grass = standing_grass(pasture, cell)
    sense_for_switch(mind.switch_senses, pasture, elk, grass, p)
    cover(mind.switch_senses, elk, herd.blindfold.switch_senses)
    sums = think(mind.switch_senses, genome.switch_hidden, genome.switch_output)
    store(mind.switch_sums, sums)
    behaviour = greater_of_two(sums, elk, p)

    if behaviour == FORAGE:
        hours = min(foraging_time_eq1(lane(output_sigmoid(sums), 2), genome.delta, p), hours_left)
        meal = eat(pasture, elk, genome, mind, grass, hours, p)
        moves = best_foraging_moves(pasture, elk, genome, herd, p)
        way = choose(moves, elk) if moves else STAY
    else:
        meal = lanes(NO_MEAL)
        moves = best_exploring_moves(pasture, elk, genome, herd, herd.habits[index], p)
        way = choose(moves, elk) if moves else STAY
        hours = min(DISTANCE[way] * (p.cell_size / (1000 * p.exploring_speed)), hours_left)
        elk.explorations += 1

    if elk.watched:
        log_bout(log, pasture, herd, index, behaviour, hours, meal, way, p)
    elk.decisions += 1
    elk.exposure += pasture.ground[cell].risk * hours
    # Rounding must not leave a sliver of the day, with one more decision in it.
    elk.clock = elk.clock + hours if hours < hours_left - 1e-9 else p.active_hours
    if way != STAY:
        step(pasture.ground, elk, way, p)
    if behaviour == FORAGE:
        look_ahead(pasture, elk, p)


@kernel
def live_day(pasture: Pasture, herd: Herd, log: Log, p: Constants) -> int:
    """All elk act in clock order until their active hours are spent. Returns the number of decisions."""
    day, decisions = pasture.today.day, 0
    pasture.today.date = sensed_date(day, p)
    appetite = appetite_eq4(day_of_year(day + p.appetite_shift, p), p)
    for index in range(herd.elk.size):
        if herd.elk[index].fate == ALIVE:
            wake(herd.elk[index], appetite, p)
            schedule(herd.queue, index, 0.0, True)

    while anyone_due(herd.queue):
        index = next_elk(herd.queue)
        decide(pasture, herd, index, log, p)
        elk = herd.elk[index]
        schedule(herd.queue, index, elk.clock, (elk.clock < p.active_hours) & (elk.fate == ALIVE))
        decisions += 1

    for index in range(herd.elk.size):
        elk = herd.elk[index]
        if elk.fate == ALIVE:
            if elk.watched and elk.clock < 24:
                log_bout(log, pasture, herd, index, REST, 24 - elk.clock, lanes(NO_MEAL), STAY, p)
            energy_balance_eq6(elk, p)
            elk.days += 1
            log.mornings[day + 1, index] = cell_at(elk.row, elk.column, p)
            log.explorers[day + 1, index] = 2 * elk.explorations - elk.decisions
            log.fed[day, index] = elk.gut > 0
    set_day(pasture, day + 1)
    return decisions


def live_days(pasture: Pasture, herd: Herd, log: Log, p: Constants, until: int, budget: int) -> None:
    """Live up to the morning of day `until`, or stop early once `budget` decisions are made."""
    while pasture.today.day < until and budget > 0:
        budget -= live_day(pasture, herd, log, p)
