"""Running a detector over a split, and storing what it found."""

import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from weftscan.common.console import Progress
from weftscan.common.parallel import ordered_map, usable_cores
from weftscan.data.dataset import Dataset, Record
from weftscan.evaluation.matching import ImageResult
from weftscan.evaluation.pixels import PixelCounts
from weftscan.imaging.arrays import Mask
from weftscan.imaging.boxes import as_boxes
from weftscan.inference.bundle import Thresholds
from weftscan.inference.detector import Detector, RawPrediction
from weftscan.inference.result import Detections

TABLE = "detections.parquet"


class SplitPredictions:
    """A detector's findings on some images. Heat maps are nearly blank, and are kept compressed."""

    def __init__(self, detector: Detector, dataset: Dataset, records: list[Record]) -> None:
        self._dataset = dataset
        self._heat: dict[str, tuple[bytes, tuple[int, ...]]] = {}
        self.has_masks = dataset.info.has_masks and detector.bundle.preprocessing.gives_mask

        thresholds = detector.bundle.thresholds

        def inspect(record: Record) -> ImageResult:
            pixels = dataset.original(record)  # each model has its own window for 16 bits
            findings = detector.inspect(pixels, thresholds.score if thresholds else None)
            if self.has_masks and findings.heat is not None:
                self._heat[record.name] = zlib.compress(findings.heat.data, 1), findings.heat.shape
            return ImageResult(record, findings.candidates)

        self.outcomes = []
        with Progress("evaluate") as progress:
            for outcome in ordered_map(inspect, records, detector.threads):
                self.outcomes.append(outcome)
                progress.update(len(self.outcomes), len(records))

    def masks(self, outcome: ImageResult) -> tuple[RawPrediction, Mask]:
        """The findings with their heat map, and the drawn mask."""
        record = outcome.record
        packed, shape = self._heat[record.name]
        heat = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(shape)
        drawn = self._dataset.mask(record)
        assert drawn is not None
        return RawPrediction(record.height, record.width, outcome.found, heat), drawn

    def count_pixels(self, thresholds: Thresholds) -> list[PixelCounts]:
        """Of each image, if masks can be measured."""

        def count(outcome: ImageResult) -> PixelCounts:
            findings, drawn = self.masks(outcome)
            predicted = findings.mask(outcome.found.above(thresholds.score), thresholds.mask)
            return PixelCounts.of(predicted, drawn, findings.full_heat())

        return list(ordered_map(count, self.outcomes, usable_cores())) if self.has_masks else []


def save_outcomes(outcomes: list[ImageResult], folder: Path) -> None:
    rows = [
        {"name": o.record.name} | {part: array.tolist() for part, array in vars(o.found).items()}
        for o in outcomes
    ]
    pq.write_table(pa.Table.from_pylist(rows), folder / TABLE)


def load_outcomes(folder: Path, dataset: Dataset) -> list[ImageResult]:
    records = {record.name: record for record in dataset.records}
    return [
        ImageResult(
            records[row["name"]],
            Detections(
                as_boxes(row["boxes"]), np.array(row["scores"]), np.array(row["labels"], int)
            ),
        )
        for row in pq.read_table(folder / TABLE).to_pylist()
    ]
