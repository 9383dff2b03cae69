"""A bundle, ready to predict. Evaluation, the command line and the MLflow model all use this."""

import copy
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from weftscan.common.errors import UserError
from weftscan.common.parallel import ordered_map
from weftscan.imaging import boxes as box_ops
from weftscan.imaging import images
from weftscan.imaging.arrays import Mask, Pixels
from weftscan.imaging.depth import eight_bit
from weftscan.imaging.sources import Source, path_of, read_pages, settled
from weftscan.inference.anomaly.detections import both_senses
from weftscan.inference.bundle import UNKNOWN, Bundle
from weftscan.inference.examination import Examination, examine
from weftscan.inference.holes import mark_holes, with_holes
from weftscan.inference.pages import stack_pages
from weftscan.inference.precision import CLOSE_ANOMALY, CloseCalls
from weftscan.inference.result import Detections, Prediction
from weftscan.inference.runtime import Runtime
from weftscan.inference.scanning import Scan, Scanner

MASK_MARGIN = 4  # pixels beyond a defect's box that its mask may reach


@dataclass(frozen=True, eq=False)
class RawPrediction:
    """All that the network says of an image, before any threshold."""

    height: int
    width: int
    candidates: Detections
    heat: Mask | None  # at the working scale: 255 times the chance that a pixel is a defect's
    examination: Examination | None = None
    runners_up: Detections = field(default_factory=Detections.none)  # other extents and classes

    @property
    def problem(self) -> str | None:
        """Why some or all of the image can't be judged."""
        return self.examination.problem if self.examination else None

    @property
    def style(self) -> str | None:
        return self.examination.style if self.examination else None

    def listed(self, threshold: float) -> Detections:
        """The candidates and, always below the threshold, their runners-up."""
        others = replace(self.runners_up, scores=self.runners_up.scores * threshold)
        return Detections.concatenate([self.candidates, others]).best_first()

    def full_heat(self) -> Mask:
        """The heat map at the image's own size."""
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
    """Finds defects with a bundle's network. It is safe to call from several threads."""

    def __init__(
        self, bundle: Bundle, runtime: Runtime, make_exact: Callable[[], Runtime] | None = None
    ) -> None:
        """Run a bundle on `runtime`. If it is inexact, `make_exact` gives one for close calls."""
        self.bundle = bundle
        self.runtime = runtime
        self.folder: Path | None = None  # the bundle's, once `weftscan.load` has opened it
        self._tile_pool = ThreadPoolExecutor(runtime.lanes)
        self._exact = cache(make_exact) if make_exact and not runtime.is_exact else None

    @property
    def threads(self) -> int:
        """How many calling threads keep the runtime busy while some of them decode."""
        return self.runtime.lanes + 1

    def predict(
        self,
        image: Source,
        *,
        min_score: float | None = None,
        mask: bool = False,
        style: str | None = None,
    ) -> Prediction:
        """Inspect a path, an image file's bytes, a Pillow image or an array (grey or RGB)."""
        pages = [self._predict_page(page, min_score, mask, style) for page in read_pages(image)]
        return replace(stack_pages(pages), image=path_of(image))

    def _predict_page(
        self, pixels: Pixels, min_score: float | None, mask: bool, style: str | None
    ) -> Prediction:
        thresholds = self.bundle.thresholds
        if thresholds is None:
            raise UserError("This model has no thresholds yet. Use the bundle from `evaluate`.")
        raw = self.inspect(pixels, thresholds.score, style)
        candidates = Detections.none() if raw.problem else raw.listed(thresholds.score)
        defects = candidates.above(thresholds.score)
        return Prediction(
            image=None,
            width=raw.width,
            height=raw.height,
            defective=bool(raw.problem) or len(defects) > 0,
            score=1.0 if raw.problem else candidates.top_score,
            detections=defects if min_score is None else candidates.above(min_score),
            classes=self.bundle.labels,
            mask=raw.mask(defects, thresholds.mask) if mask else None,
            problem=raw.problem,
            style=raw.style,
        )

    def predict_many(
        self,
        sources: Iterable[Source],
        *,
        min_score: float | None = None,
        mask: bool = False,
        style: str | None = None,
    ) -> Iterator[Prediction]:
        """`predict` for each image in order, with decoding overlapped with inference."""
        predict = partial(self.predict, min_score=min_score, mask=mask, style=style)
        return ordered_map(predict, map(settled, sources), self.threads)

    def examine(
        self, pixels: Pixels, style: str | None = None, sideways: bool | None = None
    ) -> Examination:
        """Find the cloth's edges, its style and the places that can't be judged.

        With `style`, the cloth must look like that one. `sideways` says whether it runs along x.
        """
        self.bundle.require_style(style)
        styles = self.bundle.styles if style is None else {style: self.bundle.styles[style]}
        return examine(self._as_trained(pixels), styles, sideways)

    def inspect(
        self,
        pixels: Pixels,
        threshold: float | None = None,
        style: str | None = None,
        examination: Examination | None = None,
    ) -> RawPrediction:
        """The candidates on the cloth that can be judged, with exact scores near `threshold`."""
        spec, plain = self.bundle.preprocessing, self._as_trained(pixels)
        height, width = plain.shape[:2]
        examination = examination or self.examine(plain, style)
        scaled = images.shrink(plain, spec.scale)
        if examination.is_all_blind:
            blank = np.zeros(scaled.shape[:2], np.uint8) if spec.gives_mask else None
            return RawPrediction(height, width, Detections.none(), blank, examination)
        scan, found = self._search(scaled, examination, threshold)
        found, others = (_in_image(own, scaled, examination) for own in (found, scan.runners_up))
        found = with_holes(found, examination.holes, self.bundle.labels.index(UNKNOWN), threshold)
        if scan.heat is not None:
            mark_holes(scan.heat, scaled, box_ops.as_boxes(examination.holes) * spec.scale)
        return RawPrediction(height, width, found, scan.heat, examination, others)

    def scan(self, pixels: Pixels, style: str | None = None) -> Scan | None:
        """The network's own outputs, which references are fitted to. None for a blind image."""
        spec, plain = self.bundle.preprocessing, self._as_trained(pixels)
        examination = self.examine(plain, style)
        if examination.is_all_blind:
            return None
        return self._scan(images.shrink(plain, spec.scale), examination, CloseCalls(self.runtime))

    def with_bundle(self, bundle: Bundle) -> Detector:
        """The same running network, under other thresholds or styles."""
        changed = copy.copy(self)
        changed.bundle = bundle
        return changed

    def _as_trained(self, pixels: Pixels) -> Pixels:
        """The pixels in 8 bits, with the channels that the network takes."""
        task = self.bundle.task
        return images.with_channels(eight_bit(pixels, task.levels), task.channels)

    def _search(
        self, scaled: Pixels, examination: Examination, threshold: float | None
    ) -> tuple[Scan, Detections]:
        """The scan, and both senses' detections, at the working scale."""
        calls = CloseCalls(self.runtime, self._exact, threshold)
        scan = self._scan(scaled, examination, calls)
        senses = both_senses(scan, self.bundle, examination.style)
        # A tile's own close calls are settled already, but an anomaly rests on the whole image.
        if self._exact and calls.is_close(senses.anomalies, CLOSE_ANOMALY):
            scan = self._scan(scaled, examination, CloseCalls(self._exact()))
            senses = both_senses(scan, self.bundle, examination.style)
        return scan, senses.together()

    def _scan(self, scaled: Pixels, examination: Examination, calls: CloseCalls) -> Scan:
        return Scanner(self.bundle.preprocessing, calls, self._tile_pool).scan(scaled, examination)


def _in_image(found: Detections, scaled: Pixels, examination: Examination) -> Detections:
    """Detections in the image's own pixels, without those on cloth that can't be judged."""
    if not len(found):
        return found
    width, height = examination.edges.frame[2:]
    boxes = found.boxes * np.array([width / scaled.shape[1], height / scaled.shape[0]] * 2)
    found = found.with_boxes(box_ops.clip(box_ops.as_boxes(boxes), width, height))
    return found[examination.can_judge(found.boxes)]
