"""A bundle, ready to predict. Evaluation, the command line and the MLflow model all use this."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from weftscan.common.errors import UserError
from weftscan.common.parallel import ordered_map
from weftscan.imaging import boxes as box_ops
from weftscan.imaging import images
from weftscan.imaging.arrays import Floats, Mask, Pixels
from weftscan.imaging.depth import eight_bit
from weftscan.inference.bundle import Bundle
from weftscan.inference.joining import distinct, join_tiles
from weftscan.inference.regions import fit_to_regions
from weftscan.inference.result import Detections, Prediction
from weftscan.inference.runtime import Runtime, TileResult
from weftscan.inference.tiling import Tile, cut_tile, plan_tiles

Source = str | os.PathLike[str] | bytes | Pixels
MASK_MARGIN = 4  # pixels beyond a defect's box that its mask may reach
CLOSE_CALL = 0.08  # of a score; half precision moves one by up to about half of this


@dataclass(frozen=True, eq=False)
class RawPrediction:
    """All that the network says of an image, before any threshold."""

    height: int
    width: int
    candidates: Detections
    heat: Mask | None  # at the working scale: 255 times the chance that a pixel is a defect's

    def full_heat(self) -> Mask:
        assert self.heat is not None
        size = (self.width, self.height)
        return self.heat if self.heat.shape[::-1] == size else cv2.resize(self.heat, size)

    def mask(self, defects: Detections, threshold: float) -> Mask:
        """The pixels of these defects, 0 or 255. Without a heat map they are the filled boxes."""
        mask = np.zeros((self.height, self.width), np.uint8)
        heat = self.full_heat() if self.heat is not None and len(defects) else None
        for box in defects.boxes:
            if heat is None:
                mask[box_ops.window(box)] = 255
                continue
            around = box_ops.window(box, MASK_MARGIN)
            # A reported defect always shows, if only by its likeliest pixels.
            level = min(255 * threshold, 0.7 * heat[around].max())
            mask[around][heat[around] >= level] = 255
        return mask


class Detector:
    """Safe to call from several threads."""

    def __init__(
        self, bundle: Bundle, runtime: Runtime, make_exact: Callable[[], Runtime] | None = None
    ) -> None:
        """Unless `runtime` is exact, one from `make_exact` settles scores near the threshold."""
        self.bundle = bundle
        self.runtime = runtime
        self._tile_pool = ThreadPoolExecutor(runtime.lanes)
        self._exact = cache(make_exact) if make_exact and not runtime.is_exact else None

    @property
    def threads(self) -> int:
        """Callers that keep the runtime busy while some of them decode."""
        return self.runtime.lanes + 1

    def predict(
        self, image: Source, *, min_score: float | None = None, mask: bool = False
    ) -> Prediction:
        """Inspect a path, an image file's bytes, or a uint8 or uint16 array (grey or RGB)."""
        thresholds = self.bundle.thresholds
        if thresholds is None:
            raise UserError("This model has no thresholds yet. Use the bundle from `evaluate`.")
        findings = self.inspect(read_source(image), thresholds.score)
        defects = findings.candidates.above(thresholds.score)
        return Prediction(
            image=_path_of(image),
            width=findings.width,
            height=findings.height,
            defective=len(defects) > 0,
            score=findings.candidates.top_score,
            detections=defects if min_score is None else findings.candidates.above(min_score),
            classes=self.bundle.task.classes,
            mask=findings.mask(defects, thresholds.mask) if mask else None,
        )

    def predict_many(
        self, sources: Iterable[Source], *, min_score: float | None = None, mask: bool = False
    ) -> Iterator[Prediction]:
        """`predict` for each image in order, with decoding overlapped with inference."""
        return ordered_map(
            lambda source: self.predict(source, min_score=min_score, mask=mask),
            sources,
            self.threads,
        )

    def inspect(self, pixels: Pixels, threshold: float | None = None) -> RawPrediction:
        spec, task = self.bundle.preprocessing, self.bundle.task
        plain = images.with_channels(eight_bit(pixels, task.levels), task.channels)
        scaled = images.shrink(plain, spec.scale)
        height, width = scaled.shape[:2]
        heat_map = np.zeros((height, width), np.uint8) if spec.gives_mask else None

        def run(tile: Tile) -> tuple[Tile, Detections]:
            candidates, chances = self._run(cut_tile(scaled, tile, spec.multiple), threshold)
            if heat_map is not None and chances is not None:
                owned: Floats = chances[tile.rows.owned_in_tile, tile.columns.owned_in_tile]
                heat_map[tile.rows.owned, tile.columns.owned] = cv2.convertScaleAbs(
                    owned, alpha=255
                )
            return tile, candidates

        tiles = plan_tiles(height, width, spec)
        found = list(self._tile_pool.map(run, tiles)) if len(tiles) > 1 else [run(tiles[0])]
        joined = join_tiles(found, height, width, spec.reach)
        if heat_map is not None:
            joined = fit_to_regions(joined, heat_map)
        full_height, full_width = pixels.shape[:2]
        boxes = joined.boxes * np.array([full_width / width, full_height / height] * 2)
        joined = joined.with_boxes(box_ops.clip(box_ops.as_boxes(boxes), full_width, full_height))
        return RawPrediction(full_height, full_width, joined, heat_map)

    def _run(self, tile: Pixels, threshold: float | None) -> TileResult:
        """Half precision differs between machines, so it never decides a close call."""
        candidates, chances = self.runtime.run(tile)
        candidates = distinct(candidates)
        if self._exact and threshold and (abs(candidates.scores - threshold) < CLOSE_CALL).any():
            candidates, chances = self._exact().run(tile)
            candidates = distinct(candidates)
        return TileResult(candidates, chances)


def read_source(source: Source) -> Pixels:
    if isinstance(source, np.ndarray):
        pixels = np.atleast_3d(source)
        is_image = source.ndim in (2, 3) and pixels.shape[2] in (1, 3, 4) and pixels.size > 0
        if source.dtype not in images.DEPTHS or not is_image:
            raise UserError(
                "An image array must be uint8 or uint16, (height, width) or (height, width, 3) in "
                f"RGB. This one is {source.dtype}, {source.shape}."
            )
        return np.ascontiguousarray(pixels[..., :3])
    try:
        return images.decode(
            source if isinstance(source, bytes) else images.read_file(Path(source))
        )
    except images.UnreadableImage as error:
        raise images.UnreadableImage(f"{_path_of(source) or 'The content'} {error}.") from error


def _path_of(source: Source) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None
