"""Reading what a GDAL raster says of its classes: category names, attribute tables and colour tables."""

import re
from pathlib import Path
from xml.etree import ElementTree

from rasterio.io import DatasetReader

from workbench.landscapes.bands import Legend
from workbench.landscapes.classes import flag_legend
from workbench.landscapes.formats import beside
from workbench.utils.errors import WorkbenchError

TEXT_FIELD, VALUE_USAGE = "2", "5"  # GDAL's GFT_String and GFU_MinMax
NAMED_TABLE = "its attribute table names them"


def read_legends(dataset: DatasetReader, listed: list[ElementTree.Element], path: Path) -> list[Legend | None]:
    """Find what marks each band of a raster as classes.

    Parameters
    ----------
    dataset : rasterio.io.DatasetReader
    listed : list of xml.etree.ElementTree.Element
        Its bands, as GDAL lists them in a VRT.
    path : Path
        Its file, beside which ArcGIS keeps an attribute table.

    Returns
    -------
    list of Legend or None
        One for each band.
    """
    arcgis = _arcgis_table(path)
    return [
        _categories(band)
        or _attribute_table(band)
        or arcgis
        or flag_legend(dataset.tags() | dataset.tags(number))
        or _display_hint(band, dataset.tags(number))
        for number, band in enumerate(listed, 1)
    ]


def _categories(band: ElementTree.Element) -> Legend | None:
    names = {code: name.text for code, name in enumerate(band.findall("CategoryNames/Category")) if name.text}
    return Legend("it has category names", names) if names else None


def _attribute_table(band: ElementTree.Element) -> Legend | None:
    """A GIS gives any raster of whole numbers a table of values and counts. Only one with text names classes."""
    fields = band.findall("GDALRasterAttributeTable/FieldDefn")
    rows = [[cell.text or "" for cell in row] for row in band.findall("GDALRasterAttributeTable/Row")]
    texts = [at for at, field in enumerate(fields) if field.findtext("Type") == TEXT_FIELD]
    named = next((at for at in texts if any(row[at] for row in rows)), None)
    if named is None:
        return None
    codes = [str(code) for code in range(len(rows))]
    for at, field in enumerate(fields):
        if field.findtext("Usage") == VALUE_USAGE or field.findtext("Name", "").lower() in ("value", "id"):
            codes = [row[at] for row in rows]
    pairs = zip(codes, (row[named] for row in rows), strict=True)
    return Legend(NAMED_TABLE, {int(code): name for code, name in pairs if name and re.fullmatch(r"-?\d+", code)})


def _arcgis_table(path: Path) -> Legend | None:
    if not (file := beside(path, ".vat.dbf")):
        return None
    import pyogrio

    try:
        table = pyogrio.read_dataframe(file, read_geometry=False).rename(columns=str.lower)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, UnicodeDecodeError) as error:
        raise WorkbenchError(f"The attribute table {file} is damaged. Mend it, or move it away.") from error
    texts = table.select_dtypes(exclude=["number", "bool", "datetime"]).dropna(axis="columns", how="all")
    if "value" not in table.select_dtypes("number") or texts.empty:
        return None
    names = texts.iloc[:, 0].set_axis(table["value"].fillna(0)).dropna()
    return Legend(NAMED_TABLE, {int(code): str(name) for code, name in names.items()})


def _display_hint(band: ElementTree.Element, tags: dict[str, str]) -> Legend | None:
    if band.find("ColorTable") is not None:
        return Legend("it has a colour table", certain=False)
    if tags.get("LAYER_TYPE") == "thematic":
        return Legend("it is marked as thematic", certain=False)
    return None
