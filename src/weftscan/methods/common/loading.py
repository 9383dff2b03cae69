"""Opening a bundle on the best device. On a CPU this imports no torch."""

import ctypes
from functools import partial
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.settings import Device
from weftscan.inference.bundle import GRAPH, INT8_GRAPH, Bundle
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


def open_bundle(
    folder: Path, device: Device = "auto", *, exact: bool = False, cache: Path | None = None
) -> Detector:
    """In the fastest precision that the bundle and the device allow or, if `exact`, in float32."""
    bundle = Bundle.load(folder)
    if use_cuda(device):
        import torch

        from weftscan.methods.common.torch_runtime import TorchRuntime, load_network

        torch.backends.cudnn.allow_tf32 = False  # it rounds float32 as coarsely as float16
        network = load_network(folder)
        slow = TorchRuntime(network, "cuda")
        fast = TorchRuntime(network, "cuda", torch.float16, network.tiles_at_once)
        return Detector(bundle.as_float(), slow if exact else fast, lambda: slow)
    if bundle.runs_int8 and not exact:
        return Detector(bundle, OpenVinoRuntime(folder / INT8_GRAPH, True, cache))
    runtime = partial(OpenVinoRuntime, folder / GRAPH, cache=cache)
    return Detector(bundle.as_float(), runtime(exact), partial(runtime, True))


def _has_cuda_driver() -> bool:
    """Asking torch would cost every CPU user seconds of import."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False
