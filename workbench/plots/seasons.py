"""A season's paths on a layer of the map."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import contourpy
import holoviews as hv
import numpy as np
import pandas as pd

from workbench.engine.state import ALIVE, BEHAVIOURS
from workbench.plots.maps import COLOUR_BAR, LAND, map_frame, ramp, thinned
from workbench.plots.style import GRASS, GREY, INK, PURPLE, VERMILION, named
from workbench.runs import Replay, Run
from workbench.runs.snapshot import GRASS_AND_GRAZING, Bounds, Snapshot, Viewport
from workbench.runs.world import World
from workbench.utils.errors import WorkbenchError, one_of, require, whole_number
from workbench.utils.units import rectangle

Marks = dict[str, tuple[np.ndarray, np.ndarray]]  # x and y by label; NaN breaks a line
MAX_PATHS = 200
MAX_SIZE = 10_000  # pixels
MAX_STEPS = 20_000  # of one elk
GRAZED, GRAZED_COLOUR = "Grazed", "#b5570f"
# Its opacity over the grass rises steeply at first, so that a single day's bites show.
GRAZED_SHADES = [f"{GRAZED_COLOUR}{round(255 * share**0.6):02x}" for share in np.linspace(0, 1, 64)]
LAYERS = {
    "grass": ("Usable grass (g/m²)", GRASS),
    GRASS_AND_GRAZING: ("Usable grass (g/m²)", GRASS),
    "young": ("Young grass (g/m²)", GRASS),
    "medium": ("Medium grass (g/m²)", GRASS),
    "mature": ("Mature grass (g/m²)", GRASS),
    "grazing": ("Grass eaten, not regrown (g/m²)", ["#fbf8f1", "#f0d264", "#d9ad2b", "#bd8f16", "#a0760e", "#85600a"]),
    "risk": LAND["risk"],
    "elevation": LAND["elevation"],
}
THIRDS = ("Least fit", "Middling", "Fittest")
BEHAVIOUR_LABELS = {"forage": "Foraging", "idle": "Idle", "explore": "Exploring"}
COLOURINGS = {
    "behaviour": (*BEHAVIOUR_LABELS.values(), "Elk", "Lost"),
    "fitness": (*THIRDS, "Elk", "Lost"),
    "none": ("Elk", "Lost"),
}
ONE_ELK = ("Other elk", *BEHAVIOUR_LABELS.values(), "This elk", "This decision")
IDLE_COLOUR = "#3d9bd1"
LINES: dict[str, dict[str, Any]] = {
    "Wolf risk": {"color": PURPLE, "line_width": 1.2, "line_dash": "dashed"},
    "Exploring": {"color": VERMILION, "line_width": 1, "alpha": 0.6},
    "Idle": {"color": IDLE_COLOUR, "line_width": 1.2, "alpha": 0.8},
    "Foraging": {"color": INK, "line_width": 1.4, "alpha": 0.75},
    "Least fit": {"color": "#e69f00", "line_width": 1, "alpha": 0.8},
    "Middling": {"color": "#3d9bd1", "line_width": 1, "alpha": 0.8},
    "Fittest": {"color": INK, "line_width": 1.2, "alpha": 0.8},
}
DOTS: dict[str, dict[str, Any]] = {
    GRAZED: {"color": GRAZED_COLOUR, "marker": "square", "size": 10},  # only a key in the legend
    "Lost": {"color": "#59626e", "marker": "x", "size": 7, "line_width": 1.3},
    "Elk": {"color": INK, "line_color": "white", "size": 7},
    "Other elk": {"color": "#8a939e", "line_color": "white", "size": 7},
    "This elk": {"color": INK, "line_color": "white", "size": 11},
    "This decision": {"color": "#f0e442", "line_color": INK, "size": 9, "marker": "square"},
}
BARE_ELK = {"line_color": None, "size": 4}  # with no paths to stand out from, so that they hide less of the grass


def elk_style(marks: Marks) -> dict[str, Any]:
    """Return the outline and size of the herd's dots among these marks."""
    among_paths = marks.keys() & {*BEHAVIOUR_LABELS.values(), *THIRDS}
    return {name: DOTS["Elk"][name] for name in BARE_ELK} if among_paths else BARE_ELK


