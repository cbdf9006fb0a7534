"""Walks as a collar sees them, and the verdict on their move lengths."""

import warnings

import numpy as np

from workbench import walks


def by_collar(walk, every, gps_error, seed=0):
    """At 1 m/s, with a fix every so many seconds, and an error of so many metres on each axis."""
    tracks = walk.at_speed(1, every)
    dx, dy = np.random.default_rng(seed).normal(0, gps_error, (2, len(tracks.fixes)))
    return tracks.replace(tracks.fixes.assign(x=tracks.fixes["x"] + dx, y=tracks.fixes["y"] + dy))


def verdict(tracks):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        fits = walks.fit_move_lengths(walks.moves(tracks))
    if fits["weight"].isna().all():
        return "none"
    return "Lévy" if fits.index[0].endswith("levy") else "composite or exponential"
