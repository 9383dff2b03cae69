"""Exporting a network to ONNX, and checking that the graph is the network."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor, nn

from weftscan.imaging.arrays import Pixels
from weftscan.inference.bundle import GRAPH, LOOK_GRAPHS, Preprocessing
from weftscan.inference.runtime import OpenVinoRuntime
from weftscan.methods.common.agreement import first_disagreement
from weftscan.methods.common.interface import Network
from weftscan.methods.common.torch_runtime import TorchRuntime

EXTRA_OUTPUTS = {3: "mask", 4: "features"}  # by their number of dimensions


class ExportMismatch(RuntimeError):
    """The graph and the network disagree: a fault in the method, not the user's."""


class _SecondLook(nn.Module):
    """A network's `look` as a module of its own, since the exporter takes only `forward`."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, windows: Tensor) -> tuple[Tensor, ...]:
        return self.network.look(windows)


def export_onnx(network: Network, example: Pixels, spec: Preprocessing, folder: Path) -> None:
    """Write the network's graph, and that of its second look if it has one."""
    _export(network, example, spec, folder / GRAPH)
    if spec.views:
        _export(_SecondLook(network), example, spec, folder / LOOK_GRAPHS[GRAPH])


def check_export(
    network: Network, spec: Preprocessing, folder: Path, tiles: Iterable[Pixels]
) -> None:
    trained = TorchRuntime(network, "cpu")
    exported = OpenVinoRuntime(folder / GRAPH, full_precision=True, lanes=1)
    if fault := first_disagreement(trained, exported, spec, tiles):
        output, tile = fault
        raise ExportMismatch(
            f"The exported graph differs from the trained network in its {output}, "
            f"on a tile of {tile.shape[1]} x {tile.shape[0]}."
        )


@torch.no_grad()  # or tracing would hold every activation
def _export(network: nn.Module, example: Pixels, spec: Preprocessing, path: Path) -> None:
    network = network.cpu().eval()
    tiles = torch.tensor(example[None])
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
