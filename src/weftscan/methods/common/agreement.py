"""Whether two runtimes computed the same on a tile, apart from rounding."""

import time
from collections.abc import Iterable

import numpy as np

from weftscan.imaging.arrays import Floats, Pixels
from weftscan.inference.bundle import Preprocessing
from weftscan.inference.result import Detections
from weftscan.inference.runtime import Runtime, TileResult

# As a share of an output's largest value. A fixed one would pass anything on quiet cloth.
TOLERANCE = 2e-3
ROUNDING = 1e-6  # what float32 may be off by, however small the values
BOX_TOLERANCE = 0.25  # pixels
CANDIDATES_CHECKED = 100
UNMATCHED_SHARE = 0.1  # a near tie in a top-k or in NMS may go either way
ENOUGH_SECONDS = 10


def first_disagreement(
    expected: Runtime, actual: Runtime, spec: Preprocessing, tiles: Iterable[Pixels]
) -> tuple[str, Pixels] | None:
    """The first output in which two runtimes differ, with the tile that shows it, or None.

    A graph for one size of tile does the same work on each, so a slow one is spared the rest.
    """
    started = time.monotonic()
    for tile in tiles:
        if output := disagreement(expected, actual, spec, tile):
            return output, tile
        if spec.multiple == spec.tile and time.monotonic() - started > ENOUGH_SECONDS:
            break
    return None


def disagreement(
    expected: Runtime, actual: Runtime, spec: Preprocessing, tile: Pixels
) -> str | None:
    """The name of the first output of any graph in which two runtimes differ, or None."""
    in_scan = difference(expected.run(tile), actual.run(tile))
    if in_scan or not spec.views:
        return in_scan
    window = np.ascontiguousarray(tile[: 2 * spec.reach, : 2 * spec.reach])
    return difference(expected.look(window), actual.look(window))


def difference(expected: TileResult, actual: TileResult) -> str | None:
    """The name of the first output in which they differ, or None if they agree in all."""
    for name, ours, theirs in zip(TileResult._fields, expected, actual, strict=True):
        if isinstance(ours, Detections) and isinstance(theirs, Detections):
            agree = _same_candidates(ours.best_first(), theirs.best_first())
        elif isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray):
            agree = _same_map(ours, theirs)
        else:
            agree = ours is None and theirs is None
        if not agree:
            return name
    return None


def _same_map(ours: Floats, theirs: Floats) -> bool:
    tolerance = TOLERANCE * np.abs(ours).max() + ROUNDING
    return ours.shape == theirs.shape and bool(np.abs(ours - theirs).max() <= tolerance)


def _same_candidates(ours: Detections, theirs: Detections) -> bool:
    tolerance = TOLERANCE * ours.top_score + ROUNDING
    unmatched = max(_unmatched(ours, theirs, tolerance), _unmatched(theirs, ours, tolerance))
    return abs(ours.top_score - theirs.top_score) <= tolerance and unmatched <= UNMATCHED_SHARE


def _unmatched(found: Detections, others: Detections, tolerance: float) -> float:
    """The share, by score, of the best candidates that have no equal among the others."""
    best, lost = found[:CANDIDATES_CHECKED], 0.0
    # Of several that tie for the lowest score, chance decides which a top-k or NMS keeps.
    tied = np.count_nonzero(found.scores <= found.scores.min(initial=1) + ROUNDING)
    for box, score, label in best[: len(found) - tied] if tied > 1 else best:
        equals = np.abs(others.boxes - box).max(1) < BOX_TOLERANCE
        equals &= (np.abs(others.scores - score) <= tolerance) & (others.labels == label)
        if not equals.any():
            lost += score
    return lost / max(float(best.scores.sum()), ROUNDING)
