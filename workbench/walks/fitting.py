"""Lévy or composite? Maximum likelihood on one range, and then whether the best is any good."""

import dataclasses
import functools
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq, minimize
from scipy.special import chdtrc, chdtri, softmax

from workbench.utils.errors import whole_number
from workbench.utils.intervals import LEVEL
from workbench.walks.lengths import levy_quantile
from workbench.walks.models import MODELS, Model, TruncatedLevy
from workbench.walks.move_lengths import FEWEST_LENGTHS, Blur, Sample

DROP = chdtri(1, 1 - LEVEL) / 2  # in log-likelihood, at the ends of an interval
GROUPS = 3000  # lengths that the optimiser sees at most
PER_BIN = 8  # moves at least, in the test of fit
FEW = 50  # moves, below which the ranking misleads
PARAMETERS = ["mean", "intra_mean", "inter_mean", "p_inter", "mu", "max_length"]

# What a collar's moves must show, to be given a verdict. The limits were chosen on simulated collars.
TAILS = 1920, 960, 480, 240, 120, 60  # so many of the longest moves make the ranges that are tried
MANY, FOR_WHOLE = 300, 20  # moves and the lead in AIC, for a good fit to the whole range to be no luck
HINT, FOR_LEVY, AGAINST_LEVY = 4, 10, 12  # leads in AIC. Blur mimics a composite more readily than a power law
LEVY_STEPS, COMPOSITE_STEPS = 1.5, 3  # median steps, from which a range may start
LEVY_SPAN, COMPOSITE_SPAN = 10, 5  # the longest move over the shortest
MOST_MU, MOST_CARRYING_ON = 3.3, 0.2

Cost = Callable[[np.ndarray], float]


def _cost(model: Model, sample: Sample) -> Cost:
    """Minus the log-likelihood, as of a density in metres."""
    x, half = sample.lengths, sample.unit / 2
    if half:
        return lambda theta: -sample.counts @ (model.log_between(x - half, x + half, theta) - math.log(sample.unit))
    return lambda theta: -sample.counts @ model.log_density(x, theta)


def _grouped(sample: Sample) -> Sample:
    """Close lengths as their mean, so that a million moves cost no more to fit than a few thousand."""
    if len(sample.lengths) <= GROUPS:
        return sample
    excess = sample.lengths - sample.low
    first = np.unique(np.r_[0, np.searchsorted(excess, np.geomspace(excess[2], excess[-1], GROUPS)[:-1])])
    counts = np.add.reduceat(sample.counts, first)
    return dataclasses.replace(
        sample, lengths=np.add.reduceat(sample.lengths * sample.counts, first) / counts, counts=counts
    )


def _least(cost: Cost, start: Sequence[float] | np.ndarray, bounds: list[tuple[float, float]]) -> Any:
    return minimize(cost, np.clip(start, *np.transpose(bounds)), method="L-BFGS-B", bounds=bounds, tol=1e-11)


