"""Synthetic animals whose movement at the large scale is known."""

import itertools

import numpy as np
from scipy.signal import lfilter

from support.ranging import fixes_of, tracks_of

RIGHT = {
    "resident": "home-ranging",
    "resident with a trip": "home-ranging",
    "resident with a den": "home-ranging",
    "disperser": "range shift",
    "migrant": "range shift",
    "migrant for five years": "range shift",
    "diffusive": "diffusive",
    "advective": "advective",
}


def _noise(rng, count, sd):
    return rng.normal(0, sd, (count, 2)) @ [1, 1j]


def _centres(kind, count, rng):
    """Where the animal is based at each of so many times, in units of its range's standard deviation."""
    if kind == "diffusive":
        return _noise(rng, count, 1).cumsum()
    if kind == "advective":
        return (_noise(rng, count, 1) + rng.uniform(0.8, 2)).cumsum()
    share, far = np.arange(count) / count, rng.uniform(8, 40) * np.exp(2j * np.pi * rng.random())
    if kind == "disperser":
        return far * (share > rng.uniform(0.04, 0.9))
    if kind == "migrant":
        leaves = rng.uniform(0.1, 0.4)
        return far * ((share > leaves) & (share < leaves + rng.uniform(0.2, 0.5)))
    if kind == "migrant for five years":
        return far * ((5 * share + rng.random()) % 1 < rng.uniform(0.3, 0.5))
    if kind == "resident with a trip":
        return far * (np.abs(share - rng.uniform(0.1, 0.9)) < 0.012)
    return np.zeros(count)


def _by_patches(kind, rng):
    """It searches 30 to 80 patches, and travels straight between them."""
    count = rng.integers(30, 81)
    patches = 1200 * (_centres(kind, count, rng) + _noise(rng, count, kind not in ("diffusive", "advective")))
    parts = [patches[0] + _noise(rng, 20, 25)]
    for here, there in itertools.pairwise(patches):
        journey = np.linspace(here, there, 2 + min(int(abs(there - here) / 250), 20))[1:-1]
        parts += [journey + _noise(rng, len(journey), 25), there + _noise(rng, rng.integers(15, 40), 25)]
    return np.concatenate(parts)


def _without_patches(kind, rng):
    """It is drawn towards its base, and crosses its range in 6 to 48 of its 2,000 fixes."""
    memory = np.exp(-1 / rng.uniform(6, 48))
    pulls = (1 - memory) * _centres(kind, 2000, rng) + _noise(rng, 2000, np.sqrt(1 - memory**2))
    return 1200 * lfilter([1], [1, -memory], pulls)


def lifestyle(kind, animals, seed, patches=True):
    rng = np.random.default_rng(seed)
    walks = [(_by_patches if patches else _without_patches)(kind, rng) for _ in range(animals)]
    if "den" in kind.split():
        walks = [np.append(walk, walk[-1] + _noise(rng, int(len(walk) * rng.uniform(0.5, 3)), 10)) for walk in walks]
    fixes = []
    for name, walk in enumerate(walks):
        hours = round(5 * 8760 / len(walk)) if "years" in kind else 1
        fixes.append(fixes_of(name, hours * np.arange(len(walk)), walk.real, walk.imag))
    return tracks_of(*fixes)
