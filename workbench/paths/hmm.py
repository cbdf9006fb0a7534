"""Movement modes as the hidden states of a Markov chain, each with its own steps and turns."""

import itertools
import math
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import optimize, special

from workbench.paths import steps_and_turns
from workbench.paths.hmm_likelihood import PER_STATE, STEPS, TURNS, Likelihood
from workbench.paths.tortuosity import FEWEST_TURNS
from workbench.tracks import Tracks
from workbench.tracks.resampling import rows_at_one_interval
from workbench.tracks.tracks import wrapped
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, one_of, seeded, whole_number
from workbench.utils.threads import in_threads
from workbench.utils.units import in_words

MAX_STATES = 6
MOVES_PER_STATE = 20  # the least that will be fitted
BATCH = 20_000  # steps
LONG_GAP = 5  # steps; a phase carries on across a shorter gap
TRIAL_STEPS, TRIAL_RUN = 4000, 100  # starts are tried on this many steps, in runs from all over the tracks
# A state that closes in on one repeated value has no greatest likelihood, so its sd is held to a tenth of its mean.
MAX_SHAPE = {"gamma": 100.0, "weibull": 12.0}
MAX_CONCENTRATION, MAX_LOGIT = 500.0, 20.0


@dataclass(frozen=True, eq=False)
class HiddenMarkov:
    """A hidden Markov model of steps and turns, as fitted by `hidden_markov`.

    States count from 1, in order of their mean step with zeros included. The first is intensive, the last is extensive,
    and any others are intermediate.

    Attributes
    ----------
    steps : str
        The distribution of step lengths, "gamma" or "weibull".
    turns : str
        The distribution of turns, "von_mises" or "wrapped_cauchy".
    parameters : pandas.DataFrame
        A row for each state. It has the state's `mode`; the `step_mean` (m), `step_sd` (m), `step_shape` and
        `step_scale` (m) of the steps that are not zero; `zero_mass`, the probability of a zero step; `turn_mean`
        (radians) and `turn_concentration`; the `initial` probability of the state; and its `share` of all steps.
    transitions : pandas.DataFrame
        The probability of going from the row's state to the column's in one step.
    states : pandas.DataFrame
        The table that `wb.paths.steps` gives, with each step's `state` in the likeliest (Viterbi) sequence, its `phase`
        (a run of one state, counted from 1 in each animal), its `mode`, and the probability of each state in `p_1`,
        `p_2` and so on.
    log_likelihood : float
        The maximised log-likelihood, for lengths in metres.
    aic : float
        Akaike's information criterion. Of two models of the same steps, the one with the lower value is better.
    notes : tuple of str
        Whatever was done to the data, or was held at a limit.

    Examples
    --------
    >>> walk = wb.walks.two_scale(2, 400, seed=1)
    >>> fit = wb.paths.hidden_markov(walk, starts=2)
    >>> fit.transitions.sum(axis=1).round(6).tolist()
    [1.0, 1.0]
    """

    steps: str
    turns: str
    parameters: pd.DataFrame
    transitions: pd.DataFrame = field(repr=False)  # from the row's state to the column's, in one step
    states: pd.DataFrame = field(repr=False)
    log_likelihood: float
    aic: float
    notes: tuple[str, ...]

    def _repr_html_(self) -> str:
        heading = f"Hidden Markov model, {self.steps} steps and {self.turns} turns: AIC {self.aic:,.1f}"
        notes = [*self.notes, "Metres and radians. fit.states has each step's mode."]
        return display.cell(heading, self.parameters, self.transitions, notes=notes)

    def step_density(self, lengths: np.ndarray) -> pd.DataFrame:
        """Give the density per metre of non-zero steps, with a row for each length and a column for each state.

        :meta private:
        """
        from scipy import stats  # slow to import

        distribution = stats.gamma if self.steps == "gamma" else stats.weibull_min
        density = distribution.pdf(np.c_[lengths], self.parameters["step_shape"], scale=self.parameters["step_scale"])
        return pd.DataFrame(density, lengths, self.parameters.index)

    def turn_density(self, turns: np.ndarray) -> pd.DataFrame:
        """Give the density per radian of turns, with a row for each turn and a column for each state.

        :meta private:
        """
        from scipy import stats

        distribution = stats.vonmises if self.turns == "von_mises" else stats.wrapcauchy
        off_mean = (np.c_[turns] - self.parameters["turn_mean"].to_numpy()) % (2 * np.pi)
        density = distribution.pdf(off_mean, self.parameters["turn_concentration"].clip(lower=1e-12))
        return pd.DataFrame(density, turns, self.parameters.index)


