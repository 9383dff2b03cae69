"""The places that are most worth a look: misses, false alarms and suspects."""

from typing import NamedTuple

from weftscan.evaluation.matching import false_alarms, match_defects
from weftscan.evaluation.results import ImageResult
from weftscan.imaging.arrays import Floats
from weftscan.imaging.boxes import areas


class Place(NamedTuple):
    """A box in an image, with the label and score to show beside it."""

    result: ImageResult
    box: Floats
    label: int
    score: float


def worst_misses(results: list[ImageResult], labels: list[str], threshold: float) -> list[Place]:
    """Defects that no reported box touches: the least suspected first, then the largest."""
    misses = [
        Place(match.result, match.box, match.label, match.score)
        for match in match_defects(results, labels, threshold)
        if match.called is None
    ]
    return sorted(misses, key=lambda miss: (miss.score, -areas(miss.box[None])[0]))


def worst_false_alarms(results: list[ImageResult], threshold: float) -> list[Place]:
    """Reported boxes that touch no defect, the most confident first."""
    alarms = [
        Place(result, box, label, score)
        for result in results
        for box, score, label in false_alarms(result, threshold)
    ]
    return sorted(alarms, key=lambda alarm: -alarm.score)


def likeliest_suspects(results: list[ImageResult]) -> list[Place]:
    """The best candidate of each image that is only presumed good, the most confident first."""
    best = [
        Place(result, box, label, score)
        for result in results
        if result.record.presumed and result.record.is_good
        for box, score, label in result.found[:1]
    ]
    return sorted(best, key=lambda suspect: -suspect.score)
