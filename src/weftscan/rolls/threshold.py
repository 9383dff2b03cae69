"""A roll's thresholds. It holds thousands of images' worth of cloth, and false alarms add up."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from weftscan.common.errors import UserError
from weftscan.inference.bundle import Bundle, Evidence
from weftscan.inference.joining import LOWEST_SCORE
from weftscan.rolls.camera import Camera
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.grading import HUNDRED, points_of
from weftscan.rolls.settings import GradeSettings

TAIL = 20  # the highest scores on good cloth, from which rarer ones are extrapolated
UNSEEN_RATE = 3.0  # if none is seen, fewer than this many are expected, with 95% confidence
TELLING_COUNT = 5


class RollThresholds(NamedTuple):
    """A defect between the two is listed as doubtful."""

    listed: float  # `predict`'s
    scored: float


class Expectation(BaseModel):
    """What validation says of a threshold."""

    threshold: float
    per: str
    good_m2: float
    false_alarms: int
    false_points: float | None  # None where too little good cloth was seen to know
    false_points_at_most: float | None
    defects_found: int
    defects: int
    doubtful_from: float | None = None  # None if nothing is listed below the threshold
    defects_doubtful: int = 0
    drawn: bool = False  # validation's defects were drawn ones
    estimated: bool = False  # its good cloth was partly presumed


def choose_thresholds(
    bundle: Bundle, camera: Camera, rules: GradeSettings, scored: float | None = None
) -> RollThresholds:
    """List all that `predict` would, and score from the given threshold or else the roll's own."""
    if bundle.thresholds is None:
        raise UserError("This model has no thresholds yet. Use the bundle from `evaluate`.")
    if scored is None:
        scored = roll_threshold(bundle, camera, rules)
    return RollThresholds(min(bundle.thresholds.score, scored), scored)


def roll_threshold(bundle: Bundle, camera: Camera, rules: GradeSettings) -> float:
    """Raise an image's threshold until false points should be rare, but not past most defects."""
    assert bundle.thresholds is not None
    least, evidence = bundle.thresholds.score, bundle.thresholds.evidence
    found = [score for score in evidence.defect_scores if score >= least]
    if not evidence.false_alarms or not found:
        return least
    scores = [alarm.score for alarm in evidence.false_alarms[: TAIL + 1]]
    base = _logit(scores.pop() if len(scores) > TAIL else LOWEST_SCORE)
    spread = float(np.mean([_logit(score) - base for score in scores]))
    allowed = rules.false_share * rules.limit * _good_area(evidence, camera, rules)
    # Beyond a high level, logits thin out about exponentially.
    wanted = base + spread * math.log(max(len(scores) / allowed, 1))
    ceiling = float(np.quantile(found, rules.most_lost, method="lower"))
    return max(least, min(1 / (1 + math.exp(-wanted)), ceiling))


def expect(
    bundle: Bundle, thresholds: RollThresholds, camera: Camera, rules: GradeSettings
) -> Expectation:
    """Count what these thresholds would have found, and falsely scored, on validation's cloth."""
    assert bundle.thresholds is not None
    evidence, (listed, threshold) = bundle.thresholds.evidence, thresholds
    area = _good_area(evidence, camera, rules)
    points = []
    for score, label, *sides in (
        alarm for alarm in evidence.false_alarms if alarm.score >= threshold
    ):
        across, along = sides[::-1] if camera.is_sideways else sides
        size = across * camera.mm_per_px, along * camera.along
        points.append(points_of(RollDefect(label, score, 0, 0, *size), rules))
    count = len(points)
    most_alarms = count + 2 * math.sqrt(count) + UNSEEN_RATE  # a little over Poisson's bound
    at_most = most_alarms * (sum(points) / count if count else 1) / area if area else math.inf
    known = count >= TELLING_COUNT or at_most < rules.limit
    return Expectation(
        threshold=threshold,
        per=rules.limit_per,
        good_m2=evidence.good_megapixels * camera.mm_per_px * camera.along,
        false_alarms=count,
        false_points=round(sum(points) / area, 2) if known else None,
        false_points_at_most=round(at_most, 2) if known else None,
        defects_found=sum(score >= threshold for score in evidence.defect_scores),
        defects=len(evidence.defect_scores),
        doubtful_from=listed if listed < threshold else None,
        defects_doubtful=sum(listed <= score < threshold for score in evidence.defect_scores),
        drawn=evidence.drawn,
        estimated=evidence.estimated,
    )


def _good_area(evidence: Evidence, camera: Camera, rules: GradeSettings) -> float:
    """Validation's good cloth, in hundreds of the limit's unit."""
    square_mm = evidence.good_megapixels * 1e6 * camera.mm_per_px * camera.along
    return square_mm / HUNDRED[rules.limit_per]


def _logit(score: float) -> float:
    return math.log(score / max(1 - score, 1e-6))
