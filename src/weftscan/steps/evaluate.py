"""A trained model gets its thresholds and its scores, through the shipped inference path."""

import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import output_folder, write_json
from weftscan.common.settings import Device, EvaluateSettings
from weftscan.data.dataset import Dataset
from weftscan.data.sufficiency import require_enough_images
from weftscan.evaluation.calibration import calibrate_mask, calibrate_score, gather_evidence
from weftscan.evaluation.evaluated import BUNDLE
from weftscan.evaluation.measures import score_split
from weftscan.evaluation.outcomes import Inspection, save_outcomes
from weftscan.evaluation.scores import Scores
from weftscan.inference.bundle import GRAPH, WEIGHTS, Thresholds, bundle_id
from weftscan.methods.common.loading import open_bundle
from weftscan.training.record import TrainingRecord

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
    detector = open_bundle(trained, device)
    bundle, training = detector.bundle, TrainingRecord.load(trained)
    dataset = Dataset(dataset_folder, bundle.task.priors.merged_classes)
    require_enough_images(dataset)
    if bundle.data.fingerprint != dataset.info.fingerprint:
        raise UserError(f"{trained} was not trained on {dataset_folder}. Run `train` again.")

    records = dataset.split("val") + dataset.split("test")
    detector.inspect(dataset.pixels(records[0]))  # the first call compiles kernels
    started = time.perf_counter()
    inspection = Inspection(detector, dataset, records)
    speed = sum(r.width * r.height for r in records) / 1e6 / (time.perf_counter() - started)

    score, rule = calibrate_score(inspection.split("val"), settings)
    evidence = gather_evidence(inspection.split("val"), dataset.info.classes)
    thresholds = Thresholds(score=score, rule=rule, evidence=evidence)
    if inspection.has_masks:
        thresholds.mask = calibrate_mask(inspection, score)
    splits = {}
    for name in ("val", "test"):
        if own := inspection.split(name):
            pixels = [inspection.count_pixels(o, thresholds) for o in own if inspection.has_masks]
            splits[name] = score_split(own, dataset.info.classes, score, pixels, settings, seed)
    bundle.thresholds = thresholds
    bundle.data.calibrated_on = sorted({record.sha256[:16] for record in dataset.split("val")})

    with output_folder(out, "evaluate") as folder:
        bundle.save(folder / BUNDLE)
        for name in (WEIGHTS, GRAPH):
            shutil.copyfile(trained / name, folder / BUNDLE / name)
        scores = Scores(
            method=bundle.method,
            bundle_id=bundle_id(folder / BUNDLE),
            synthetic=dataset.info.synthetic,
            runtime=detector.runtime.name,
            megapixels_per_second=round(speed, 1),
            match_iou=settings.match_iou,
            splits=splits,
        )
        scores.save(folder)
        training.save(folder)
        save_outcomes(inspection.outcomes, folder)
        _write_for_dvc(folder, scores, training)
    note(f"evaluate {bundle.method}: threshold {thresholds.score:.3f} ({thresholds.rule})")
    return scores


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
