"""Pairing one image's detections with its labelled defects."""

from dataclasses import dataclass

import numpy as np

from weftscan.data.dataset import Record
from weftscan.imaging.arrays import Flags, Floats, Integers
from weftscan.imaging.boxes import iou
from weftscan.inference.result import Detections

COCO_IOUS = np.linspace(0.5, 0.95, 10)
TIANCHI_IOUS = np.array([0.1, 0.3, 0.5])


@dataclass(frozen=True, eq=False)
class ImageResult:
    """An image's labels, and every candidate that the model gave for it, best first."""

    record: Record
    found: Detections


def coco_hits(outcome: ImageResult, thresholds: Floats) -> Flags:
    """(thresholds, detections): in order of score, each takes its best free defect."""
    overlap = _overlap_within_class(outcome, 0)
    hits = np.zeros((len(thresholds), len(overlap)), bool)
    free = np.ones((len(thresholds), overlap.shape[1]), bool)
    rows = np.arange(len(thresholds))
    for index in np.flatnonzero(overlap.any(1)):
        offered = overlap[index] * free
        best = offered.argmax(1)
        hits[:, index] = offered[rows, best] >= thresholds
        free[rows, best] &= ~hits[:, index]
    return hits


def voc_hits(outcome: ImageResult, thresholds: Floats) -> Flags:
    """As Pascal VOC has it: sides count a pixel more, and only the best defect may be taken."""
    overlap = _overlap_within_class(outcome, 1)
    hits = np.zeros((len(thresholds), len(overlap)), bool)
    free = np.ones((len(thresholds), overlap.shape[1]), bool)
    for index in np.flatnonzero(overlap.any(1)):
        best = overlap[index].argmax()
        hits[:, index] = free[:, best] & (overlap[index, best] >= thresholds)
        free[:, best] &= ~hits[:, index]
    return hits


def confusion(
    outcomes: list[ImageResult], classes: int, score: float, match_iou: float
) -> Integers:
    """Labelled classes in rows, predicted ones in columns; the last of each is good cloth."""
    counts = np.zeros((classes + 1, classes + 1), int)
    for outcome in outcomes:
        found, truth = outcome.found.above(score), outcome.record.labels
        free = np.ones(len(truth), bool)
        for label, overlap in zip(
            found.labels, iou(found.boxes, outcome.record.boxes), strict=True
        ):
            fits = free & (overlap >= match_iou)
            if fits.any():
                best = (fits * (overlap + (truth == label))).argmax()
                free[best] = False
                counts[truth[best], label] += 1
            else:
                counts[classes, label] += 1
        np.add.at(counts[:, classes], truth[free], 1)
    return counts


def _overlap_within_class(outcome: ImageResult, growth: float) -> Floats:
    grow = np.array([0.0, 0.0, growth, growth])
    overlap = iou(outcome.found.boxes + grow, outcome.record.boxes + grow)
    return np.asarray(overlap * (outcome.found.labels[:, None] == outcome.record.labels))
