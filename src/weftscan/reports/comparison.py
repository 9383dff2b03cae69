"""The `compare` step's report: one HTML file that needs nothing else."""

from typing import Any, NamedTuple

from matplotlib.axes import Axes

from weftscan.data.dataset import Dataset
from weftscan.evaluation.evaluated import EvaluatedMethod, Leaderboard
from weftscan.evaluation.matching import confusion
from weftscan.evaluation.mistakes import Place, likeliest_suspects, worst_false_alarms, worst_misses
from weftscan.evaluation.predictions import load_results
from weftscan.evaluation.results import ImageResult, real_or_drawn
from weftscan.evaluation.scores import Scores
from weftscan.reports import summary, wording
from weftscan.reports.curves import plot_losses, plot_shares
from weftscan.reports.drawing import LABELLED, PREDICTED, Closeup
from weftscan.reports.figures import render
from weftscan.reports.pages import data_uri, jpeg_uri, render_page
from weftscan.training.record import TrainingRecord

MISTAKES_SHOWN, SUSPECTS_SHOWN = 8, 12
CLOSEUP_SIDE = 300


class Gallery(NamedTuple):
    """How many places there are, and the first of them with their pictures."""

    total: int
    shown: list[tuple[Place, str]]


def comparison_report(board: Leaderboard, ranked: list[EvaluatedMethod], dataset: Dataset) -> str:
    """The page, which opens with the winner in words."""
    winner = ranked[0].scores
    return render_page(
        "comparison.html",
        board=board,
        in_words=summary.in_words(winner),
        advice=summary.advice(winner, dataset),
        methods=[_section(evaluated, dataset) for evaluated in ranked],
        dataset=dataset,
        wording=wording,
    )


def _section(evaluated: EvaluatedMethod, dataset: Dataset) -> dict[str, Any]:
    """What the page shows of one method. The matrices and galleries come from the same results."""
    thresholds = evaluated.bundle.thresholds
    assert thresholds is not None
    threshold, labels = thresholds.score, dataset.info.labels
    training = TrainingRecord.load(evaluated.folder)
    results = load_results(evaluated.folder, dataset)
    by_split = {
        split: real_or_drawn([result for result in results if result.record.split == split])
        for split in evaluated.scores.splits
    }
    scored = [result for own in by_split.values() for result in own]
    suspects = likeliest_suspects(results)

    def gallery(places: list[Place], most: int = MISTAKES_SHOWN) -> Gallery:
        return Gallery(len(places), [(p, _picture(p, dataset, threshold)) for p in places[:most]])

    return {
        "scores": evaluated.scores,
        "thresholds": thresholds,
        "training": training,
        "plots": [_embedded(axes) for axes in _plots(evaluated.scores, training)],
        "confusion": {s: confusion(own, labels, threshold).tolist() for s, own in by_split.items()},
        "misses": gallery(worst_misses(scored, labels, threshold)),
        "false_alarms": gallery(worst_false_alarms(scored, threshold)),
        "suspects": gallery(suspects, SUSPECTS_SHOWN),
        "flagged_suspects": [suspect for suspect in suspects if suspect.score >= threshold],
        "unjudged": _unjudged(results),
    }


def _plots(scores: Scores, training: TrainingRecord) -> list[Axes]:
    splits = {
        wording.SPLIT_NAMES[name] + (", drawn defects" if split.drawn else ""): split
        for name, split in scores.splits.items()
    }
    by_class = scores.splits["val"].precision_recall if scores.boxes_matter else {}
    finding = {name: split.found_curve for name, split in splits.items()}
    rocs = {name: split.roc for name, split in splits.items()}
    pixel_precision, pixel_rocs = (
        {name: split.pixel_curves.get(kind, []) for name, split in splits.items()}
        for kind in ("precision_recall", "roc")
    )
    plots = []
    for title, x, y, curves in (
        ("Finding defects", "recall", "precision", finding),
        ("Precision and recall, validation, IoU 0.5", "recall", "precision", by_class),
        ("Images flagged (ROC)", "of good", "of defective", rocs),
        ("Pixels: precision and recall", "recall", "precision", pixel_precision),
        ("Pixels: ROC", "FPR", "TPR", pixel_rocs),
    ):
        if known := {name: curve for name, curve in curves.items() if curve}:
            plots.append(plot_shares(title, x, y, known))
    return [*plots, plot_losses(training.curve)] if training.curve else plots


def _picture(place: Place, dataset: Dataset, threshold: float) -> str:
    """A close-up of the place, with the labelled boxes and the reported ones."""
    record, found, labels = place.result.record, place.result.found, dataset.info.labels
    reported = found[:1] if record.presumed and record.is_good else found.above(threshold)
    view = Closeup(dataset.pixels(record), place.box, CLOSEUP_SIDE)
    view.draw(record.boxes, LABELLED, [labels[label] for label in record.labels])
    view.draw(reported.boxes, PREDICTED, [f"{labels[k]} {score:.2f}" for _, score, k in reported])
    return jpeg_uri(view.picture)


def _unjudged(results: list[ImageResult]) -> list[ImageResult]:
    return [result for result in results if result.problem and not result.record.drawn]


def _embedded(axes: Axes) -> tuple[str, str]:
    """A plot's title, and its picture as an address that holds it."""
    return axes.get_title("left"), data_uri("image/svg+xml", render(axes, "svg"))
