"""A split's detections of each class in order of score, and their average precision."""

from dataclasses import dataclass

import numpy as np

from weftscan.evaluation.matching import (
    COCO_IOUS,
    TIANCHI_IOUS,
    ImageResult,
    coco_hits,
    voc_hits,
)
from weftscan.imaging.arrays import Flags, Floats, Integers
from weftscan.inference.result import Detections

LOOSE_IOU = 0.1
RECALL_POINTS = np.linspace(0, 1, 101)
# Rows of `Ranking.hits`.
AT_MATCH, AT_LOOSE, AT_50, AT_COCO, AT_TIANCHI = 0, 1, 2, slice(2, 12), slice(12, 15)


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class. Measures take a weight for each image, which is how the bootstrap resamples."""

    scores: Floats  # descending
    images: Integers  # where each detection lies
    hits: Flags  # (criteria, detections)
    defects: Integers  # how many labelled defects each image has

    def curves(self, weights: Floats) -> tuple[Floats, Floats]:
        """Recall, and the best precision at that recall or more: (criteria, detections) each."""
        counted = weights[self.images]
        right = np.cumsum(self.hits * counted, axis=1)
        precision = right / np.maximum(np.cumsum(counted), 1e-12)
        envelope = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
        return right / (self.defects @ weights), envelope

    def average_precision(self, weights: Floats) -> Floats:
        """For each criterion: COCO's 101 points, or VOC's whole area for the Tianchi rows."""
        recall, precision = self.curves(weights)
        values = np.array(
            [at_recall_points(*row).mean() for row in zip(recall, precision, strict=True)]
        )
        gains = np.diff(recall[AT_TIANCHI], axis=1, prepend=0)
        values[AT_TIANCHI] = (gains * precision[AT_TIANCHI]).sum(1)
        return values

    def counts(self, weights: Floats, score: float) -> Floats:
        """Right detections, all detections and labelled defects, at a threshold."""
        counted = weights[self.images] * (self.scores >= score)
        return np.array([self.hits[AT_MATCH] @ counted, counted.sum(), self.defects @ weights])


def at_recall_points(recall: Floats, precision: Floats) -> Floats:
    return np.asarray(np.append(precision, 0)[np.searchsorted(recall, RECALL_POINTS)])


def rank(outcomes: list[ImageResult], classes: int, match_iou: float) -> list[Ranking]:
    thresholds = np.r_[match_iou, LOOSE_IOU, COCO_IOUS]
    hits = np.hstack(
        [np.vstack([coco_hits(o, thresholds), voc_hits(o, TIANCHI_IOUS)]) for o in outcomes]
    )
    found = Detections.concatenate([outcome.found for outcome in outcomes])
    images = np.repeat(np.arange(len(outcomes)), [len(outcome.found) for outcome in outcomes])
    defects = np.array([np.bincount(o.record.labels, minlength=classes) for o in outcomes])
    order = np.argsort(-found.scores, kind="stable")
    by_class = (order[found.labels[order] == label] for label in range(classes))
    return [
        Ranking(found.scores[own], images[own], hits[:, own], defects[:, label])
        for label, own in enumerate(by_class)
    ]
