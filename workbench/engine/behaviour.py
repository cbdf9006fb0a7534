"""An elk's decisions (Fig. 1), and the days that they fill."""

import numpy as np

from workbench.engine.blocks import update_blocks_in_sight
from workbench.engine.body import appetite_eq4, energy_balance_eq6, start_day, step_cost
from workbench.engine.feeding import add_to_gut, foraging_time_eq1, is_hungry, meal_size
from workbench.engine.grass import graze, set_day, standing_grass
from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, lane, lanes, prefetch, store, total
from workbench.engine.networks import best_outputs, choose_behaviour, choose_direction, forward_pass, output_sigmoid
from workbench.engine.scheduler import anyone_due, next_elk, schedule
from workbench.engine.senses import (
    apply_blindfold,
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
    Activations,
    Constants,
    Elk,
    Genome,
    Herd,
    Log,
    Pasture,
    Records,
)
from workbench.engine.terrain import cell_at, cell_towards

STAY = -1
NO_MEAL = (0.0, 0.0, 0.0)
DISTANCE = np.array([*STEP_LENGTH, 1.0])  # an elk walled in spends one straight step's time on trying


@kernel
def eat(
    pasture: Pasture, elk: Elk, genome: Genome, activations: Activations, grass: Lanes, hours: float, p: Constants
) -> Lanes:
    """Let an elk eat from its cell, and return the meal in grams by class.

    The diet network chooses among the classes. The meal leaves the cell as the bout starts.
    """
    if not (is_hungry(elk, p) or elk.watched):
        return lanes(NO_MEAL)
    sense_for_diet(activations.diet_senses, elk, grass)
    sums = forward_pass(activations.diet_senses, genome.diet_hidden, genome.diet_output)
    store(activations.diet_sums, sums)
    meal = meal_size(elk, grass, output_sigmoid(sums), hours, p) if is_hungry(elk, p) else lanes(NO_MEAL)
    if total(meal) > p.min_meal:
        add_to_gut(elk, meal, p)
        graze(pasture, elk, meal * (1 / p.cell_size**2), p)
        return meal
    return lanes(NO_MEAL)


@kernel
def best_foraging_moves(pasture: Pasture, elk: Elk, genome: Genome, herd: Herd, p: Constants) -> int:
    """Run the foraging-move network, and return a bit for each of its best open directions."""
    activations = herd.activations
    sense_for_foraging(activations.forage_senses, pasture, elk, p)
    apply_blindfold(activations.forage_senses, elk, herd.blindfold.forage_senses)
    sums = forward_pass(activations.forage_senses, genome.forage_hidden, genome.forage_output)
    store(activations.move_sums, sums)
    return best_outputs(sums, pasture.ground[cell_at(elk.row, elk.column, p)].open, p)


@kernel
def best_exploring_moves(
    pasture: Pasture, elk: Elk, genome: Genome, herd: Herd, decision_cache: Records, p: Constants
) -> int:
    """Run the exploratory-move network, and return a bit for each of its best open directions.

    Elk often pace. Back in a cell on the same day, with no new bite in sight, an elk reuses its cached decision.
    """
    cell = cell_at(elk.row, elk.column, p)
    bites = update_blocks_in_sight(pasture, elk, p)
    activations = herd.activations
    cached = decision_cache[elk.row & 7, elk.column & 7]
    is_stale = (cached.cell != np.int64(cell)) | (cached.stamp != pasture.today.stamp) | (cached.bites != bites)
    if elk.watched | is_stale:
        sense_for_exploring(activations.explore_senses, pasture, elk, p)
        apply_blindfold(activations.explore_senses, elk, herd.blindfold.explore_senses)
        sums = forward_pass(activations.explore_senses, genome.explore_hidden, genome.explore_output)
        store(activations.move_sums, sums)
        cached.cell = cell
        cached.stamp = pasture.today.stamp
        cached.bites = bites
        cached.best = best_outputs(sums, pasture.ground[cell].open, p)
    return cached.best


@kernel
def step(ground: Records, elk: Elk, direction: int, p: Constants) -> None:
    """Move an elk to a neighbouring cell, charge it the energy, and mark it as lost if it leaves the map."""
    here = ground[cell_at(elk.row, elk.column, p)]
    elk.row += ROW_STEP[direction]
    elk.column += COLUMN_STEP[direction]
    there = ground[cell_at(elk.row, elk.column, p)]
    elk.spent += step_cost(elk, DISTANCE[direction] * p.cell_size, there.elevation - here.elevation, p)
    if not there.on_map:
        elk.fate = LEFT_MAP


