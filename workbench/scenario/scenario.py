"""A whole scenario: its groups, the checks that span them, and its TOML form."""

import functools
import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import param
import tomlkit

from workbench.scenario import groups
from workbench.scenario.declare import YOURS, File, Group, count, did_you_mean
from workbench.scenario.formats import FORMAT, FORMAT_1_DEFAULTS
from workbench.scenario.growing_season import season_problems
from workbench.scenario.presets import PRESETS
from workbench.utils import display
from workbench.utils.errors import MAX_SEED, UnknownParameterError, WorkbenchError, require
from workbench.utils.files import Kind, PathLike, existing_file, file_name, place_for, write_atomically

# Without these, a saved file that was cut short would quietly take defaults for the rest.
FIRST_LINE, LAST_LINE = "# A whole scenario for Herbivore Workbench", "# End of the scenario"
WINDOWS_PATH = "Put a Windows path in single quotes."
LAYERS = ("forage", "elevation", "risk")


def _group(kind: type[Group]) -> Any:
    return param.ClassSelector(class_=kind, default=kind(), doc=kind.__doc__)


class Scenario(Group):
    """Every setting of a simulation, which together with its seed determines the run.

    Start from `Scenario.preset` or `Scenario.load`, and set a parameter through its group, as in
    ``scenario.grass.maturing = 0.1``. A misspelt name, or a value out of bounds, is refused as it is set.
    ``print(scenario.to_toml())`` lists every parameter with its unit, meaning and source.

    Attributes
    ----------
    seed : int or None
        The seed of the run. If it is unset, the run draws one and records it.
    evolution : group of parameters
        The size of the population, the number of generations, and mutation.
    landscape : group of parameters
        The maps, which are generated or read from rasters.
    release : group of parameters
        Where the elk start.
    season : group of parameters
        The calendar and the clock.
    grass : group of parameters
        The growth and the quality of the three classes of grass.
    feeding : group of parameters
        Foraging bouts, the rate of intake, and the gut.
    body : group of parameters
        Appetite, growth and the costs of living and walking.
    predation : group of parameters
        How exposure to risk lowers survival.
    networks : group of parameters
        The sizes of the four networks, and the scales of their inputs.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("patchy")
    >>> scenario.seed = 7
    >>> scenario.grass.maturing = 0.1
    >>> scenario
    Scenario().updated({'seed': 7, 'grass.maturing': 0.1})
    """

    seed = count(None, "", (0, MAX_SEED), YOURS, "Seed of the run; drawn and recorded if unset")
    evolution = _group(groups.Evolution)
    landscape = _group(groups.Landscape)
    release = _group(groups.Release)
    season = _group(groups.Season)
    grass = _group(groups.Grass)
    feeding = _group(groups.Feeding)
    body = _group(groups.Body)
    predation = _group(groups.Predation)
    networks = _group(groups.Networks)

    @classmethod
    def _prefix(cls) -> str:
        return ""

    @classmethod
    def preset(cls, name: str) -> Self:
        """Return one of the ready-made scenarios.

        Parameters
        ----------
        name : {"classroom", "homogeneous", "patchy", "foothills"}
            "classroom" is small and evolves in seconds. The others have the size of the paper's three landscapes.
            All their maps are synthetic.

        Returns
        -------
        Scenario
            A new scenario, with no seed.

        References
        ----------
        Morales JM, Fortin D, Frair JL, Merrill EH (2005). Adaptive models for large herbivore movements in
        heterogeneous landscapes. Landscape Ecology 20, 301-316.

        Examples
        --------
        >>> wb.Scenario.preset("classroom").evolution.elk
        80
        """
        if not isinstance(name, str) or name not in PRESETS:
            raise WorkbenchError(f"There is no preset {name!r:.60}. Its name must be one of {', '.join(PRESETS)}.")
        return cls().updated(PRESETS[name])

    def to_dict(self) -> dict[str, Any]:
        """Return the value of every parameter, by its full name.

        Returns
        -------
        dict
            The keys are names such as "grass.maturing". A parameter that is unset has the value None.

        Examples
        --------
        >>> wb.Scenario.preset("patchy").to_dict()["season.days"]
        150
        """
        return {name: functools.reduce(getattr, name.split("."), self) for name in self.declarations()}

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """Return a copy of the scenario with some values changed.

        Parameters
        ----------
        changes : dict
            The new values, by full names such as "grass.maturing".

        Returns
        -------
        Scenario
            The copy. This scenario stays as it is.

        Examples
        --------
        >>> wb.Scenario.preset("patchy").updated({"season.days": 60}).season.days
        60
        """
        require(changes, "changes", Mapping, 'changes by full name, such as {"grass.maturing": 0.1}')
        copy = type(self)()
        known = self.declarations()
        for name in changes.keys() - known.keys():
            raise UnknownParameterError(f"There is no parameter {name}.{did_you_mean(str(name), known)}")
        for name, value in (self.changes_from(copy) | dict(changes)).items():
            group, _, leaf = name.rpartition(".")
            setattr(getattr(copy, group) if group else copy, leaf, value)
        return copy

    def copy(self) -> Self:
        """Return a copy of the scenario, which can be changed without changing this one.

        Returns
        -------
        Scenario
            A scenario with the same values.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("patchy")
        >>> scenario.copy() == scenario
        True
        """
        return self.updated({})

    def check(self) -> None:
        """Refuse values that are each within bounds but cannot go together.

        Every run makes this check before it starts.

        Raises
        ------
        WorkbenchError
            With each problem, and the parameters that cause it.

        Examples
        --------
        >>> wb.Scenario.preset("patchy").updated({"feeding.min_bout": 6}).check()
        Traceback (most recent call last):
        workbench.utils.errors.WorkbenchError: feeding.min_bout is longer than feeding.max_bout.
        """
        if problems := " ".join(self._problems()):
            raise WorkbenchError(problems)

    def _problems(self) -> Iterator[str]:
        land, release, season, feeding, body = self.landscape, self.release, self.season, self.feeding, self.body
        has_rasters = any(getattr(land, layer) for layer in LAYERS)
        if not has_rasters and land.rows * land.columns > groups.MAX_CELLS:
            cells = land.rows * land.columns
            yield f"landscape.rows × landscape.columns is {cells:,} cells, past the limit of {groups.MAX_CELLS:,}."
        if (lives := self.evolution.elk * self.evolution.generations) > groups.MAX_LIVES:
            yield f"evolution.elk × evolution.generations is {lives:,}, past the limit of {groups.MAX_LIVES:,}."
        for layer in LAYERS:
            for option in (f"{layer}_band", f"{layer}_factor"):
                if not getattr(land, layer) and getattr(land, option) != land.param[option].default:
                    yield f"landscape.{option} is set, but landscape.{layer} names no raster."
        given = [f"release.{name}" for name in ("points", "polygon", "file") if getattr(release, name)]
        if len(given) > 1:
            yield f"Give only one of {' and '.join(given)}."
        if release.crs and not given:
            yield "release.crs is set, but there are no release points, polygon or file."
        if land.crs and not has_rasters:
            yield "landscape.crs is set, but there is no raster."
        if 0 < len(release.polygon) < 3:
            yield "release.polygon needs at least three corners."
        if not has_rasters:  # or the latitude is known only once they are read
            yield from season_problems(season, self.grass, None)
        if season.start_hour is not None and season.solar_start_hour != season.param["solar_start_hour"].default:
            yield "Give only one of season.start_hour, which is in UTC, and season.solar_start_hour."
        if feeding.min_bout > feeding.max_bout:
            yield "feeding.min_bout is longer than feeding.max_bout."
        if feeding.min_bout > season.active_hours:
            yield "feeding.min_bout is longer than season.active_hours."
        if body.start_lean + body.start_fat > body.max_mass:
            yield "body.start_lean + body.start_fat is more than body.max_mass."
        if body.appetite_swing > body.appetite_mean:
            yield "body.appetite_swing is more than body.appetite_mean, so appetite would be negative."
        if body.start_fat / body.fat_share * body.fat_energy * (1 - body.fat_share) >= (
            body.start_lean * body.protein_energy
        ):
            yield "With this body.fat_share, body.start_lean would be used up before body.start_fat."

    def to_toml(self, names_only: bool = False) -> str:
        """Return the scenario as the text of a TOML file.

        Parameters
        ----------
        names_only : bool, default False
            Whether to give each file only by its name, so that the text does not tell which folders you use.

        Returns
        -------
        str
            Every value with its unit, meaning and source, so the text means the same whatever the defaults become.

        Examples
        --------
        >>> "generations = 200" in wb.Scenario.preset("classroom").to_toml()
        True
        """
        document = tomlkit.document().add("format", tomlkit.item(FORMAT))
        declarations = self.declarations()
        for name, value in self.to_dict().items():
            group, _, leaf = name.rpartition(".")
            table = document.setdefault(group, tomlkit.table()) if group else document
            declared = declarations[name]
            note = "; ".join(filter(None, [declared.metadata["unit"], declared.doc]))
            if value is None:
                table.add(tomlkit.comment(f"{leaf} is unset: {note}"))
            else:
                value = file_name(value) if names_only and name in FILES else value
                table.add(leaf, tomlkit.item(value).comment(note))
        return f"{FIRST_LINE}\n{tomlkit.dumps(document)}\n{LAST_LINE}\n"

    @classmethod
    def from_toml(cls, text: str, folder: PathLike = ".", names_only: bool = False) -> Self:
        """Read a scenario from the text of a TOML file.

        Values that are left out are those of the text's ``preset``, or the defaults. If the text names its ``format``,
        they are that format's defaults, so that it gives the results that it gave.

        Parameters
        ----------
        text : str
            A whole scenario, or only what differs from a preset.
        folder : str or path, default "."
            The folder at which relative paths start.
        names_only : bool, default False
            Whether every file is taken to be in `folder`, whatever its path says.

        Returns
        -------
        Scenario
            The scenario that the text describes.

        Examples
        --------
        >>> wb.Scenario.from_toml("season.days = 60").season.days
        60
        """
        require(text, "text", str, "the text of a TOML file")
        require(folder, "folder", str | os.PathLike, "the path of a folder")
        if text.startswith(FIRST_LINE) and LAST_LINE not in text:
            raise WorkbenchError("It is cut short. If you deleted its end on purpose, delete its first line too.")
        try:
            values = dict(_flatten(tomllib.loads(text)))
        except tomllib.TOMLDecodeError as error:
            hint = f" {WINDOWS_PATH}" if "\\" in text else ""
            raise WorkbenchError(f"The text is not valid TOML: {error}.{hint}") from error
        if not values:
            raise WorkbenchError("The scenario sets nothing.")
        if (version := values.pop("format", FORMAT)) not in (1, FORMAT):
            raise WorkbenchError(f"The scenario has format {version!r}, and this version reads formats 1 to {FORMAT}.")
        for name in FILES:
            if values.get(name) and isinstance(values[name], str):
                if min(values[name]) < " ":  # as when "C:\new" is read as holding a line break
                    raise WorkbenchError(f"{name} has a backslash in double quotes. {WINDOWS_PATH}")
                path = file_name(values[name]) if names_only else Path(values[name]).expanduser()
                values[name] = Path(folder) / path
        start = cls.preset(str(values.pop("preset"))) if "preset" in values else cls()
        if version == 1:
            values = FORMAT_1_DEFAULTS | start.changes_from(cls()) | values
        return start.updated(values)

    @classmethod
    def load(cls, path: PathLike, names_only: bool = False) -> Self:
        """Read a scenario from a TOML file.

        Parameters
        ----------
        path : str or path
            A saved scenario, or a file that gives only what differs from a preset. Relative paths in it start at its
            own folder.
        names_only : bool, default False
            Whether every file that it names is taken to be in its own folder, whatever the path says.

        Returns
        -------
        Scenario
            The scenario that the file describes.

        Examples
        --------
        >>> wb.Scenario.preset("classroom").save("study.toml")
        >>> wb.Scenario.load("study.toml").season.days
        45
        """
        found = existing_file(path)
        try:
            return cls.from_toml(found.read_text(encoding="utf-8-sig"), found.parent, names_only)
        except UnicodeDecodeError as error:
            raise WorkbenchError(f"{path} is not UTF-8 text. A scenario is a TOML file saved as UTF-8.") from error
        except WorkbenchError as error:
            raise type(error)(f"{path}: {error}") from error

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Save the scenario as a TOML file, with every parameter's unit, meaning and source.

        Parameters
        ----------
        path : str or path
            The file to write, usually with the ending ".toml".
        overwrite : bool, default False
            Whether to replace a file that is not a scenario. Another scenario is replaced without asking.

        Examples
        --------
        >>> wb.Scenario.preset("classroom").save("study.toml")
        """
        place = place_for(path, overwrite, Kind("a scenario", ".toml", self.load), self.files())
        write_atomically(place, self.to_toml().encode())

    def files(self) -> tuple[Path, ...]:
        """Return the paths of the rasters and release sites that the scenario names.

        :meta private:
        """
        values = self.to_dict()
        return tuple(Path(values[name]) for name in FILES if values[name])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self.to_dict() == other.to_dict()

    __hash__ = Group.__hash__  # Param tracks its objects by identity

    def changes_from(self, other: "Scenario") -> dict[str, Any]:
        """Return the values in which this scenario differs from another.

        Parameters
        ----------
        other : Scenario
            The scenario to compare it with.

        Returns
        -------
        dict
            This scenario's values, by full name.

        Examples
        --------
        >>> wb.Scenario.preset("homogeneous").changes_from(wb.Scenario.preset("patchy"))
        {'landscape.kind': 'homogeneous', 'landscape.territories': 0}
        """
        require_scenario(other, "other")
        theirs = other.to_dict()
        return {name: value for name, value in self.to_dict().items() if value != theirs[name]}

    def nearest_preset(self) -> str:
        """Return the name of the preset from which the scenario differs in the fewest values.

        :meta private:
        """
        return min(PRESETS, key=lambda name: len(self.changes_from(self.preset(name))))

    def __repr__(self) -> str:
        return f"Scenario().updated({self.changes_from(Scenario())})"

    def _repr_html_(self) -> str:
        import pandas as pd

        nearest = self.nearest_preset()
        preset = self.preset(nearest)
        values = self.to_dict()
        usual = preset.to_dict()
        declared = self.declarations()
        always = ["seed", "evolution.elk", "evolution.generations", "season.days", "landscape.kind"]
        rows = {
            name: (
                "unset" if values[name] is None else str(values[name]),
                declared[name].metadata["unit"],
                "" if usual[name] in (values[name], None) else str(usual[name]),
                declared[name].doc,
            )
            for name in [*always, *self.changes_from(preset)]
        }
        table = pd.DataFrame(rows.values(), list(rows), ["value", "unit", "in the preset", "meaning"])
        note = f"The rest are as in the preset. print(scenario.to_toml()) lists all {len(values)}."
        return display.cell(f"Scenario, from the preset {nearest}", table, notes=[note], rows=None)


FILES = [name for name, declared in Scenario.declarations().items() if isinstance(declared, File)]


def require_scenario(scenario: object, name: str = "scenario") -> None:
    """Refuse an argument that is not a scenario, by its name."""
    require(scenario, name, Scenario, 'a Scenario, such as Scenario.preset("patchy") or Scenario.load("study.toml")')


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
