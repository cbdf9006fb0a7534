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

MOST_STATES = 6
MOVES_PER_STATE = 20  # the least that will be fitted
BATCH = 20_000  # steps
LONG_GAP = 5  # steps; a phase carries on across a shorter gap
TRIAL_STEPS, TRIAL_RUN = 4000, 100  # starts are tried on this many steps, in runs from all over the tracks
# A state that closes in on one repeated value has no greatest likelihood, so its sd is held to a tenth of its mean.
MOST_SHAPE = {"gamma": 100.0, "weibull": 12.0}
MOST_CONCENTRATION, MOST_LOGIT = 500.0, 20.0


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
        """Evaluate each state's probability density of step length, among the steps that are not zero.

        Parameters
        ----------
        lengths : array-like of float
            Step lengths, in metres.

        Returns
        -------
        pandas.DataFrame
            Densities per metre, with a row for each length and a column for each state.

        Examples
        --------
        >>> fit = wb.paths.hidden_markov(wb.walks.two_scale(2, 400, seed=1), starts=2)
        >>> fit.step_density([5, 10, 40]).shape
        (3, 2)
        """
        from scipy import stats  # slow to import

        law, own = stats.gamma if self.steps == "gamma" else stats.weibull_min, self.parameters
        return pd.DataFrame(law.pdf(np.c_[lengths], own["step_shape"], scale=own["step_scale"]), lengths, own.index)

    def turn_density(self, turns: np.ndarray) -> pd.DataFrame:
        """Evaluate each state's probability density of turning angle.

        Parameters
        ----------
        turns : array-like of float
            Turning angles, in radians, with left positive.

        Returns
        -------
        pandas.DataFrame
            Densities per radian, with a row for each turn and a column for each state.

        Examples
        --------
        >>> fit = wb.paths.hidden_markov(wb.walks.two_scale(2, 400, seed=1), starts=2)
        >>> fit.turn_density([-1.5, 0, 1.5]).shape
        (3, 2)
        """
        from scipy import stats

        law, own = stats.vonmises if self.turns == "von_mises" else stats.wrapcauchy, self.parameters
        off_mean = (np.c_[turns] - own["turn_mean"].to_numpy()) % (2 * np.pi)
        return pd.DataFrame(law.pdf(off_mean, own["turn_concentration"].clip(lower=1e-12)), turns, own.index)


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
    states, starts = whole_number(states, "states", 1, MOST_STATES), whole_number(starts, "starts", 1, 1000)
    steps, turns = one_of(steps, "steps", STEPS), one_of(turns, "turns", TURNS)
    (even, rows), rng = rows_at_one_interval(tracks), np.random.default_rng(seeded(seed))
    table = steps_and_turns.steps(even)
    length, turn, notes = _observations(table, states, rng)
    if len(even.fixes) < len(tracks.fixes) or len(table) < steps_and_turns.joined(tracks).sum():
        notes.append(f"The model is of steps that last {in_words(even.interval or 0)}.")
    notes += steps_and_turns.without_steps(tracks, even)
    first = np.diff(table.index, prepend=-2) != 1
    data = Likelihood(length, turn, first, states, STEPS[steps], TURNS[turns])

    trial, bounds = _trial(data), _bounds(data, steps)
    tried = [_climb([trial], _start(trial, rng), bounds, 1e-6) for _ in range(starts)]
    model = _climb(_batches(data), min(tried, key=lambda found: found.fun).x, bounds, 1e-13).x
    model = _in_order(data, model, steps, turns)
    log_likelihood, _, chance = data.evaluate(model)
    own, transitions, _ = data.unpack(model)
    if own[:, 1].max() > math.log(MOST_SHAPE[steps]) - 1e-6 or abs(own[:, 3:]).max() > MOST_CONCENTRATION - 1e-6:
        notes.append("A state's steps or turns hardly vary, so its spread was held at a limit and the AIC is no guide.")

    labels = pd.RangeIndex(1, states + 1, name="state")
    names = ["intensive", *["intermediate"] * (states - 2), "extensive"] if states > 1 else [None]
    modes, state = pd.Categorical(names, list(dict.fromkeys(filter(None, names)))), data.decode(model)
    parameters = _parameters(data, model, steps, turns).set_axis(labels).assign(share=chance.mean(axis=1))
    if np.isfinite(turn).sum() < FEWEST_TURNS:
        parameters[["turn_mean", "turn_concentration"]] = np.nan
        notes.append("Too few steps follow one another to give turns, so the modes rest on step lengths alone.")
    parameters.insert(0, "mode", modes)
    decoded = table.assign(state=state + 1, phase=_phase(even, table, state), mode=modes[state])
    decoded.index = rows[table.index]
    decoded[[f"p_{label}" for label in labels]] = chance.T
    free = states * (4 + bool(data.still.any())) + states**2 - 1
    matrix = pd.DataFrame(transitions, labels.rename("from"), labels.rename("to"))
    aic = 2 * (free - log_likelihood)
    return HiddenMarkov(steps, turns, parameters, matrix, decoded, log_likelihood, aic, tuple(notes))


