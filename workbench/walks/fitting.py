"""Fitting Lévy and exponential models to move lengths by maximum likelihood, and testing how well they fit."""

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
from workbench.walks.move_lengths import MIN_DISTINCT_LENGTHS, CollarBlur, Sample

LIKELIHOOD_DROP = chdtri(1, 1 - LEVEL) / 2  # in log-likelihood, at the ends of an interval
MAX_GROUPS = 3000  # lengths that the optimiser sees at most
MIN_PER_BIN = 8  # moves at least, in the test of fit
FEW_MOVES = 50  # moves, below which the ranking misleads
PARAMETERS = ["mean", "intra_mean", "inter_mean", "p_inter", "mu", "max_length"]

# What a collar's moves must show, to be given a verdict. The limits were chosen on simulated collars.
TAIL_SIZES = 1920, 960, 480, 240, 120, 60  # so many of the longest moves make the ranges that are tried
WHOLE_RANGE_MOVES = 300  # for a good fit to the whole range to be no luck
# Leads in AIC. Blur mimics a composite more readily than a power law.
WHOLE_RANGE_LEAD = 20
LEVY_HINT_LEAD = 4
LEVY_LEAD = 10
COMPOSITE_LEAD = 12
LEVY_STEPS, COMPOSITE_STEPS = 1.5, 3  # median steps, from which a range may start
LEVY_SPAN, COMPOSITE_SPAN = 10, 5  # the longest move over the shortest
MAX_MU = 3.3
MAX_PERSISTENCE = 0.2

Cost = Callable[[np.ndarray], float]


def _cost(model: Model, sample: Sample) -> Cost:
    """Give the function to minimise, which is minus the log-likelihood of a density per metre."""
    x, half = sample.lengths, sample.unit / 2
    if half:
        return lambda theta: -sample.counts @ (model.log_between(x - half, x + half, theta) - math.log(sample.unit))
    return lambda theta: -sample.counts @ model.log_density(x, theta)


def _grouped(sample: Sample) -> Sample:
    """Replace close lengths by their mean, so that a million moves cost no more to fit than a few thousand."""
    if len(sample.lengths) <= MAX_GROUPS:
        return sample
    excess = sample.lengths - sample.low
    first = np.unique(np.r_[0, np.searchsorted(excess, np.geomspace(excess[2], excess[-1], MAX_GROUPS)[:-1])])
    counts = np.add.reduceat(sample.counts, first)
    return dataclasses.replace(
        sample, lengths=np.add.reduceat(sample.lengths * sample.counts, first) / counts, counts=counts
    )


def _minimise(cost: Cost, start: Sequence[float] | np.ndarray, bounds: list[tuple[float, float]]) -> Any:
    return minimize(cost, np.clip(start, *np.transpose(bounds)), method="L-BFGS-B", bounds=bounds, tol=1e-11)


class Fit:
    """One model at its maximum likelihood."""

    def __init__(self, name: str, sample: Sample) -> None:
        self.model = MODELS[name](sample)
        self.sample = sample
        self.cost = _cost(self.model, _grouped(sample))
        results = [_minimise(self.cost, start, self.model.bounds) for start in self.model.starts]
        best = min(results, key=lambda result: result.fun)
        self.theta = self.model.ordered(best.x)
        self.log_likelihood = -_cost(self.model, sample)(self.theta)
        self.aic = 2 * (len(self.theta) + self.model.extra_parameters - self.log_likelihood)

    def _interval_end(self, index: int, side: int) -> float:
        """Find the lower (side 0) or upper (side 1) end of one parameter's profile-likelihood interval."""
        best = self.theta[index]
        others = np.delete(self.theta, index)
        level = self.cost(self.theta) + LIKELIHOOD_DROP
        bounds = self.model.bounds[:index] + self.model.bounds[index + 1 :]

        @functools.cache
        def excess_drop(value: float) -> float:
            def profile_cost(rest: np.ndarray) -> float:
                return self.cost(np.concatenate([rest[:index], [value], rest[index:]]))

            drop = (
                (_minimise(profile_cost, others, bounds).fun if bounds else profile_cost(others))
                - level
                + LIKELIHOOD_DROP
            )
            return math.sqrt(max(drop, 0)) - math.sqrt(
                LIKELIHOOD_DROP
            )  # nearly a straight line, so its root is soon found

        edge = self.model.bounds[index][side]
        inside = best
        reach = 4 / math.sqrt(self.sample.counts.sum())
        while inside != edge:
            outside = min(best + reach, edge) if side else max(best - reach, edge)
            if excess_drop(outside) > 0:
                root = brentq(excess_drop, inside, outside, xtol=1e-3 * reach)
                return float(self.model.values(np.insert(others, index, root))[index])
            inside, reach = outside, 2 * reach
        return self.model.limits[index][side]

    def estimates(self, identified: bool) -> dict[str, float]:
        """Give each parameter with its 95% interval, which is unbounded unless the model is `identified`."""
        estimates: dict[str, float] = {}
        for index, (name, value) in enumerate(zip(self.model.names, self.model.values(self.theta), strict=True)):
            low, high = (self._interval_end(index, side) for side in (0, 1)) if identified else self.model.limits[index]
            estimates |= {name: value, f"{name}_low": low, f"{name}_high": high}
        if isinstance(self.model, TruncatedLevy):
            # The furthest end under which all the moves would, one time in twenty, still be as short as they are.
            share = np.float64((1 - LEVEL) ** (-1 / self.sample.counts.sum()))
            high = self.sample.high
            with np.errstate(invalid="ignore", over="ignore"):
                end = levy_quantile(share, estimates["mu"], self.sample.low, high)
            estimates |= {
                "max_length": high,
                "max_length_low": high,
                "max_length_high": end if end >= high else math.inf,
            }
        return estimates

    def p_value(self, edges: np.ndarray) -> float:
        """Run a G-test on bins with these edges. The model is fitted to them afresh, which makes G a χ²."""
        observed = np.histogram(self.sample.lengths, edges, weights=self.sample.counts)[0]
        freedom = len(observed) - 1 - len(self.theta)
        if freedom < 1:
            return math.nan
        shares = np.log(observed / observed.sum())

        def g_statistic(theta: np.ndarray) -> float:
            return 2 * observed @ (shares - self.model.log_between(edges[:-1], edges[1:], theta))

        return float(chdtrc(freedom, max(0, _minimise(g_statistic, self.theta, self.model.bounds).fun)))


