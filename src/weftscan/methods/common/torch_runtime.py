"""A method's PyTorch network behind the inference path's runtime interface, for GPUs."""

import threading
from pathlib import Path

import torch
from safetensors.torch import load_file

from weftscan.data.arrays import Pixels
from weftscan.inference.bundle import WEIGHTS, Bundle
from weftscan.inference.runtime import TileResult
from weftscan.methods import METHODS, check_method_name, recipe_for
from weftscan.methods.common.interface import Network


class TorchRuntime:
    lanes = 2  # one thread prepares or joins while the other has the device

    def __init__(
        self, network: Network, device: str, precision: torch.dtype = torch.float32
    ) -> None:
        self.name = f"PyTorch on {device}"
        self._network = network.to(device).eval()
        # With its index: another thread's "cuda" is the first GPU, whichever is ours.
        self._device = next(network.parameters()).device
        self._precision = precision
        self.is_exact = precision == torch.float32
        self._turn = threading.Lock()

    def run(self, tile: Pixels) -> TileResult:
        mixed = torch.autocast(self._device.type, self._precision, self._precision != torch.float32)
        with self._turn, torch.no_grad(), mixed:
            outputs = self._network(torch.tensor(tile[None], device=self._device))
            plain = (out.float() if out.is_floating_point() else out for out in outputs)
            return TileResult.of([output.cpu().numpy() for output in plain])


def load_network(folder: Path) -> Network:
    bundle = Bundle.load(folder)
    check_method_name(bundle.method)
    settings = METHODS[bundle.method].model_validate(bundle.settings)
    network = recipe_for(settings, bundle.task).build({})
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network
