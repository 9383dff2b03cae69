"""Running a graph over a picture tile by tile, and putting its outputs together."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging.arrays import Floats, Mask, Pixels
from weftscan.inference.anomaly.cells import CELL
from weftscan.inference.bundle import Preprocessing
from weftscan.inference.joining import distinct, join_tiles
from weftscan.inference.regions import fit_to_regions
from weftscan.inference.result import Detections
from weftscan.inference.runtime import TileResult
from weftscan.inference.tiling import Span, Tile, cut_tile, plan_tiles

Run = Callable[[Pixels], TileResult]


class Search(NamedTuple):
    """What a graph found in a picture."""

    found: Detections  # one for each defect, best first
    heat: Mask | None
    tiles: list[Tile]
    results: list[TileResult]  # each tile's own, without its mask


def search_tiles(
    pixels: Pixels, spec: Preprocessing, run: Run, pool: Executor, grid: int = 1
) -> Search:
    """Search a picture in tiles that start at multiples of `grid`."""
    height, width = pixels.shape[:2]
    heat = np.zeros((height, width), np.uint8) if spec.gives_mask else None

    def search(tile: Tile) -> tuple[Detections, TileResult]:
        result = run(cut_tile(pixels, tile, spec.multiple))
        if heat is not None and result.mask is not None:
            owned: Floats = result.mask[tile.rows.owned_in_tile, tile.columns.owned_in_tile]
            heat[tile.rows.owned, tile.columns.owned] = cv2.convertScaleAbs(owned, alpha=255)
        # As floats, all tiles' masks would fill the memory.
        return distinct(result.candidates), result._replace(mask=None)

    tiles = plan_tiles(height, width, spec, grid)
    pieces, results = zip(*each_tile(search, tiles, pool), strict=True)
    found = join_tiles(list(zip(tiles, pieces, strict=True)), height, width, spec.reach)
    if heat is not None:
        found = fit_to_regions(found, heat)
    return Search(found, heat, tiles, list(results))


def each_tile[Result](
    work: Callable[[Tile], Result], tiles: list[Tile], pool: Executor
) -> list[Result]:
    """Work on the tiles side by side. A single one stays on this thread, which is quicker."""
    return list(pool.map(work, tiles)) if len(tiles) > 1 else [work(tiles[0])]


def join_cells(tiles: list[Tile], maps: list[Floats | None]) -> Floats | None:
    """One map of the picture's cells from each tile's, or None if they have none."""
    parts = [part for part in maps if part is not None]
    if len(parts) < 2:
        return maps[0]
    size = (tiles[-1].rows.stop // CELL, tiles[-1].columns.stop // CELL)
    joined = np.empty((*size, *parts[0].shape[2:]), np.float32)
    for tile, part in zip(tiles, parts, strict=True):
        rows, columns = (Span(*(edge // CELL for edge in span)) for span in tile)
        joined[rows.owned, columns.owned] = part[rows.owned_in_tile, columns.owned_in_tile]
    return joined
