"""The study of Morales et al. (2005), run again and scored."""

from workbench.replication.herd import HERD, HERD_CREDIT, against_real_elk, herd_quantiles
from workbench.replication.scoring import LANDSCAPES, climb, scorecard
from workbench.replication.study import Study, replicate

__all__ = [
    "HERD",
    "HERD_CREDIT",
    "LANDSCAPES",
    "Study",
    "against_real_elk",
    "climb",
    "herd_quantiles",
    "replicate",
    "scorecard",
]