@kernel
def prefetch_neighbours(pasture: Pasture, elk: Elk, p: Constants) -> None:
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
    direction: int,
    p: Constants,
) -> None:
    """Record one bout of a watched elk, if the log has room."""
    elk, today = herd.elk[index], pasture.today
    if today.bouts < log.bouts.size:
        bout = log.bouts[today.bouts]
        bout.elk = index
        bout.day = today.day
        bout.cell = cell_at(elk.row, elk.column, p)
        bout.behaviour = IDLE if behaviour == FORAGE and total(meal) == 0 else behaviour
        bout.direction = direction
        bout.start = elk.clock
        bout.hours = hours
        bout.gut = elk.gut
        bout.fat = elk.fat
        store(bout.meal, meal)
    if today.bouts < log.activations.size:
        log.activations[today.bouts] = herd.activations
    today.bouts += 1


@kernel
def decide(pasture: Pasture, herd: Herd, index: int, log: Log, p: Constants) -> None:
    """Simulate one bout, in which an elk forages or explores in its cell and then steps to a neighbour."""
    elk = herd.elk[index]
    genome = herd.genomes[index]
    activations = herd.activations
    cell = cell_at(elk.row, elk.column, p)
    hours_left = p.active_hours - elk.clock
    grass = standing_grass(pasture, cell)
    sense_for_switch(activations.switch_senses, pasture, elk, grass, p)
    apply_blindfold(activations.switch_senses, elk, herd.blindfold.switch_senses)
    sums = forward_pass(activations.switch_senses, genome.switch_hidden, genome.switch_output)
    store(activations.switch_sums, sums)
    behaviour = choose_behaviour(sums, elk, p)

    if behaviour == FORAGE:
        hours = min(foraging_time_eq1(lane(output_sigmoid(sums), 2), genome.delta, p), hours_left)
        meal = eat(pasture, elk, genome, activations, grass, hours, p)
        moves = best_foraging_moves(pasture, elk, genome, herd, p)
        direction = choose_direction(moves, elk) if moves else STAY
    else:
        meal = lanes(NO_MEAL)
        moves = best_exploring_moves(pasture, elk, genome, herd, herd.decision_cache[index], p)
        direction = choose_direction(moves, elk) if moves else STAY
        hours = min(DISTANCE[direction] * (p.cell_size / (1000 * p.exploring_speed)), hours_left)
        elk.explorations += 1

    if elk.watched:
        log_bout(log, pasture, herd, index, behaviour, hours, meal, direction, p)
    elk.decisions += 1
    elk.exposure += pasture.ground[cell].risk * hours
    # Rounding must not leave a sliver of the day, with one more decision in it.
    elk.clock = elk.clock + hours if hours < hours_left - 1e-9 else p.active_hours
    if direction != STAY:
        step(pasture.ground, elk, direction, p)
    if behaviour == FORAGE:
        prefetch_neighbours(pasture, elk, p)


@kernel
def live_day(pasture: Pasture, herd: Herd, log: Log, p: Constants) -> int:
    """Let all elk act in clock order until their active hours are spent, and return the number of decisions."""
    day = pasture.today.day
    decisions = 0
    pasture.today.date = sensed_date(day, p)
    appetite = appetite_eq4(day_of_year(day + p.appetite_shift, p), p)
    for index in range(herd.elk.size):
        if herd.elk[index].fate == ALIVE:
            start_day(herd.elk[index], appetite, p)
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
            log.morning_cells[day + 1, index] = cell_at(elk.row, elk.column, p)
            log.net_explorations[day + 1, index] = 2 * elk.explorations - elk.decisions
            log.fed[day, index] = elk.gut > 0
    set_day(pasture, day + 1)
    return decisions


def live_days(pasture: Pasture, herd: Herd, log: Log, p: Constants, until: int, budget: int) -> None:
    """Live up to the morning of day `until`, or stop early once `budget` decisions are made."""
    while pasture.today.day < until and budget > 0:
        budget -= live_day(pasture, herd, log, p)