def _bins(sample: Sample) -> np.ndarray:
    """Give edges of equally full bins. The last is halved again and again, as models differ most in the tail."""
    below = sample.counts.cumsum()
    size = max(MIN_PER_BIN, below[-1] / (2 * below[-1] ** (1 / 3)))
    longer = np.r_[np.arange(size, below[-1], size)[::-1], size / 2.0 ** np.arange(1, 40)]
    cuts, filled = [], 0
    for last in np.unique(np.searchsorted(below, below[-1] - longer)):
        # Ties that lie on no ladder belong to either side, so a cut beside many would reject the true model.
        clear = sample.unit or sample.counts[max(last - 1, 0) : last + 3].mean() <= math.sqrt(size) / 2
        if clear and below[last] - filled >= MIN_PER_BIN - 1 and below[-1] - below[last] >= MIN_PER_BIN - 1:
            cuts.append(sample.lengths[last : last + 2].mean())
            filled = below[last]
    return np.r_[sample.edges(np.array(cuts))[:-1], np.inf]


class ModelComparison(NamedTuple):
    """The two Lévy models against the two exponential ones, on one range."""

    low: float  # m
    span: float
    lead: float  # of the better Lévy model, in AIC
    mu: float
    fits_well: bool  # the best of the four fits

    @classmethod
    def of(cls, sample: Sample) -> "ModelComparison":
        """Fit all four models to a sample, and compare the better of each family."""
        fits = {name: Fit(name, sample) for name in MODELS}
        levy = min(fits["levy"], fits["truncated_levy"], key=lambda fit: fit.aic)
        other = min(fits["exponential"], fits["composite"], key=lambda fit: fit.aic)
        best = levy if levy.aic < other.aic else other
        fits_well = best.p_value(_bins(sample)) >= 1 - LEVEL
        return cls(
            sample.low, sample.high / sample.low, other.aic - levy.aic, levy.model.values(levy.theta)[0], fits_well
        )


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
    blur = CollarBlur(**lengths.attrs["blur"])
    whole = Sample.from_lengths(lengths, None)
    longer = whole.counts[::-1].cumsum()[::-1]
    if longer[0] >= WHOLE_RANGE_MOVES:
        comparison = ModelComparison.of(whole)
        if comparison.fits_well and abs(comparison.lead) >= WHOLE_RANGE_LEAD:
            return None, True

    starts = [np.flatnonzero(longer >= count)[-1] for count in TAIL_SIZES if count < longer[0]]
    lows = [whole.lengths[start] for start in starts if start < len(longer) - 2 * MIN_DISTINCT_LENGTHS]
    tails = [ModelComparison.of(Sample.from_lengths(lengths, low)) for low in lows if low >= LEVY_STEPS * blur.step]
    hints = [tail for tail in tails if tail.lead >= LEVY_HINT_LEAD and tail.span >= LEVY_SPAN]
    if levy := [tail for tail in hints if tail.lead >= LEVY_LEAD and 1 < tail.mu <= MAX_MU]:
        return next((tail for tail in levy if tail.fits_well), levy[-1]).low, True
    if not hints and blur.persistence < MAX_PERSISTENCE:
        for tail in tails:
            clear = tail.low >= COMPOSITE_STEPS * blur.step and tail.span >= COMPOSITE_SPAN
            if clear and tail.fits_well and tail.lead <= -COMPOSITE_LEAD:
                return tail.low, True
    return None, False


