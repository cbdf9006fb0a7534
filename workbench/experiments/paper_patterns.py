"""The patterns that Morales et al. (2005) report for each of their landscapes."""

import math

# A value that the paper prints, or the range that its figures and words allow. The names are those of `patterns`.
PAPER: dict[str, dict[str, float | tuple[float, float]]] = {
    "homogeneous": {
        "displacement_mean": 55.3,
        "displacement_cv": 0.637,
        "turns_forward": (1 / 6, math.inf),
        "turns_back": (1 / 6, math.inf),
        "returns": 0.455,
        "weibull_shape": (0.7, 1.3),
        "msd_growth": (1.8, math.inf),
    },
    "patchy": {
        "displacement_mean": 205,
        "displacement_cv": 1.652,
        "turns_forward": (1 / 6, math.inf),
        "turns_back": (1 / 6, math.inf),
        "returns": 0.13,
        "weibull_shape": (2, math.inf),
        "msd_growth": (-math.inf, 1.4),
    },
    "foothills": {
        "displacement_mean": 122.75,
        "displacement_cv": 0.753,
        "turns_forward": (1 / 6, math.inf),
        "turns_back": (1 / 6, math.inf),
        "returns": 0.34,
        "weibull_shape": (1.2, 1.8),
        "msd_growth": (-math.inf, 1.4),
    },
}
