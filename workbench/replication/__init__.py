"""The study of Morales et al. (2005), run again and scored against the paper's results."""

from workbench.replication.herd import HERD_CREDIT, against_real_elk, herd_quantiles
from workbench.replication.scoring import LANDSCAPES
from workbench.replication.study import Study, replicate

__all__ = ["HERD_CREDIT", "LANDSCAPES", "Study", "against_real_elk", "herd_quantiles", "replicate"]
