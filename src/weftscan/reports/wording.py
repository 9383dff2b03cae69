"""How figures are named and written, on pages and in the terminal alike."""

from weftscan.evaluation.scores import SplitScores

UNKNOWN = "unknown"
SYNTHETIC = "These scores are from synthetic cloth, and say nothing of real cloth."
SPLIT_NAMES = {"val": "validation", "test": "test"}
MEASURE_NAMES = {
    "tianchi": "Tianchi score",
    "map10": "mAP at IoU 0.1",
    "map50": "mAP50",
    "map50_95": "mAP50-95",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "image_accuracy": "Image accuracy",
    "image_auroc": "Image AUROC",
    "false_per_megapixel": "False detections per megapixel of good cloth",
    "mean_dice": "Mean Dice",
    "pixel_precision": "Pixel precision (PPV)",
    "pixel_recall": "Pixel recall (TPR)",
    "pixel_f1": "Pixel F1",
    "pixel_iou": "Pixel IoU",
    "pixel_fpr": "Pixel FPR",
    "pixel_npv": "Pixel NPV",
    "pixel_mae": "Pixel MAE",
    "region_f1": "Region F1",
    "sample_f1": "Sample F1",
    "zju": "ZJU-Leaper score",
}
RATE_NAMES = {
    "defective_flagged": "Defective images flagged",
    "defective_found": "… with the mask on the defect",
    "good_flagged": "Good images flagged",
}


def number(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:.1e}" if 0 < value < 0.001 else f"{value:.3f}"  # a small rate is not 0


def figure(scores: SplitScores, name: str) -> str:
    """A measure or rate, with its interval if it has one."""
    if name in RATE_NAMES:
        return str(scores.rates.get(name) or UNKNOWN)
    text = number(scores.measures.get(name))
    if name in scores.intervals:
        text += " ({:.2f} to {:.2f})".format(*scores.intervals[name])
    return text
