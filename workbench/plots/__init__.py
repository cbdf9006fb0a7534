"""Every figure, defined once, as HoloViews objects."""

import sys

import holoviews as hv
import holoviews.plotting.bokeh  # registers the options that the figures use

from workbench.plots.evolution import fitness
from workbench.plots.maps import landscape, season, vegetation

__all__ = ["fitness", "landscape", "season", "vegetation"]

if "ipykernel" in sys.modules:
    hv.extension("bokeh", inline=True, logo=False)  # inline, or a notebook without the internet stays blank
hv.renderer("bokeh").webgl = False  # without a GPU, WebGL draws a few frames a second
