"""Estimate home ranges, their overlap, and encounters between animals, from any tracks.

Distances are in metres, areas in m² and times in seconds.
"""

from workbench.spaceuse.bridges import bridge_density
from workbench.spaceuse.contact import contact_rates, contacts, shift_test
from workbench.spaceuse.densities import Densities, overlap
from workbench.spaceuse.density import Density
from workbench.spaceuse.diffusion_coefficient import diffusion
from workbench.spaceuse.encounters import difference_density, meeting_in_area, meeting_within, sharing_area, time_within
from workbench.spaceuse.estimator_errors import against_truth
from workbench.spaceuse.kernels_and_polygons import convex_polygons, kernel_density
from workbench.spaceuse.rice import rice_probability

__all__ = [
    "Densities",
    "Density",
    "against_truth",
    "bridge_density",
    "contact_rates",
    "contacts",
    "convex_polygons",
    "difference_density",
    "diffusion",
    "kernel_density",
    "meeting_in_area",
    "meeting_within",
    "overlap",
    "rice_probability",
    "sharing_area",
    "shift_test",
    "time_within",
]
