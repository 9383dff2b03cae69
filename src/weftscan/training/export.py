"""Exporting a network to ONNX, and checking that the graph is the network."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import torch

from weftscan.imaging.arrays import Pixels
from weftscan.inference.bundle import Preprocessing
from weftscan.inference.runtime import OpenVinoRuntime
from weftscan.methods.common.agreement import difference
from weftscan.methods.common.interface import Network
from weftscan.methods.common.torch_runtime import TorchRuntime

EXTRA_OUTPUTS = {3: "mask", 4: "features"}  # by their number of dimensions


class ExportMismatch(RuntimeError):
    """The graph and the network disagree: a fault in the method, not the user's."""


def export_onnx(network: Network, example: Pixels, spec: Preprocessing, path: Path) -> None:
    network = network.cpu().eval()
    tiles = torch.tensor(example[None])
    with torch.no_grad():
        extras = [EXTRA_OUTPUTS[output.ndim] for output in network(tiles)[3:]]
    with warnings.catch_warnings(action="ignore"):
        # Tracing takes a second, where the dynamo exporter takes many.
        torch.onnx.export(
            network,
            (tiles,),
            path,
            dynamo=False,
            opset_version=17,
            input_names=["tiles"],
            output_names=["boxes", "scores", "labels", *extras],
            dynamic_axes={"tiles": {1: "height", 2: "width"}} if spec.multiple < spec.tile else {},
        )


def check_export(network: Network, path: Path, tiles: Iterable[Pixels]) -> None:
    trained = TorchRuntime(network, "cpu")
    exported = OpenVinoRuntime(path, full_precision=True)
    for tile in tiles:
        if fault := difference(trained.run(tile), exported.run(tile)):
            raise ExportMismatch(
                f"The exported graph differs from the trained network in its {fault}, "
                f"on a tile of {tile.shape[1]} x {tile.shape[0]}."
            )
