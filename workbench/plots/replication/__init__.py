"""Figures of `replication`: our versions of the paper's Figs 3 to 8."""

from workbench.plots.replication.figures import figure3, figure4, figure5, figure6, figure7, figure8

__all__ = ["figure3", "figure4", "figure5", "figure6", "figure7", "figure8"]
