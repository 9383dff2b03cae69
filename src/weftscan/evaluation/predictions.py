"""Running a detector over a data set's images, and storing what it found."""

import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from weftscan.common.console import Progress
from weftscan.common.parallel import ordered_map, usable_cores
from weftscan.data.dataset import UNKNOWN, Dataset, Record
from weftscan.evaluation.good_cloth import ENOUGH_TO_CALIBRATE
from weftscan.evaluation.pixels import PixelCounts
from weftscan.evaluation.results import GoodCloth, ImageResult
from weftscan.imaging.arrays import Mask, Pixels
from weftscan.imaging.boxes import as_boxes, intersections, mask_from_boxes
from weftscan.imaging.patching import patch_defects
from weftscan.inference.bundle import Thresholds
from weftscan.inference.detector import Detector, RawPrediction
from weftscan.inference.result import Detections

TABLE = "detections.parquet"


class SplitPredictions:
    """A detector's results on some images, with its labels turned into the data set's.

    In a style that is short of good images, the cloth around labelled defects is scanned too.
    """

    def __init__(self, detector: Detector, dataset: Dataset, records: list[Record]) -> None:
        self._detector, self._dataset = detector, dataset
        labels = dataset.info.labels
        # A class that the data doesn't have still finds defects, but names none.
        self._relabel = np.array(
            [labels.index(name if name in labels else UNKNOWN) for name in detector.bundle.labels]
        )
        self._good_images = Counter(r.style for r in records if r.is_good and not r.presumed)
        self._keeps_heat = any(record.known == "outlined" for record in records)
        self._heat: dict[str, tuple[bytes, tuple[int, ...]]] = {}  # nearly blank, so compressed

        self.results: list[ImageResult] = []
        with Progress("evaluate") as progress:
            for result in ordered_map(self._result, records, detector.threads):
                self.results.append(result)
                progress.update(len(self.results), len(records))

    def has_masks(self, result: ImageResult) -> bool:
        """Whether the image has both a predicted mask and a true one."""
        return result.record.name in self._heat

    def masks(self, result: ImageResult) -> tuple[RawPrediction, Mask]:
        """The prediction with its heat map, and the true mask."""
        record = result.record
        packed, shape = self._heat[record.name]
        heat = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(shape)
        truth = self._dataset.mask(record)
        assert truth is not None
        return RawPrediction(record.height, record.width, result.found, heat), truth

    def with_pixels(self, thresholds: Thresholds) -> list[ImageResult]:
        """The results, with the pixels counted of those that have masks."""

        def count(result: ImageResult) -> ImageResult:
            if not self.has_masks(result):
                return result
            raw, truth = self.masks(result)
            predicted = raw.mask(result.found.above(thresholds.score), thresholds.mask)
            return replace(result, pixels=PixelCounts.of(predicted, truth, raw.full_heat()))

        return list(ordered_map(count, self.results, usable_cores()))

    def _result(self, record: Record) -> ImageResult:
        pixels = self._dataset.original(record)  # each model has its own window for 16 bits
        raw = self._scan(pixels)
        if self._keeps_heat and record.is_outlined and raw.heat is not None:
            self._heat[record.name] = zlib.compress(raw.heat.data, 1), raw.heat.shape
        if raw.problem is not None:
            return ImageResult(record, raw.candidates[:0], raw.problem)
        return ImageResult(record, raw.candidates, surround=self._surround(record, pixels))

    def _surround(self, record: Record, pixels: Pixels) -> GoodCloth | None:
        """The candidates on the cloth around an image's defects, once those are patched over."""
        has_real_boxes = len(record.boxes) > 0 and not record.drawn
        if not has_real_boxes or self._good_images[record.style] >= ENOUGH_TO_CALIBRATE:
            return None
        covered = patch_defects(pixels, record.boxes)
        if covered is None:
            return None
        patched, patches = covered
        found = self._scan(patched).candidates
        under_patches = mask_from_boxes(patches, record.labels, record.height, record.width)
        megapixels = (under_patches.size - np.count_nonzero(under_patches)) / 1e6
        clear_of_patches = ~intersections(found.boxes, patches).any(1)
        return GoodCloth(record, "surround", found[clear_of_patches], float(megapixels))

    def _scan(self, pixels: Pixels) -> RawPrediction:
        thresholds = self._detector.bundle.thresholds
        raw = self._detector.inspect(pixels, thresholds.score if thresholds else None)
        found = raw.listed(thresholds.score) if thresholds else raw.candidates
        return replace(raw, candidates=replace(found, labels=self._relabel[found.labels]))


def save_results(results: list[ImageResult], folder: Path) -> None:
    """Store each image's candidates and problem, from which the report draws its galleries."""
    rows = [
        {
            "name": result.record.name,
            "boxes": result.found.boxes.tolist(),
            "scores": result.found.scores.tolist(),
            "labels": result.found.labels.tolist(),
            "problem": result.problem,
        }
        for result in results
    ]
    pq.write_table(pa.Table.from_pylist(rows), folder / TABLE)


def load_results(folder: Path, dataset: Dataset) -> list[ImageResult]:
    records = {record.name: record for record in dataset.records}
    results = []
    for row in pq.read_table(folder / TABLE).to_pylist():
        scores, labels = np.array(row["scores"]), np.array(row["labels"], int)
        found = Detections(as_boxes(row["boxes"]), scores, labels)
        results.append(ImageResult(records[row["name"]], found, row.get("problem")))
    return results
