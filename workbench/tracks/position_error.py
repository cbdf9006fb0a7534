"""How much of an animal's apparent movement is GPS error or rounding."""

import numpy as np

from workbench.tracks.sampling import TOLERANCE

FEWEST_STEPS = 50
LARGEST_ERROR = 40  # m on each axis. Zigzags wider than this are the animal's
SIGNIFICANT = 4  # standard errors
STANDING, TIED = 0.05, 0.1  # on a grid, so many steps are zero, and so many of the rest are one cell long


def error_in_steps(points: np.ndarray, seconds: np.ndarray, interval: float) -> float:
    """Estimate what errors of position add to the mean square of one animal's steps, at any interval.

    Parameters
    ----------
    points : numpy.ndarray
        Positions as [fix, axis], in metres.
    seconds : numpy.ndarray
        Their times.
    interval : float
        The animal's own, in seconds.

    Returns
    -------
    float
        In m². It is 0 unless the track shows error clearly.
    """
    moves = np.diff(points, axis=0)
    usual = np.abs(np.diff(seconds) - interval) <= TOLERANCE * interval
    if usual.sum() < FEWEST_STEPS:
        return 0.0
    return max(_from_noise(moves, usual), _from_rounding(np.linalg.norm(moves[usual], axis=1)))


def _from_noise(moves: np.ndarray, usual: np.ndarray) -> float:
    """An error lengthens one step and shortens the next. Real persistence shows as much in the step after that."""
    in_a_row = usual[:-2] & usual[1:-1] & usual[2:]
    if in_a_row.sum() < FEWEST_STEPS:
        return 0.0
    estimates = 2 * np.einsum("ij,ij->i", moves[:-2], moves[2:] - moves[1:-1])[in_a_row]
    mean, standard_error = estimates.mean(), estimates.std() / np.sqrt(len(estimates))
    return float(mean) if SIGNIFICANT * standard_error < mean <= 4 * LARGEST_ERROR**2 else 0.0


def _from_rounding(lengths: np.ndarray) -> float:
    """Rounding to a cell of side q adds q²/12 to the variance on each axis, at each end of a step."""
    moved = lengths[lengths > 1e-6]
    if len(moved) > (1 - STANDING) * len(lengths) or len(moved) < FEWEST_STEPS / 5:
        return 0.0
    cell = moved.min()
    on_a_grid = (moved < 1.02 * cell).mean() >= TIED and moved.max() > 1.02 * cell
    return float(cell**2 / 3) if on_a_grid else 0.0
