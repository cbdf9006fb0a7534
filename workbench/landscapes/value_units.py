"""The unit of a raster's values: where files declare it, and what its spellings mean."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from workbench.utils.projections import pyproj


class Measure(NamedTuple):
    """A unit's size in grams and metres, and the power of each in it."""

    size: float
    mass: int = 0
    length: int = 0

    @property
    def dimension(self) -> tuple[int, int]:
        """The powers of mass and of length."""
        return self.mass, self.length


class DeclaredUnit(NamedTuple):
    """A unit as a file spells it, and the place where it does."""

    text: str
    place: str

    @property
    def measure(self) -> Measure | None:
        """What it means, or None if that is not known."""
        return parse_unit(self.text)


POUND, FOOT = 453.59237, 0.3048
SPELLINGS = {
    "m metre meter masl mamsl gpm": Measure(1, length=1),
    "km kilometre kilometer": Measure(1000, length=1),
    "dm decimetre decimeter": Measure(0.1, length=1),
    "cm centimetre centimeter": Measure(0.01, length=1),
    "mm millimetre millimeter": Measure(0.001, length=1),
    "ft foot feet": Measure(FOOT, length=1),
    "ftus": Measure(1200 / 3937, length=1),
    "yd yard": Measure(3 * FOOT, length=1),
    "ha hectare": Measure(10_000, length=2),
    "ac acre": Measure(43_560 * FOOT**2, length=2),
    "g gram gramme": Measure(1, mass=1),
    "kg kilogram kilogramme": Measure(1000, mass=1),
    "dt decitonne": Measure(1e5, mass=1),
    "t tonne megagram": Measure(1e6, mass=1),
    "lb pound": Measure(POUND, mass=1),
    "shortton": Measure(2000 * POUND, mass=1),
    "% percent percentage pct": Measure(0.01),
    "dimensionless unitless fraction proportion probability index": Measure(1),
}
MEASURES = {word: measure for words, measure in SPELLINGS.items() for word in words.split()}
MEASURES |= {f"{word}s": measure for word, measure in MEASURES.items() if len(word) > 1}
# Applied in order, to text in lower case. Carbon and fresh weight are left unknown: they are not dry forage.
REWORDINGS = {
    r"(?<=m)\ufffd$": "2",  # a ² that was not saved as UTF-8
    r"[_()\[\]{}]": " ",
    r"\b(u\.?s\.?[ -]?(survey )?|survey )(foot|feet|ft)\b|\b(foot|feet|ft)[ -]*us\b": "ftus",
    r"\b(above (mean )?sea[ -]level|a\.?(m\.?)?s\.?l\b\.?|msl\b|navd ?88|ngvd ?29|egm ?\d+|international|intl\b)": " ",
    r"\b(of )?(dry( matter| weight| mass| biomass)?|biomass|forage|dw)\b": " ",
    r"\b(k?g|t|megagram|lbs?) ?dm\b": r"\1",  # dry matter, not decimetres
    r"\b(k?g)(m|ha)(?=[ ^*]*-\d)": r"\1 \2",
    r"\bper ?cent\b": "percent",
    r"\bmetric tons?\b": "tonne",
    r"\b(short tons?|tons?(?=.*\bac))\b": "shortton",
    r"\btons?(?=.*\b(ha|hectare))\b": "tonne",
    r"\b(?:square|sq)\.? ?([a-z]+)": r"\g<1>2",
    r"([a-z]+) squared\b": r"\g<1>2",
    r"\bper\b": "/",
    r" *(\^|\*\*) *": "",
}
NUMBER = r"\d*\.?\d+(?:e[-+]?\d+)?"
TERM = re.compile(rf"(?P<per>/)? *(?:(?P<word>[a-z%]+)(?P<power>-?\d)?(?!\d)|(?P<number>{NUMBER}))[ .*·⋅]*")
NO_UNIT = {"", "-", "?", "no", "none", "na", "n/a", "nan", "null", "unknown", "unspecified", "undefined"}
UNIT_TAG = re.compile(r"((z|data|value|band|elevation|vertical)[ _]?)?unit(s|[ _]?type)?", re.IGNORECASE)
LONGEST_UNIT = 100  # characters


def parse_unit(text: str) -> Measure | None:
    """Work out what a unit of mass, length or area, or a ratio of them, means.

    Parameters
    ----------
    text : str
        As in ``"kg/ha"``, ``"g m-2"``, ``"pounds per acre"`` or ``"US survey foot"``.

    Returns
    -------
    Measure or None
        None unless every word is understood.
    """
    if len(text) > LONGEST_UNIT:
        return None
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")  # superscripts become digits
    text = re.sub(r"\bM[gG](?![a-z])", "megagram ", text).lower()  # "mg" is a billionth of it
    for spelling, plain in REWORDINGS.items():
        text = re.sub(spelling, plain, text)
    terms = list(TERM.finditer(text := text.strip()))
    if not terms or "".join(term[0] for term in terms) != text:
        return None

    size, mass, length = 1.0, 0, 0
    for term in terms:
        if term["number"]:
            if term is not terms[0] or not float(term["number"]):  # "g/0.25 m2" and "g/m 2" would be misread
                return None
            measure = Measure(float(term["number"]))
        elif known := MEASURES.get(term["word"]):
            measure = known
        else:
            return None
        power = int(term["power"] or 1)
        if term["per"]:
            power = -abs(power)  # people write kg/ha-1 for kg/ha
        size *= measure.size**power
        mass += measure.mass * power
        length += measure.length * power
    return Measure(size, mass, length)


def declared_units(
    tags: Mapping[str, Mapping[str, Any]], title: str | None, crs: pyproj.CRS | None
) -> tuple[DeclaredUnit, ...]:
    """Gather the units that a file declares for one band.

    Parameters
    ----------
    tags : mapping
        Sets of tags or attributes, each under the name of its place, with the band's own first.
    title : str or None
        The band's description, which may end in a unit, as in ``"biomass (kg/ha)"``.
    crs : pyproj.CRS or None
        The raster's CRS, which may have a vertical axis.

    Returns
    -------
    tuple of DeclaredUnit
        From the most particular place to the most general.
    """
    found = [
        DeclaredUnit(str(value).strip(), place)
        for place, values in tags.items()
        for name, value in values.items()
        if UNIT_TAG.fullmatch(name) and str(value).strip().lower() not in NO_UNIT
    ]
    bracketed = re.search(r"[(\[]([^\d(\[][^(\[]*)[)\]]\s*$", title or "")  # "(30 m)" is a cell size
    if bracketed and parse_unit(bracketed[1]):
        found.append(DeclaredUnit(bracketed[1], "its description"))
    if height := height_unit(crs):
        found.append(DeclaredUnit(height, "its vertical CRS"))
    return tuple(found)


def height_unit(crs: pyproj.CRS | None) -> str | None:
    """Name the unit of heights in a CRS.

    Parameters
    ----------
    crs : pyproj.CRS or None

    Returns
    -------
    str or None
        None unless it has a vertical part.
    """
    axes = crs.axis_info if crs and crs.is_compound else []
    return next((axis.unit_name for axis in axes if axis.direction == "up"), None)
