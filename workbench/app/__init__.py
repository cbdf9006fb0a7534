"""The dashboard's four views. Each shows itself in a notebook's cell, as the cell's last line."""

from workbench.app.analyse.view import AnalyseView
from workbench.app.evolve.view import LiveView, live
from workbench.app.inspect.view import InspectView
from workbench.app.walks.view import WalksView

__all__ = ["AnalyseView", "InspectView", "LiveView", "WalksView", "live"]
