"""Synthetic populations of daily tracks, and how often intervals from a few of their animals hold the whole's value."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import workbench as wb
from workbench import paths

DAY = 86_400
KINDS = (
    "Brownian",
    "correlated",
    "biased",
    "resident",
    "composite",
    "truncated Lévy",
    "unlike animals",
    "unequal tracks",
    "unlike and unequal",
)


def daily_moves(kind, animals, rng):
    """[animal, day] as complex metres, and NaN after a track ends."""
    shape = animals, 120 if "unequal" in kind else 30
    anywhere = np.exp(2j * np.pi * rng.random(shape))

    def turning(mean_cosine):
        return anywhere[:, :1] * np.exp(1j * (np.sqrt(-2 * np.log(mean_cosine)) * rng.normal(size=shape)).cumsum(1))

    if kind in ("Brownian", "unequal tracks"):
        moves = rng.exponential(100, shape) * anywhere
    elif kind == "correlated":
        moves = rng.gamma(4, 25, shape) * turning(0.8)
    elif kind == "biased":
        moves = rng.gamma(4, 25, shape) * np.exp(1j * rng.normal(0, 1, shape))
    elif kind == "resident":
        moves = np.diff(lfilter([1], [1, -0.7], rng.normal(0, 60, (animals, 61, 2)) @ [1, 1j])[:, 30:])
    elif kind == "composite":
        moves = rng.exponential(np.where(rng.random(shape) < 0.1, 150, 10)) * anywhere
    elif kind == "truncated Lévy":
        moves = 10 / (1 - 0.99 * rng.random(shape)) * anywhere
    else:
        pace = rng.lognormal(0, 0.5, (animals, 1))
        moves = pace * rng.gamma(2, 50, shape) * turning(rng.uniform(0.01, 0.7, (animals, 1)))
    if "unequal" in kind:
        days = np.exp(rng.uniform(np.log(8), np.log(120), (animals, 1)))
        moves[np.arange(shape[1]) >= days] = np.nan
    return moves


def daily_tracks(moves):
    places = np.pad(moves, ((0, 0), (1, 0))).cumsum(axis=1)
    animal, day = np.nonzero(np.isfinite(places))
    time = pd.DatetimeIndex((day * DAY * 10**6).astype("datetime64[us]"), tz="UTC")
    seen = places[animal, day]
    fixes = pd.DataFrame({"id": animal, "time": time, "x": seen.real, "y": seen.imag, "slot": time})
    return wb.Tracks(fixes, interval=DAY)


def _patterns(tracks):
    return paths.pattern_intervals(tracks).to_numpy()


def _msd(tracks):
    return paths.mean_squared_displacement(tracks).loc["all", ["msd", "msd_low", "msd_high"]].to_numpy()[1:]


def _kernels(tracks):
    table = paths.redistribution_kernels(tracks).to_numpy()
    return table[:, :3], table[:, 3:6]


def _quantiles(tracks):
    table = paths.quantiles.quantiles_of(tracks, "value")
    return table.loc["length"].to_numpy(), table.loc["turn"].to_numpy()


def intervals(moves):
    """By quantity: the value, low and high in a row for each day or percentile."""
    tracks = daily_tracks(moves)
    found = {name: row[None] for name, row in zip(paths.daily_patterns.PATTERNS, _patterns(tracks), strict=True)}
    names = "msd", "kernel shape", "kernel scale", "length percentiles", "turn percentiles"
    return found | dict(zip(names, (_msd(tracks), *_kernels(tracks), *_quantiles(tracks)), strict=True))


class Population:
    """So many animals that their values stand for the truth. Samples are drawn with replacement."""

    def __init__(self, moves):
        self.moves = moves
        self.truth = {name: rows[:, 0] for name, rows in intervals(moves).items()}
        self.squares = np.abs(moves.cumsum(axis=1)) ** 2

    def _truth_for(self, sample):
        """Two patterns are of the sample's own last day."""
        last = np.flatnonzero(np.isfinite(sample).mean(axis=0) >= 0.5)[-1]
        squares = self.squares[np.isfinite(self.squares[:, last])]
        growth = squares[:, last].mean() / squares[:, (last + 1) // 2 - 1].mean()
        return self.truth | {"weibull_shape": self.truth["kernel shape"][[last]], "msd_growth": np.array([growth])}

    def trials(self, animals, samples, rng):
        """A row for each interval of each sample: its quantity, its row, the truth, and the value, low and high."""
        names, rows = [], []
        for _ in range(samples):
            sample = self.moves[rng.integers(len(self.moves), size=animals)]
            truth = self._truth_for(sample)
            for name, found in intervals(sample).items():
                names += [name] * len(found)
                rows.append(np.column_stack([np.arange(len(found)), truth[name][: len(found)], found]))
        table = pd.DataFrame(np.vstack(rows), columns=["row", "truth", "value", "low", "high"]).assign(quantity=names)
        held = (table["low"] <= table["truth"]) & (table["truth"] <= table["high"])
        return table.assign(held=held.astype(float).where(table["low"].notna()))
