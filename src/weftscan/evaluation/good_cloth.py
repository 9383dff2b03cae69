"""The cloth on which false alarms are counted: good images, and what stands in for them."""

import math

import numpy as np

from weftscan.evaluation.rates import Rate
from weftscan.evaluation.results import GoodCloth, ImageResult
from weftscan.imaging.arrays import Floats

# With fewer images labelled good than these, presumed ones and the cloth around defects are added.
ENOUGH_TO_CALIBRATE = 50  # for each style; one of them is the default budget
ENOUGH_TO_REPORT = 10

# The share of that added cloth that may hold a defect. Even labellers overlook a few.
MOST_SUSPECT = {"presumed": 0.1, "surround": 0.02}
MOST_LOST = 0.1  # cloth is a suspect if a threshold above it would lose this share of the defects
ALLOWANCE = 0.1  # how far beyond the budget the added cloth may be flagged, at the gate


def good_cloth(results: list[ImageResult], enough: int = ENOUGH_TO_REPORT) -> list[GoodCloth]:
    """The images labelled good or, if they are fewer than `enough`, all cloth taken as good."""
    cloth = [piece for result in results if (piece := result.good_cloth)]
    sure = [piece for piece in cloth if piece.is_sure]
    return sure if len(sure) >= enough else cloth


def flagged_rate(cloth: list[GoodCloth], threshold: float) -> Rate | None:
    return Rate.of(sum(piece.is_flagged(threshold) for piece in cloth), len(cloth))


def suspects(cloth: list[GoodCloth], score: float) -> list[GoodCloth]:
    """The highest-scoring of the cloth that nobody called good, as far as it reaches `score`."""
    ranked, highest = sorted(cloth, key=lambda piece: -piece.found.top_score), []
    for source, share in MOST_SUSPECT.items():
        own = [piece for piece in ranked if piece.source == source]
        highest += own[: math.ceil(share * len(own))]
    return [piece for piece in highest if piece.found.top_score >= score]


def without_suspects(cloth: list[GoodCloth], defect_scores: Floats) -> list[GoodCloth]:
    """Leave out the unsure cloth that scores as labelled defects do, as it probably holds one."""
    seen = defect_scores[defect_scores > 0]
    if not len(seen):
        return cloth
    left_out = set(suspects(cloth, float(np.quantile(seen, MOST_LOST))))
    return [piece for piece in cloth if piece not in left_out]


def is_over_budget(cloth: list[GoodCloth], threshold: float, budget: float) -> bool:
    """Whether the share flagged is surely too high. Unsure cloth is allowed its hidden defects."""
    sure = flagged_rate([piece for piece in cloth if piece.is_sure], threshold)
    unsure = flagged_rate([piece for piece in cloth if not piece.is_sure], threshold)
    limits = ((sure, budget), (unsure, budget + ALLOWANCE))
    return any(rate is not None and rate.low > limit for rate, limit in limits)
