"""Choosing the device and precision, and getting the most from a CPU."""

import ctypes
import platform
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from weftscan.common.parallel import usable_cores
from weftscan.methods.common.devices import use_cuda
from weftscan.methods.common.interface import Recipe
from weftscan.training.settings import TrainSettings

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # glibc's mallopt keys
MOST_LOADERS = 8


@dataclass(frozen=True)
class Hardware:
    device: str
    precision: torch.dtype

    def __str__(self) -> str:
        return f"{self.device}, {str(self.precision).removeprefix('torch.')}"

    def loaders(self, world_size: int) -> int:
        """How many processes draw batches. On a CPU the cores are better spent on the network."""
        spare = max(usable_cores() // world_size - 1, 0)
        return min(spare, MOST_LOADERS) if self.device == "cuda" else 0

    def batch_factor(self, recipe: Recipe) -> int:
        return recipe.gpu_batch_factor if self.device == "cuda" else 1

    def autocast(self) -> torch.autocast:
        mixed = self.precision != torch.float32
        # Cached, a weight that was first cast without gradients would never get any.
        return torch.autocast(self.device, self.precision, enabled=mixed, cache_enabled=False)

    def prepare(self, network: nn.Module) -> None:
        network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if self.device == "cuda":
            return
        _keep_freed_memory()
        for layer in network.modules():
            if type(layer) is nn.Conv2d and layer.groups > 1 and layer.stride != (1, 1):
                layer.__class__ = _Float32Conv2d


def pick_hardware(settings: TrainSettings) -> Hardware:
    device = "cuda" if use_cuda(settings.device) else "cpu"
    if settings.precision == "fp32":
        return Hardware(device, torch.float32)
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware(device, torch.bfloat16 if native else torch.float16)
    # Without these instructions bf16 is emulated, and slower than float32.
    native = torch.cpu._is_avx512_bf16_supported()
    return Hardware(device, torch.bfloat16 if native else torch.float32)


class _Float32Conv2d(nn.Conv2d):
    """Runs in float32, which for strided depthwise layers is 10 times faster than oneDNN's bf16."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float()).to(input.dtype)


def _keep_freed_memory() -> None:
    """Stop glibc handing large blocks back to the kernel, to be faulted in again at every step."""
    if platform.libc_ver()[0] == "glibc":
        for key in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(key, 1 << 30)
