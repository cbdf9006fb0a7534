"""The ready-made scenarios, as their differences from the declared defaults."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "classroom": {
        "evolution.elk": 80,
        "evolution.generations": 200,
        "landscape.rows": 200,
        "landscape.columns": 200,
        "landscape.seed": 4,
        "landscape.patches": 16,
        "landscape.patch_sd": 11,
        "landscape.territories": 2,
        "landscape.territory_sd": 28,
        "season.days": 45,
        "predation.hazard": 1e-3,
        # Chosen so that learning shows within seconds, and not to match the paper.
        "grass.usable_share": 0.08,
        "grass.maturing": 0.25,
        "feeding.max_bout": 24,
        "networks.saturation": 8.3,
        "networks.food_scale": 1,
    },
    "homogeneous": {"landscape.kind": "homogeneous", "landscape.territories": 0},
    "patchy": {},
    "foothills": {"landscape.kind": "foothills", "landscape.peak_forage": 30},
}
