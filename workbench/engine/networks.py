"""The feed-forward networks of Fig. 2, and how their outputs become choices."""

import functools
import math

import numpy as np

from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, exp, lane, largest, minimum, tanh, weighted_sums, where
from workbench.engine.state import ACTIVATIONS, Constants, Elk

OUTPUTS = {"explore": 8, "forage": 8, "switch": 3, "diet": 3}


@functools.cache
def genome_layout(**hidden_nodes: int) -> np.dtype:
    """Return the dtype of one elk's genes: each network's weights [input, hidden] and [hidden, output], and then δ.

    The shapes are part of the dtype, so the networks are compiled for their exact sizes.
    """
    fields = []
    for network, outputs in OUTPUTS.items():
        inputs = ACTIVATIONS[f"{network}_senses"].shape[0]
        hidden = hidden_nodes[f"{network}_nodes"]
        fields += [(f"{network}_hidden", "f4", (inputs, hidden)), (f"{network}_output", "f4", (hidden, outputs))]
    packed = np.dtype([*fields, ("delta", "f4")])
    names = list(packed.names or ())
    whole_lines = 64 * math.ceil(packed.itemsize / 64)
    return np.dtype({"names": names, "formats": [packed[n] for n in names], "itemsize": whole_lines}, align=True)


@kernel
def hidden_sigmoid(sums: Lanes) -> Lanes:
    """Apply the hidden nodes' sigmoid of Fig. 2, 1 − 2 / (1 + exp(2 Σ)), which is tanh Σ."""
    return tanh(sums)


@kernel
def output_sigmoid(sums: Lanes) -> Lanes:
    """Apply the output nodes' sigmoid of Fig. 2, 1 − 1 / (1 + exp(2 Σ)), in a form that keeps small outputs precise."""
    return 1.0 / (1.0 + exp(-2.0 * sums))


@kernel
def forward_pass(senses: np.ndarray, to_hidden: np.ndarray, to_output: np.ndarray) -> Lanes:
    """Pass a network's inputs through its hidden layer, and return the sums that reach its output nodes."""
    return weighted_sums(hidden_sigmoid(weighted_sums(senses, to_hidden)), to_output)


@kernel
def best_outputs(sums: Lanes, allowed: int, p: Constants) -> int:
    """Return a bit for each allowed output that is greatest. The sigmoid keeps their order until it saturates."""
    sums = where(allowed, minimum(sums, p.saturation), -np.inf)
    return allowed & (sums >= largest(sums))


@kernel
def random_below(elk: Elk, limit: int) -> int:
    """Draw a whole number below `limit` from the elk's own stream (SplitMix64), which no other elk's ties disturb."""
    elk.rng_state += np.uint64(0x9E3779B97F4A7C15)
    mixed = (elk.rng_state ^ (elk.rng_state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (np.int64(mixed >> np.uint64(32)) * limit) >> 32  # type: ignore[return-value]


@kernel
def choose_behaviour(sums: Lanes, elk: Elk, p: Constants) -> int:
    """Return FORAGE or EXPLORE, whichever has the greater output of the switch network. A tie is drawn at random."""
    first, second = min(lane(sums, 0), p.saturation), min(lane(sums, 1), p.saturation)
    return random_below(elk, 2) if first == second else int(second > first)


# For each set of bits: how many there are, and their places.
_TIED = np.array([bits.bit_count() for bits in range(256)], np.uint8)
_PLACES = np.array([sorted(range(8), key=lambda place: not bits >> place & 1) for bits in range(256)], np.uint8)


@kernel
def choose_direction(best: int, elk: Elk) -> int:
    """Return one of the directions whose bit is set in `best`, drawn at random."""
    return int(_PLACES[np.uint64(best), np.uint64(random_below(elk, _TIED[np.uint64(best)]))])
