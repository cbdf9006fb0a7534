"""Views that arrange figures and widgets. There is no science here."""

from workbench.app.live_view import LiveView, live

__all__ = ["LiveView", "live"]
