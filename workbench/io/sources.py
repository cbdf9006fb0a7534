"""Finding the files in a list, a folder or an archive, and giving each to its reader within the limits."""

import collections
import contextlib
import csv
import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pandas as pd

from workbench.io.columns import ChosenColumns, NoFixesError
from workbench.io.delimited import read_delimited, read_workbook
from workbench.io.kml import read_kml
from workbench.io.table import Options, Table
from workbench.io.vectors import read_geojson, read_gpx, read_layer, read_parquet
from workbench.utils.crs_files import require_plain_crs
from workbench.utils.errors import WorkbenchError

# Their readers take bytes and open nothing else, so these may come out of an archive.
ARCHIVED = (".csv", ".tsv", ".txt", ".dat", ".gz", ".xlsx", ".xlsm", ".geojson", ".json", ".kml", ".kmz", ".shp")
SUFFIXES = (*ARCHIVED, ".gpx", ".gpkg", ".parquet", ".geoparquet", ".pq", ".zip")
SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")
NOT_TRACKS = (".xls", ".ods", ".rds", ".rda", ".tif", ".nc", *SHAPEFILE_PARTS)
FORMATS = "Tracks are read from CSV, xlsx, GPX, KML, GeoJSON, shapefile (.shp), GeoPackage or Parquet."
MAX_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MAX_FILES = 10_000
MAX_XLSX_BYTES = 50_000_000  # about a full sheet, which takes minutes
MAX_DOCUMENT_BYTES = 200_000_000  # of KML or GeoJSON, which take ten times their size in memory
SHORTEST_ROW = 12  # bytes, for a date and a position
# What the libraries raise for a file that is damaged, or is not what its name says.
UNREADABLE = (
    *(OSError, EOFError, ValueError, LookupError, RuntimeError, SyntaxError, TypeError, AttributeError),
    *(OverflowError, zipfile.BadZipFile, zlib.error, csv.Error, pd.errors.ParserWarning),
)


@dataclass
class File:
    """A file on disk, or a member of an archive."""

    name: str  # a member's begins with its archive's
    source: Path | bytes
    asked_for: bool  # by its name. Any other is passed over if it holds no fixes


@dataclass
class Totals:
    """What has been read so far. The limits are for all the files together."""

    size: int = 0
    rows: int = 0

    def add_bytes(self, count: int) -> None:
        """Count more bytes, and refuse them if the total is past the limit."""
        self.size += count
        _check_size(self.size, MAX_BYTES, "bytes in all, unpacked")

    def check_rows(self, count: int) -> None:
        """Refuse so many more rows if they would take the total past the limit."""
        _check_size(self.rows + count, MAX_ROWS, "rows in all")


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise WorkbenchError(f"It is past the limit of {limit:,} {unit}. Read fewer animals or years at once.")


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Begin each error with the file's name."""
    try:
        yield
    except WorkbenchError as error:
        raise type(error)(f"Cannot read {name}. {error}") from error.__cause__


