"""A method's PyTorch network behind the inference path's runtime interface, for GPUs."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from weftscan.common.parallel import usable_cores
from weftscan.imaging.arrays import Pixels
from weftscan.inference.bundle import WEIGHTS, Bundle
from weftscan.inference.runtime import TileResult
from weftscan.methods import METHODS, check_method_name, recipe_for
from weftscan.methods.common.interface import Network

Graph = Callable[[Tensor], Sequence[Tensor]]

# cuDNN plans each layer anew for every thread, so one thread launches all the work.
_LAUNCHER = ThreadPoolExecutor(1, "launcher")


class TorchRuntime:
    """Runs a PyTorch network on tiles. Callers prepare theirs while others' are on the GPU."""

    def __init__(
        self, network: Network, device: str, precision: torch.dtype = torch.float32
    ) -> None:
        self.name = f"PyTorch on {device}"
        self.is_exact = precision == torch.float32
        self.lanes = usable_cores() if device == "cuda" else 1
        self._network = network.to(device).eval()
        # The device with its index, since to another thread plain "cuda" means the first GPU.
        self._device = next(network.parameters()).device
        self._precision = precision

    def run(self, tile: Pixels) -> TileResult:
        return self._wait_for(self._network, tile)

    def look(self, window: Pixels) -> TileResult:
        return self._wait_for(self._network.look, window)

    def _wait_for(self, graph: Graph, tile: Pixels) -> TileResult:
        on_gpu = self._device.type == "cuda"
        staged = torch.empty((1, *tile.shape), dtype=torch.uint8, pin_memory=on_gpu)
        staged.numpy()[0] = tile
        if on_gpu:
            arrived = torch.cuda.Event(blocking=True)
            outputs = _LAUNCHER.submit(self._launch, graph, staged, arrived).result()
            arrived.synchronize()
        else:
            outputs = _LAUNCHER.submit(self._infer, graph, staged).result()
        # Copies, since results are kept for long, and pinned memory is scarce.
        return TileResult.of([output.numpy().copy() for output in outputs])

    def _launch(self, graph: Graph, tiles: Tensor, arrived: torch.cuda.Event) -> Sequence[Tensor]:
        """Queue the way to the GPU and back. The outputs are valid once `arrived` has happened."""
        with torch.cuda.device(self._device):
            outputs = self._infer(graph, tiles.to(self._device, non_blocking=True))
            on_host = [output.to("cpu", non_blocking=True) for output in outputs]
            arrived.record()
        return on_host

    @torch.no_grad()
    def _infer(self, graph: Graph, tiles: Tensor) -> list[Tensor]:
        with torch.autocast(self._device.type, self._precision, not self.is_exact):
            return [out.float() if out.is_floating_point() else out for out in graph(tiles)]


def load_network(folder: Path) -> Network:
    """The method's network as the installed source builds it, with the bundle's weights."""
    bundle = Bundle.load(folder)
    check_method_name(bundle.method)
    settings = METHODS[bundle.method].model_validate(bundle.settings)
    network = recipe_for(settings, bundle.task).build({})
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network
