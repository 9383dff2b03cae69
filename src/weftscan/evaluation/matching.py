"""Pairing one image's detections with its labelled defects.

A defect is *found* by any box that touches it, and a box that touches none is a *false alarm*.
Thresholds, rates, galleries and confusion matrices all go by that. Only the measures of how well
boxes fit (AP, precision, recall, F1) ask for an IoU.
"""

from typing import NamedTuple

import numpy as np

from weftscan.data.dataset import UNKNOWN, Record
from weftscan.evaluation.results import ImageResult
from weftscan.imaging.arrays import Boxes, Flags, Floats, Integers
from weftscan.imaging.boxes import as_boxes, intersections, iou
from weftscan.inference.result import Detections

COCO_IOUS = np.linspace(0.5, 0.95, 10)
TIANCHI_IOUS = np.array([0.1, 0.3, 0.5])


class Match(NamedTuple):
    """A labelled defect, and what the model made of it at a threshold."""

    result: ImageResult
    box: Floats
    label: int
    score: float  # of the best candidate that touches it, or 0
    called: int | None  # the label that the model gave it; None if it was missed


def defect_boxes(record: Record) -> Boxes:
    """Where the defects lie. An image that is defective somewhere is one defect, of its size."""
    return record.boxes if record.is_located else as_boxes([0, 0, record.width, record.height])


def touching(result: ImageResult) -> Flags:
    """(defects, candidates): which share any area."""
    return intersections(defect_boxes(result.record), result.found.boxes) > 0


def defect_scores(result: ImageResult) -> Floats:
    """For each defect, the score of the best candidate that touches it, or 0."""
    return np.asarray((touching(result) * result.found.scores).max(1, initial=0))


def strays(result: ImageResult) -> Detections:
    """The candidates that touch no defect."""
    return result.found[~touching(result).any(0)]


def false_alarms(result: ImageResult, threshold: float) -> Detections:
    """The reported boxes that touch no defect. One on a presumed image may be right, so is none."""
    return result.found[:0] if result.record.presumed else strays(result).above(threshold)


def match_defects(results: list[ImageResult], labels: list[str], threshold: float) -> list[Match]:
    """Every defect. Of several boxes on one, the surest and best fitting gives the name."""
    matches = []
    for result in results:
        record, reported = result.record, result.found.above(threshold)
        boxes, scores = defect_boxes(record), defect_scores(result).tolist()
        if record.is_located:
            truth, fits = record.labels.tolist(), iou(boxes, reported.boxes)
        else:
            named = record.verdict_label
            truth = [labels.index(UNKNOWN) if named is None else named]
            fits = np.ones((1, len(reported)))
        for box, label, score, fit in zip(boxes, truth, scores, fits, strict=True):
            is_found = score >= threshold
            called = int(reported.labels[(fit * reported.scores).argmax()]) if is_found else None
            matches.append(Match(result, box, label, score, called))
    return matches


def confusion(results: list[ImageResult], labels: list[str], threshold: float) -> Integers:
    """Defects by label and by what they were called; then a column of misses, a row of alarms."""
    counts = np.zeros((len(labels) + 1, len(labels) + 1), int)
    for match in match_defects(results, labels, threshold):
        counts[match.label, -1 if match.called is None else match.called] += 1
    for result in results:
        np.add.at(counts[-1], false_alarms(result, threshold).labels, 1)
    return counts


def coco_hits(result: ImageResult, thresholds: Floats) -> Flags:
    """(thresholds, detections): in order of score, each takes its best free defect."""
    overlap = _overlap_within_class(result, 0)
    hits = np.zeros((len(thresholds), len(overlap)), bool)
    free = np.ones((len(thresholds), overlap.shape[1]), bool)
    rows = np.arange(len(thresholds))
    for index in np.flatnonzero(overlap.any(1)):
        offered = overlap[index] * free
        best = offered.argmax(1)
        hits[:, index] = offered[rows, best] >= thresholds
        free[rows, best] &= ~hits[:, index]
    return hits


def voc_hits(result: ImageResult, thresholds: Floats) -> Flags:
    """The same by Pascal VOC's rule: sides count a pixel more, and only the best defect will do."""
    overlap = _overlap_within_class(result, 1)
    hits = np.zeros((len(thresholds), len(overlap)), bool)
    free = np.ones((len(thresholds), overlap.shape[1]), bool)
    for index in np.flatnonzero(overlap.any(1)):
        best = overlap[index].argmax()
        hits[:, index] = free[:, best] & (overlap[index, best] >= thresholds)
        free[:, best] &= ~hits[:, index]
    return hits


def _overlap_within_class(result: ImageResult, growth: float) -> Floats:
    grow = np.array([0.0, 0.0, growth, growth])
    overlap = iou(result.found.boxes + grow, result.record.boxes + grow)
    return np.asarray(overlap * (result.found.labels[:, None] == result.record.labels))
