"""What to simulate: parameters with units, bounds, help and source; presets; TOML."""

from workbench.scenario.presets import PRESETS
from workbench.scenario.scenario import FILES, LAYERS, Scenario, require_scenario

__all__ = ["FILES", "LAYERS", "PRESETS", "Scenario", "require_scenario"]
