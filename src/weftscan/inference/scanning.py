"""Running a network over a whole image, tile by tile, and putting its outputs together."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

import cv2
import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Boxes, Floats, Mask, Pixels
from weftscan.imaging.edges import Edges
from weftscan.inference.anomaly.canvas import as_all_cloth, cell_masks
from weftscan.inference.anomaly.cells import CELL, Cells
from weftscan.inference.bundle import Preprocessing
from weftscan.inference.examination import Examination
from weftscan.inference.joining import join_tiles
from weftscan.inference.regions import fit_to_regions
from weftscan.inference.result import Detections
from weftscan.inference.runtime import TileResult
from weftscan.inference.tiling import Span, Tile, cut_tile, plan_tiles


@dataclass(frozen=True, eq=False)
class Scan:
    """A network's outputs for an image, all at the working scale."""

    pixels: Pixels  # as the network saw them
    detections: Detections  # of the classes that it was taught
    heat: Mask | None  # 255 times the chance that a pixel is a defect's
    cells: Cells | None  # if the network gives features


def scan_image(
    scaled: Pixels,
    examination: Examination,
    spec: Preprocessing,
    run: Callable[[Pixels], TileResult],
    pool: Executor,
) -> Scan:
    """Scan an image at its working scale, with `run` on each tile."""
    height, width = scaled.shape[:2]
    seen = as_all_cloth(scaled, examination.edges, spec.multiple) if spec.gives_features else scaled
    heat = np.zeros(seen.shape[:2], np.uint8) if spec.gives_mask else None

    def run_tile(tile: Tile) -> TileResult:
        result = run(cut_tile(seen, tile, spec.multiple))
        if heat is not None and result.mask is not None:
            owned: Floats = result.mask[tile.rows.owned_in_tile, tile.columns.owned_in_tile]
            heat[tile.rows.owned, tile.columns.owned] = cv2.convertScaleAbs(owned, alpha=255)
        return result._replace(mask=None)  # as floats, all tiles' masks would fill the memory

    tiles = plan_tiles(seen.shape[0], seen.shape[1], spec, CELL if spec.gives_features else 1)
    results = list(pool.map(run_tile, tiles)) if len(tiles) > 1 else [run_tile(tiles[0])]
    candidates = [(tile, result.candidates) for tile, result in zip(tiles, results, strict=True)]
    found = join_tiles(candidates, seen.shape[0], seen.shape[1], spec.reach)
    if heat is not None:
        found, heat = fit_to_regions(found, heat), np.ascontiguousarray(heat[:height, :width])
    if not spec.gives_features:
        return Scan(seen, found, heat, None)
    found = found.with_boxes(_without_reflections(found.boxes, examination.edges, width))
    found = found[box_ops.areas(found.boxes) > 0]
    features = _join_features(tiles, results)
    return Scan(seen, found, heat, Cells.of(seen, features, *cell_masks(examination, scaled.shape)))


def _without_reflections(boxes: Boxes, edges: Edges, scaled_width: int) -> Boxes:
    """Cut boxes off where the cloth ends, since a defect there runs on into its mirror image."""
    cloth = np.array(edges.in_frame((edges.low.min(), 0, edges.high.max(), len(edges.low))))
    cloth = cloth * scaled_width / edges.frame[2]
    return box_ops.as_boxes(boxes.clip(np.tile(cloth[:2], 2), np.tile(cloth[2:], 2)))


def _join_features(tiles: list[Tile], results: list[TileResult]) -> Floats:
    parts = [result.features for result in results if result.features is not None]
    if len(parts) == 1:
        return parts[0]
    size = (tiles[-1].rows.stop // CELL, tiles[-1].columns.stop // CELL)
    features = np.empty((*size, parts[0].shape[2]), np.float32)
    for tile, part in zip(tiles, parts, strict=True):
        rows, columns = (Span(*(edge // CELL for edge in span)) for span in tile)
        features[rows.owned, columns.owned] = part[rows.owned_in_tile, columns.owned_in_tile]
    return features
