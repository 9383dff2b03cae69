"""Exporting a network to ONNX, and checking that the graph is the network."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from weftscan.data.arrays import Pixels
from weftscan.inference.runtime import OUTPUTS, OpenVinoRuntime, TileResult
from weftscan.methods.common.interface import Network
from weftscan.methods.common.torch_runtime import TorchRuntime

SCORE_TOLERANCE = 2e-3
BOX_TOLERANCE = 0.25  # pixels
CANDIDATES_CHECKED = 100


class ExportMismatch(RuntimeError):
    """The graph and the network disagree: a fault in the method, not the user's."""


def export_onnx(network: Network, example: Pixels, path: Path) -> None:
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
            dynamic_axes={"tiles": {1: "height", 2: "width"}},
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
    if not _close(ours.scores, theirs.scores):
        return "scores"
    # Candidates with all but equal scores may come in either order, so each seeks its twin.
    twinless = 0
    best = ours[:CANDIDATES_CHECKED]
    for box, score, label in zip(best.boxes, best.scores, best.labels, strict=True):
        twins = np.abs(theirs.boxes - box).max(1) < BOX_TOLERANCE
        twins &= np.abs(theirs.scores - score) < SCORE_TOLERANCE
        twinless += not (twins & (theirs.labels == label)).any()
    if twinless > len(best) // 50:  # two classes that tie may swap
        return "boxes or labels"
    return None if _close(expected.mask, actual.mask) else "mask"


def _close(first: np.ndarray | None, second: np.ndarray | None) -> bool:
    if first is None or second is None:
        return first is second
    return first.shape == second.shape and np.allclose(first, second, 0, SCORE_TOLERANCE)
