"""One precision of a model: calibrated on validation, compared with another, and scored."""

import numpy as np

from weftscan.data.dataset import Dataset
from weftscan.evaluation.calibration import calibrate_mask, calibrate_score, gather_evidence
from weftscan.evaluation.matching import ImageResult
from weftscan.evaluation.measures import Scorer, score_split
from weftscan.evaluation.predictions import SplitPredictions
from weftscan.evaluation.scores import SplitScores
from weftscan.evaluation.settings import EvaluateSettings
from weftscan.inference.bundle import Thresholds
from weftscan.inference.detector import Detector

# Any rounding moves a few boxes across an IoU limit, either way. A drop within this is no loss.
NOISE = {"tianchi": 0.01, "map50_95": 0.02, "mean_dice": 0.01, "image_auroc": 0.002}


class CalibratedModel:
    def __init__(self, detector: Detector, dataset: Dataset, settings: EvaluateSettings) -> None:
        self.detector, self._dataset, self._settings = detector, dataset, settings
        validation = SplitPredictions(detector, dataset, dataset.split("val"))
        score, rule = calibrate_score(validation.outcomes, settings)
        evidence = gather_evidence(validation.outcomes, dataset.info.classes)
        self.thresholds = Thresholds(score=score, rule=rule, evidence=evidence)
        if validation.has_masks:
            self.thresholds.mask = calibrate_mask(validation, score)
        self._outcomes, self._pixels = validation.outcomes, validation.count_pixels(self.thresholds)
        classes = len(dataset.info.classes)
        scorer = Scorer(self._outcomes, classes, score, settings.match_iou, self._pixels)
        self._measures = scorer.measures(np.ones(len(self._outcomes)))

    def loses_to(self, other: "CalibratedModel") -> str:
        """In words, the measures that are lower on validation."""
        pairs = {n: (self._measures.get(n) or 0, other._measures.get(n) or 0) for n in NOISE}
        return ", ".join(
            f"{theirs - ours:.3f} of {name}"
            for name, (ours, theirs) in pairs.items()
            if theirs - ours > NOISE[name]
        )

    def score(self, seed: int) -> tuple[dict[str, SplitScores], list[ImageResult]]:
        test = SplitPredictions(self.detector, self._dataset, self._dataset.split("test"))
        results = {
            "val": (self._outcomes, self._pixels),
            "test": (test.outcomes, test.count_pixels(self.thresholds)),
        }
        classes, threshold = self._dataset.info.classes, self.thresholds.score
        splits = {
            name: score_split(outcomes, classes, threshold, pixels, self._settings, seed)
            for name, (outcomes, pixels) in results.items()
            if outcomes
        }
        return splits, self._outcomes + test.outcomes
