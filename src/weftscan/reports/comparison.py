"""The `compare` step's report: one HTML file that needs nothing else."""

from typing import Any

from matplotlib.axes import Axes

from weftscan.data.dataset import Dataset
from weftscan.evaluation.evaluated import EvaluatedMethod, Leaderboard
from weftscan.evaluation.mistakes import Mistake, worst_false_alarms, worst_misses
from weftscan.evaluation.predictions import load_outcomes
from weftscan.reports import wording
from weftscan.reports.curves import plot_losses, plot_shares
from weftscan.reports.drawing import LABELLED, PREDICTED, Closeup
from weftscan.reports.figures import render
from weftscan.reports.pages import data_uri, jpeg_uri, render_page
from weftscan.training.record import TrainingRecord

MISTAKES_SHOWN = 8
CLOSEUP_SIDE = 300
PIXEL_PLOTS = {
    "precision_recall": ("Pixels: precision and recall", "recall", "precision"),
    "roc": ("Pixels: ROC", "FPR", "TPR"),
}


def comparison_report(board: Leaderboard, ranked: list[EvaluatedMethod], dataset: Dataset) -> str:
    return render_page(
        "comparison.html",
        board=board,
        methods=[_section(evaluated, dataset) for evaluated in ranked],
        dataset=dataset,
        wording=wording,
    )


def _section(evaluated: EvaluatedMethod, dataset: Dataset) -> dict[str, Any]:
    thresholds = evaluated.bundle.thresholds
    assert thresholds is not None
    training = TrainingRecord.load(evaluated.folder)
    outcomes = load_outcomes(evaluated.folder, dataset)
    splits = evaluated.scores.splits

    title = "Precision and recall, validation, IoU 0.5"
    plots = [plot_shares(title, "recall", "precision", splits["val"].precision_recall)]
    if rocs := {
        wording.SPLIT_NAMES[name]: split.roc for name, split in splits.items() if split.roc
    }:
        plots.append(plot_shares("Images flagged (ROC)", "of good", "of defective", rocs))
    for kind, labels in PIXEL_PLOTS.items():
        known = {name: split.pixel_curves for name, split in splits.items() if split.pixel_curves}
        if known:
            plots.append(
                plot_shares(*labels, {wording.SPLIT_NAMES[n]: known[n][kind] for n in known})
            )
    if training.curve:
        plots.append(plot_losses(training.curve))

    def gallery(mistakes: list[Mistake]) -> dict[str, Any]:
        shown = []
        for mistake in mistakes[:MISTAKES_SHOWN]:
            shown.append((mistake, _picture(mistake, dataset, thresholds.score)))
        return {"count": len(mistakes), "shown": shown}

    return {
        "scores": evaluated.scores,
        "thresholds": thresholds,
        "training": training,
        "plots": [_plot(axes) for axes in plots],
        "misses": gallery(worst_misses(outcomes, thresholds.score)),
        "false_alarms": gallery(worst_false_alarms(outcomes, thresholds.score)),
    }


def _picture(mistake: Mistake, dataset: Dataset, threshold: float) -> str:
    record, found = mistake.outcome.record, mistake.outcome.found.above(threshold)
    view, classes = Closeup(dataset.pixels(record), mistake.box, CLOSEUP_SIDE), dataset.info.classes
    view.draw(record.boxes, LABELLED, [classes[label] for label in record.labels])
    view.draw(found.boxes, PREDICTED, [f"{classes[k]} {score:.2f}" for _, score, k in found])
    return jpeg_uri(view.picture)


def _plot(axes: Axes) -> tuple[str, str]:
    return axes.get_title("left"), data_uri("image/svg+xml", render(axes, "svg"))
