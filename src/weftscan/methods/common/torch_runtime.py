"""A method's PyTorch network behind the inference path's runtime interface, for GPUs."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from weftscan.imaging.arrays import Pixels
from weftscan.inference.bundle import WEIGHTS, Bundle
from weftscan.inference.runtime import TileResult
from weftscan.methods import METHODS, check_method_name, recipe_for
from weftscan.methods.common.interface import Network

Graph = Callable[[Tensor], tuple[Tensor, ...]]


@dataclass(eq=False)
class _Job:
    """A tile that waits for the device. Another thread's batch may fill in its result."""

    graph: Graph
    tile: Pixels
    result: TileResult | None = None

    def can_join(self, other: _Job) -> bool:
        return self.graph == other.graph and self.tile.shape == other.tile.shape


class TorchRuntime:
    """Runs a PyTorch network on tiles.

    Tiles of one size that wait for the device go through it together, up to `batch` of them.
    """

    def __init__(
        self, network: Network, device: str, precision: torch.dtype = torch.float32, batch: int = 1
    ) -> None:
        self.name = f"PyTorch on {device}"
        self.is_exact = precision == torch.float32
        self.lanes = 2 * batch  # one batch is prepared or joined while another has the device
        self._network = network.to(device).eval()
        # The device with its index, since to another thread plain "cuda" means the first GPU.
        self._device = next(network.parameters()).device
        self._precision, self._batch = precision, batch
        self._waiting: list[_Job] = []
        self._turn = threading.Lock()

    def run(self, tile: Pixels) -> TileResult:
        return self._wait_for(_Job(self._network, tile))

    def look(self, window: Pixels) -> TileResult:
        return self._wait_for(_Job(self._network.look, window))

    def _wait_for(self, own: _Job) -> TileResult:
        self._waiting.append(own)
        with self._turn:
            self._waiting.remove(own)
            if own.result is not None:
                return own.result
            alike = [job for job in self._waiting if job.can_join(own)]
            others = [job for job in alike if job.result is None][: self._batch - 1]
            result, *rest = self._infer(own.graph, [job.tile for job in (own, *others)])
            for job, theirs in zip(others, rest, strict=True):
                job.result = theirs
            return result

    def _infer(self, graph: Graph, tiles: list[Pixels]) -> list[TileResult]:
        pinned = self._device.type == "cuda"
        staged = torch.empty((len(tiles), *tiles[0].shape), dtype=torch.uint8, pin_memory=pinned)
        np.stack(tiles, out=staged.numpy())
        with torch.no_grad(), torch.autocast(self._device.type, self._precision, not self.is_exact):
            outputs = graph(staged.to(self._device, non_blocking=True))
        arrays = [
            (out.float() if out.is_floating_point() else out).cpu().numpy() for out in outputs
        ]
        return [TileResult.of([array[row:] for array in arrays]) for row in range(len(tiles))]


def load_network(folder: Path) -> Network:
    """The method's network as the installed source builds it, with the bundle's weights."""
    bundle = Bundle.load(folder)
    check_method_name(bundle.method)
    settings = METHODS[bundle.method].model_validate(bundle.settings)
    network = recipe_for(settings, bundle.task).build({})
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network
