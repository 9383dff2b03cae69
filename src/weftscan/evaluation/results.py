"""One image's labels beside what a model found in it, and ways to choose among such results."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from weftscan.data.dataset import Record
from weftscan.evaluation.pixels import PixelCounts
from weftscan.inference.result import Detections

# Why cloth is taken as good: its label says so, the user said that most unlabelled images are, or
# it surrounds an image's labelled defects.
GoodSource = Literal["labelled", "presumed", "surround"]


@dataclass(frozen=True, eq=False)
class GoodCloth:
    """One image's good cloth. Every candidate on it is a false alarm."""

    record: Record
    source: GoodSource
    found: Detections
    megapixels: float
    problem: str | None = None

    @property
    def is_sure(self) -> bool:
        """Whether someone called it good. Other cloth may hide defects that nobody labelled."""
        return self.source == "labelled"

    def is_flagged(self, threshold: float) -> bool:
        return self.problem is not None or self.found.top_score >= threshold


@dataclass(frozen=True, eq=False)
class ImageResult:
    """An image's labels, and every candidate that the model gave for it, best first."""

    record: Record
    found: Detections  # labelled as the data set is; empty if there is a problem
    problem: str | None = None  # why the model could not judge the image
    surround: GoodCloth | None = None  # a second scan, with the labelled defects patched over
    pixels: PixelCounts | None = None  # where a predicted mask can be held against a true one

    def is_flagged(self, threshold: float) -> bool:
        return self.problem is not None or self.found.top_score >= threshold

    @property
    def unit(self) -> str:
        """What it counts as one with: its copies, unless its defect is drawn, and so is new."""
        return self.record.name if self.record.drawn else self.record.group

    @property
    def good_cloth(self) -> GoodCloth | None:
        record = self.record
        if record.roll:  # it fooled a model, or has that model's loose boxes, so is no fair sample
            return None
        if not record.is_good:
            return self.surround
        source: GoodSource = "presumed" if record.presumed else "labelled"
        megapixels = record.width * record.height / 1e6
        return GoodCloth(record, source, self.found, megapixels, self.problem)


def real_or_drawn(results: list[ImageResult], fewest_real: int = 1) -> list[ImageResult]:
    """The good images, and those with real defects or else those with drawn ones, never both.

    Drawn defects stand in where fewer than `fewest_real` groups of images have real ones.
    """
    real = [result for result in results if not result.record.drawn]
    if defective_groups(real) >= fewest_real or not has_drawn(results):
        return real
    return [result for result in results if result.record.is_good or result.record.drawn]


def has_drawn(results: list[ImageResult]) -> bool:
    return any(result.record.drawn for result in results)


def defective_groups(results: list[ImageResult]) -> int:
    """How many independent pieces of evidence the defective images are."""
    return len({result.unit for result in results if not result.record.is_good})


def by_style(results: list[ImageResult]) -> dict[str, list[ImageResult]]:
    styles = defaultdict(list)
    for result in results:
        styles[result.record.style].append(result)
    return dict(sorted(styles.items()))


def as_one_class(result: ImageResult, label: int) -> ImageResult:
    """The result with every defect and every detection given this label."""
    record = replace(result.record, labels=np.full_like(result.record.labels, label))
    found = replace(result.found, labels=np.full_like(result.found.labels, label))
    return replace(result, record=record, found=found)
