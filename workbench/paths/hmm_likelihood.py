"""The likelihood of a hidden Markov model of steps and turns, its gradient, and the likeliest states.

A model is one vector of free numbers. A state has five: the log of its steps' scale, the log of their shape, the logit
of a zero step, and a vector that points to its mean turn and grows with the turns' concentration. Logits of the
transitions and of the first state follow.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, expit, gammaln, i0e, i1e, log_expit, softmax

from workbench.utils.kernels import kernel

PER_STATE = 5
Density = tuple[np.ndarray, np.ndarray, np.ndarray]  # its log, and the slopes of that in its two parameters


def gamma(log_length: np.ndarray, log_mean: float, log_shape: float) -> Density:
    """Give the gamma distribution's log density at each length, and its derivatives in the two parameters."""
    shape = math.exp(log_shape)
    relative = log_length - log_mean
    ratio = np.exp(relative)
    core = shape * (log_shape + relative - ratio)
    return core - log_length - gammaln(shape), shape * (ratio - 1), core + shape * (1 - digamma(shape))


def weibull(log_length: np.ndarray, log_scale: float, log_shape: float) -> Density:
    """Give the Weibull distribution's log density at each length, and its derivatives in the two parameters."""
    shape = math.exp(log_shape)
    log_power = np.minimum(shape * (log_length - log_scale), 100)  # a wild trial must not overflow
    power = np.exp(log_power)
    return log_shape - log_length + log_power - power, shape * (power - 1), 1 + log_power * (1 - power)


def von_mises(cos: np.ndarray, sin: np.ndarray, a: float, b: float) -> Density:
    """Give the von Mises log density at each turn, and its derivatives. The vector (a, b) has length kappa."""
    kappa = max(math.hypot(a, b), 1e-12)
    bessel_ratio = i1e(kappa) / i0e(kappa) / kappa
    return (
        a * cos + b * sin - (kappa + math.log(2 * math.pi * i0e(kappa))),
        cos - a * bessel_ratio,
        sin - b * bessel_ratio,
    )


def wrapped_cauchy(cos: np.ndarray, sin: np.ndarray, a: float, b: float) -> Density:
    """Give the wrapped Cauchy log density at each turn, and its derivatives. (a, b) has length 2 rho / (1 − rho²)."""
    root = math.sqrt(1 + a * a + b * b)
    denominator = root - a * cos - b * sin
    return -np.log(2 * math.pi * denominator), (cos - a / root) / denominator, (sin - b / root) / denominator


STEPS = {"gamma": gamma, "weibull": weibull}
TURNS = {"von_mises": von_mises, "wrapped_cauchy": wrapped_cauchy}


