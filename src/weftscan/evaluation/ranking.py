"""A split's detections in order of score, and their average precision."""

from dataclasses import dataclass, replace

import numpy as np

from weftscan.data.dataset import UNKNOWN
from weftscan.evaluation.matching import (
    COCO_IOUS,
    TIANCHI_IOUS,
    coco_hits,
    defect_scores,
    strays,
    touching,
    voc_hits,
)
from weftscan.evaluation.results import ImageResult, as_one_class, has_drawn
from weftscan.imaging.arrays import Flags, Floats, Integers
from weftscan.inference.result import Detections

LOOSE_IOU = 0.1
RECALL_POINTS = np.linspace(0, 1, 101)
# Rows of `Ranking.hits`.
AT_MATCH, AT_LOOSE, AT_50, AT_COCO, AT_TIANCHI = 0, 1, 2, slice(2, 12), slice(12, 15)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Detections by falling score. Measures weigh each image, which is how the bootstrap draws."""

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
    """The precision at each of COCO's 101 recalls, and 0 at those never reached."""
    return np.asarray(np.append(precision, 0)[np.searchsorted(recall, RECALL_POINTS)])


def rank_by_class(results: list[ImageResult], labels: list[str], match_iou: float) -> list[Ranking]:
    """A ranking for each label, in which a detection needs the right name and enough overlap."""
    unknown = labels.index(UNKNOWN)
    if has_drawn(results):  # drawn defects have no name to get right
        results = [as_one_class(result, unknown) for result in results]
    results = [replace(result, found=_judged_by_fit(result, unknown)) for result in results]
    thresholds = np.r_[match_iou, LOOSE_IOU, COCO_IOUS]
    hits = np.hstack(
        [np.vstack([coco_hits(r, thresholds), voc_hits(r, TIANCHI_IOUS)]) for r in results]
    )
    found = Detections.concatenate([result.found for result in results])
    images = _image_of_each([result.found.scores for result in results])
    defects = np.array([np.bincount(r.record.labels, minlength=len(labels)) for r in results])
    order = np.argsort(-found.scores, kind="stable")
    by_class = (order[found.labels[order] == label] for label in range(len(labels)))
    return [
        Ranking(found.scores[own], images[own], hits[:, own], defects[:, label])
        for label, own in enumerate(by_class)
    ]


def rank_by_touch(results: list[ImageResult]) -> Ranking:
    """One ranking, in which each defect's best candidate is right whatever its name and size."""
    by_defect = [defect_scores(result) for result in results]
    wrong = [strays(result).scores for result in results]
    right = [scores[scores > 0] for scores in by_defect]
    scores = np.concatenate(wrong + right)  # so that a tie counts against the model
    images = np.r_[_image_of_each(wrong), _image_of_each(right)]
    hits = np.arange(len(scores)) >= sum(map(len, wrong))
    order = np.argsort(-scores, kind="stable")
    defects = np.array([len(own) for own in by_defect])
    return Ranking(scores[order], images[order], hits[None, order], defects)


def _judged_by_fit(result: ImageResult, unknown: int) -> Detections:
    """The candidates whose class and box the labels can call right or wrong."""
    record, found = result.record, result.found
    if not record.is_located:
        return found[:0]
    on_a_named_defect = touching(result)[record.labels != unknown].any(0)
    return found[~(on_a_named_defect & (found.labels == unknown))]


def _image_of_each(scores_by_image: list[Floats]) -> Integers:
    return np.repeat(np.arange(len(scores_by_image)), [len(own) for own in scores_by_image])
