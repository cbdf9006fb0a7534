"""Finding where the text of a CRS names a file, which PROJ would then open."""

import re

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