def _lines(x: np.ndarray, y: np.ndarray, drawn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From places [time, elk], the steps for which `drawn` is true."""
    leaves, arrives = (np.pad(drawn, (ends, (0, 0))).T.ravel() for ends in ((0, 1), (1, 0)))
    kept = leaves | arrives
    breaks = np.flatnonzero(~leaves[kept]) + 1
    return np.insert(x.T.ravel()[kept], breaks, np.nan), np.insert(y.T.ravel()[kept], breaks, np.nan)


def places(world: World, frame: Snapshot) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each elk's x and y on the frame's day, or where it was last seen, and whether it is still there."""
    if (generation := frame.under_way or frame.generation) is None:
        return np.empty(0), np.empty(0), np.empty(0, bool)
    rows, columns, outcome = generation.rows, generation.columns, generation.outcome
    day = (rows[: frame.day + 1] >= 0).sum(0) - 1
    elk = np.arange(len(outcome))
    present = (outcome["fate"] == ALIVE) | (frame.day < outcome["days"]) | (frame.day == 0)
    return *world.grid.centres(rows[day, elk], columns[day, elk]), present


def herd_marks(world: World, frame: Snapshot, colour_by: str) -> Marks:
    """Return the herd's daily paths up to the frame's day, and where its elk then are.

    Parameters
    ----------
    world : World
    frame : Snapshot
    colour_by : {"behaviour", "fitness", "none"}
        A day is one of exploring if most of its steps were. Otherwise it is one of foraging, or idle if it had no meal.
        With "none", there are no paths.

    Returns
    -------
    dict
        x and y in metres, by label.
    """
    one_of(colour_by, "colour_by", COLOURINGS)
    at_x, at_y, present = places(world, frame)
    marks = {"Elk": (at_x[present], at_y[present]), "Lost": (at_x[~present], at_y[~present])}
    if (generation := frame.under_way or frame.generation) is None:
        return dict.fromkeys(COLOURINGS[colour_by], (at_x, at_y))
    if colour_by == "none":
        return marks
    x, y = (axis[: frame.day + 1, :MAX_PATHS] for axis in generation.positions(world))
    if colour_by == "behaviour" and generation.behaviours is not None:
        labels = {BEHAVIOURS.index(name): label for name, label in BEHAVIOUR_LABELS.items()}
        kinds = generation.behaviours[: frame.day, :MAX_PATHS]
    else:
        fitness = generation.outcome["fitness"]
        labels = dict(enumerate(THIRDS))
        kinds = np.searchsorted(np.quantile(fitness, [1 / 3, 2 / 3]), fitness[:MAX_PATHS])
    return marks | {label: _lines(x, y, (kinds == kind) & np.isfinite(x[1:])) for kind, label in labels.items()}


def elk_marks(world: World, frame: Snapshot, bouts: pd.DataFrame) -> Marks:
    """Return every step of one elk by behaviour, and the places of the others."""
    elk = bouts["id"].iloc[0]
    bouts = bouts[bouts["behaviour"] != "rest"]
    steps = bouts[["behaviour", "row", "column", "direction"]][:-1]
    fresh = ~steps.duplicated().to_numpy()  # an elk that paces treads the same steps thousands of times
    x, y = bouts[["x"]].to_numpy(), bouts[["y"]].to_numpy()
    if (every := fresh.sum() // MAX_STEPS + 1) > 1:
        x = x[::every]
        y = y[::every]
        steps = bouts[::every][:-1]
        fresh = np.ones(len(steps), bool)
    paths = {
        label: _lines(x, y, (fresh & (steps["behaviour"] == name).to_numpy())[:, None])
        for name, label in BEHAVIOUR_LABELS.items()
    }
    at_x, at_y, _ = places(world, frame)
    return {
        "Other elk": (np.delete(at_x, elk), np.delete(at_y, elk)),
        **paths,
        "This elk": (x[-1], y[-1]),
    }


def risk_marks(world: World) -> Marks:
    """Return contours at a quarter, a half and three quarters of the range of risk, or none if risk is even."""
    low, high = world.ranges["risk"]
    risk = thinned(world.maps["risk"], 120)
    if not low < high:
        return {}
    contours = contourpy.contour_generator(risk.x.values, risk.y.values, risk.values, line_type="ChunkCombinedNan")
    found: Any = contours.multi_lines(low + (high - low) * np.array([0.25, 0.5, 0.75]))
    gap = np.full((1, 2), np.nan)
    x, y = np.vstack([gap, *(np.vstack([lines[0][0], gap]) for lines in found if lines[0][0] is not None)]).T
    return {"Wolf risk": (x, y)}


def grazing_key(frame: Snapshot) -> Marks:
    """Return the legend's entry for grazing, if the frame shows that over its grass."""
    nowhere = np.full(1, np.nan)
    return {} if frame.grazing is None else {GRAZED: (nowhere, nowhere)}


def square(bounds: Bounds) -> Bounds:
    """Return the smallest square that holds these bounds and has the same centre."""
    west, south, east, north = bounds
    half = max(east - west, north - south) / 2
    x = (west + east) / 2
    y = (south + north) / 2
    return x - half, y - half, x + half, y + half


def season_map(world: World, frame: Snapshot, marks: Marks, size: int, spare: Iterable[str] = ()) -> hv.Overlay:
    """Draw marks on a frame's layer of the map.

    Parameters
    ----------
    world : World
    frame : Snapshot
    marks : dict
        x and y in metres, by label.
    size : int
        The map's side, in pixels.
    spare : iterable of str
        The labels of further marks, empty for now, that a live view will fill.

    Returns
    -------
    holoviews.Overlay
    """
    marks = dict.fromkeys(spare, (np.empty(0), np.empty(0))) | risk_marks(world) | grazing_key(frame) | marks
    label, colours = LAYERS[frame.viewport.layer]
    low, high = frame.limits
    image = hv.Image(frame.values, ["x", "y"], "value", bounds=frame.bounds).opts(
        cmap=ramp(*colours),
        clim=(low, high if high > low else low + 1),
        clipping_colors={"NaN": GREY},
        colorbar=True,
        clabel=label,
        colorbar_opts=COLOUR_BAR,
        hooks=named("layer"),
    )
    images = [image]
    if GRAZED in marks:
        grazing = np.zeros((2, 2)) if frame.grazing is None else frame.grazing
        over = hv.Image(grazing, ["x", "y"], "grazing", bounds=frame.bounds)
        images.append(over.opts(cmap=GRAZED_SHADES, clim=(0, 1), colorbar=False, hooks=named("grazing")))
    dots = DOTS | {"Elk": DOTS["Elk"] | elk_style(marks)}
    layers = [
        kind(marks[label], "x", "y", label=label).opts(hooks=named(label), **style)
        for kind, styles in ((hv.Curve, LINES), (hv.Scatter, dots))
        for label, style in styles.items()
        if label in marks
    ]
    west, south, east, north = square(frame.viewport.window or world.grid.bounds)
    return hv.Overlay([*images, *layers]).opts(
        title="", xlim=(west, east), ylim=(south, north), legend_position="bottom", **map_frame(1, 1, size)
    )


def season(
    run: Run | Replay,
    generation: int | None = None,
    *,
    day: int | None = None,
    layer: str = "grass",
    colour_by: str = "behaviour",
    elk: int | None = None,
    window: Bounds | None = None,
    size: int = 440,
) -> hv.Overlay:
    """Map a generation's daily paths, or every step of one elk, on a layer of the landscape.

    Parameters
    ----------
    run : Run or Replay
        The run, or one season of it.
    generation : int, optional
        The generation of a run, counted from 1. The default is the last.
    day : int, optional
        The paths and the grass are those of this day's morning, counted from 0. The default is the season's end.
    layer : str, default "grass"
        One of "grass", "young", "medium", "mature", "grazing", "grass_and_grazing", "risk" and "elevation". Grazing is
        the grass that has been eaten and has not yet grown back.
    colour_by : {"behaviour", "fitness", "none"}, default "behaviour"
        By behaviour, a day is one of exploring if most of its steps were, and otherwise one of foraging, or idle if it
        had no meal. By fitness, the herd is split into thirds. With "none", the elk are shown without their paths.
    elk : int, optional
        The id of one elk, whose every step is drawn in place of the herd's paths.
    window : tuple of float, optional
        The west, south, east and north edges of the part to show, in metres. The default is the whole map.
    size : int, default 440
        The side of the map, in pixels.

    Returns
    -------
    holoviews.Overlay
        The map, with contours of wolf risk and the paths of at most 200 elk.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> figure = wb.plots.season(run, layer="grazing", colour_by="fitness")
    """
    require(run, "run", Run | Replay, "a run, or a replay of one")
    one_of(colour_by, "colour_by", COLOURINGS)
    size = whole_number(size, "size", 1, MAX_SIZE)
    if window is not None:
        window = rectangle(window, "window")
    if isinstance(run, Run):
        replay = run.replay(generation)
    else:
        replay = run
        if generation is not None and not (isinstance(generation, Real) and generation == replay.generation):
            raise WorkbenchError(f"This replay is of generation {replay.generation:,}. For another, give its run.")
    world = replay.world
    frame = replay.snapshot(Viewport(day=day, layer=layer, window=window))
    title = f"Generation {replay.generation:,}, day {frame.day}"
    if elk is None:
        marks = herd_marks(world, frame, colour_by)
        if world.scenario.evolution.elk > MAX_PATHS and colour_by != "none":
            title += f", paths of {MAX_PATHS} elk"
    else:
        elk = whole_number(elk, "elk", 0, world.scenario.evolution.elk - 1)
        marks = elk_marks(world, frame, replay.bouts(elk))
        title += f", elk {elk}"
    drawn = {label: xy for label, xy in marks.items() if len(xy[0])}  # or the legend would have a name with no key
    return season_map(world, frame, drawn, size).opts(title=title, legend_cols=3 if size < 400 else 0)
