"""Scanning a whole image: a network's detections, and what is measured of each cell."""

from concurrent.futures import Executor
from dataclasses import dataclass, field

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Flags, Floats, Mask, Pixels
from weftscan.imaging.edges import Edges
from weftscan.inference.anomaly.canvas import as_all_cloth, cell_masks
from weftscan.inference.anomaly.cells import CELL, Cells
from weftscan.inference.bundle import Preprocessing
from weftscan.inference.doubts import doubted_cells, windows_around
from weftscan.inference.examination import Examination
from weftscan.inference.joining import runners_up
from weftscan.inference.precision import CloseCalls
from weftscan.inference.result import Detections
from weftscan.inference.searching import Search, each_tile, join_cells, search_tiles
from weftscan.inference.tiling import cut_tile, plan_tiles
from weftscan.inference.views import affordable_views, look_in_views


@dataclass(frozen=True, eq=False)
class Scan:
    """A network's outputs for an image, all at the working scale."""

    pixels: Pixels  # as the network saw them
    detections: Detections  # of the classes that it was taught
    heat: Mask | None  # 255 times the chance that a pixel is a defect's
    cells: Cells | None  # if the network gives features
    runners_up: Detections = field(default_factory=Detections.none)


@dataclass(frozen=True)
class Scanner:
    """Runs a network over an image at its working scale, and again wherever it has doubts."""

    spec: Preprocessing
    calls: CloseCalls
    pool: Executor

    def scan(self, scaled: Pixels, examination: Examination) -> Scan:
        spec, edges = self.spec, examination.edges
        if not (spec.gives_features or spec.views):
            search = self._search_whole(scaled, grid=1)
            return Scan(scaled, search.found, search.heat, None)
        seen = as_all_cloth(scaled, edges, spec.multiple)
        on_cloth, is_seen = cell_masks(examination, scaled.shape)
        if spec.views:
            doubts, features = self._skim(seen)
            found, others, heat = self._look_again(seen, doubted_cells(doubts, on_cloth & is_seen))
        else:
            search = self._search_whole(seen, grid=CELL)
            found, others, heat = search.found, Detections.none(), search.heat
            features = join_cells(search.tiles, [result.features for result in search.results])
        height, width = scaled.shape[:2]
        return Scan(
            pixels=seen,
            detections=_without_reflections(found, edges, width),
            heat=None if heat is None else np.ascontiguousarray(heat[:height, :width]),
            cells=None if features is None else Cells.of(seen, features, on_cloth, is_seen),
            runners_up=_without_reflections(others, edges, width),
        )

    def _search_whole(self, pixels: Pixels, grid: int) -> Search:
        run = self.calls.settled(lambda runtime, tile: runtime.run(tile))
        return search_tiles(pixels, self.spec, run, self.pool, grid)

    def _skim(self, seen: Pixels) -> tuple[Floats, Floats | None]:
        """How far each cell is doubted, and its features if the network gives any."""
        tiles = plan_tiles(seen.shape[0], seen.shape[1], self.spec, CELL)
        run, multiple = self.calls.runtime.run, self.spec.multiple
        results = each_tile(lambda tile: run(cut_tile(seen, tile, multiple)), tiles, self.pool)
        doubts = join_cells(tiles, [result.mask for result in results])
        assert doubts is not None
        return doubts, join_cells(tiles, [result.features for result in results])

    def _look_again(
        self, seen: Pixels, doubted: Flags
    ) -> tuple[Detections, Detections, Mask | None]:
        """The detections around the doubted cells, their runners-up, and the image's heat map."""
        spec = self.spec
        windows = windows_around(doubted, spec.reach)
        area = sum(seen[window][..., 0].size for window in windows)
        views = affordable_views(spec.views, area, seen[..., 0].size, spec.reach)
        run = self.calls.settled(lambda runtime, tile: look_in_views(runtime.look, tile, views))
        heat = np.zeros(seen.shape[:2], np.uint8) if spec.gives_mask else None
        found, others = [Detections.none()], [Detections.none()]
        for rows, columns in windows:
            search = search_tiles(seen[rows, columns], spec, run, self.pool)
            corner = np.array([columns.start, rows.start] * 2, np.float32)
            found.append(search.found.with_boxes(search.found.boxes + corner))
            if heat is not None and search.heat is not None:
                heat[rows, columns] = search.heat
            elif len(search.tiles) == 1:
                rest = runners_up(search.results[0].candidates, search.found)
                others.append(rest.with_boxes(rest.boxes + corner))
        return Detections.concatenate(found).best_first(), Detections.concatenate(others), heat


def _without_reflections(found: Detections, edges: Edges, scaled_width: int) -> Detections:
    """Cut boxes off where the cloth ends, since a defect there runs on into the padding."""
    if not len(found):
        return found
    span = float(edges.low.min()), 0, float(edges.high.max()), len(edges.low)
    cloth = np.array(edges.in_frame(span), float) * scaled_width / edges.frame[2]
    boxes = box_ops.as_boxes(found.boxes.clip(np.tile(cloth[:2], 2), np.tile(cloth[2:], 2)))
    return found.with_boxes(boxes)[box_ops.areas(boxes) > 0]