def hidden_markov(
    tracks: Tracks, states: int = 2, steps: str = "gamma", turns: str = "von_mises", seed: int = 0, starts: int = 20
) -> HiddenMarkov:
    """Find movement modes by fitting one hidden Markov model to the steps and turns of all the animals.

    The fit is by maximum likelihood, from several random starting values. A gap begins a new sequence.

    Parameters
    ----------
    tracks : Tracks
        Any tracks, with at least 20 non-zero steps for each state. If they have not been sampled, they are first
        brought to their `usual_interval`, and the fit's `notes` name any animal that then has no steps.
    states : int, default 2
        The number of states, from 1 to 6.
    steps : {"gamma", "weibull"}, default "gamma"
        The distribution of step lengths in each state.
    turns : {"von_mises", "wrapped_cauchy"}, default "von_mises"
        The distribution of turns in each state.
    seed : int, default 0
        Seeds the starting values, and the spreading of tied steps.
    starts : int, default 20
        The number of starting values to try, up to 1,000. Raise it for three states or more.

    Returns
    -------
    HiddenMarkov
        The estimates, and the mode of each step.

    References
    ----------
    Morales, Haydon, Frair, Holsinger and Fryxell (2004). Extracting more out of relocation data: building movement
    models as mixtures of random walks. Ecology 85, 2436–2445.

    Langrock, King, Matthiopoulos, Thomas, Fortin and Morales (2012). Flexible and practical modeling of animal
    telemetry data: hidden Markov models and extensions. Ecology 93, 2336–2342.

    Examples
    --------
    >>> walk = wb.walks.two_scale(2, 400, step_length=40, patch_step_length=10, seed=1)
    >>> fit = wb.paths.hidden_markov(walk, starts=2)
    >>> fit.parameters.set_index("mode")["step_mean"].round(-1).to_dict()
    {'intensive': 10.0, 'extensive': 40.0}
    """
    states = whole_number(states, "states", 1, MAX_STATES)
    starts = whole_number(starts, "starts", 1, 1000)
    steps = one_of(steps, "steps", STEPS)
    turns = one_of(turns, "turns", TURNS)
    resampled, rows = rows_at_one_interval(tracks)
    rng = np.random.default_rng(seeded(seed))
    table = steps_and_turns.steps(resampled)
    length, turn, notes = _observations(table, states, rng)
    if len(resampled.fixes) < len(tracks.fixes) or len(table) < steps_and_turns.joined(tracks).sum():
        notes.append(f"The model is of steps that last {in_words(resampled.interval or 0)}.")
    notes += steps_and_turns.without_steps(tracks, resampled)
    first = np.diff(table.index, prepend=-2) != 1
    likelihood = Likelihood(length, turn, first, states, STEPS[steps], TURNS[turns])

    trial = _trial_steps(likelihood)
    bounds = _bounds(likelihood, steps)
    trial_fits = [_maximise([trial], _starting_values(trial, rng), bounds, 1e-6) for _ in range(starts)]
    model = _maximise(_batches(likelihood), min(trial_fits, key=lambda result: result.fun).x, bounds, 1e-13).x
    model = _sort_states(likelihood, model, steps, turns)
    log_likelihood, _, probability = likelihood.evaluate(model)
    by_state, transitions, _ = likelihood.unpack(model)
    if (
        by_state[:, 1].max() > math.log(MAX_SHAPE[steps]) - 1e-6
        or abs(by_state[:, 3:]).max() > MAX_CONCENTRATION - 1e-6
    ):
        notes.append("A state's steps or turns hardly vary, so its spread was held at a limit and the AIC is no guide.")

    labels = pd.RangeIndex(1, states + 1, name="state")
    modes = _modes_of_states(states)
    state = likelihood.decode(model)
    parameters = _parameters(likelihood, model, steps, turns).set_axis(labels).assign(share=probability.mean(axis=1))
    if np.isfinite(turn).sum() < FEWEST_TURNS:
        parameters[["turn_mean", "turn_concentration"]] = np.nan
        notes.append("Too few steps follow one another to give turns, so the modes rest on step lengths alone.")
    parameters.insert(0, "mode", modes)
    decoded = table.assign(state=state + 1, phase=_phase(resampled, table, state), mode=modes[state])
    decoded.index = rows[table.index]
    decoded[[f"p_{label}" for label in labels]] = probability.T
    free_per_state = 5 if likelihood.still.any() else 4  # the fifth is the probability of a zero step
    free_parameters = states * free_per_state + states**2 - 1
    matrix = pd.DataFrame(transitions, labels.rename("from"), labels.rename("to"))
    aic = 2 * (free_parameters - log_likelihood)
    return HiddenMarkov(steps, turns, parameters, matrix, decoded, log_likelihood, aic, tuple(notes))


