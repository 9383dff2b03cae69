"""The errors that are most worth a look."""

from typing import NamedTuple

import numpy as np

from weftscan.evaluation.matching import ImageResult
from weftscan.imaging.arrays import Floats
from weftscan.imaging.boxes import areas, intersections


class Mistake(NamedTuple):
    outcome: ImageResult
    box: Floats
    label: int
    score: float


def worst_misses(outcomes: list[ImageResult], threshold: float) -> list[Mistake]:
    """Defects that no reported box touches: the least suspected first, then the largest."""
    misses = []
    for outcome in outcomes:
        record, found = outcome.record, outcome.found
        touching = intersections(record.boxes, found.boxes) > 0
        best = (touching * found.scores).max(1, initial=0)
        for index in np.flatnonzero(best < threshold):
            misses.append(Mistake(outcome, record.boxes[index], record.labels[index], best[index]))
    return sorted(misses, key=lambda miss: (miss.score, -areas(miss.box[None])[0]))


def worst_false_alarms(outcomes: list[ImageResult], threshold: float) -> list[Mistake]:
    """Reported boxes that touch no defect, the most confident first."""
    alarms = []
    for outcome in outcomes:
        found = outcome.found.above(threshold)
        false = found[~intersections(found.boxes, outcome.record.boxes).any(1)]
        alarms += [
            Mistake(outcome, *a) for a in zip(false.boxes, false.labels, false.scores, strict=True)
        ]
    return sorted(alarms, key=lambda alarm: -alarm.score)
