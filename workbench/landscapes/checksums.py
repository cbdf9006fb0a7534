"""Knowing a map's file by its contents, together with those of the files that go with it."""

import hashlib
from pathlib import Path

from workbench.io import SHAPEFILE_PARTS
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import PathLike, full_path

RASTER_SIDECARS = (".prj", ".hdr", ".gri", ".sgrd", ".rdc", ".ref", ".smp", ".clr", ".stx", ".tfw", ".blw")
RASTER_TABLES = (".vat.dbf", ".vat.cpg")
DIGITS = 12


def goes_with(sidecar: str, name: str) -> bool:
    """Tell from their names whether one file is read along with another.

    Parameters
    ----------
    sidecar : str
        Such as "dem.prj".
    name : str
        Of a raster or a shapefile, such as "dem.asc".

    Returns
    -------
    bool
    """
    name = name.lower()
    unzipped = name.removesuffix(".gz")
    endings = SHAPEFILE_PARTS if name.endswith(".shp") else (*RASTER_SIDECARS, *RASTER_TABLES)
    return sidecar.lower() in {start + end for start in (name, unzipped, Path(unzipped).stem) for end in endings}


def with_sidecars(path: Path) -> list[Path]:
    """List a raster or shapefile, and then the files beside it that are read along with it."""
    return [path, *sorted(other for other in path.parent.iterdir() if goes_with(other.name, path.name))]


def checksum_of(path: Path) -> str:
    """Compute a checksum of the names and contents of a raster or shapefile and its sidecars."""
    whole = hashlib.sha256()
    for part in with_sidecars(path):
        with part.open("rb") as file:
            whole.update(part.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:DIGITS]


def find_file(name: str, checksum: str, folder: PathLike = ".") -> Path:
    """Find the very file that a run on the dashboard used, and refuse another of its name.

    Parameters
    ----------
    name : str
        The name under which it was uploaded.
    checksum : str
        As the dashboard's Python lines give it.
    folder : path
        Where the file is, or where the dashboard's maps.zip was unpacked.

    Returns
    -------
    Path
    """
    place = full_path(folder)
    for path in [place / name, place / checksum / name, place / "maps" / checksum / name]:
        if path.is_file() and checksum_of(path) == checksum:
            return path
    problem = "is not the one that the run used, or its sidecars differ" if (place / name).exists() else "is missing"
    raise WorkbenchError(f"The file {name} in {place} {problem}. Download the run's Maps (.zip), and unpack it there.")
