"""Views that arrange figures and widgets. There is no science here. Each shows itself in a notebook's cell."""

from workbench.app.analyse_view import AnalyseView
from workbench.app.inspect_view import InspectView
from workbench.app.live_view import LiveView, live
from workbench.app.walks_view import WalksView

__all__ = ["AnalyseView", "InspectView", "LiveView", "WalksView", "live"]
