import numpy as np
import pytest
from sklearn.metrics import auc, confusion_matrix, roc_auc_score

from weftscan.evaluation.pixels import PixelCounts, PixelScorer
from weftscan.evaluation.zju import RegionCounts, count_regions, measures


def mask(*boxes):
    pixels = np.zeros((256, 256), np.uint8)
    for x1, y1, x2, y2 in boxes:
        pixels[y1:y2, x1:x2] = 255
    return pixels


def test_pooled_measures_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = np.stack([mask([10, 10, 60, 90]), mask()])
    heat = (truth * 0.3 + rng.normal(60, 50, truth.shape)).clip(0, 255).astype(np.uint8)
    predicted = (heat > 127).astype(np.uint8)
    scorer = PixelScorer(list(map(PixelCounts.of, predicted, truth, heat, strict=True)))
    tn, fp, fn, tp = confusion_matrix(truth.ravel() > 0, predicted.ravel()).ravel()
    expected = {
        "pixel_f1": 2 * tp / (2 * tp + fp + fn),
        "pixel_recall": tp / (tp + fn),
        "pixel_precision": tp / (tp + fp),
        "pixel_fpr": fp / (fp + tn),
        "pixel_npv": tn / (tn + fn),
        "pixel_mae": np.abs(heat / 255 - truth / 255).mean(),
    }
    found = scorer.measures(np.ones(2))
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    area = auc(*np.transpose([(0, 0), *scorer.curves()["roc"]]))
    assert area == pytest.approx(roc_auc_score(truth.ravel() > 0, heat.ravel()))


def test_wnets_measures_average_the_heat_maps_of_defective_images():
    truths = [mask([0, 0, 10, 10]), mask([0, 0, 100, 100]), mask()]
    heats = [mask([0, 0, 10, 20]), mask([0, 0, 100, 25]), mask([0, 0, 50, 50])]
    # No detection reached the threshold, so the predicted masks are empty.
    scorer = PixelScorer(
        [PixelCounts.of(mask(), *pair) for pair in zip(truths, heats, strict=True)]
    )
    tpr, ppv, pixels = (1 + 0.25) / 2, (0.5 + 1) / 2, 256**2
    expected = {
        "wnet_f": 2 * tpr * ppv / (tpr + ppv),
        "wnet_tpr": tpr,
        "wnet_ppv": ppv,
        "wnet_fpr": 100 / (pixels - 100) / 2,
        "wnet_npv": (1 + (pixels - 10_000) / (pixels - 2500)) / 2,
        "wnet_mae": (100 + 7500) / pixels / 2,
    }
    found = scorer.measures(np.ones(3))
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_mean_dice_counts_a_miss_as_zero_and_leaves_out_good_images():
    pairs = [
        (mask([0, 0, 10, 1]), mask([4, 0, 14, 1])),
        (mask(), mask([0, 0, 5, 5])),
        (mask([0, 0, 5, 5]), mask()),
    ]
    scorer = PixelScorer([PixelCounts.of(found, truth, found) for found, truth in pairs])
    assert (scorer.measures(np.ones(3))["mean_dice"], scorer.touched) == (pytest.approx(0.3), 1)


@pytest.mark.parametrize(
    ("predicted", "expected", "reason"),
    [
        ([[0, 0, 30, 10]], (1, 1, 1, 1, True), "IoU 1/3"),
        ([[0, 0, 5, 5]], (1, 1, 0, 1, True), "inside the defect, but only a quarter of it"),
        ([[0, 0, 40, 40]], (0, 1, 1, 1, True), "covers it, and much else"),
        ([[0, 0, 2, 10], [4, 0, 6, 10]], (2, 2, 1, 1, True), "two pieces find it together"),
        ([[50, 50, 52, 52]], (0, 1, 0, 1, False), "four pixels don't make an image defective"),
    ],
)
def test_zju_regions(predicted, expected, reason):
    assert count_regions(mask(*predicted), mask([0, 0, 10, 10]))[:5] == expected, reason


def test_zju_score_by_hand():
    counts = RegionCounts(1, 2, 1, 1, rightly_called=1, called=3, defective=1)
    assert measures(0.5, np.array(counts))["zju"] == pytest.approx(
        0.4 * 0.5 + 0.4 * 2 / 3 + 0.2 * 0.5
    )
