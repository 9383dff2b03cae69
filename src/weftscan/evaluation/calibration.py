"""Choosing thresholds, from validation images only."""

import math
from collections import Counter

import numpy as np

from weftscan.evaluation.good_cloth import ENOUGH_TO_CALIBRATE, good_cloth, without_suspects
from weftscan.evaluation.matching import defect_scores
from weftscan.evaluation.pixels import MASK_THRESHOLDS, dice
from weftscan.evaluation.predictions import SplitPredictions
from weftscan.evaluation.results import GoodCloth, ImageResult, by_style, has_drawn, real_or_drawn
from weftscan.imaging.arrays import Floats
from weftscan.inference.bundle import Evidence, FalseAlarm
from weftscan.inference.holes import CERTAIN
from weftscan.inference.joining import LOWEST_SCORE

EVEN_ODDS = 0.5  # the threshold where validation can't give a better one
HIGHEST_THRESHOLD = 0.999
MOST_EVIDENCE = 1000  # scores of each kind that a bundle keeps
SOURCE_WORDS = {
    "labelled": "good validation images",
    "presumed": "validation images presumed good",
    "surround": "validation images with their defects patched over",
}


def calibrate_score(results: list[ImageResult], budget: float) -> tuple[float, str]:
    """The threshold that flags at most `budget` of the good cloth, and its rule in words."""
    cloth, suspects = _trusted_cloth(results)
    if not cloth:
        return EVEN_ODDS, "even odds, as validation has no good cloth"
    # Suspects will be flagged, so they are the first to use the budget.
    allowed = max(math.floor(budget * (len(cloth) + suspects) + 1e-9) - suspects, 0)
    good = np.array([piece.found.top_score for piece in cloth])
    threshold = threshold_between(good, _defective_image_scores(results), allowed)

    sources = Counter(piece.source for piece in cloth)
    images = " and ".join(f"{count} {SOURCE_WORDS[source]}" for source, count in sources.items())
    # A few quiet images don't show that all good cloth is quiet.
    least = EVEN_ODDS / math.sqrt(len({piece.record.group for piece in cloth}))
    if threshold < least:
        return least, f"the lowest that {images} can vouch for"
    rule = f"flags at most {100 * budget:g}% of the {images}"
    if suspects:
        rule += f", besides {suspects} that may hold a defect"
    return threshold, rule


def threshold_between(good: Floats, defective: Floats, allowed: int) -> float:
    """Midway between the weakest defective score that `allowed` alarms buy, and the good below it.

    Right at the highest good score, the next good image would have a fair chance of passing it.
    """
    must_exceed = np.sort(good)[::-1][min(allowed, len(good) - 1)]
    upper = defective[defective > must_exceed].min(initial=1.0)
    lower = good[good < upper].max(initial=LOWEST_SCORE)
    return min(float(max(lower, must_exceed) + upper) / 2, HIGHEST_THRESHOLD)


def gather_evidence(results: list[ImageResult], labels: list[str]) -> Evidence:
    """The scores on good cloth and on defects, from which a roll's threshold is chosen."""
    cloth, _ = _trusted_cloth(results)
    alarms = []
    for piece in cloth:
        for box, score, label in piece.found:
            width, height = (round(side, 1) for side in (box[2:] - box[:2]).tolist())
            alarms.append(FalseAlarm(round(score, 4), labels[label], width, height))
    results = real_or_drawn(results)
    scores = [round(score, 4) for result in results for score in defect_scores(result).tolist()]
    every_nth = len(scores) // MOST_EVIDENCE + 1
    return Evidence(
        good_megapixels=sum(piece.megapixels for piece in cloth),
        false_alarms=sorted(alarms, reverse=True)[:MOST_EVIDENCE],
        defect_scores=sorted(scores, reverse=True)[::every_nth],
        drawn=has_drawn(results),
        estimated=not all(piece.is_sure for piece in cloth),
    )


def calibrate_mask(validation: SplitPredictions, score: float) -> float:
    """The level with the best mean Dice on the images whose defects are outlined."""
    outlined = [result for result in validation.results if validation.has_masks(result)]
    totals = np.zeros(len(MASK_THRESHOLDS))
    for result in real_or_drawn(outlined):
        if not result.record.is_good:
            (raw, truth), defects = validation.masks(result), result.found.above(score)
            totals += [dice(raw.mask(defects, level), truth) for level in MASK_THRESHOLDS]
    return MASK_THRESHOLDS[totals.argmax()]


def _trusted_cloth(results: list[ImageResult]) -> tuple[list[GoodCloth], int]:
    """The good cloth of every style that a threshold can rest on, and how many suspects are not."""
    cloth = [
        piece
        for own in by_style(results).values()
        for piece in good_cloth(own, ENOUGH_TO_CALIBRATE)
        if piece.problem is None and piece.found.top_score < CERTAIN  # no threshold silences these
    ]
    trusted = without_suspects(cloth, _defective_image_scores(results))
    return trusted, len(cloth) - len(trusted)


def _defective_image_scores(results: list[ImageResult]) -> Floats:
    """Each defective image's best score on a defect. A box elsewhere in it finds nothing."""
    defective = [result for result in real_or_drawn(results) if not result.record.is_good]
    return np.array([defect_scores(result).max() for result in defective])
