"""The places that depart from good cloth, as detections beside those of the taught classes."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Mask
from weftscan.inference.anomaly.cells import CELL
from weftscan.inference.anomaly.naming import describe
from weftscan.inference.anomaly.regions import Region, find_regions
from weftscan.inference.bundle import UNKNOWN, Bundle
from weftscan.inference.merging import INSIDE_SHARE
from weftscan.inference.regions import REGION_HEAT
from weftscan.inference.result import Detections
from weftscan.inference.scanning import Scan

STEEPNESS = 4.0  # a place twice as strong has 2 ** 4 times the odds
HIGHEST_SCORE = 0.9999
ONE_CELL = np.array([-CELL, -CELL, CELL, CELL], np.float32)  # grows a box
SAME_LENGTH = 2.0  # a taught box this many times shorter than a place is only a part of it


class Senses(NamedTuple):
    """An image's detections, by the sense that found them."""

    taught: Detections
    anomalies: Detections = Detections.none()

    def together(self) -> Detections:
        return Detections.concatenate(list(self)).best_first()


def both_senses(scan: Scan, bundle: Bundle, style: str | None) -> Senses:
    """The scan's detections, and what they don't account for, which is marked in its heat map too.

    A place at its style's level scores the bundle's threshold, so one threshold serves all styles.
    """
    taught, cells, thresholds = scan.detections, scan.cells, bundle.thresholds
    if thresholds is None or style not in thresholds.references:
        return Senses(taught)
    if cells is None or not cells.judged.any():
        return Senses(taught)
    reference, examples = thresholds.references[style], thresholds.examples
    if reference.class_odds > 1:
        against = reference.class_odds * (1 - taught.scores)
        taught = replace(taught, scores=taught.scores / (taught.scores + against + 1e-6))
    threshold, unknown = thresholds.score, bundle.labels.index(UNKNOWN)
    departures = reference.departures(cells)
    found = []
    for region in find_regions(departures, reference.level, scan.pixels):
        on_it = box_ops.intersections(region.box[None], taught.boxes)[0]
        reported = taught[(on_it > 0) & (taught.scores >= threshold)]
        if _is_accounted_for(region, reported):
            continue
        if region.is_broad and region.strength >= 1:  # weaker boxes on it are not further defects
            inside = box_ops.intersections(region.box[None] + ONE_CELL, taught.boxes)[0]
            is_outside = inside < INSIDE_SHARE * box_ops.areas(taught.boxes)
            taught = taught[is_outside | (taught.scores > _score(region, threshold))]
        if scan.heat is not None and region.strength >= 1:
            _mark(scan.heat, region)
        name = examples.name(describe(region, cells, departures, reference)) if examples else None
        found.append((region.box, _score(region, threshold), unknown if name is None else name))
    if not found:
        return Senses(taught)
    boxes, scores, labels = zip(*found, strict=True)
    anomalies = Detections(box_ops.as_boxes(boxes), np.array(scores, np.float32), np.array(labels))
    return Senses(taught, anomalies)


def _is_accounted_for(region: Region, reported: Detections) -> bool:
    """Whether the taught detections on a place span about as far as it does."""
    if not len(reported):
        return False
    span = reported.boxes[:, 2:].max(0) - reported.boxes[:, :2].min(0)
    if region.is_broad:  # its box is right to a cell, so one detection must have seen it whole
        boxes = np.vstack([reported.boxes, reported.boxes + ONE_CELL])
        return bool(box_ops.iou(region.box[None], boxes).max() > 0.5)
    return bool((region.box[2:] - region.box[:2]).max() <= SAME_LENGTH * span.max() + 8 * CELL)


def _mark(heat: Mask, region: Region) -> None:
    """Fill the box, unless it is a small one in which the mask head has drawn the defect."""
    inside = heat[box_ops.window(region.box)]
    if region.is_broad or inside.max(initial=0) < REGION_HEAT:
        inside[:] = 255


def _score(region: Region, threshold: float) -> float:
    odds = threshold / (1 - threshold) * math.pow(region.strength, STEEPNESS)
    return min(odds / (1 + odds), HIGHEST_SCORE)
