"""Every measure of a split. docs/measures.md defines them."""

import numpy as np
from sklearn.metrics import roc_curve

from weftscan.evaluation import ranking as rows
from weftscan.evaluation.matching import ImageResult, confusion
from weftscan.evaluation.pixels import PixelCounts, PixelScorer
from weftscan.evaluation.ranking import RECALL_POINTS, Ranking, at_recall_points, rank
from weftscan.evaluation.rates import TAILS, Rate, ratio
from weftscan.evaluation.scores import Curve, Measures, SplitScores
from weftscan.evaluation.settings import EvaluateSettings
from weftscan.imaging.arrays import Floats

HEADLINE = ("tianchi", "map10", "map50", "map50_95", "f1", "image_auroc", "mean_dice")


class Scorer:
    """A split's outcomes at one threshold, ready to be measured under any weighting of images."""

    def __init__(
        self,
        outcomes: list[ImageResult],
        classes: int,
        threshold: float,
        match_iou: float,
        pixels: list[PixelCounts] | None = None,
    ) -> None:
        self.rankings = rank(outcomes, classes, match_iou)
        self.threshold = threshold
        self.pixels = PixelScorer(pixels) if pixels else None
        self.tops = np.array([outcome.found.top_score for outcome in outcomes])
        self.good = np.array([outcome.record.is_good for outcome in outcomes])
        self.detections = np.array([len(outcome.found.above(threshold)) for outcome in outcomes])
        self.flagged = self.detections > 0
        self.megapixels = np.array([o.record.width * o.record.height / 1e6 for o in outcomes])

    def measures(self, weights: Floats) -> Measures:
        good, defective = weights * self.good, weights * ~self.good
        accuracy = float(weights @ (self.flagged != self.good) / weights.sum())
        present = [r.average_precision(weights) for r in self.rankings if r.defects @ weights]
        mean_ap = np.mean(present, axis=0) if present else None
        counts = np.sum([r.counts(weights, self.threshold) for r in self.rankings], axis=0)
        tianchi = (
            None if mean_ap is None else 0.2 * accuracy + 0.8 * mean_ap[rows.AT_TIANCHI].mean()
        )
        return {
            "tianchi": tianchi,
            **{f"m{name}": value for name, value in _named_aps(mean_ap).items()},
            **_precision_recall(counts),
            "image_accuracy": accuracy,
            "image_recall": ratio(defective @ self.flagged, defective.sum()),
            "image_auroc": _auroc(self.tops, good, defective),
            "good_flagged": ratio(good @ self.flagged, good.sum()),
            "false_per_megapixel": ratio(good @ self.detections, good @ self.megapixels),
            **(self.pixels.measures(weights) if self.pixels else {}),
        }

    def class_measures(self, ranking: Ranking) -> Measures:
        weights = np.ones(len(self.tops))
        named = np.isin(np.arange(len(weights)), ranking.images[ranking.scores >= self.threshold])
        return {
            "defects": int(ranking.defects.sum()),
            **_precision_recall(ranking.counts(weights, self.threshold)),
            "accuracy": float((named == (ranking.defects > 0)).mean()),
            **_named_aps(ranking.average_precision(weights) if ranking.defects.any() else None),
        }

    def rates(self) -> dict[str, Rate | None]:
        defective = ~self.good
        rates = {
            "defective_flagged": Rate.of(self.flagged[defective].sum(), defective.sum()),
            "good_flagged": Rate.of(self.flagged[self.good].sum(), self.good.sum()),
        }
        if self.pixels:
            rates["defective_found"] = Rate.of(self.pixels.touched, defective.sum())
        return rates


def score_split(
    outcomes: list[ImageResult],
    classes: list[str],
    threshold: float,
    pixels: list[PixelCounts] | None,
    settings: EvaluateSettings,
    seed: int,
) -> SplitScores:
    scorer = Scorer(outcomes, len(classes), threshold, settings.match_iou, pixels)
    by_name = dict(zip(classes, scorer.rankings, strict=True))
    groups = [outcome.record.group for outcome in outcomes]
    draws = [scorer.measures(w) for w in resample(groups, settings.bootstrap_draws, seed)]
    drawn = {name: [v for draw in draws if (v := draw.get(name)) is not None] for name in HEADLINE}
    return SplitScores(
        images=len(outcomes),
        measures=scorer.measures(np.ones(len(outcomes))),
        intervals={
            name: tuple(np.quantile(values, TAILS)) for name, values in drawn.items() if values
        },
        rates=scorer.rates(),
        per_class={name: scorer.class_measures(ranking) for name, ranking in by_name.items()},
        confusion=confusion(outcomes, len(classes), threshold, settings.match_iou).tolist(),
        precision_recall={name: _pr_curve(r) for name, r in by_name.items() if r.defects.any()},
        roc=_roc(scorer),
        pixel_curves=scorer.pixels.curves() if scorer.pixels else {},
    )


def resample(groups: list[str], draws: int, seed: int) -> Floats:
    """(draws, images): how often each image is drawn, when whole groups are."""
    names, membership = np.unique(groups, return_inverse=True)
    odds = np.full(len(names), 1 / len(names))
    counts = np.random.default_rng(seed).multinomial(len(names), odds, draws)
    return counts[:, membership].astype(float)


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


def _pr_curve(ranking: Ranking) -> Curve:
    recall, precision = ranking.curves(np.ones(len(ranking.defects)))
    values = at_recall_points(recall[rows.AT_50], precision[rows.AT_50])
    return [(x, y) for x, y in np.c_[RECALL_POINTS, values].round(4).tolist()]


def _roc(scorer: Scorer) -> Curve:
    if scorer.good.all() or not scorer.good.any():
        return []
    good_flagged, defective_flagged, _ = roc_curve(~scorer.good, scorer.tops)
    return [(x, y) for x, y in np.c_[good_flagged, defective_flagged].round(4).tolist()]
