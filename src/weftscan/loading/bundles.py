"""Opening a bundle on the best device. On a CPU this imports no torch."""

from functools import partial
from pathlib import Path

from weftscan.common.settings import Device
from weftscan.inference.bundle import GRAPH, INT8_GRAPH, Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.runtime import OpenVinoRuntime
from weftscan.methods.common.devices import use_cuda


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
