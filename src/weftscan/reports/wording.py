"""How figures are named and written, on pages and in the terminal alike."""

from weftscan.evaluation.rates import Rate
from weftscan.evaluation.scores import Figures, Scores

UNKNOWN = "unknown"
SYNTHETIC = "These scores are from synthetic cloth, and say nothing of real cloth."
CAVEATS = {
    "synthetic": SYNTHETIC,
    "drawn": "Figures marked as drawn are of defects drawn on good cloth, as the images held no "
    "real ones. Real defects may be harder to find.",
    "estimated": "Figures marked as estimated come from cloth that nobody labelled good: images "
    "that are presumed good, or the cloth around labelled defects.",
}
SPLIT_NAMES = {"train": "training", "val": "validation", "test": "test"}
MEASURE_NAMES = {
    "found_ap": "AP of finding defects",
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
    "wnet_f": "WNet's F",
    "region_f1": "Region F1",
    "sample_f1": "Sample F1",
    "zju": "ZJU-Leaper score",
}
RATE_NAMES = {
    "defects_found": "Defects found",
    "defective_flagged": "Defective images flagged",
    "defective_found": "… with the mask on the defect",
    "good_flagged": "Good images flagged",
    "folder_named": "Class of the folder named",
    "not_judged": "Images that can't be judged",
}
NAMES = RATE_NAMES | MEASURE_NAMES
OF_GOOD_CLOTH = ("good_flagged", "false_per_megapixel")
BY_FIT = ("tianchi", "map50", "map50_95", "mean_dice")
BY_TOUCH = ("found_ap", "image_auroc")


def number(value: float | None) -> str:
    """A measure to three places."""
    if value is None:
        return UNKNOWN
    return f"{value:.1e}" if 0 < value < 0.001 else f"{value:.3f}"  # a small rate is not 0


def figure(figures: Figures, name: str) -> str:
    """A measure or rate, with its interval if it has one, and what it rests on if that is weak."""
    value = figures.rates.get(name) if name in RATE_NAMES else figures.measures.get(name)
    if value is None:
        return UNKNOWN
    text = str(value) if isinstance(value, Rate) else number(value)
    if name in figures.intervals:
        text += " ({:.2f} to {:.2f})".format(*figures.intervals[name])
    if name in OF_GOOD_CLOTH:
        return f"{text}, estimated" if figures.estimated else text
    return f"{text}, drawn" if figures.drawn and name != "not_judged" else text


def is_measured(scores: Scores, name: str) -> bool:
    """Whether any split can show this measure or rate."""
    return any(figure(split, name) != UNKNOWN for split in scores.splits.values())


def key_figures(scores: Scores) -> list[str]:
    """The few measures and rates that say most of a model, for the kind of labels that it had."""
    names = ["defects_found", "defective_flagged", "good_flagged", "folder_named", "not_judged"]
    names += BY_FIT if scores.boxes_matter else BY_TOUCH
    return [name for name in names if name == "good_flagged" or is_measured(scores, name)]


def caveats(scores: Scores) -> list[str]:
    """The warnings that go wherever these scores are shown."""
    return [CAVEATS[flag] for flag, applies in scores.flags.items() if applies]
