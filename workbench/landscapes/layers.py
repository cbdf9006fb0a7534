"""Taking a band of a raster as forage, elevation or risk: which band, in what unit, and whether it can be that."""

import math
import warnings
from typing import NamedTuple

import numpy as np

from workbench.landscapes.bands import Band, Raster
from workbench.landscapes.classes import apparent_classes, declared_classes
from workbench.landscapes.value_units import parse_unit
from workbench.utils.errors import WorkbenchError


class Quantity(NamedTuple):
    """What one of the model's layers measures."""

    unit: str
    low: float  # values beyond these are no-data codes that the file does not declare, or are in another unit
    high: float
    highest_rank: int = 0  # it may be given as ranks, up to this


QUANTITIES = {
    "forage": Quantity("g/m²", 0, 30_000),
    "elevation": Quantity("m", -500, 9000),
    "risk": Quantity("", 0, 1e6, highest_rank=10),
}
LUSH = 1000  # g/m², which few grasslands reach anywhere
SAME_FACTOR = 0.02  # people type 0.3 for feet, and 0.11 for pounds an acre
BANDS_LISTED = 8


def choose_band(raster: Raster, layer: str, number: int | None) -> Band:
    """Choose the band to read for a layer.

    Parameters
    ----------
    raster : Raster
    layer : {"forage", "elevation", "risk"}
    number : int or None
        The band that the user asked for, from 1.

    Returns
    -------
    Band
        With no number, the only band, or the only one that has the layer's name.
    """
    count = len(raster.bands)
    named = [band for band in raster.bands if (band.name or "").lower() == layer]
    if number is None and len(named) == 1:
        return named[0]
    if (number is None and count == 1) or (number is not None and number <= count):
        return raster.bands[(number or 1) - 1]
    labels = [f"{at} is {band.label}" for at, band in enumerate(raster.bands, 1) if band.label]
    if len(labels) > BANDS_LISTED:
        labels[BANDS_LISTED - 1 : -1] = ["..."]
    raise WorkbenchError(
        f"The {layer} raster {raster.name} has {count} band{'s' * (count > 1)}. "
        f"Set landscape.{layer}_band to the one to read, from 1 to {count}{': ' if labels else ''}{'; '.join(labels)}."
    )


def conversion(band: Band, layer: str) -> float | None:
    """Find what turns a band's declared unit into a layer's.

    Parameters
    ----------
    band : Band
    layer : {"forage", "elevation", "risk"}

    Returns
    -------
    float or None
        The multiplier, which is 1 if no unit is declared. None if the layer cannot be in that unit.
    """
    if not band.unit:
        return 1.0
    measure, wanted = band.unit.measure, parse_unit(QUANTITIES[layer].unit)
    if wanted:
        return measure.size / wanted.size if measure and measure.dimension == wanted.dimension else None
    # Risk is relative, so it may be in wolves per km² or kills a year, but it is no mass or height.
    if measure and (measure.mass or measure.length > 0):
        return None
    return measure.size if measure and not measure.length else 1.0


def disagreements(band: Band, name: str) -> list[str]:
    """Say where a file declares two units of one kind for a band, such as metres and feet.

    Parameters
    ----------
    band : Band
    name : str
        What to call its raster.

    Returns
    -------
    list of str
        A sentence for each unit that was passed over.
    """
    if not band.unit or not (used := band.unit.measure):
        return []
    return [
        f"{name} is read in {band.unit.text}, as declared in {band.unit.place}, and not in {other.text}, as in "
        f"{other.place}."
        for other in band.units[1:]
        if other.measure
        and other.measure.dimension == used.dimension
        and not math.isclose(other.measure.size, used.size, rel_tol=SAME_FACTOR)
    ]


def multiplier(band: Band, values: np.ndarray, layer: str, factor: float, name: str) -> float:
    """Check that a band's values can be a layer, and find what turns them into its unit.

    Parameters
    ----------
    band : Band
    values : numpy.ndarray
        Its pixels under the map, before any resampling, with NaN for no data.
    layer : {"forage", "elevation", "risk"}
    factor : float
        The scenario's factor for the layer. Any but 1 also vouches for a unit that cannot be converted.
    name : str
        What messages call the raster.

    Returns
    -------
    float
        The conversion of the declared unit, times the factor. A factor that is that conversion counts once.
    """
    if np.isnan(values).all():
        raise WorkbenchError(f"{name} has no data where the rasters overlap.")
    _refuse_classes(band, values, layer, factor, name)
    total = _with_conversion(band, layer, factor, name)
    _check_range(values, layer, total, name)
    for note in disagreements(band, name):
        warnings.warn(note, stacklevel=1)
    return total


def _refuse_classes(band: Band, values: np.ndarray, layer: str, factor: float, name: str) -> None:
    evidence = declared_classes(band, values)
    or_factor = "" if evidence else f", or set landscape.{layer}_factor"
    if not evidence and factor == 1:
        evidence = apparent_classes(band, values, QUANTITIES[layer].highest_rank)
    if evidence:
        raise WorkbenchError(
            f"{name} holds classes ({evidence}), and their codes cannot be averaged as {layer}. "
            f"Reclassify it in a GIS, giving each class its {layer}. "
            f"If the values are {layer} already, declare their unit in the file{or_factor}."
        )


def _with_conversion(band: Band, layer: str, factor: float, name: str) -> float:
    converted = conversion(band, layer)
    if not band.unit or converted == 1 or (converted is None and factor != 1):
        return factor
    declared = f"{name} is in {band.unit.text!r:.60}, as declared in {band.unit.place}"
    if converted is None:
        raise WorkbenchError(
            f"{declared}, which cannot be converted to {QUANTITIES[layer].unit or 'a risk'}. Is it the right file? "
            f"If so, correct its unit, or set landscape.{layer}_factor to what turns its values into {layer}."
        )
    if factor == 1:
        return converted
    if math.isclose(factor, converted, rel_tol=SAME_FACTOR):
        warnings.warn(f"{declared}. landscape.{layer}_factor is taken as that conversion, made once.", stacklevel=1)
        return factor
    warnings.warn(f"{declared}. It is converted, and then multiplied by landscape.{layer}_factor.", stacklevel=1)
    return converted * factor


def _check_range(values: np.ndarray, layer: str, total: float, name: str) -> None:
    unit, low, high, _ = QUANTITIES[layer]
    least, most = float(np.nanmin(values)), float(np.nanmax(values))
    for value in least, most:
        if not low <= value * total <= high:
            raise WorkbenchError(
                f"{name} holds {value:g}, but {layer} must be from {low:,} to {high:,.0f}{' ' if unit else ''}{unit}. "
                f"If that value means no data, declare it in the file. "
                f"If the unit differs, set landscape.{layer}_factor."
            )
    if layer == "forage" and least * total > LUSH:
        problem = f"{name} is {least * total:,.0f} g/m² or more everywhere. Is it the right file, and in that unit?"
        warnings.warn(problem, stacklevel=1)