def _observations(
    table: pd.DataFrame, states: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The lengths and turns to fit, and what was done to them."""
    length, turn = (table[name].to_numpy(float, copy=True) for name in ("length", "turn"))
    length[length < steps_and_turns.STILL] = 0
    if (found := int((length > 0).sum())) < MOVES_PER_STATE * states:
        raise WorkbenchError(
            f"A model of {states} states needs at least {MOVES_PER_STATE * states} steps with movement, and these "
            f"tracks have {found}. Give more animals or longer tracks, or ask for fewer states."
        )
    notes, moved = [], length > 0
    if _tied(length[moved], 2):  # or a state would be spent on the commonest value
        cell = length[moved].min()
        if _tied(turn[np.isfinite(turn)], 4):
            turn[moved] = wrapped(turn[moved] + rng.uniform(-0.5, 0.5, moved.sum()) * cell / length[moved])
        length[moved] += rng.uniform(-0.5, 0.5, moved.sum()) * cell
        notes.append(f"Many steps are tied, as on a grid, so each was spread at random over {cell:.3g} m for the fit.")
    return length, turn, notes


def _tied(values: np.ndarray, digits: int) -> bool:
    """Whether one value keeps coming up, among others."""
    counts = np.unique(values.round(digits), return_counts=True)[1]
    return len(counts) > 1 and counts.max() > max(8, 0.02 * len(values))


def _trial(data: Likelihood) -> Likelihood:
    if len(data.first) <= TRIAL_STEPS:
        return data
    begins = np.linspace(0, len(data.first) - TRIAL_RUN, TRIAL_STEPS // TRIAL_RUN).astype(int)
    rows = (begins[:, None] + np.arange(TRIAL_RUN)).ravel()
    if data.moved[rows].sum() < MOVES_PER_STATE * data.states:
        return data
    return _part(data, rows, data.first[rows] | np.isin(rows, begins))


def _part(data: Likelihood, rows: np.ndarray | slice, first: np.ndarray) -> Likelihood:
    return replace(data, length=data.length[rows], turn=data.turn[rows], first=first)


def _batches(data: Likelihood) -> list[Likelihood]:
    """Whole sequences, whose log-likelihoods add up. A batch fits in a core's cache."""
    begins = np.flatnonzero(data.first)
    cuts = [*begins[np.unique(begins // BATCH, return_index=True)[1]], len(data.first)]
    return [_part(data, slice(start, end), data.first[start:end]) for start, end in itertools.pairwise(cuts)]


def _start(data: Likelihood, rng: np.random.Generator) -> np.ndarray:
    """Persistent states, at random quantiles of step length. Half the starts lean long, as journeys are often rare."""
    count, own = data.states, np.zeros((data.states, PER_STATE))
    own[:, 0] = np.quantile(data.log_length[data.moved > 0], np.sort(rng.random(count)) ** rng.choice([0.5, 1]))
    own[:, 1] = rng.uniform(-0.2, 0.6, count)
    own[:, 2] = special.logit(np.clip(data.still.mean() * np.linspace(1, 0.5, count), 1e-12, 0.99))
    own[:, 3] = np.sort(rng.uniform(-1, 1.5, count))
    return np.concatenate([own.ravel(), (np.eye(count) * rng.uniform(1, 3)).ravel(), np.zeros(count)])


def _bounds(data: Likelihood, steps: str) -> list[tuple[float, float]]:
    logs, logit = data.log_length[data.moved > 0], (-MOST_LOGIT, MOST_LOGIT)
    own = [
        (logs.min() - 1, logs.max() + 1),
        (math.log(0.05), math.log(MOST_SHAPE[steps])),
        logit if data.still.any() else (-50.0, -50.0),
        *[(-MOST_CONCENTRATION, MOST_CONCENTRATION)] * 2,
    ]
    return own * data.states + [logit] * (data.states * (data.states + 1))


def _climb(batches: list[Likelihood], start: np.ndarray, bounds: list, tolerance: float) -> optimize.OptimizeResult:
    steps = sum(len(batch.first) for batch in batches)

    def cost(model: np.ndarray) -> tuple[float, np.ndarray]:
        values, gradients = zip(*in_threads(lambda batch: batch.evaluate(model)[:2], batches), strict=True)
        return -sum(values) / steps, -np.sum(gradients, axis=0) / steps

    # Not L-BFGS-B, whose every iteration waits on BLAS threads: on a busy machine it is many times slower.
    options = {"ftol": tolerance, "maxiter": 1000}
    return optimize.minimize(cost, start, jac=True, method="SLSQP", bounds=bounds, options=options)


def _parameters(data: Likelihood, model: np.ndarray, steps: str, turns: str) -> pd.DataFrame:
    own, _, initial = data.unpack(model)
    (scale, shape), (a, b) = np.exp(own[:, :2].T), own[:, 3:].T
    if steps == "gamma":
        mean, sd, scale = scale, scale / np.sqrt(shape), scale / shape
    else:
        mean = scale * special.gamma(1 + 1 / shape)
        sd = np.sqrt(scale**2 * special.gamma(1 + 2 / shape) - mean**2)
    size = np.hypot(a, b)
    columns = {
        "step_mean": mean,
        "step_sd": sd,
        "step_shape": shape,
        "step_scale": scale,
        "zero_mass": special.expit(own[:, 2]) * data.still.any(),
        "turn_mean": np.arctan2(b, a),
        "turn_concentration": size if turns == "von_mises" else size / (1 + np.sqrt(1 + size**2)),
        "initial": initial,
    }
    return pd.DataFrame(columns)


def _in_order(data: Likelihood, model: np.ndarray, steps: str, turns: str) -> np.ndarray:
    """By mean step, counting zeros. Where all steps are alike, the straighter state comes later."""
    found = _parameters(data, model, steps, turns)
    straightness = np.tanh(found["turn_concentration"] * np.cos(found["turn_mean"]))
    order = np.argsort((found["step_mean"] * (1 - found["zero_mass"]) * (1 + 1e-3 * straightness)).to_numpy())
    own, logits = np.split(model, [data.states * PER_STATE])
    logits = logits.reshape(-1, data.states)[[*order, -1]][:, order]
    return np.append(own.reshape(data.states, PER_STATE)[order], logits)


def _phase(tracks: Tracks, table: pd.DataFrame, state: np.ndarray) -> np.ndarray:
    """Each animal's runs of one state, from 1."""
    lost = np.diff(tracks.seconds[table.index]) > LONG_GAP * table["duration"].median()
    run = pd.Series(np.append(0, (np.diff(state) != 0) | lost).cumsum())
    return (run - run.groupby(tracks.animal[table.index]).transform("first") + 1).to_numpy()
