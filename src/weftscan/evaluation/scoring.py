"""From a split's results to its scores: as a whole, by style and by class."""

from collections import Counter

import numpy as np
from sklearn.metrics import roc_curve

from weftscan.data.dataset import UNKNOWN
from weftscan.evaluation.good_cloth import flagged_rate, good_cloth
from weftscan.evaluation.matching import confusion, match_defects
from weftscan.evaluation.measures import Scorer, resample
from weftscan.evaluation.ranking import AT_50, AT_MATCH, RECALL_POINTS, Ranking, at_recall_points
from weftscan.evaluation.rates import TAILS, Rate, ratio
from weftscan.evaluation.results import (
    ImageResult,
    by_style,
    defective_groups,
    has_drawn,
    real_or_drawn,
)
from weftscan.evaluation.scores import Curve, Draws, Figures, Measures, SplitScores
from weftscan.evaluation.settings import EvaluateSettings
from weftscan.imaging.arrays import Integers

WITH_INTERVALS = (
    "found_ap",
    "tianchi",
    "map10",
    "map50",
    "map50_95",
    "f1",
    "image_auroc",
    "mean_dice",
    "wnet_f",
)


def score_split(
    results: list[ImageResult],
    labels: list[str],
    threshold: float,
    settings: EvaluateSettings,
    seed: int,
) -> SplitScores:
    """Score the split, and each style in it, on its real defects or else on its drawn ones."""
    per_style = {}
    for style, own in by_style(results).items():
        chosen = real_or_drawn(own)
        scorer = Scorer(chosen, labels, threshold, settings.match_iou)
        per_style[style] = _figures(chosen, labels, scorer)

    results = real_or_drawn(results)
    scorer = Scorer(results, labels, threshold, settings.match_iou)
    counts = confusion(results, labels, threshold)
    defective = [result.record for result in results if not result.record.is_good]
    boxed = [record for record in defective if record.is_located and not record.drawn]
    draws = _bootstrap(scorer, results, settings.bootstrap_draws, seed)
    return SplitScores(
        **_figures(results, labels, scorer).model_dump(exclude={"intervals"}),
        intervals=_intervals(draws),
        draws=draws,
        mostly_boxed=bool(boxed) and 2 * len(boxed) >= len(defective),
        per_style=per_style,
        per_class=_per_class(scorer, labels, counts),
        confusion=counts.tolist(),
        found_curve=_pr_curve(scorer.by_touch, AT_MATCH) if defective else [],
        precision_recall={
            name: _pr_curve(ranking, AT_50)
            for name, ranking in zip(labels, scorer.by_class, strict=True)
            if ranking.defects.any()
        },
        roc=_roc(scorer),
        pixel_curves=scorer.pixels.curves() if scorer.pixels else {},
    )


def _figures(results: list[ImageResult], labels: list[str], scorer: Scorer) -> Figures:
    threshold, cloth = scorer.threshold, good_cloth(results)
    matches = match_defects(results, labels, threshold)
    in_folders = [match for match in matches if match.result.record.verdict_label is not None]
    unjudged = sum(result.problem is not None for result in results)
    rates = {
        "defects_found": Rate.of(sum(m.called is not None for m in matches), len(matches)),
        "defective_flagged": Rate.of(scorer.flagged[~scorer.good].sum(), (~scorer.good).sum()),
        "good_flagged": flagged_rate(cloth, threshold),
    }
    if scorer.pixels:
        rates["defective_found"] = Rate.of(scorer.pixels.touched, scorer.pixels.defective)
    if in_folders:
        named = sum(match.called == match.label for match in in_folders)
        rates["folder_named"] = Rate.of(named, len(in_folders))
    if unjudged:
        rates["not_judged"] = Rate.of(unjudged, len(results))

    alarms = sum(len(piece.found.above(threshold)) for piece in cloth)
    on_good_cloth = {
        "good_flagged": ratio(sum(piece.is_flagged(threshold) for piece in cloth), len(cloth)),
        "false_per_megapixel": ratio(alarms, sum(piece.megapixels for piece in cloth)),
    }
    return Figures(
        images=len(results),
        drawn=has_drawn(results),
        good_cloth=Counter(str(piece.source) for piece in cloth),
        measures=scorer.measures() | on_good_cloth,
        rates=rates,
    )


def _bootstrap(scorer: Scorer, results: list[ImageResult], draws: int, seed: int) -> Draws:
    groups = [result.record.group for result in results]
    samples = [scorer.measures(weights) for weights in resample(groups, draws, seed)]
    measures = {name: [sample.get(name) for sample in samples] for name in scorer.measures()}
    return Draws(defective_groups=defective_groups(results), measures=measures)


def _intervals(draws: Draws) -> dict[str, tuple[float, float]]:
    intervals = {}
    for name in WITH_INTERVALS:
        if values := [value for value in draws.measures.get(name, []) if value is not None]:
            intervals[name] = tuple(np.quantile(values, TAILS))
    return intervals


def _per_class(scorer: Scorer, labels: list[str], counts: Integers) -> dict[str, Measures]:
    return {
        name: {
            "defects": int(counts[label].sum()),
            "found": int(counts[label, :-1].sum()),
            "named": int(counts[label, label]),
            **scorer.class_measures(label),
        }
        for label, name in enumerate(labels)
        if name != UNKNOWN or counts[label].any()
    }


def _pr_curve(ranking: Ranking, criterion: int) -> Curve:
    recall, precision = ranking.curves(np.ones(len(ranking.defects)))
    values = at_recall_points(recall[criterion], precision[criterion])
    return [(x, y) for x, y in np.c_[RECALL_POINTS, values].round(4).tolist()]


def _roc(scorer: Scorer) -> Curve:
    if scorer.good.all() or not scorer.good.any():
        return []
    good_flagged, defective_flagged, _ = roc_curve(~scorer.good, scorer.image_scores)
    return [(x, y) for x, y in np.c_[good_flagged, defective_flagged].round(4).tolist()]
