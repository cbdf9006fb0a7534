"""What to simulate: parameters with units, bounds, help and source; presets; TOML."""

from workbench.scenario.presets import PRESETS
from workbench.scenario.scenario import LAYERS, Scenario

__all__ = ["LAYERS", "PRESETS", "Scenario"]
