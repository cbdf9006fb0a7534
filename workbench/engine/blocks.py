"""Mean grass in the 3 × 3 and 9 × 9 blocks that exploring elk see, grazing included.

A block's mean deficit recovers as a cell's does, so it is kept, not summed each time. A bite belongs to 90
blocks. It is added to them only once some elk explores nearby, and to a tile of 4 × 4 block centres at a time.
"""

import numpy as np

from workbench.engine.grass import deficit, grass_given, growth_since
from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, lane, lanes, lowest_bit, store, weighted_sums, where
from workbench.engine.state import BLOCKS, REGION, SIGHT, TILE, Constants, Elk, Pasture, Tile
from workbench.engine.terrain import cell_at

# From a bit for each row of a tile, to a bit for the first centre in each of those rows.
_ROW_STARTS = np.array([sum(1 << TILE * row for row in range(TILE) if rows >> row & 1) for rows in range(1 << TILE)])


@kernel
def tile_at(pasture: Pasture, scale: int, tile_row: int, tile_column: int) -> Tile:
    """Return one tile of the blocks at a scale of perception, 1 or 2."""
    return pasture.tiles[scale - 1, np.uint64(tile_row), np.uint64(tile_column)]


@kernel
def block_means(pasture: Pasture, scale: int, row: int, column: int) -> tuple[Lanes, float]:
    """Return the mean grass by class in g/m², and the mean risk, in the block centred on a cell."""
    tile = tile_at(pasture, scale, row // TILE, column // TILE)
    centre = row % TILE * TILE + column % TILE
    last_deficit = lanes((tile.deficit[0, centre], tile.deficit[1, centre], tile.deficit[2, centre]))
    block = pasture.blocks[scale - 1, np.uint64(row // TILE), np.uint64(column // TILE), centre]
    deficit_today = weighted_sums(last_deficit, growth_since(pasture, tile.stamp).recovery)
    return grass_given(pasture, block.capacity, deficit_today), block.risk


@kernel
def add_to_tile(pasture: Pasture, tile: Tile, centres: int, change: Lanes) -> None:
    """Bring a tile up to today, and change the deficit of the centres whose bit is set."""
    recovery = growth_since(pasture, tile.stamp).recovery

    def new_deficit(kind: int) -> Lanes:
        left = weighted_sums(lanes((recovery[0, kind], recovery[1, kind], recovery[2, kind])), tile.deficit)
        return where(centres, left + lane(change, kind), left)

    young, medium, mature = new_deficit(0), new_deficit(1), new_deficit(2)
    store(tile.deficit[0], young)
    store(tile.deficit[1], medium)
    store(tile.deficit[2], mature)
    tile.stamp = pasture.today.stamp


@kernel
def add_to_blocks(pasture: Pasture, scale: int, row: int, column: int, change: Lanes) -> None:
    """Share a change in one cell among the blocks of one size that hold it."""
    side = BLOCKS[scale]
    top, left = row - side // 2, column - side // 2
    span = (1 << side) - 1  # a bit for each cell along the block's side
    tiles = (side + 2 * TILE - 2) // TILE  # the most that a side can touch
    share = change * (1 / (side * side))
    for down in range(tiles):
        rows = (span << top % TILE >> TILE * down) % (1 << TILE)
        for across in range(tiles):
            columns = (span << left % TILE >> TILE * across) % (1 << TILE)
            tile = tile_at(pasture, scale, top // TILE + down, left // TILE + across)
            add_to_tile(pasture, tile, _ROW_STARTS[rows] * columns, share)


@kernel
def add_unseen_bites(pasture: Pasture, down: int, across: int, p: Constants) -> None:
    """Add to the block means every bite in one region that they still lack."""
    bites = pasture.bites[down, across]
    while bites.unseen_rows:
        line = lowest_bit(bites.unseen_rows)
        row = down * REGION + line
        column = across * REGION + lowest_bit(bites.unseen[line])
        bites.unseen[line] &= bites.unseen[line] - 1  # clears this cell's bit
        bites.unseen_rows &= ~((bites.unseen[line] == 0) << line)  # and the row's, if it was the last

        cell = cell_at(row, column, p)
        change = deficit(pasture, pasture.grazing[cell]) - deficit(pasture, pasture.grazing_seen[cell])
        pasture.grazing_seen[cell] = pasture.grazing[cell]
        add_to_blocks(pasture, 1, row, column, change)
        add_to_blocks(pasture, 2, row, column, change)


@kernel
def update_blocks_in_sight(pasture: Pasture, elk: Elk, p: Constants) -> int:
    """Make the block means around an elk exact, and return a count that grows with every bite that it could see."""
    count = 0
    for corner in range(4):
        down = (elk.row + (SIGHT if corner & 2 else -SIGHT)) // REGION
        across = (elk.column + (SIGHT if corner & 1 else -SIGHT)) // REGION
        bites = pasture.bites[np.uint64(down), np.uint64(across)]
        count += bites.count
        if bites.unseen_rows:
            add_unseen_bites(pasture, down, across, p)
    return count