@kernel
def forward_backward(
    density: np.ndarray, first: np.ndarray, transitions: np.ndarray, initial: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each step's likelihood given those before it, P(state) as [state, step], and the expected transitions."""
    states, count = density.shape
    probability = np.empty((states, count))
    conditional = np.zeros(count)
    switches = np.zeros((states, states))
    for step in range(count):
        for to in range(states):
            prior = initial[to]
            if not first[step]:
                prior = 0.0
                for origin in range(states):
                    prior += probability[origin, step - 1] * transitions[origin, to]
            probability[to, step] = prior * density[to, step]
            conditional[step] += probability[to, step]
        for to in range(states):
            probability[to, step] /= conditional[step]
    future, ahead = np.ones(states), np.empty(states)
    for step in range(count - 2, -1, -1):
        for to in range(states):
            ahead[to] = future[to] * density[to, step + 1] / conditional[step + 1]
        for origin in range(states):
            future[origin] = 1.0
            if not first[step + 1]:
                future[origin] = 0.0
                for to in range(states):
                    future[origin] += transitions[origin, to] * ahead[to]
                    switches[origin, to] += probability[origin, step] * transitions[origin, to] * ahead[to]
                probability[origin, step] *= future[origin]
    return conditional, probability, switches


@kernel
def viterbi(
    log_density: np.ndarray, first: np.ndarray, log_transitions: np.ndarray, log_initial: np.ndarray
) -> np.ndarray:
    """Find the likeliest sequence of states, from log densities as [state, step]."""
    states, count = log_density.shape
    best = np.zeros((count + 1, states))
    came_from = np.zeros((count, states), np.int64)
    for step in range(count):
        for to in range(states):
            top = -np.inf
            for origin in range(states):
                score = best[step, origin] + (log_initial[to] if first[step] else log_transitions[origin, to])
                if score > top:
                    top, came_from[step, to] = score, origin
            best[step + 1, to] = top + log_density[to, step]
    path = np.full(count, best[count].argmax())
    for step in range(count - 1, 0, -1):
        path[step - 1] = came_from[step, path[step]]
    return path


@dataclass
class Likelihood:
    """The likelihood of some steps, among which `first` marks those that start a sequence.

    A missing length or turn counts as a factor of one.
    """

    length: np.ndarray
    turn: np.ndarray
    first: np.ndarray
    states: int
    step_density: Callable[..., Density]
    turn_density: Callable[..., Density]

    def __post_init__(self) -> None:
        self.moved = (self.length > 0).astype(float)
        self.still = (self.length == 0).astype(float)
        self.turned = np.isfinite(self.turn).astype(float)
        self.log_length = np.log(np.where(self.length > 0, self.length, 1))
        self.cos, self.sin = np.nan_to_num([np.cos(self.turn), np.sin(self.turn)])

    def unpack(self, model: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Split a model into each state's five numbers, the transition matrix and the initial distribution."""
        by_state, logits = np.split(model, [self.states * PER_STATE])
        probabilities = softmax(logits.reshape(-1, self.states), axis=1)
        return by_state.reshape(self.states, PER_STATE), probabilities[:-1], probabilities[-1]

    def _emissions(self, by_state: np.ndarray) -> tuple[np.ndarray, list[list[np.ndarray]]]:
        """Log densities as [state, step], and for each state the slopes of its step and turn densities."""
        logs = np.empty((self.states, len(self.first)))
        slopes = []
        for state, (scale, shape, zero, a, b) in enumerate(by_state):
            step, *by_step = self.step_density(self.log_length, scale, shape)
            turn, *by_turn = self.turn_density(self.cos, self.sin, a, b)
            logs[state] = self.moved * (step + log_expit(-zero)) + self.still * log_expit(zero) + self.turned * turn
            slopes.append(by_step + by_turn)
        return logs, slopes

    def evaluate(self, model: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Give a model's log-likelihood, its gradient (by Fisher's identity), and P(state) as [state, step]."""
        by_state, transitions, initial = self.unpack(model)
        logs, slopes = self._emissions(by_state)
        top = logs.max(axis=0)
        conditional, probability, switches = forward_backward(np.exp(logs - top), self.first, transitions, initial)
        gradient = []
        for weight, zero, (scale, shape, a, b) in zip(probability, expit(by_state[:, 2]), slopes, strict=True):
            moved, turned = weight * self.moved, weight * self.turned
            by_zero = (1 - zero) * (weight * self.still).sum() - zero * moved.sum()
            gradient += [(moved * scale).sum(), (moved * shape).sum(), by_zero, (turned * a).sum(), (turned * b).sum()]
        counts = np.vstack([switches, probability[:, self.first].sum(axis=1)])
        by_logit = counts - counts.sum(axis=1, keepdims=True) * np.vstack([transitions, initial])
        return float(np.log(conditional).sum() + top.sum()), np.append(gradient, by_logit), probability

    def decode(self, model: np.ndarray) -> np.ndarray:
        """Give each step's state, counted from 0, in the sequence that is likeliest under a model."""
        by_state, transitions, initial = self.unpack(model)
        return viterbi(self._emissions(by_state)[0], self.first, np.log(transitions), np.log(initial))
