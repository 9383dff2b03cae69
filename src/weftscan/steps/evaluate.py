"""A trained model gets its thresholds and its scores, through the shipped inference path."""

import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import output_folder, write_json
from weftscan.common.settings import Device
from weftscan.data.dataset import Dataset
from weftscan.data.sufficiency import require_enough_images
from weftscan.evaluation.calibrated import CalibratedModel
from weftscan.evaluation.evaluated import BUNDLE
from weftscan.evaluation.predictions import SplitPredictions, save_outcomes
from weftscan.evaluation.scores import Scores
from weftscan.evaluation.settings import EvaluateSettings
from weftscan.inference.bundle import GRAPH, INT8_GRAPH, WEIGHTS, Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.identity import bundle_id
from weftscan.inference.runtime import OpenVinoRuntime
from weftscan.loading.bundles import open_bundle
from weftscan.training.record import TrainingRecord

IMAGES_TIMED = 16
METRICS = ("tianchi", "map50", "map50_95", "image_recall", "good_flagged")


def evaluate(
    trained: Path,
    dataset_folder: Path,
    out: Path,
    settings: EvaluateSettings,
    seed: int,
    device: Device = "auto",
) -> Scores:
    """Write the finished `bundle/`, `scores.json`, the detections, and DVC's metrics and plots."""
    bundle, training = Bundle.load(trained), TrainingRecord.load(trained)
    dataset = Dataset(dataset_folder, bundle.task.priors.merged_classes)
    require_enough_images(dataset)
    if bundle.data.fingerprint != dataset.info.fingerprint:
        raise UserError(f"{trained} was not trained on {dataset_folder}. Run `train` again.")

    chosen = CalibratedModel(open_bundle(trained, device, exact=True), dataset, settings)
    if (trained / INT8_GRAPH).exists():
        runtime = OpenVinoRuntime(trained / INT8_GRAPH, full_precision=True)
        int8 = CalibratedModel(Detector(bundle, runtime), dataset, settings)
        if lost := int8.loses_to(chosen):
            note(f"evaluate {bundle.method}: int8 is not used, as validation loses {lost}")
        else:
            chosen, bundle.float_thresholds = int8, chosen.thresholds
    bundle.thresholds = thresholds = chosen.thresholds
    bundle.data.calibrated_on = sorted({record.sha256[:16] for record in dataset.split("val")})
    splits, outcomes = chosen.score(seed)

    with output_folder(out, "evaluate") as folder:
        bundle.save(folder / BUNDLE)
        for name in (WEIGHTS, GRAPH, INT8_GRAPH) if bundle.runs_int8 else (WEIGHTS, GRAPH):
            shutil.copyfile(trained / name, folder / BUNDLE / name)
        shipped = chosen.detector if bundle.runs_int8 else open_bundle(folder / BUNDLE, device)
        scores = Scores(
            method=bundle.method,
            bundle_id=bundle_id(folder / BUNDLE),
            synthetic=dataset.info.synthetic,
            runtime=shipped.runtime.name,
            megapixels_per_second=_speed(shipped, dataset),
            match_iou=settings.match_iou,
            splits=splits,
        )
        scores.save(folder)
        training.save(folder)
        save_outcomes(outcomes, folder)
        _write_for_dvc(folder, scores, training)
    note(f"evaluate {bundle.method}: threshold {thresholds.score:.3f} ({thresholds.rule})")
    return scores


def _speed(detector: Detector, dataset: Dataset) -> float:
    records = dataset.split("val")[:IMAGES_TIMED]
    SplitPredictions(detector, dataset, records[: detector.threads])  # first calls compile kernels
    started = time.perf_counter()
    SplitPredictions(detector, dataset, records)
    return round(
        sum(r.width * r.height for r in records) / 1e6 / (time.perf_counter() - started), 1
    )


def headline_metrics(scores: Scores) -> dict[str, Any]:
    """Few enough for `dvc metrics show`; `scores.json` has the rest."""
    return {"synthetic": scores.synthetic} | {
        name: {
            key: "unknown" if (v := split.measures[key]) is None else round(v, 4) for key in METRICS
        }
        for name, split in scores.splits.items()
    }


def _write_for_dvc(folder: Path, scores: Scores, training: TrainingRecord) -> None:
    write_json(folder / "metrics.json", headline_metrics(scores))
    mean_curve = np.mean(list(scores.splits["val"].precision_recall.values()), axis=0).round(4)
    points = [{"recall": x, "precision": y} for x, y in mean_curve.tolist()]
    write_json(folder / "precision-recall.json", points)
    write_json(folder / "loss.json", training.curve)
