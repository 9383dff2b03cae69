"""Choosing thresholds, from validation images only."""

import math

import numpy as np

from weftscan.evaluation.matching import ImageResult, coco_hits
from weftscan.evaluation.pixels import MASK_THRESHOLDS, dice
from weftscan.evaluation.predictions import SplitPredictions
from weftscan.evaluation.settings import EvaluateSettings
from weftscan.imaging.arrays import Floats
from weftscan.imaging.boxes import intersections
from weftscan.inference.bundle import Evidence, FalseAlarm
from weftscan.inference.joining import LOWEST_SCORE
from weftscan.inference.result import Detections

MOST_EVIDENCE = 1000  # scores of each kind that a bundle keeps


def calibrate_score(outcomes: list[ImageResult], settings: EvaluateSettings) -> tuple[float, str]:
    """The threshold, and its rule in words."""
    tops = np.array([outcome.found.top_score for outcome in outcomes])
    good = np.array([outcome.record.is_good for outcome in outcomes])
    if not good.any():
        rule = "best F1, as validation has no good images"
        return best_f1_threshold(outcomes, settings.match_iou), rule
    budget = settings.false_alarm_budget
    rule = f"flags at most {100 * budget:g}% of the {good.sum()} good validation images"
    return threshold_within_budget(tops[good], tops[~good], budget), rule


def threshold_within_budget(good: Floats, defective: Floats, budget: float) -> float:
    """Midway between the weakest defective image that the budget lets us find and the good below.

    Right at the highest good score, the next good image would have a fair chance of passing it.
    """
    allowed = math.floor(budget * len(good) + 1e-9)
    must_exceed = np.sort(good)[::-1][min(allowed, len(good) - 1)]
    upper = defective[defective > must_exceed].min(initial=1.0)
    lower = good[good < upper].max(initial=LOWEST_SCORE)
    return float(max(lower, must_exceed) + upper) / 2


def best_f1_threshold(outcomes: list[ImageResult], match_iou: float) -> float:
    scores = Detections.concatenate([outcome.found for outcome in outcomes]).scores
    hits = np.hstack([coco_hits(outcome, np.array([match_iou]))[0] for outcome in outcomes])
    if not hits.any():
        return 0.5
    order = np.argsort(-scores, kind="stable")
    scores, right = scores[order], np.cumsum(hits[order])
    defects = sum(len(outcome.record.boxes) for outcome in outcomes)
    next_scores = np.append(scores[1:], 0)
    f1 = 2 * right / (np.arange(1, len(scores) + 1) + defects)
    best = (f1 * (scores > next_scores)).argmax()  # no threshold parts equal scores
    return float(scores[best] + next_scores[best]) / 2


def gather_evidence(outcomes: list[ImageResult], classes: list[str]) -> Evidence:
    good = [outcome for outcome in outcomes if outcome.record.is_good]
    alarms = [
        FalseAlarm(
            round(score, 4),
            classes[label],
            *(round(side, 1) for side in (box[2:] - box[:2]).tolist()),
        )
        for outcome in good
        for box, score, label in outcome.found
    ]
    touching = (
        (intersections(o.record.boxes, o.found.boxes) > 0) * o.found.scores for o in outcomes
    )
    scores = [round(best, 4) for own in touching for best in own.max(1, initial=0).tolist()]
    return Evidence(
        good_megapixels=sum(o.record.width * o.record.height for o in good) / 1e6,
        false_alarms=sorted(alarms, reverse=True)[:MOST_EVIDENCE],
        defect_scores=sorted(scores, reverse=True)[:: len(scores) // MOST_EVIDENCE + 1],
    )


def calibrate_mask(inspection: SplitPredictions, score: float) -> float:
    """The level with the best mean Dice on the defective validation images."""
    totals = np.zeros(len(MASK_THRESHOLDS))
    for outcome in inspection.outcomes:
        if not outcome.record.is_good:
            (findings, drawn), defects = inspection.masks(outcome), outcome.found.above(score)
            totals += [dice(findings.mask(defects, level), drawn) for level in MASK_THRESHOLDS]
    return MASK_THRESHOLDS[totals.argmax()]