class Fit:
    """One model at its maximum likelihood."""

    def __init__(self, name: str, sample: Sample) -> None:
        self.model, self.sample = MODELS[name](sample), sample
        self.cost = _cost(self.model, _grouped(sample))
        best = min(
            (_least(self.cost, start, self.model.bounds) for start in self.model.starts), key=lambda one: one.fun
        )
        self.theta = self.model.ordered(best.x)
        self.log_likelihood = -_cost(self.model, sample)(self.theta)
        self.aic = 2 * (len(self.theta) + self.model.extra - self.log_likelihood)

    def _end(self, which: int, side: int) -> float:
        """Where the profile likelihood of one parameter has dropped enough: below it for side 0, and above for 1."""
        best, others = self.theta[which], np.delete(self.theta, which)
        level, bounds = self.cost(self.theta) + DROP, self.model.bounds[:which] + self.model.bounds[which + 1 :]

        @functools.cache
        def beyond(value: float) -> float:
            def held(rest: np.ndarray) -> float:
                return self.cost(np.concatenate([rest[:which], [value], rest[which:]]))

            drop = (_least(held, others, bounds).fun if bounds else held(others)) - level + DROP
            return math.sqrt(max(drop, 0)) - math.sqrt(DROP)  # nearly a straight line, so its root is soon found

        edge, inside, reach = self.model.bounds[which][side], best, 4 / math.sqrt(self.sample.counts.sum())
        while inside != edge:
            outside = min(best + reach, edge) if side else max(best - reach, edge)
            if beyond(outside) > 0:
                root = brentq(beyond, inside, outside, xtol=1e-3 * reach)
                return float(self.model.values(np.insert(others, which, root))[which])
            inside, reach = outside, 2 * reach
        return self.model.limits[which][side]

    def estimates(self, identified: bool) -> dict[str, float]:
        found: dict[str, float] = {}
        for which, (name, value) in enumerate(zip(self.model.names, self.model.values(self.theta), strict=True)):
            low, high = (self._end(which, side) for side in (0, 1)) if identified else self.model.limits[which]
            found |= {name: value, f"{name}_low": low, f"{name}_high": high}
        if isinstance(self.model, TruncatedLevy):
            # The furthest end under which all the moves would, one time in twenty, still be as short as they are.
            share, high = np.float64((1 - LEVEL) ** (-1 / self.sample.counts.sum())), self.sample.high
            with np.errstate(invalid="ignore", over="ignore"):
                end = levy_quantile(share, found["mu"], self.sample.low, high)
            found |= {"max_length": high, "max_length_low": high, "max_length_high": end if end >= high else math.inf}
        return found

    def p_value(self, edges: np.ndarray) -> float:
        """Of a G-test on the bins. The model is fitted to them afresh, which makes G a χ²."""
        observed = np.histogram(self.sample.lengths, edges, weights=self.sample.counts)[0]
        freedom = len(observed) - 1 - len(self.theta)
        if freedom < 1:
            return math.nan
        shares = np.log(observed / observed.sum())

        def g(theta: np.ndarray) -> float:
            return 2 * observed @ (shares - self.model.log_between(edges[:-1], edges[1:], theta))

        return float(chdtrc(freedom, max(0, _least(g, self.theta, self.model.bounds).fun)))


def _bins(sample: Sample) -> np.ndarray:
    """Edges of equally full bins. The last is halved again and again, because the models differ most in the tail."""
    below = sample.counts.cumsum()
    size = max(PER_BIN, below[-1] / (2 * below[-1] ** (1 / 3)))
    longer = np.r_[np.arange(size, below[-1], size)[::-1], size / 2.0 ** np.arange(1, 40)]
    cuts, filled = [], 0
    for last in np.unique(np.searchsorted(below, below[-1] - longer)):
        # Ties that lie on no ladder belong to either side, so a cut beside many would reject the true model.
        clear = sample.unit or sample.counts[max(last - 1, 0) : last + 3].mean() <= math.sqrt(size) / 2
        if clear and below[last] - filled >= PER_BIN - 1 and below[-1] - below[last] >= PER_BIN - 1:
            cuts.append(sample.lengths[last : last + 2].mean())
            filled = below[last]
    return np.r_[sample.edges(np.array(cuts))[:-1], np.inf]


class Contest(NamedTuple):
    """The two Lévy models against the two exponential ones, on one range."""

    low: float  # m
    span: float
    lead: float  # of the better Lévy model, in AIC
    mu: float
    good: bool  # the best of the four fits

    @classmethod
    def on(cls, sample: Sample) -> "Contest":
        fits = {name: Fit(name, sample) for name in MODELS}
        levy = min(fits["levy"], fits["truncated_levy"], key=lambda fit: fit.aic)
        other = min(fits["exponential"], fits["composite"], key=lambda fit: fit.aic)
        good = (levy if levy.aic < other.aic else other).p_value(_bins(sample)) >= 1 - LEVEL
        return cls(sample.low, sample.high / sample.low, other.aic - levy.aic, levy.model.values(levy.theta)[0], good)


def supported_range(lengths: Any, min_length: float | None) -> tuple[float | None, bool]:
    """Choose where the fitted range starts, and say whether the models can be ranked on it.

    A collar cuts the corners of short moves, and its error breaks up long ones. Either makes a Lévy walk look like a
    composite, so its moves are searched for a range that settles the matter.

    Parameters
    ----------
    lengths, min_length
        As for `fit_move_lengths`. Only a collar's moves, with no `min_length`, leave anything to choose.

    Returns
    -------
    min_length, supported
        The start in metres, or None for the shortest move.
    """
    if min_length is not None or "blur" not in getattr(lengths, "attrs", {}):
        return min_length, True
    blur, whole = Blur(**lengths.attrs["blur"]), Sample.of(lengths, None)
    longer = whole.counts[::-1].cumsum()[::-1]
    if longer[0] >= MANY and (contest := Contest.on(whole)).good and abs(contest.lead) >= FOR_WHOLE:
        return None, True

    starts = [np.flatnonzero(longer >= count)[-1] for count in TAILS if count < longer[0]]
    lows = [whole.lengths[start] for start in starts if start < len(longer) - 2 * FEWEST_LENGTHS]
    tails = [Contest.on(Sample.of(lengths, low)) for low in lows if low >= LEVY_STEPS * blur.step]
    hints = [tail for tail in tails if tail.lead >= HINT and tail.span >= LEVY_SPAN]
    if levy := [tail for tail in hints if tail.lead >= FOR_LEVY and 1 < tail.mu <= MOST_MU]:
        return next((tail for tail in levy if tail.good), levy[-1]).low, True
    if not hints and blur.carrying_on < MOST_CARRYING_ON:
        for tail in tails:
            clear = tail.low >= COMPOSITE_STEPS * blur.step and tail.span >= COMPOSITE_SPAN
            if clear and tail.good and tail.lead <= -AGAINST_LEVY:
                return tail.low, True
    return None, False


