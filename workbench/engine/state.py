"""The records that the kernels work on. A field's shape is known when they are compiled."""

from typing import Any, NamedTuple

import numpy as np

# In annotations, each of these is one record of the dtype of that name.
Elk = Any
Genome = Any
Activations = Any
Grazing = Any
Growth = Any
Tile = Any
Today = Any
Constants = Any  # the scenario's numbers under their own names, and the map's size
Records = Any  # an array of them; kernels reach fields as attributes, which NumPy's own types do not allow

ALIVE, STARVED, LEFT_MAP = range(3)
FATES = ("alive", "starved", "left_map")
FORAGE, EXPLORE, REST, IDLE = range(4)  # an idle elk chose to forage, and ate nothing
BEHAVIOURS = ("forage", "explore", "rest", "idle")

DIRECTIONS = ("E", "SE", "S", "SW", "W", "NW", "N", "NE")
COLUMN_STEP = np.array([1, 1, 0, -1, -1, -1, 0, 1])
ROW_STEP = np.array([0, 1, 1, 1, 0, -1, -1, -1])
STEP_LENGTH = tuple(np.hypot(COLUMN_STEP, ROW_STEP))  # in cells
BLOCKS = (1, 3, 9)  # side of the blocks at each scale of perception, and the distance to their centres
SIGHT = 13  # cells from an elk to the far side of the widest block
MARGIN = SIGHT  # added around the map, so that no sense needs a bounds check
TILE = 4  # side of the squares of block centres that are updated together
REGION = 32  # side of the squares in which bites are counted: what an elk sees fits in 2 × 2 of them


def record(*fields: tuple[Any, ...]) -> np.dtype:
    """Return the dtype of a record with these fields, aligned as a C struct is."""
    return np.dtype(list(fields), align=True)


GROUND = record(
    ("capacity", "f4"),  # Qmax in g/m²
    ("risk", "f4"),
    ("elevation", "f4"),
    ("open", "u1"),  # a bit for each direction that is not barred
    ("on_map", "?"),
)
BLOCK = record(("capacity", "f4"), ("risk", "f4"))  # means
GRAZING = record(
    ("deficit", "f4", 3),  # grass less ungrazed grass, in g/m²,
    ("stamp", "i4"),  # as it stood on this day
)
TILE_OF_BLOCKS = record(
    ("deficit", "f4", (3, TILE * TILE)),  # by class, the mean of the block around each centre
    ("stamp", "i4"),
    ("padding", "i4", 15),  # to whole cache lines
)
BITES = record(
    ("count", "i4"),
    ("unseen_rows", "u4"),
    ("unseen", "u4", REGION),  # a bit for each cell with bites that the block means lack
)
GROWTH = record(
    ("ungrazed", "f4", 3),  # grass over Qmax on this day of the season
    ("recovery", "f4", (3, 3)),  # what this many days make of a deficit
)
TODAY = record(
    ("day", "i8"),
    ("stamp", "i8"),  # days counted across seasons, so that old grazing expires without being cleared
    ("ungrazed", "f4", 3),
    ("date", "f4"),  # as it is sensed
    ("bouts", "i8"),  # logged so far
)
ELK = record(
    ("fate", "u1"),
    ("watched", "?"),
    ("blindfolded", "?"),
    ("row", "i4"),
    ("column", "i4"),
    ("days", "i4"),  # lived to their end
    ("decisions", "i8"),
    ("explorations", "i8"),
    ("rng_state", "u8"),  # of its own random stream, which settles ties
    ("lean", "f8"),  # kg
    ("fat", "f8"),  # kg
    ("exposure", "f8"),  # Σ risk × hours
    ("clock", "f8"),  # hours active today
    ("gut", "f8"),  # g eaten today
    ("gut_fibre", "f8"),  # their mean NDF, %
    ("gut_capacity", "f8"),  # g
    ("eaten", "f8"),  # kJ today
    ("spent", "f8"),  # kJ today
    ("growth", "f8"),  # kJ that today's potential growth would take
    ("fatness", "f8"),  # this and the next two follow from the morning's mass
    ("body_intake", "f8"),
    ("walking_cost", "f8"),
)
ACTIVATIONS = record(  # what the networks were given and put out (as sums) in one decision
    ("explore_senses", "f4", 108),
    ("forage_senses", "f4", 27),
    ("switch_senses", "f4", 8),
    ("diet_senses", "f4", 5),
    ("switch_sums", "f4", 3),
    ("diet_sums", "f4", 3),
    ("move_sums", "f4", 8),
)
# An exploring elk's best directions from a cell, and the day and the count of bites for which they hold.
CACHED_DECISION = record(("cell", "i4"), ("stamp", "i4"), ("bites", "i4"), ("best", "i4"))
BOUT = record(
    ("elk", "i2"),
    ("day", "i2"),
    ("behaviour", "u1"),
    ("direction", "i1"),  # of the step that ends it, or −1
    ("cell", "i4"),
    ("start", "f8"),  # hours into the day
    ("hours", "f8"),
    ("meal", "f4", 3),  # g
    ("gut", "f4"),
    ("fat", "f4"),
)


class Terrain(NamedTuple):
    """The part of a Pasture that never changes, and so can be shared."""

    ground: Records
    blocks: Records


class Pasture(NamedTuple):
    """The landscape. Maps are flat, row after row, margin included."""

    ground: Records  # [cell]
    blocks: Records  # [scale − 1, row, column] of tiles, then the centre within the tile
    grazing: Records  # [cell]
    grazing_seen: Records  # [cell], as the block means last saw it
    tiles: Records  # [scale − 1, row, column] of tiles
    bites: Records  # [row, column] of regions
    growth: Records  # [days]
    today: Today


class Herd(NamedTuple):
    """The elk, their genomes, and the working memory of their decisions."""

    elk: Records
    genomes: Records
    decision_cache: Records  # [elk, row % 8, column % 8]
    queue: np.ndarray
    activations: Activations
    blindfold: Activations  # the value at which each input of a blindfolded elk is held, or NaN


class Log(NamedTuple):
    """What is recorded while a season is simulated."""

    morning_cells: np.ndarray  # [day, elk]: the cell, or −1 once lost
    net_explorations: np.ndarray  # [day, elk]: exploring bouts less the others, up to that morning
    fed: np.ndarray  # [day, elk]: whether it had a meal that day
    bouts: Records  # of the watched elk
    activations: Records  # one for each bout, or none
