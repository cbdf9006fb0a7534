"""Synthetic pairs of animals whose positions are known every minute, and what collars see of them."""

import numpy as np
from scipy.signal import lfilter

from support.ranging import fixes_of, tracks_of

DAYS = 60
KINDS = "independent", "at heel", "loose", "side by side", "half the time", "in short bouts", "resting and running"
# The second collar's first minute, and the minutes between its fixes. The first is fixed every two hours from 0.
SCHEDULES = {"simultaneous": (0, 120), "5 min apart": (5, 120), "alternating": (60, 120), "every 45 min": (10, 45)}


def _wander(rng, sd, minutes):
    """About the origin, with this standard deviation on each axis, forgetting its place in so many minutes."""
    memory = np.exp(-1 / minutes)
    pushes = rng.normal(0, sd * np.sqrt(1 - memory**2), (DAYS * 1440 + 10_000, 2)) @ [1, 1j]
    return lfilter([1], [1, -memory], pushes)[10_000:]


def true_pair(kind, rng):
    """Each one's positions, as complex metres."""
    leader, minute = _wander(rng, 600, 1440), np.arange(DAYS * 1440)
    if kind == "independent":
        return leader, _wander(rng, 600, 1440)
    if kind == "loose":
        return leader, leader + _wander(rng, 70, 240)
    if kind == "side by side":
        return leader, leader + 200 + _wander(rng, 15, 30)
    if kind == "resting and running":
        pace = rng.choice([0.05, 1, 4], DAYS * 8, p=[0.4, 0.5, 0.1]).repeat(180)
        leader = lfilter([1], [1, -np.exp(-1 / 1440)], pace * _wander(rng, 3, 30))
    follower = leader + _wander(rng, 15, 30)
    if kind in ("half the time", "in short bouts"):
        cycle = 10 * 1440 if kind == "half the time" else 1440
        away = np.clip(np.sin(2 * np.pi * minute / cycle) * cycle / 750, 0, 1)  # parting takes two hours
        follower += away * (_wander(rng, 600, 1440) - leader)
    return leader, follower


def collared(pair, schedule, rng, gps_error=0):
    """A twentieth of the fixes are missed."""
    fixes = []
    for name, places, (first, every) in zip("ab", pair, ((0, 120), SCHEDULES[schedule]), strict=True):
        minutes = np.arange(first, len(places), every)
        minutes = minutes[rng.random(len(minutes)) > 0.05]
        seen = places[minutes] + rng.normal(0, gps_error, (len(minutes), 2)) @ [1, 1j]
        fixes.append(fixes_of(name, minutes / 60, seen.real, seen.imag))
    return tracks_of(*fixes)