def fit_move_lengths(lengths: Any, min_length: float | None = None) -> pd.DataFrame:
    """Fit exponential, composite, Lévy and truncated Lévy distributions to move lengths, and rank them.

    All four are fitted by maximum likelihood to the same moves. Each is then tested against the data by a G-test,
    because even the best of them may be wrong.

    Parameters
    ----------
    lengths : array of float, or pandas.DataFrame
        The lengths of moves in metres, or the table from `wb.walks.moves`.
    min_length : float, optional
        Where the fitted range starts, in metres. By default it starts at the shortest move, except that for the `moves`
        of a collar it is raised past those that the collar blurs.

    Returns
    -------
    pandas.DataFrame
        A row for each model, best first.

        `weight`, `delta_aic`, `aic`, `log_likelihood`
            How the models rank. The AIC weights add up to 1 even when all four are wrong. If no range of a collar's
            moves supports a verdict, they are NaN, no fit is "good", and a warning says so.
        `fit`, `p_value`
            The fit is "rejected" if the G-test gives p < 0.05, "untested" if there are too few moves or too many ties,
            and otherwise "good".
        `moves`, `min_length`
            The number of moves and the start of the range (m), which all four share.
        `mean`
            The exponential's mean beyond `min_length` (m).
        `intra_mean`, `inter_mean`, `p_inter`
            The composite's two means beyond `min_length` (m), and the long mode's share of the moves in range.
        `mu`, `max_length`
            The Lévy exponent, and the end of the truncated form (m). That is the longest move, and counts as a
            parameter.

        Each parameter has a 95% profile-likelihood interval, in columns such as `mu_low` and `mu_high`. These are
        unbounded for a composite that is no better than one exponential.

    References
    ----------
    Benhamou (2007). How many animals really do the Lévy walk? Ecology 88, 1962–1969.

    Edwards and others (2007). Revisiting Lévy flight search patterns of wandering albatrosses, bumblebees and deer.
    Nature 449, 1044–1048.

    Examples
    --------
    >>> moves = wb.walks.moves(wb.walks.composite(walkers=1, steps=500, seed=1))
    >>> wb.walks.fit_move_lengths(moves, min_length=10).index[0]
    'composite'
    """
    min_length, supported = supported_range(lengths, min_length)
    sample = Sample.from_lengths(lengths, min_length)
    for note in sample.notes:
        warnings.warn(note, stacklevel=2)
    if sample.counts.sum() < FEW_MOVES:
        problem = (
            f"{sample.counts.sum()} moves are too few to trust the ranking. "
            "The truncated Lévy, which ends at the longest of them, often comes first whatever the process."
        )
        warnings.warn(problem, stacklevel=2)
    fits = {name: Fit(name, sample) for name in MODELS}
    edges = _bins(sample)
    two_modes = fits["composite"].log_likelihood - fits["exponential"].log_likelihood > LIKELIHOOD_DROP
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
    lengths : array of float, or pandas.DataFrame
        The lengths of moves in metres, or the table from `wb.walks.moves`.
    min_length : float, optional
        Where the fitted range starts, in metres. By default it starts at the shortest move, except that for the `moves`
        of a collar it is raised past those that the collar blurs.
    points : int, default 200
        The number of lengths on each curve.

    Returns
    -------
    pandas.DataFrame
        By `model` and `length` (m): the `density` per metre, and the `survival`, which is the share of moves that are
        at least so long.

    Examples
    --------
    >>> moves = wb.walks.moves(wb.walks.composite(walkers=1, steps=500, seed=1))
    >>> wb.walks.fitted_curves(moves, points=50).loc["levy"].shape
    (50, 2)
    """
    points = whole_number(points, "points", 2, 1_000_000)
    sample = Sample.from_lengths(lengths, supported_range(lengths, min_length)[0])
    x = np.geomspace(sample.low, sample.high, points + 1)[:-1]
    curves = {}
    for name in MODELS:
        fit = Fit(name, sample)
        logs = {"density": fit.model.log_density(x, fit.theta), "survival": fit.model.log_between(x, np.inf, fit.theta)}
        curves[name] = np.exp(pd.DataFrame(logs, pd.Index(x, name="length")))
    return pd.concat(curves, names=["model"])
