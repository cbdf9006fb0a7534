"""The feed-forward networks of Fig. 2, and how their outputs become choices."""

import functools
import math

import numpy as np

from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, exp, lane, largest, minimum, tanh, weigh, where
from workbench.engine.state import MIND, Constants, Elk

OUTPUTS = {"explore": 8, "forage": 8, "switch": 3, "diet": 3}


@functools.cache
def genome_layout(**hidden_nodes: int) -> np.dtype:
    """One elk's genes: for each network, weights [input, hidden] and [hidden, output]; then δ.

    The shapes are part of the dtype, so the networks are compiled for their exact sizes.
    """
    fields = []
    for network, outputs in OUTPUTS.items():
        inputs, hidden = MIND[f"{network}_senses"].shape[0], hidden_nodes[f"{network}_nodes"]
        fields += [(f"{network}_hidden", "f4", (inputs, hidden)), (f"{network}_output", "f4", (hidden, outputs))]
    packed = np.dtype([*fields, ("delta", "f4")])
    names = list(packed.names or ())
    whole_lines = 64 * math.ceil(packed.itemsize / 64)
    return np.dtype({"names": names, "formats": [packed[n] for n in names], "itemsize": whole_lines}, align=True)


@kernel
def hidden_sigmoid(sums: Lanes) -> Lanes:
    """Fig. 2's 1 − 2 / (1 + exp(2 Σ)), which is tanh Σ."""
    return tanh(sums)


@kernel
def output_sigmoid(sums: Lanes) -> Lanes:
    """Fig. 2's 1 − 1 / (1 + exp(2 Σ)), in the form that keeps small outputs precise."""
    return 1.0 / (1.0 + exp(-2.0 * sums))


@kernel
def think(senses: np.ndarray, to_hidden: np.ndarray, to_output: np.ndarray) -> Lanes:
    """The sums that reach the output nodes."""
    return weigh(hidden_sigmoid(weigh(senses, to_hidden)), to_output)


@kernel
def best_outputs(sums: Lanes, allowed: int, p: Constants) -> int:
    """A bit for each allowed output that is greatest. The sigmoid keeps their order until it saturates."""
    sums = where(allowed, minimum(sums, p.saturation), -np.inf)
    return allowed & (sums >= largest(sums))


@kernel
def roll_dice(elk: Elk, sides: int) -> int:
    """From the elk's own stream (SplitMix64), which no other elk's ties disturb."""
    elk.dice += np.uint64(0x9E3779B97F4A7C15)
    mixed = (elk.dice ^ (elk.dice >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (np.int64(mixed >> np.uint64(32)) * sides) >> 32  # type: ignore[return-value]


@kernel
def greater_of_two(sums: Lanes, elk: Elk, p: Constants) -> int:
    """Which of the first two outputs is greater, drawn at random in a tie."""
    first, second = min(lane(sums, 0), p.saturation), min(lane(sums, 1), p.saturation)
    return roll_dice(elk, 2) if first == second else int(second > first)


# For each set of bits: how many there are, and their places.
_TIED = np.array([bits.bit_count() for bits in range(256)], np.uint8)
_PLACES = np.array([sorted(range(8), key=lambda place: not bits >> place & 1) for bits in range(256)], np.uint8)


@kernel
def choose(best: int, elk: Elk) -> int:
    """The best output, drawn at random among ties."""
    return int(_PLACES[np.uint64(best), np.uint64(roll_dice(elk, _TIED[np.uint64(best)]))])
