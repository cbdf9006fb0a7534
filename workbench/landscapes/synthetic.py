"""Generated forage, risk and elevation."""

import numpy as np

from workbench.scenario import LAYERS
from workbench.scenario.groups import Landscape


def gaussians(shape: tuple[int, int], centres: np.ndarray, sd: float) -> np.ndarray:
    """Return a sum of Gaussian bells of height 1, whose centres are (column, row) as shares of the map."""
    down, across = (
        np.exp(-0.5 * ((np.arange(side) - side * at[:, None]) / sd) ** 2)
        for side, at in zip(shape, centres.T[::-1], strict=True)
    )
    return np.einsum("kr,kc->rc", down, across)  # not BLAS, whose rounding depends on its number of threads


def smooth_noise(shape: tuple[int, int], scale: float, rng: np.random.Generator) -> np.ndarray:
    """Return white noise that is blurred by a Gaussian of `scale` cells, and then standardised."""
    from scipy import fft  # slow to import, and only the foothills need it

    spectrum = rng.standard_normal(shape, np.float32)
    down, across = (np.exp(-0.5 * (np.pi * scale * np.arange(side) / side) ** 2, dtype=np.float32) for side in shape)
    spectrum *= down[:, None] * across
    spectrum[0, 0] = 0
    return _standardised(fft.idctn(spectrum, norm="ortho"))


def _standardised(field: np.ndarray) -> np.ndarray:
    return (field - np.nanmean(field)) / (np.nanstd(field) or 1)


def _stream(land: Landscape, layer: str) -> np.random.Generator:
    """One for each layer, so that adding a patch never moves the wolves."""
    return np.random.default_rng([land.seed, LAYERS.index(layer)])


def elevation(land: Landscape, shape: tuple[int, int]) -> np.ndarray:
    """Generate elevation in metres: hills for the foothills, and flat ground for the other kinds."""
    if land.kind != "foothills":
        return np.zeros(shape)
    rng = _stream(land, "elevation")
    hills = smooth_noise(shape, land.hill_size, rng) + 0.2 * smooth_noise(shape, land.hill_size / 3, rng)
    return (hills - hills.min()) / (np.ptp(hills) or 1) * land.relief


def forage(land: Landscape, heights: np.ndarray) -> np.ndarray:
    """Generate peak forage in g/m²: even, in Gaussian patches, or in meadows that favour low ground."""
    if land.kind == "homogeneous":
        return np.full(heights.shape, land.peak_forage)
    if land.kind == "patchy":
        return land.peak_forage * gaussians(
            heights.shape, _stream(land, "forage").random((land.patches, 2)), land.patch_sd
        )
    openness = smooth_noise(heights.shape, land.meadow_size, _stream(land, "forage")) - 0.6 * _standardised(heights)
    meadow = openness >= np.nanquantile(openness, 1 - land.meadow_share) if land.meadow_share else False
    return np.where(meadow, land.peak_forage, np.full(heights.shape, land.forest_forage))


def risk(land: Landscape, shape: tuple[int, int]) -> np.ndarray:
    """Generate predation risk as a sum of Gaussian wolf territories, scaled to peak at `peak_risk`."""
    territories = gaussians(shape, _stream(land, "risk").random((land.territories, 2)), land.territory_sd)
    return land.peak_risk * territories / (territories.max() or 1)
