"""Telling a raster of classes, such as land cover, from one of a quantity. The mean of two codes means nothing."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from workbench.landscapes.bands import Band, Legend

NLCD = "11 12 21 22 23 24 31 41 42 43 51 52 71 72 73 74 81 82 90 95"
CORINE = (
    "111 112 121 122 123 124 131 132 133 141 142 211 212 213 221 222 223 231 241 242 243 244 "
    "311 312 313 321 322 323 324 331 332 333 334 335 411 412 421 422 423 511 512 521 522 523"
)
# A scheme that counts in tens, as ESA WorldCover does, cannot be told from forage in round numbers.
SCHEMES = {"NLCD": set(map(int, NLCD.split())), "CORINE": set(map(int, CORINE.split()))}
UNCLASSIFIED = {0, 255}
HIGHEST_SERIAL_CODE = 25  # of classes that are simply numbered
MOST_COLOURED_CLASSES = 32  # with more values than this, a colour table may be a ramp
SAMPLED_LINES = 200  # rows, and as many columns
CLASS_UNIT = re.compile(r"class(es|[ _](code|number)s?)?|categor(y|ies|ical)|codes?", re.IGNORECASE)


class Texture(NamedTuple):
    """How a map of whole numbers changes from one pixel to the next."""

    codes: list[int]
    patchy: bool  # most neighbours are equal
    abrupt: bool  # those that differ often skip values, as a quantity in patches seldom does


def flag_legend(attributes: Mapping[str, Any]) -> Legend | None:
    """Read the classes that the CF conventions declare.

    Parameters
    ----------
    attributes : mapping
        A NetCDF variable's attributes, or the tags that a GeoTIFF kept of them.

    Returns
    -------
    Legend or None
    """
    for name in "flag_values", "flag_masks", "flag_meanings":
        if name in attributes:
            listed = np.ravel(attributes.get("flag_values", [])).tolist()
            codes = [int(code) for code in re.findall(r"(?<![.\d])-?\d+", str(listed))]
            meanings = str(attributes.get("flag_meanings", "")).split()
            return Legend(f"it has {name}", dict(zip(codes, meanings, strict=False)))
    return None


def declared_classes(band: Band, values: np.ndarray) -> str | None:
    """Say what in its file marks a band as classes.

    Parameters
    ----------
    band : Band
    values : numpy.ndarray
        Its values, or a window of them, with NaN for no data.

    Returns
    -------
    str or None
        The evidence, as in ``"it has a colour table"``, or None if the band is not marked.
    """
    if band.unit and CLASS_UNIT.fullmatch(band.unit.text):
        return f"its unit is {band.unit.text!r}"
    if not band.legend or _has_unit_of_quantity(band):
        return None
    if band.legend.certain:
        return band.legend.mark
    texture = _texture(values)
    if not texture:
        return None
    is_ramp = len(texture.codes) > MOST_COLOURED_CLASSES and not (texture.patchy and texture.abrupt)
    return None if is_ramp else band.legend.mark


def apparent_classes(band: Band, values: np.ndarray, highest_rank: int = 0) -> str | None:
    """Say what in its values shows that a band holds classes, though its file does not say so.

    Whole numbers in patches are not enough: forage that was looked up from land cover is like that too.

    Parameters
    ----------
    band : Band
    values : numpy.ndarray
        Its values, or a window of them, with NaN for no data.
    highest_rank : int
        Whole numbers that go no higher are taken for ranks on a scale, which can be averaged.

    Returns
    -------
    str or None
        The evidence, or None if the values may well be a quantity.
    """
    texture = None if _has_unit_of_quantity(band) else _texture(values)
    if not texture:
        return None
    codes = [code for code in texture.codes if code not in UNCLASSIFIED]
    if len(codes) < 3:
        return None
    span = codes[-1] - codes[0] + 1
    for scheme, known in SCHEMES.items():
        if known.issuperset(codes) and span > 10 and sum(code % 5 > 0 for code in codes) >= 2:
            return f"all its values are {scheme} land-cover codes"
    is_serial = codes[0] > 0 and highest_rank < codes[-1] <= HIGHEST_SERIAL_CODE and len(codes) >= 2 / 3 * codes[-1]
    if is_serial and len(codes) > 3 and texture.patchy and texture.abrupt:
        return f"it has patches numbered from {codes[0]} to {codes[-1]}, in no order"
    return None


def _has_unit_of_quantity(band: Band) -> bool:
    """Classes are often given the unit "1", but never metres, per cent or "index"."""
    return bool(band.unit and band.unit.measure and band.unit.text.lower() not in ("1", "dimensionless", "unitless"))


def _texture(values: np.ndarray) -> Texture | None:
    """From evenly spaced rows and columns. None unless they hold whole numbers."""
    lines = [grid[:: math.ceil(len(grid) / SAMPLED_LINES)] for grid in (values, values.T)]
    sample = np.concatenate([line[np.isfinite(line)] for line in lines])
    if not sample.size or (sample != np.rint(sample)).any():
        return None
    with np.errstate(invalid="ignore"):
        steps = np.concatenate([np.abs(np.diff(line)).ravel() for line in lines])
    same, changes, leaps = (steps == 0).sum(), (steps > 0).sum(), (steps > 1).sum()
    return Texture([int(code) for code in np.unique(sample)], bool(same > changes), bool(leaps > changes / 4))