def fit_move_lengths(lengths: Any, min_length: float | None = None) -> pd.DataFrame:
    """Fit exponential, composite, Lévy and truncated Lévy distributions to move lengths, and rank them.

    Parameters
    ----------
    lengths
        Metres, or the table from `moves`.
    min_length
        Where the fitted range starts, in metres. It defaults to the shortest move, except that for the `moves` of a
        collar it is raised past those that the collar blurs.

    Returns
    -------
    DataFrame
        By model, best first. `weight` is the AIC weight, which only ranks them. `p_value` tests each against the data,
        and `fit` says "good", "rejected" or "untested". Each parameter has a 95% interval. If no range of a collar's
        moves supports a verdict, the weights are NaN, no fit is "good", and a warning says so.
    """
    min_length, supported = supported_range(lengths, min_length)
    sample = Sample.of(lengths, min_length)
    for note in sample.notes:
        warnings.warn(note, stacklevel=2)
    if sample.counts.sum() < FEW:
        problem = (
            f"{sample.counts.sum()} moves are too few to trust the ranking. "
            "The truncated Lévy, which ends at the longest of them, often comes first whatever the process."
        )
        warnings.warn(problem, stacklevel=2)
    fits, edges = {name: Fit(name, sample) for name in MODELS}, _bins(sample)
    two_modes = fits["composite"].log_likelihood - fits["exponential"].log_likelihood > DROP
    rows = {
        name: {"aic": fit.aic, "log_likelihood": fit.log_likelihood, "p_value": fit.p_value(edges)}
        | fit.estimates(two_modes or name != "composite")
        for name, fit in fits.items()
    }
    table = pd.DataFrame(rows).T.rename_axis("model").sort_values("aic", kind="stable")
    table = table.assign(
        weight=softmax(-table["aic"].to_numpy() / 2),
        delta_aic=table["aic"] - table["aic"].min(),
        fit=np.select([table["p_value"] >= 1 - LEVEL, table["p_value"].notna()], ["good", "rejected"], "untested"),
        moves=sample.counts.sum(),
        min_length=sample.low,
    )
    if not supported:
        problem = (
            "These moves cannot tell a Lévy walk from a composite one, so the models have no weights. They are too "
            "few, or the time between fixes or the position error blurs them. If error breaks up straight moves, "
            "sample the tracks less often. To rank the models anyway, give min_length."
        )
        warnings.warn(problem, stacklevel=2)
        table = table.assign(weight=np.nan, fit=table["fit"].replace("good", "untested"))
    first = ["weight", "fit", "p_value", "delta_aic", "aic", "log_likelihood", "moves", "min_length"]
    return table[first + [name + end for name in PARAMETERS for end in ("", "_low", "_high")]]


def fitted_curves(lengths: Any, min_length: float | None = None, points: int = 200) -> pd.DataFrame:
    """Compute the curves of the four models that `fit_move_lengths` fits.

    Parameters
    ----------
    lengths, min_length
        As for `fit_move_lengths`.
    points
        The number of lengths on each curve.

    Returns
    -------
    DataFrame
        By model and `length` (m): the `density` per metre, and the `survival`.
    """
    points = whole_number(points, "points", 2, 1_000_000)
    sample = Sample.of(lengths, supported_range(lengths, min_length)[0])
    x, curves = np.geomspace(sample.low, sample.high, points + 1)[:-1], {}
    for name in MODELS:
        fit = Fit(name, sample)
        logs = {"density": fit.model.log_density(x, fit.theta), "survival": fit.model.log_between(x, np.inf, fit.theta)}
        curves[name] = np.exp(pd.DataFrame(logs, pd.Index(x, name="length")))
    return pd.concat(curves, names=["model"])