def _modes_of_states(states: int) -> pd.Categorical:
    """The mode that each state stands for. A lone state has none."""
    if states == 1:
        return pd.Categorical([None], [])
    names = ["intensive", *["intermediate"] * (states - 2), "extensive"]
    return pd.Categorical(names, list(dict.fromkeys(names)))


def _observations(
    table: pd.DataFrame, states: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The lengths and turns to fit, and what was done to them."""
    length = table["length"].to_numpy(float, copy=True)
    turn = table["turn"].to_numpy(float, copy=True)
    length[length < steps_and_turns.STILL] = 0
    moved = length > 0
    if moved.sum() < MOVES_PER_STATE * states:
        raise WorkbenchError(
            f"A model of {states} states needs at least {MOVES_PER_STATE * states} steps with movement, and these "
            f"tracks have {moved.sum()}. Give more animals or longer tracks, or ask for fewer states."
        )
    notes = []
    if _has_ties(length[moved], 2):  # or a state would be spent on the commonest value
        cell = length[moved].min()
        if _has_ties(turn[np.isfinite(turn)], 4):
            turn[moved] = wrapped(turn[moved] + rng.uniform(-0.5, 0.5, moved.sum()) * cell / length[moved])
        length[moved] += rng.uniform(-0.5, 0.5, moved.sum()) * cell
        notes.append(f"Many steps are tied, as on a grid, so each was spread at random over {cell:.3g} m for the fit.")
    return length, turn, notes


def _has_ties(values: np.ndarray, digits: int) -> bool:
    """Whether one value keeps coming up, among others."""
    counts = np.unique(values.round(digits), return_counts=True)[1]
    return len(counts) > 1 and counts.max() > max(8, 0.02 * len(values))


def _trial_steps(likelihood: Likelihood) -> Likelihood:
    """A sample of the steps, on which starting values are quick to try."""
    if len(likelihood.first) <= TRIAL_STEPS:
        return likelihood
    begins = np.linspace(0, len(likelihood.first) - TRIAL_RUN, TRIAL_STEPS // TRIAL_RUN).astype(int)
    rows = (begins[:, None] + np.arange(TRIAL_RUN)).ravel()
    if likelihood.moved[rows].sum() < MOVES_PER_STATE * likelihood.states:
        return likelihood
    return _subset(likelihood, rows, likelihood.first[rows] | np.isin(rows, begins))


def _subset(likelihood: Likelihood, rows: np.ndarray | slice, first: np.ndarray) -> Likelihood:
    return replace(likelihood, length=likelihood.length[rows], turn=likelihood.turn[rows], first=first)


def _batches(likelihood: Likelihood) -> list[Likelihood]:
    """Whole sequences, whose log-likelihoods add up. A batch fits in a core's cache."""
    begins = np.flatnonzero(likelihood.first)
    cuts = [*begins[np.unique(begins // BATCH, return_index=True)[1]], len(likelihood.first)]
    return [
        _subset(likelihood, slice(start, end), likelihood.first[start:end]) for start, end in itertools.pairwise(cuts)
    ]


def _starting_values(likelihood: Likelihood, rng: np.random.Generator) -> np.ndarray:
    """Persistent states, at random quantiles of step length. Half the starts lean long, as journeys are often rare."""
    count = likelihood.states
    by_state = np.zeros((count, PER_STATE))
    by_state[:, 0] = np.quantile(
        likelihood.log_length[likelihood.moved > 0], np.sort(rng.random(count)) ** rng.choice([0.5, 1])
    )
    by_state[:, 1] = rng.uniform(-0.2, 0.6, count)
    by_state[:, 2] = special.logit(np.clip(likelihood.still.mean() * np.linspace(1, 0.5, count), 1e-12, 0.99))
    by_state[:, 3] = np.sort(rng.uniform(-1, 1.5, count))
    return np.concatenate([by_state.ravel(), (np.eye(count) * rng.uniform(1, 3)).ravel(), np.zeros(count)])


def _bounds(likelihood: Likelihood, steps: str) -> list[tuple[float, float]]:
    logs = likelihood.log_length[likelihood.moved > 0]
    logit = (-MAX_LOGIT, MAX_LOGIT)
    by_state = [
        (logs.min() - 1, logs.max() + 1),
        (math.log(0.05), math.log(MAX_SHAPE[steps])),
        logit if likelihood.still.any() else (-50.0, -50.0),
        *[(-MAX_CONCENTRATION, MAX_CONCENTRATION)] * 2,
    ]
    return by_state * likelihood.states + [logit] * (likelihood.states * (likelihood.states + 1))


def _maximise(batches: list[Likelihood], start: np.ndarray, bounds: list, tolerance: float) -> optimize.OptimizeResult:
    steps = sum(len(batch.first) for batch in batches)

    def cost(model: np.ndarray) -> tuple[float, np.ndarray]:
        values, gradients = zip(*in_threads(lambda batch: batch.evaluate(model)[:2], batches), strict=True)
        return -sum(values) / steps, -np.sum(gradients, axis=0) / steps

    # Not L-BFGS-B, whose every iteration waits on BLAS threads: on a busy machine it is many times slower.
    options = {"ftol": tolerance, "maxiter": 1000}
    return optimize.minimize(cost, start, jac=True, method="SLSQP", bounds=bounds, options=options)


def _parameters(likelihood: Likelihood, model: np.ndarray, steps: str, turns: str) -> pd.DataFrame:
    by_state, _, initial = likelihood.unpack(model)
    scale, shape = np.exp(by_state[:, :2].T)
    a, b = by_state[:, 3:].T
    if steps == "gamma":
        mean = scale  # a gamma distribution is fitted by its mean
        sd = mean / np.sqrt(shape)
        scale = mean / shape
    else:
        mean = scale * special.gamma(1 + 1 / shape)
        sd = np.sqrt(scale**2 * special.gamma(1 + 2 / shape) - mean**2)
    size = np.hypot(a, b)
    columns = {
        "step_mean": mean,
        "step_sd": sd,
        "step_shape": shape,
        "step_scale": scale,
        "zero_mass": special.expit(by_state[:, 2]) * likelihood.still.any(),
        "turn_mean": np.arctan2(b, a),
        "turn_concentration": size if turns == "von_mises" else size / (1 + np.sqrt(1 + size**2)),
        "initial": initial,
    }
    return pd.DataFrame(columns)


def _sort_states(likelihood: Likelihood, model: np.ndarray, steps: str, turns: str) -> np.ndarray:
    """The model with its states in order of mean step, counting zeros. Where those tie, the straighter comes later."""
    parameters = _parameters(likelihood, model, steps, turns)
    straightness = np.tanh(parameters["turn_concentration"] * np.cos(parameters["turn_mean"]))
    order = np.argsort((parameters["step_mean"] * (1 - parameters["zero_mass"]) * (1 + 1e-3 * straightness)).to_numpy())
    by_state, logits = np.split(model, [likelihood.states * PER_STATE])
    logits = logits.reshape(-1, likelihood.states)[[*order, -1]][:, order]
    return np.append(by_state.reshape(likelihood.states, PER_STATE)[order], logits)


def _phase(tracks: Tracks, table: pd.DataFrame, state: np.ndarray) -> np.ndarray:
    """Each animal's runs of one state, from 1."""
    after_gap = np.diff(tracks.seconds[table.index]) > LONG_GAP * table["duration"].median()
    run = pd.Series(np.append(0, (np.diff(state) != 0) | after_gap).cumsum())
    return (run - run.groupby(tracks.animal[table.index]).transform("first") + 1).to_numpy()
