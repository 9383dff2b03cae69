"""The `evaluate` step: a trained model gets its styles, its thresholds and its scores."""

import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import output_folder, write_json
from weftscan.common.parallel import ordered_map
from weftscan.common.settings import Device
from weftscan.data.dataset import Dataset, Record
from weftscan.data.sufficiency import has_enough_boxes, require_enough_images
from weftscan.evaluation.calibrated import CalibratedModel
from weftscan.evaluation.evaluated import BUNDLE
from weftscan.evaluation.predictions import SplitPredictions, save_results
from weftscan.evaluation.scores import Draws, Scores
from weftscan.evaluation.settings import EvaluateSettings
from weftscan.evaluation.styles import describe_styles
from weftscan.inference.bundle import INT8_GRAPH, Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.identity import bundle_id
from weftscan.inference.runtime import OpenVinoRuntime
from weftscan.loading.bundles import open_bundle
from weftscan.training.record import TrainingRecord

IMAGES_TIMED = 16
METRICS = ("found_ap", "tianchi", "map50", "map50_95", "image_recall", "good_flagged")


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

    float32 = open_bundle(trained, device, exact=True)
    float32.bundle.styles = bundle.styles = describe_styles(dataset)
    chosen = CalibratedModel(float32, dataset, settings)
    if (trained / INT8_GRAPH).exists():
        runtime = OpenVinoRuntime(trained / INT8_GRAPH, full_precision=True)
        int8 = CalibratedModel(Detector(bundle, runtime), dataset, settings)
        if lost := int8.loses_to(chosen):
            note(f"evaluate {bundle.method}: int8 is not used, as validation loses {lost}")
        else:
            chosen, bundle.float_thresholds = int8, chosen.thresholds
    bundle.thresholds = thresholds = chosen.thresholds
    bundle.styles = chosen.detector.bundle.styles
    for style in sorted(set(dataset.info.styles) - bundle.styles.keys()):
        note(f"evaluate {bundle.method}: {style} has no good cloth to learn from, so is unknown")
    photographed = [record for record in dataset.split("val") if not record.drawn]
    bundle.data.calibrated_on = sorted({record.sha256[:16] for record in photographed})
    splits, results = chosen.score(seed)
    # The report looks for suspects among these too.
    presumed = [record for record in dataset.split("train") if record.presumed]
    results += SplitPredictions(chosen.detector, dataset, presumed).results

    with output_folder(out, "evaluate") as folder:
        _save_bundle(bundle, trained, folder / BUNDLE)
        shipped = chosen.detector if bundle.runs_int8 else open_bundle(folder / BUNDLE, device)
        scores = Scores(
            method=bundle.method,
            bundle_id=bundle_id(folder / BUNDLE),
            synthetic=dataset.info.synthetic,
            taught_boxes=has_enough_boxes(dataset),
            runtime=shipped.runtime.name,
            megapixels_per_second=_speed(shipped, dataset, photographed[:IMAGES_TIMED]),
            match_iou=settings.match_iou,
            splits=splits,
        )
        scores.save(folder)
        (splits["test"].draws if "test" in splits else Draws()).save(folder)
        training.save(folder)
        save_results(results, folder)
        _write_for_dvc(folder, scores, training)
    note(f"evaluate {bundle.method}: threshold {thresholds.score:.3f} ({thresholds.rule})")
    return scores


def headline_metrics(scores: Scores) -> dict[str, Any]:
    """The few figures that `dvc metrics show` lists. `scores.json` has the rest."""
    return scores.flags | {
        name: {
            key: "unknown" if (v := split.measures[key]) is None else round(v, 4) for key in METRICS
        }
        for name, split in scores.splits.items()
    }


def _save_bundle(bundle: Bundle, trained: Path, out: Path) -> None:
    """Write the finished bundle, with every file of the trained model that it runs on."""
    left_out = [".*", TrainingRecord.FILE]
    if not bundle.runs_int8:
        left_out += bundle.graphs(int8=True)
    ignore = shutil.ignore_patterns(*left_out)
    shutil.copytree(trained, out, ignore=ignore, copy_function=shutil.copyfile)
    bundle.save(out)


def _speed(detector: Detector, dataset: Dataset, records: list[Record]) -> float:
    """Megapixels a second, from encoded file to result."""
    thresholds = detector.bundle.thresholds

    def inspect(record: Record) -> None:
        detector.inspect(dataset.original(record), thresholds.score if thresholds else None)

    list(ordered_map(inspect, records[: detector.threads], detector.threads))  # compiles kernels
    started = time.perf_counter()
    list(ordered_map(inspect, records, detector.threads))
    seconds = time.perf_counter() - started
    return round(sum(record.width * record.height for record in records) / 1e6 / seconds, 1)


def _write_for_dvc(folder: Path, scores: Scores, training: TrainingRecord) -> None:
    validation = scores.splits["val"]
    curve = validation.found_curve
    if scores.boxes_matter:
        curve = np.mean(list(validation.precision_recall.values()), axis=0).round(4).tolist()
    write_json(folder / "metrics.json", headline_metrics(scores))
    write_json(folder / "precision-recall.json", [{"recall": x, "precision": y} for x, y in curve])
    write_json(folder / "loss.json", training.curve)
