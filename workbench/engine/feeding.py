"""How long an elk feeds (eq. 1), how fast (Appendix 1), and how much its gut holds (eq. 3).

Lanes are the three classes of grass. `across` is the paper's Σ over classes, and leaves its total in every lane.
"""

from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, across, load, minimum, sqrt, total, where
from workbench.engine.state import Constants, Elk

TRACE = 1e-25  # added to a divisor, so that 0/0 is 0 for a class with no plants


@kernel
def foraging_time_eq1(output: float, delta: float, p: Constants) -> float:
    """Hours."""
    return min(output * delta + p.min_bout, p.max_bout)


@kernel
def voluntary_intake_eq3(fibre: float, body_intake: float, p: Constants) -> float:
    """Grams a day. The printed equation gives kilograms."""
    return 1000 * (p.intake_base - p.intake_per_fibre * fibre + body_intake)


@kernel
def body_intake_eq3(mass: float, p: Constants) -> float:
    """The term that depends on body mass, which changes only overnight."""
    return p.intake_per_mass * mass**p.intake_exponent


@kernel
def accepted_plants(grass: Lanes, acceptance: Lanes, p: Constants) -> Lanes:
    """√D γ: plants of each class that are met and accepted in a metre's walk."""
    return sqrt(grass / load(p.plant_size)) * acceptance


@kernel
def encounter_rate_a1(accepted: Lanes, p: Constants) -> Lanes:
    """Plants a minute."""
    return p.search_speed * across(accepted)


@kernel
def handling_limited_a2(encounter_rate: Lanes, p: Constants) -> int:
    """A bit for each class whose plants take longer to chew than the next takes to find."""
    return encounter_rate >= p.chewing_rate / load(p.plant_size)


@kernel
def handling_share_a3(large: Lanes, accepted: Lanes) -> Lanes:
    return across(large) / across(accepted + TRACE)


@kernel
def handling_limited_intake_a5(large: Lanes, p: Constants) -> Lanes:
    """Grams a minute in process 3."""
    plants, grams = across(large), across(large * load(p.plant_size))
    return p.chewing_rate * grams / (p.chewing_rate * p.cropping_time * plants + (grams + TRACE))


@kernel
def encounter_limited_intake_a7(small: Lanes, encounter_rate: Lanes, p: Constants) -> Lanes:
    """Grams a minute in process 2."""
    plants, grams = across(small), across(small * load(p.plant_size))
    return grams / (plants + TRACE) * (encounter_rate / (p.cropping_time * encounter_rate + 1.0))


@kernel
def intake_rate(accepted: Lanes, p: Constants) -> Lanes:
    """Grams a minute, from both processes."""
    encounter_rate = encounter_rate_a1(accepted, p)
    handled = handling_limited_a2(encounter_rate, p)
    large, small = where(handled, accepted, 0.0), where(~handled, accepted, 0.0)
    α = handling_share_a3(large, accepted)
    return α * handling_limited_intake_a5(large, p) + (1.0 - α) * encounter_limited_intake_a7(small, encounter_rate, p)


@kernel
def metabolisable_energy(p: Constants) -> Lanes:
    """kJ in a gram of each class."""
    return load(p.digestibility) * (0.01 * p.gross_energy * p.metabolisable)


@kernel
def gut_room(elk: Elk) -> float:
    """Grams."""
    return elk.gut_capacity - elk.gut


@kernel
def energy_wanted(elk: Elk) -> float:
    """kJ that would still go to today's costs and potential growth."""
    return elk.spent + elk.growth - elk.eaten


@kernel
def is_hungry(elk: Elk) -> bool:
    return (gut_room(elk) > 0) & (energy_wanted(elk) > 0)


@kernel
def meal_size(elk: Elk, grass: Lanes, acceptance: Lanes, hours: float, p: Constants) -> Lanes:
    """Grams of each class that a hungry elk eats, within the limits of time, gut, appetite and the cell's grass."""
    accepted = accepted_plants(grass, acceptance, p)
    offered = accepted * load(p.plant_size)
    diet = offered / (across(offered) + TRACE)
    appetite = energy_wanted(elk) / (across(diet * metabolisable_energy(p)) + 1e-9)
    grams = minimum(intake_rate(accepted, p) * (60 * hours), minimum(appetite, gut_room(elk)))
    return minimum(grams * diet, grass * p.cell_size**2)


@kernel
def swallow(elk: Elk, meal: Lanes, p: Constants) -> None:
    gut = elk.gut + total(meal)
    elk.gut_fibre = (elk.gut_fibre * elk.gut + total(meal * load(p.fibre))) / gut
    elk.gut = gut
    elk.gut_capacity = voluntary_intake_eq3(elk.gut_fibre, elk.body_intake, p)
    elk.eaten += total(meal * metabolisable_energy(p))
