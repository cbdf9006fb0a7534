"""What is checked before an HDF5 file is read, whether it is a raster or a saved run."""

from pathlib import Path

import h5py

from workbench.utils.errors import WorkbenchError
from workbench.utils.files import UnavailableFileError

# HDF5's words for a file that another program is writing. Its error numbers differ between systems.
IN_USE = ("unable to lock file", "already open for write")


def require_readable(path: Path) -> None:
    """Refuse a file that is locked, or whose tables are windows on other files.

    Parameters
    ----------
    path : Path
        An existing file. If it is damaged, h5py's error is left for the caller to explain.
    """
    try:
        with h5py.File(path) as file:
            if not _is_self_contained(file):
                raise WorkbenchError(f"{path} points to another file. Save it again, with its values inside it.")
    except OSError as error:
        if any(words in str(error) for words in IN_USE):
            raise UnavailableFileError(
                f"{path} is locked by another program, which has it open for writing. Close it there, and try again."
            ) from error
        raise


def _is_self_contained(file: h5py.File) -> bool:
    links: dict[str, object] = {}
    file.visititems_links(links.__setitem__)
    if not all(isinstance(link, h5py.HardLink | h5py.SoftLink) for link in links.values()):
        return False
    tables = [item for item in map(file.get, links) if isinstance(item, h5py.Dataset)]
    return not any(table.external or table.is_virtual for table in tables)
