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
    "pixel_precision": "Pixel precision",
    "pixel_recall": "Pixel recall",
    "pixel_f1": "Pixel F1",
    "pixel_iou": "Pixel IoU",
}
RATE_NAMES = {
    "defective_flagged": "Defective images flagged",
    "defective_found": "… with the mask on the defect",
    "good_flagged": "Good images flagged",
}


def number(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.3f}"


def figure(scores: SplitScores, name: str) -> str:
    """A measure or rate, with its interval if it has one."""
    if name in RATE_NAMES:
        return str(scores.rates.get(name) or UNKNOWN)
    text = number(scores.measures.get(name))
    if name in scores.intervals:
        text += " ({:.2f} to {:.2f})".format(*scores.intervals[name])
    return text
