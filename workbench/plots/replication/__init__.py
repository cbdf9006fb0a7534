"""Our versions of Figs 3 to 8 of Morales et al. (2005), drawn from a study."""

from workbench.plots.replication.figures import figure3, figure4, figure5, figure6, figure7, figure8

__all__ = ["figure3", "figure4", "figure5", "figure6", "figure7", "figure8"]
