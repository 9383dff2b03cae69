"""The measures of a set of images, under any weighting of them. docs/measures.md defines them."""

import numpy as np

from weftscan.evaluation import ranking as rows
from weftscan.evaluation.pixels import PixelScorer
from weftscan.evaluation.ranking import Ranking, rank_by_class, rank_by_touch
from weftscan.evaluation.rates import ratio
from weftscan.evaluation.results import ImageResult
from weftscan.evaluation.scores import Measures
from weftscan.imaging.arrays import Floats

BOX_MEASURES = ("tianchi", "map10", "map50", "map50_95", "precision", "recall", "f1")


class Scorer:
    """Measures results at one threshold. Each measure uses the images that can inform it."""

    def __init__(
        self, results: list[ImageResult], labels: list[str], threshold: float, match_iou: float
    ) -> None:
        self.threshold = threshold
        self.by_class = rank_by_class(results, labels, match_iou)
        self.by_touch = rank_by_touch(results)
        self.good = np.array([result.record.is_good for result in results])
        self.flagged = np.array([result.is_flagged(threshold) for result in results])
        self._located = np.array([result.record.is_located for result in results])
        self._judged = np.array([result.problem is None for result in results])
        # An image that could not be judged ranks as badly as it can, whether it is good or not.
        tops = np.array([result.found.top_score for result in results])
        self.image_scores = np.where(self._judged, tops, np.where(self.good, 2.0, -1.0))

        self._has_pixels = np.array([result.pixels is not None for result in results])
        counts = [result.pixels for result in results if result.pixels is not None]
        self.pixels = PixelScorer(counts) if (self._has_pixels & ~self.good).any() else None

    def measures(self, weights: Floats | None = None) -> Measures:
        """Every measure, with each image counted as often as its weight says, or once."""
        weights = np.ones(len(self.good)) if weights is None else weights
        good, defective = weights * self.good, weights * ~self.good
        accuracy = float(weights @ (self._judged & (self.flagged != self.good)) / weights.sum())
        return {
            **self._finding_measures(weights),
            **self._box_measures(weights, accuracy),
            "image_accuracy": accuracy,
            "image_recall": ratio(defective @ self.flagged, defective.sum()),
            "image_auroc": _auroc(self.image_scores, good, defective),
            **(self.pixels.measures(weights[self._has_pixels]) if self.pixels else {}),
        }

    def class_measures(self, label: int) -> Measures:
        """The measures of one class's boxes."""
        ranking, weights = self.by_class[label], np.ones(len(self.good))
        named = np.isin(np.arange(len(weights)), ranking.images[ranking.scores >= self.threshold])
        is_right = (named == (ranking.defects > 0))[self._located]
        return {
            **_precision_recall(ranking.counts(weights, self.threshold)),
            "accuracy": ratio(is_right.sum(), len(is_right)),
            **_named_aps(_mean_ap([ranking], weights)),
        }

    def _finding_measures(self, weights: Floats) -> Measures:
        found, _, defects = self.by_touch.counts(weights, self.threshold)
        average = _mean_ap([self.by_touch], weights)
        return {
            "found": ratio(found, defects),
            "found_ap": None if average is None else float(average[0]),
        }

    def _box_measures(self, weights: Floats, image_accuracy: float) -> Measures:
        mean_ap = _mean_ap(self.by_class, weights)
        if mean_ap is None:
            return dict.fromkeys(BOX_MEASURES)
        counts = np.sum([r.counts(weights, self.threshold) for r in self.by_class], axis=0)
        return {
            "tianchi": 0.2 * image_accuracy + 0.8 * float(mean_ap[rows.AT_TIANCHI].mean()),
            **{f"m{name}": value for name, value in _named_aps(mean_ap).items()},
            **_precision_recall(counts),
        }


def resample(groups: list[str], draws: int, seed: int) -> Floats:
    """(draws, images): how often each image is drawn, when whole groups are."""
    names, membership = np.unique(groups, return_inverse=True)
    odds = np.full(len(names), 1 / len(names))
    counts = np.random.default_rng(seed).multinomial(len(names), odds, draws)
    return counts[:, membership].astype(float)


def _mean_ap(rankings: list[Ranking], weights: Floats) -> Floats | None:
    """AP by each criterion, averaged over the rankings that have defects."""
    present = [r.average_precision(weights) for r in rankings if r.defects @ weights]
    return np.mean(present, axis=0) if present else None


def _named_aps(values: Floats | None) -> Measures:
    picks: dict[str, int | slice] = {
        "ap10": rows.AT_LOOSE,
        "ap50": rows.AT_50,
        "ap50_95": rows.AT_COCO,
    }
    return {
        name: None if values is None else float(values[at].mean()) for name, at in picks.items()
    }


def _precision_recall(counts: Floats) -> Measures:
    right, predicted, labelled = counts
    return {
        "precision": ratio(right, predicted),
        "recall": ratio(right, labelled),
        "f1": ratio(2 * right, predicted + labelled),
    }


def _auroc(scores: Floats, good: Floats, defective: Floats) -> float | None:
    """The chance that a defective image outscores a good one; a tie counts half."""
    level = np.unique(scores, return_inverse=True)[1]
    good_at, defective_at = np.bincount(level, good), np.bincount(level, defective)
    return ratio(defective_at @ (np.cumsum(good_at) - good_at / 2), good.sum() * defective.sum())
