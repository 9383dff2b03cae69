"""Opening a bundle on the best device. On a CPU this imports no torch."""

import ctypes
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.settings import Device
from weftscan.inference.bundle import GRAPH, Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.runtime import OpenVinoRuntime


def use_cuda(device: Device) -> bool:
    if device == "cpu":
        return False
    if _has_cuda_driver():
        import torch

        if torch.cuda.is_available():
            return True
    if device == "cuda":
        raise UserError("The device is set to cuda, but there is no usable GPU. Use auto or cpu.")
    return False


def open_bundle(folder: Path, device: Device = "auto") -> Detector:
    bundle = Bundle.load(folder)
    if use_cuda(device):
        from weftscan.methods.common.torch_runtime import TorchRuntime, load_network

        return Detector(bundle, TorchRuntime(load_network(folder), "cuda"))
    return Detector(bundle, OpenVinoRuntime(folder / GRAPH))


def _has_cuda_driver() -> bool:
    """Asking torch would cost every CPU user seconds of import."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False
