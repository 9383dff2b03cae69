"""Exporting a network to ONNX, and checking that the graph is the network."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from weftscan.imaging.arrays import Pixels
from weftscan.inference.bundle import Preprocessing
from weftscan.inference.result import Detections
from weftscan.inference.runtime import OUTPUTS, OpenVinoRuntime, TileResult
from weftscan.methods.common.interface import Network
from weftscan.methods.common.torch_runtime import TorchRuntime

SCORE_TOLERANCE = 2e-3
BOX_TOLERANCE = 0.25  # pixels
CANDIDATES_CHECKED = 100
TWINLESS_SHARE = 0.1  # a near tie in a top-k or in NMS may go either way


class ExportMismatch(RuntimeError):
    """The graph and the network disagree: a fault in the method, not the user's."""


def export_onnx(network: Network, example: Pixels, spec: Preprocessing, path: Path) -> None:
    network = network.cpu().eval()
    tiles = torch.tensor(example[None])
    with torch.no_grad():
        outputs = list(OUTPUTS[: len(network(tiles))])
    with warnings.catch_warnings(action="ignore"):
        # Tracing takes a second, where the dynamo exporter takes many.
        torch.onnx.export(
            network,
            (tiles,),
            path,
            dynamo=False,
            opset_version=17,
            input_names=["tiles"],
            output_names=outputs,
            dynamic_axes={"tiles": {1: "height", 2: "width"}} if spec.multiple < spec.tile else {},
        )


def check_export(network: Network, path: Path, tiles: Iterable[Pixels]) -> None:
    trained = TorchRuntime(network, "cpu")
    exported = OpenVinoRuntime(path, full_precision=True)
    for tile in tiles:
        if fault := _difference(trained.run(tile), exported.run(tile)):
            raise ExportMismatch(
                f"The exported graph differs from the trained network in its {fault}, "
                f"on a tile of {tile.shape[1]} x {tile.shape[0]}."
            )


def _difference(expected: TileResult, actual: TileResult) -> str | None:
    ours, theirs = expected.candidates.best_first(), actual.candidates.best_first()
    if not abs(ours.top_score - theirs.top_score) < SCORE_TOLERANCE:
        return "top score"
    if max(_twinless(ours, theirs), _twinless(theirs, ours)) > TWINLESS_SHARE:
        return "candidates"
    if expected.mask is None or actual.mask is None:
        return None if expected.mask is actual.mask else "mask"
    return None if np.allclose(expected.mask, actual.mask, 0, SCORE_TOLERANCE) else "mask"


def _twinless(found: Detections, others: Detections) -> float:
    """The share, by score, of the best candidates that have no equal among the others."""
    best, lost = found[:CANDIDATES_CHECKED], 0.0
    for box, score, label in best:
        twins = np.abs(others.boxes - box).max(1) < BOX_TOLERANCE
        twins &= (np.abs(others.scores - score) < SCORE_TOLERANCE) & (others.labels == label)
        lost += 0 if twins.any() else score
    return lost / max(float(best.scores.sum()), 1e-9)
