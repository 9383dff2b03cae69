"""Running a detector over a split, and storing what it found."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from weftscan.common.console import Progress
from weftscan.common.parallel import ordered_map
from weftscan.data.boxes import as_boxes
from weftscan.data.dataset import Dataset, Record
from weftscan.evaluation.matching import Outcome
from weftscan.evaluation.pixels import PixelCounts
from weftscan.inference.detector import Detector
from weftscan.inference.result import Detections

TABLE = "detections.parquet"


def inspect_all(detector: Detector, dataset: Dataset, records: list[Record]) -> Iterator[Outcome]:
    def inspect(record: Record) -> Outcome:
        return Outcome(record, detector.inspect(dataset.pixels(record)).candidates)

    with Progress("evaluate") as progress:
        for done, outcome in enumerate(ordered_map(inspect, records, detector.threads), 1):
            progress.update(done, len(records))
            yield outcome


def count_pixels(
    detector: Detector,
    dataset: Dataset,
    outcomes: list[Outcome],
    score: float,
    mask_thresholds: tuple[float, ...],
) -> list[list[PixelCounts]]:
    """By mask threshold, then by image. Heat maps are made again, as they would fill memory."""

    def count(outcome: Outcome) -> list[PixelCounts]:
        defects = outcome.found.above(score)
        if outcome.record.is_good and not len(defects):
            return [PixelCounts(0, 0, 0)] * len(mask_thresholds)
        sample = dataset.sample(outcome.record)
        findings = detector.inspect(sample.pixels)
        truth = sample.filled_mask()
        return [PixelCounts.of(findings.mask(defects, level), truth) for level in mask_thresholds]

    by_image = ordered_map(count, outcomes, detector.threads)
    return [list(counts) for counts in zip(*by_image, strict=True)]


def save_outcomes(outcomes: list[Outcome], folder: Path) -> None:
    rows = [
        {"name": o.record.name} | {part: array.tolist() for part, array in vars(o.found).items()}
        for o in outcomes
    ]
    pq.write_table(pa.Table.from_pylist(rows), folder / TABLE)


def load_outcomes(folder: Path, dataset: Dataset) -> list[Outcome]:
    records = {record.name: record for record in dataset.records}
    return [
        Outcome(
            records[row["name"]],
            Detections(
                as_boxes(row["boxes"]), np.array(row["scores"]), np.array(row["labels"], int)
            ),
        )
        for row in pq.read_table(folder / TABLE).to_pylist()
    ]
