"""How long an elk feeds (eq. 1), how fast (Appendix 1), and how much its gut holds (eq. 3).

Lanes are the three classes of grass. `broadcast_sum` is the paper's Σ over classes, with its total in every lane.
"""

import math

from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, broadcast_sum, load, minimum, sqrt, total, where
from workbench.engine.state import Constants, Elk

TRACE = 1e-25  # added to a divisor, so that 0/0 is 0 for a class with no plants
ROUNDING = 1e-6  # the share by which single precision can put a full gut over its limit


@kernel
def foraging_time_eq1(output: float, delta: float, p: Constants) -> float:
    """Return the length of a foraging bout in hours."""
    return min(output * delta + p.min_bout, p.max_bout)


@kernel
def voluntary_intake_eq3(fibre: float, body_intake: float, p: Constants) -> float:
    """Return the most that an elk can eat, in grams a day. The printed equation gives kilograms."""
    return 1000 * (p.intake_base - p.intake_per_fibre * fibre + body_intake)


@kernel
def body_intake_eq3(mass: float, p: Constants) -> float:
    """Return the term of eq. 3 that depends on body mass, which changes only overnight."""
    return p.intake_per_mass * mass**p.intake_exponent


@kernel
def accepted_plants(grass: Lanes, acceptance: Lanes, p: Constants) -> Lanes:
    """Return √D γ, the number of plants of each class that are met and accepted in a metre's walk."""
    return sqrt(grass / load(p.plant_size)) * acceptance


@kernel
def encounter_rate_a1(accepted: Lanes, p: Constants) -> Lanes:
    """Return the number of acceptable plants that are met in a minute."""
    return p.search_speed * broadcast_sum(accepted)


@kernel
def handling_limited_a2(encounter_rate: Lanes, p: Constants) -> int:
    """Return a bit for each class whose plants take longer to chew than the next takes to find."""
    return encounter_rate >= p.chewing_rate / load(p.plant_size)


@kernel
def handling_share_a3(large: Lanes, accepted: Lanes) -> Lanes:
    """Return α, the share of the accepted plants whose intake is limited by handling."""
    return broadcast_sum(large) / broadcast_sum(accepted + TRACE)


@kernel
def handling_limited_intake_a5(large: Lanes, p: Constants) -> Lanes:
    """Return the intake in grams a minute where handling limits it (process 3)."""
    plants, grams = broadcast_sum(large), broadcast_sum(large * load(p.plant_size))
    return p.chewing_rate * grams / (p.chewing_rate * p.cropping_time * plants + (grams + TRACE))


@kernel
def encounter_limited_intake_a7(small: Lanes, encounter_rate: Lanes, p: Constants) -> Lanes:
    """Return the intake in grams a minute where finding plants limits it (process 2)."""
    plants, grams = broadcast_sum(small), broadcast_sum(small * load(p.plant_size))
    return grams / (plants + TRACE) * (encounter_rate / (p.cropping_time * encounter_rate + 1.0))


@kernel
def intake_rate(accepted: Lanes, p: Constants) -> Lanes:
    """Return the intake in grams a minute, from both processes together."""
    encounter_rate = encounter_rate_a1(accepted, p)
    handled = handling_limited_a2(encounter_rate, p)
    large, small = where(handled, accepted, 0.0), where(~handled, accepted, 0.0)
    α = handling_share_a3(large, accepted)
    return α * handling_limited_intake_a5(large, p) + (1.0 - α) * encounter_limited_intake_a7(small, encounter_rate, p)


@kernel
def metabolisable_energy(p: Constants) -> Lanes:
    """Return the kJ that the body can use in a gram of each class."""
    return load(p.digestibility) * (0.01 * p.gross_energy * p.metabolisable)


@kernel
def gut_room(elk: Elk) -> float:
    """Return the grams that still fit in the gut, at the fibre that it holds now."""
    return elk.gut_capacity - elk.gut


@kernel
def gut_room_eq3(elk: Elk, diet: Lanes, p: Constants) -> float:
    """Return the grams of a diet, given as each class's share, that fill the gut to the limit that its new fibre sets.

    With G grams in the gut at first and T at the end, the fibre is the diet's, less (diet's − gut's) × G / T.
    Eq. 3 then reads T = limit + credit / T, whose larger root is where eating stops.
    """
    fibre = total(diet * load(p.fibre))
    limit = voluntary_intake_eq3(fibre, elk.body_intake, p)
    credit = 1000 * p.intake_per_fibre * elk.gut * (fibre - elk.gut_fibre)
    return 0.5 * (limit + math.sqrt(max(limit * limit + 4 * credit, 0.0))) - elk.gut


@kernel
def fibre_after(elk: Elk, meal: Lanes, p: Constants) -> float:
    """Return the gut's NDF, in %, once it holds this meal too."""
    return (elk.gut_fibre * elk.gut + total(meal * load(p.fibre))) / (elk.gut + total(meal))


@kernel
def within_gut_limit(elk: Elk, meal: Lanes, p: Constants) -> Lanes:
    """Return the part of a meal that eq. 3 allows."""
    grams = total(meal)
    if (elk.gut + grams) * (1 - ROUNDING) > voluntary_intake_eq3(fibre_after(elk, meal, p), elk.body_intake, p):
        diet = meal / (broadcast_sum(meal) + TRACE)
        return diet * gut_room_eq3(elk, diet, p)
    return meal


@kernel
def energy_wanted(elk: Elk) -> float:
    """Return the kJ that would still go to today's costs and potential growth."""
    return elk.spent + elk.growth - elk.eaten


@kernel
def is_hungry(elk: Elk, p: Constants) -> bool:
    """Tell whether an elk has both room for a meal and a use for its energy."""
    return (gut_room(elk) > p.min_meal) & (energy_wanted(elk) > 0)


@kernel
def meal_size(elk: Elk, grass: Lanes, acceptance: Lanes, hours: float, p: Constants) -> Lanes:
    """Return the grams of each class that a hungry elk eats, as time, gut, appetite and the cell's grass allow."""
    accepted = accepted_plants(grass, acceptance, p)
    offered = accepted * load(p.plant_size)
    diet = offered / (broadcast_sum(offered) + TRACE)
    appetite = energy_wanted(elk) / (broadcast_sum(diet * metabolisable_energy(p)) + 1e-9)
    room = gut_room_eq3(elk, diet, p) if p.gut_limit_as_eaten else gut_room(elk)
    grams = minimum(intake_rate(accepted, p) * (60 * hours), minimum(appetite, room))
    meal = minimum(grams * diet, grass * p.cell_size**2)
    # Where a class runs out, the meal can be more fibrous than the diet.
    return within_gut_limit(elk, meal, p) if p.gut_limit_as_eaten else meal


@kernel
def add_to_gut(elk: Elk, meal: Lanes, p: Constants) -> None:
    """Add a meal to an elk's gut, and its energy to the day's intake."""
    elk.gut_fibre = fibre_after(elk, meal, p)
    elk.gut += total(meal)
    elk.gut_capacity = voluntary_intake_eq3(elk.gut_fibre, elk.body_intake, p)
    elk.eaten += total(meal * metabolisable_energy(p))
