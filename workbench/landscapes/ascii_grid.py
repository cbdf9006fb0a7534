"""What ESRI ASCII grids need beyond GDAL: unzipping, and a check of their text."""

import contextlib
import gzip
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from workbench.landscapes.formats import beside
from workbench.utils.errors import WorkbenchError

MAX_UNZIPPED = 1_000_000_000  # bytes
HEADER_LINE = re.compile(rb"\W*(ncols|nrows|[xy]ll|cellsize|d[xy]|nodata)", re.IGNORECASE)


@contextlib.contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """Unzip a grid into a temporary folder, since GDAL finds no ``.prj`` beside a gzipped file.

    Parameters
    ----------
    path : Path
        A file such as ``dem.asc.gz``.

    Yields
    ------
    Path
        The plain grid, with copies of its ``.prj`` and ``.aux.xml``.
    """
    with tempfile.TemporaryDirectory() as folder:
        grid = Path(folder) / "grid.asc"
        try:
            with gzip.open(path) as source, grid.open("wb") as target:
                while block := source.read(2**20):
                    target.write(block)
                    if target.tell() > MAX_UNZIPPED:
                        raise WorkbenchError(
                            f"{path} unzips to more than the limit of {MAX_UNZIPPED:,} bytes. Save it as a GeoTIFF."
                        )
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise WorkbenchError(f"{path} cannot be unzipped. It is damaged or cut short.") from error
        for ending, name in (".prj", "grid.prj"), (".aux.xml", "grid.asc.aux.xml"):
            if sidecar := beside(path.with_suffix(""), ending) or beside(path, ending):
                shutil.copyfile(sidecar, grid.with_name(name))
        yield grid


def check_text(grid: Path, shape: tuple[int, int], name: str) -> None:
    """Refuse a grid that GDAL would misread.

    GDAL reads a word such as NA as 0, and 1,207.5 as 1.207, and shears the map if ncols is too small.

    Parameters
    ----------
    grid : Path
        The plain text file.
    shape : tuple of int
        The rows and columns that its header declares.
    name : str
        What messages call it.
    """
    count = 0
    with grid.open(encoding="latin-1") as file:  # as text, so that any system's line ends count
        for number, text in enumerate(file, 1):
            line = text.encode("latin-1")
            if not count and HEADER_LINE.match(line):
                continue
            strange = line.lower().replace(b"nan", b"").translate(None, b"0123456789+-.,e \t\r\n")
            if strange or (b"," in line and b"." in line):
                raise WorkbenchError(
                    f"{name}, line {number}, has something other than plain numbers. "
                    "Write missing cells as the header's NODATA_value, such as -9999."
                )
            count += len(line.split())
    if count != shape[0] * shape[1]:
        raise WorkbenchError(f"{name} has {count:,} values, not nrows × ncols = {shape[0]} × {shape[1]}.")
