"""Appetite and growth (eqs. 4 and 5), the energy balance (eq. 6), and fitness."""

import math

import numpy as np

from workbench.engine.feeding import body_intake_eq3, voluntary_intake_eq3
from workbench.engine.jit import kernel
from workbench.engine.state import ALIVE, STARVED, Constants, Elk


@kernel
def appetite_eq4(day_of_year: int, p: Constants) -> float:
    """Return the seasonal multiplier of appetite, which the paper calls CYCL."""
    return p.appetite_mean + p.appetite_swing * math.cos(p.appetite_frequency * (day_of_year - p.appetite_peak) / 365)


@kernel
def potential_growth_eq5(appetite: float, mass: float, p: Constants) -> float:
    """Return the potential growth in kg a day, which the paper calls PG."""
    if p.tapering_growth:
        growth = appetite * (p.growth_base - p.growth_per_mass * mass)
    else:
        growth = appetite * p.growth_base + p.growth_per_mass * mass
    return max(0.0, min(growth, p.max_mass - mass))


@kernel
def tissue_per_kj(p: Constants) -> tuple[float, float]:
    """Return the kg of fat and of protein in which one kJ is stored."""
    return p.fat_share / p.fat_energy, (1 - p.fat_share) / p.protein_energy


@kernel
def maintenance_cost(mass: float, p: Constants) -> float:
    """Return the cost of maintenance in kJ a day, for a body mass in kg."""
    return p.maintenance * mass**p.maintenance_exponent


@kernel
def walking_cost(mass: float, p: Constants) -> float:
    """Return the cost of walking on level ground in kJ a km, for a body mass in kg."""
    return p.locomotion * mass**p.locomotion_exponent


@kernel
def step_cost(elk: Elk, metres: float, rise: float, p: Constants) -> float:
    """Return the cost of a step in kJ. It is never negative, so no descent feeds an elk."""
    climbing = p.uphill_cost * max(rise, 0.0) + p.downhill_saving * min(rise, 0.0)
    return max(0.0, 0.001 * (elk.walking_cost * metres + (elk.lean + elk.fat) * climbing))


@kernel
def start_day(elk: Elk, appetite: float, p: Constants) -> None:
    """Empty an elk's gut, reset its clock, and work out the day's needs from its mass that morning."""
    mass = elk.lean + elk.fat
    fat, protein = tissue_per_kj(p)
    elk.clock = elk.gut = elk.eaten = 0.0
    elk.fatness = elk.fat / (mass * p.fat_scale)
    elk.body_intake = body_intake_eq3(mass, p)
    elk.gut_fibre = p.empty_gut_fibre
    elk.gut_capacity = voluntary_intake_eq3(elk.gut_fibre, elk.body_intake, p)
    elk.walking_cost = walking_cost(mass, p)
    elk.spent = maintenance_cost(mass, p)
    elk.growth = potential_growth_eq5(appetite, mass, p) / (fat + protein)


@kernel
def energy_balance_eq6(elk: Elk, p: Constants) -> None:
    """Store the day's surplus, or draw its shortfall, as fat and protein."""
    balance = elk.eaten - elk.spent
    fat, protein = tissue_per_kj(p)
    elk.fat += balance * fat
    elk.lean += balance * protein
    if elk.fat <= 0:
        elk.fate = STARVED


def survival(elk: np.ndarray, hazard: float) -> np.ndarray:
    """Return each elk's chance of having escaped predators."""
    return np.exp(-hazard * elk["exposure"])


def fitness(elk: np.ndarray, hazard: float) -> np.ndarray:
    """Return each elk's fat in kg times its survival, or 0 if it starved or left the map."""
    return np.where(elk["fate"] == ALIVE, elk["fat"] * survival(elk, hazard), 0.0)
