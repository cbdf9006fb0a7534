"""The level of every interval, and Student's for independent replicates."""

from typing import Any

import numpy as np
from scipy.special import stdtrit

LEVEL = 0.95
FEWEST = 3  # animals or walkers, for an interval


def margin(sd: Any, count: Any) -> Any:
    """Half the width of a mean's interval. NaN with fewer than two values."""
    return stdtrit(count - 1, (1 + LEVEL) / 2) * sd / np.sqrt(count)
