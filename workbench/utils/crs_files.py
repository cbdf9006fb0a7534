"""Finding where the text of a CRS names a file, which PROJ would then open."""

import re

from workbench.utils.errors import WorkbenchError

# A grid or a list of codes may be named, but only by a bare name, which PROJ looks for among its own data.
# PROJ drops spaces, semicolons and plus signs around "=" and ",", so only a new word may follow the name.
FILE_IN_CRS = re.compile(
    rb"""
    PARAMETERFILE | tinshift | defmodel | \+file\s*=
    | (?:grids|(?<![^\s+"=;])init) [\s;+]* =
      (?! \s* [\w@] [\w@:,."\[\]-]{0,200} (?<!,) (?: \s* (?:\0|$) | \s+ \+? [a-z] ) )
    | PROJ4_GRIDS (?! "\s*,\s*" [\w@,.-]{0,200} "\] )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The text of a CRS alone can be held to a wider rule than a whole file. This adds JSON, which can also use escapes.
FILE_IN_TEXT = re.compile(r"""(?i)(?:grids|init|file|model)[\s;+"']*[=:]|PARAMETERFILE|PROJ4_GRIDS|(?=\\u00[2-7])""")


def names_a_file(content: bytes) -> bool:
    """Tell whether a CRS, as a PROJ string or WKT, names a file by its path or URL.

    Parameters
    ----------
    content : bytes
        The CRS, or a whole file that may hold one.

    Returns
    -------
    bool
    """
    return FILE_IN_CRS.search(content) is not None


def require_plain_crs(text: str) -> None:
    """Refuse a CRS from a file's contents that would have PROJ open a path. A bare name is one of PROJ's own."""
    if (found := FILE_IN_TEXT.search(text)) and re.search(r"[/\\~]|\.\.", text[found.end() :]):
        raise WorkbenchError("Its CRS points to another file. Export it again, with an EPSG code.")
