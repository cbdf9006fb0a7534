"""The walks' and searches' figures in docs/performance.md. On an idle machine:

uv run python -m tests.benchmarks.walks
"""

import time

import numpy as np

from workbench import walks

WALKERS, STEPS = 1000, 10_000
SHAPE = WALKERS, STEPS
rng = np.random.default_rng(1)


def cpu_seconds(job, repeats=3):
    times = []
    for _ in range(repeats):
        began = time.process_time()
        job()
        times.append(time.process_time() - began)
    return min(times)


def positions(lengths, headings):
    return (lengths * np.cos(headings)).cumsum(axis=1), (lengths * np.sin(headings)).cumsum(axis=1)


def any_heading():
    return rng.uniform(-np.pi, np.pi, SHAPE)


def steered(to_goal):
    """Each step depends on the last, so NumPy can only take all the walkers at once."""
    turns, places = np.exp(1j * rng.normal(0, 0.5, (STEPS, WALKERS))), np.zeros((STEPS + 1, WALKERS), complex)
    heading = np.ones(WALKERS, complex)
    for step in range(STEPS):
        heading = np.sign(0.9 * heading + 0.1 * to_goal(places[step])) * turns[step]
        places[step + 1] = places[step] + 10 * heading
    return places


def correlated_in_numpy(shape=SHAPE):
    return positions(10, rng.normal(0, 0.67, shape).cumsum(axis=1))


IN_NUMPY = {
    "brownian": lambda: positions(10, any_heading()),
    "correlated": correlated_in_numpy,
    "biased": lambda: positions(10, rng.normal(0, 1.55, SHAPE)),
    "biased_correlated": lambda: steered(lambda places: 1),
    "search_loops": lambda: steered(lambda places: -np.sign(places)),
    "single_process": lambda: steered(lambda places: np.sign(1000 - places)),
    "levy": lambda: positions(10 / (1 - rng.random(SHAPE)), any_heading()),
    "truncated_levy": lambda: positions(10 / (1 - 0.99 * rng.random(SHAPE)), any_heading()),
    "composite": lambda: positions(rng.exponential(np.where(rng.random(SHAPE) < 0.1, 150, 10)), any_heading()),
}


def race(name, ours, theirs):
    ours, theirs = cpu_seconds(ours), cpu_seconds(theirs)
    print(f"{name}: {ours:.3f} s, NumPy {theirs:.3f} s: {theirs / ours:.1f} times as fast")


def ten_million_steps():
    print("10 million steps, as Tracks and as bare positions")
    for name, theirs in IN_NUMPY.items():
        race(name, lambda name=name: walks.WALKS[name](*SHAPE), theirs)
    for shape in (1, 10**7), (10**6, 10):
        race(f"correlated, {shape}", lambda s=shape: walks.correlated(*s), lambda s=shape: correlated_in_numpy(s))
    race("two_scale, against NumPy's plain correlated walk", lambda: walks.two_scale(*SHAPE), correlated_in_numpy)


def cost_of_a_move():
    for field in walks.uniform_prey, walks.patchy_prey:
        costs = {}
        for items in 10**3, 10**4, 10**5, 10**6:
            prey = field(items, seed=1)
            moves = walks.search(prey, seed=1).replicates["moves"].sum()
            costs[items] = cpu_seconds(lambda prey=prey: walks.search(prey, seed=1)) / moves
        each = ", ".join(f"{1e9 * cost:.0f} ns among {items:,}" for items, cost in costs.items())
        print(f"a move, {prey.name}: {each}: {costs[10**6] / costs[10**3]:.2f} times the first")
        print(f"  placing and indexing a million: {cpu_seconds(lambda field=field: field(10**6)):.2f} s")


def a_lesson():
    for detection in 1, 0.1:
        taken = cpu_seconds(lambda detection=detection: walks.search(detection=detection, seed=1))
        print(f"four searchers, 200 × 10,000 s, detection {detection}: {taken:.2f} s, {taken / 2:.0%} of 2 s")


if __name__ == "__main__":
    ten_million_steps()
    cost_of_a_move()
    a_lesson()