@contextlib.contextmanager
def _as_workbench_errors(source: Path | bytes) -> Iterator[None]:
    try:
        yield
    except WorkbenchError:
        raise
    except UnicodeError as error:
        raise WorkbenchError(f"Its text cannot be decoded: {error}. Give the right encoding=.") from error
    except UNREADABLE as error:
        cause = str(error).replace(str(source), source.name) if isinstance(source, Path) else str(error)
        cause = " ".join(cause.split(";")[0].split())
        raise WorkbenchError(f"It is damaged, or is not what its name says: {cause}") from error


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _open_archive(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    for member in archive.infolist():  # Python cannot bound the unpacking of other kinds
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
            raise WorkbenchError("It has a password, or is packed in an unusual way. Unzip it first.")
    return archive


def _unpacked(content: bytes, suffixes: Iterable[str], totals: Totals) -> dict[str, bytes]:
    """Unpack members in memory, so that their names are never paths. Those with other suffixes are left empty."""
    with _open_archive(content) as archive:
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        _check_size(len(members), MAX_FILES, "files")
        wanted = [member for member in members if _suffix(member.filename) in suffixes]
        totals.add_bytes(sum(member.file_size for member in wanted))
        found = {member.filename: b"" for member in members}
        for member in wanted:
            with archive.open(member) as file:
                found[member.filename] = file.read(member.file_size)  # no more, even if the size is a lie
    return {name: found[name] for name in sorted(found) if not _is_hidden(name)}


def _shapefile(name: str, members: dict[str, bytes]) -> bytes:
    """Pack a shapefile's parts alone, under fixed names, so that GDAL can find nothing else."""
    parts = {_suffix(other): content for other, content in members.items() if other[:-4] == name[:-4]}
    if not parts[".shp"].startswith(b"\0\0'\n") or not {".dbf", ".shx"} <= set(parts):
        raise WorkbenchError(f"{name} is not a shapefile, or lacks its .dbf or .shx.")
    require_plain_crs(parts.get(".prj", b"").decode("latin-1"))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for suffix in {".shp", *SHAPEFILE_PARTS} & set(parts):
            archive.writestr(f"fixes{suffix}", parts[suffix])
    return packed.getvalue()


def _is_hidden(name: str) -> bool:
    return PurePosixPath(name).name.startswith((".", "~$"))


def _collar_files(names: list[str], suffixes: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Sort the names in a folder or an archive into those to read and those to pass over."""
    # Wildlife Computers repeats positions in a dozen other tables beside each of these.
    tags = tuple(name.removesuffix("Locations.csv") for name in names if name.endswith("-Locations.csv"))
    shapefiles = {name[:-4] for name in names if _suffix(name) == ".shp"}
    wanted, others = [], []
    for name in names:
        is_other_table = name.startswith(tags) and not name.endswith("-Locations.csv")
        is_prose = re.match("(?i)read_?me|licen[cs]e", PurePosixPath(name).name)
        if _suffix(name) in suffixes and not is_other_table and not is_prose:
            wanted.append(name)
        elif name[:-4] not in shapefiles:
            others.append(name)
    return wanted, others


def find_files(paths: list[Path], totals: Totals) -> tuple[list[File], list[str]]:
    """Give the files to read, with folders and archives opened, and the names that were passed over in those."""
    on_disk: dict[Path, bool] = {}
    passed_over, shapefiles = [], {path.with_suffix("") for path in paths if _suffix(path.name) == ".shp"}
    for path in paths:
        if path.is_dir():
            with naming(path.name), _as_workbench_errors(path):
                entries = [entry for entry in path.iterdir() if not _is_hidden(entry.name)]
                names = sorted(f"{entry.name}/" if entry.is_dir() else entry.name for entry in entries)
            wanted, others = _collar_files(names, SUFFIXES)
            on_disk = {path / name: False for name in wanted if (path / name).is_file()} | on_disk
            passed_over += others
        elif _suffix(path.name) in SUFFIXES or path.with_suffix("") not in shapefiles:
            on_disk[path] = True
    files: list[File] = []
    repeated = collections.Counter(path.name for path in on_disk)
    for path, asked_for in on_disk.items():
        title = path.name if repeated[path.name] == 1 else path.relative_to(os.path.commonpath(on_disk)).as_posix()
        with naming(title), _as_workbench_errors(path):
            _check_size(max(len(on_disk), len(files)), MAX_FILES, "files")
            if _suffix(path.name) != ".zip":
                totals.add_bytes(path.stat().st_size)
                files.append(File(title, path, asked_for))
                continue
            _check_size(path.stat().st_size, MAX_BYTES, "bytes")
            members = _unpacked(path.read_bytes(), ARCHIVED + SHAPEFILE_PARTS, totals)
            wanted, others = _collar_files(list(members), ARCHIVED)
            passed_over += [f"{title}/{name}" for name in others]
            for name in wanted:
                content = _shapefile(name, members) if _suffix(name) == ".shp" else members[name]
                files.append(File(f"{title}/{name}", content, asked_for=False))
    return files, passed_over


def _gunzipped(content: bytes, totals: Totals) -> bytes:
    totals.add_bytes(-len(content))
    chunks = []
    with gzip.open(io.BytesIO(content)) as file:
        while chunk := file.read(1 << 24):
            totals.add_bytes(len(chunk))
            chunks.append(chunk)
    return b"".join(chunks)


def _from_bytes(content: bytes, suffix: str, options: Options, totals: Totals) -> Table:
    if suffix in (".xlsx", ".xlsm"):
        _check_size(len(content), MAX_XLSX_BYTES, "bytes for a workbook")
        with _open_archive(content) as archive:
            totals.add_bytes(sum(member.file_size for member in archive.infolist()) - len(content))
        return read_workbook(content, options)
    if suffix in (".geojson", ".json", ".kml", ".kmz"):
        documents = list(filter(None, _unpacked(content, [".kml"], totals).values())) if suffix == ".kmz" else [content]
        _check_size(sum(map(len, documents)), MAX_DOCUMENT_BYTES, "bytes for KML or GeoJSON")
        return read_kml(documents) if suffix in (".kml", ".kmz") else read_geojson(content)
    if totals.rows + len(content) / SHORTEST_ROW > MAX_ROWS:
        totals.check_rows(content.count(b"\n") - 1)
    return read_delimited(content, options)


def read_table(file: File, options: Options, totals: Totals) -> Table:
    """Read one file, by its suffix. One that is not known is taken for text."""
    source, suffix = file.source, _suffix(file.name)
    with _as_workbench_errors(source):
        if not (source.stat().st_size if isinstance(source, Path) else len(source)):
            raise NoFixesError("It is empty.")
        if suffix == ".toml":
            raise NoFixesError("It is a scenario, which has no tracks until it is evolved.")
        if suffix in NOT_TRACKS:
            raise NoFixesError(FORMATS)
        if suffix in (".shp", ".gpkg"):
            return read_layer(source, options.layer if suffix == ".gpkg" else None, totals.check_rows)
        if isinstance(source, Path) and suffix == ".gpx":
            return read_gpx(source, options.layer)
        if isinstance(source, Path) and suffix in (".parquet", ".geoparquet", ".pq"):
            return read_parquet(source, totals.check_rows)
        content = source.read_bytes() if isinstance(source, Path) else source
        if suffix == ".gz":
            content, suffix = _gunzipped(content, totals), _suffix(file.name[:-3])
        return _from_bytes(content, suffix, options, totals)


def from_file(
    path: Path, chosen: ChosenColumns, sheet: str | None = None, layer: str | None = None, **text: str
) -> Table:
    """Read the first table at a path without understanding it, as a form does to list its columns.

    Parameters
    ----------
    path : Path
        A file, a folder or an archive.
    chosen : mapping
        The column for each role that the user has named.
    sheet, layer, **text : str, optional
        `sheet`, `layer`, `sep` and `encoding`, as for `read_fixes`.

    Returns
    -------
    Table
        Its `rows` have the file's own columns.
    """
    totals = Totals()
    options = Options(chosen, sheet=sheet, layer=layer, sep=text.get("sep"), encoding=text.get("encoding"))
    for file in find_files([path], totals)[0]:
        with contextlib.suppress(NoFixesError):
            return read_table(file, options, totals)
    raise NoFixesError(f"{path.name} holds no table of fixes.")
