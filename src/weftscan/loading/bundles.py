"""Opening a bundle's folder on the best device. On a CPU this imports no torch."""

import platform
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
    """A detector in the fastest precision that the bundle and the device allow.

    With `exact` it runs in float32. `cache` is a folder for compiled graphs.
    """
    bundle = Bundle.load(folder)
    if use_cuda(device):
        from weftscan.loading.gpu import open_with_torch

        if detector := open_with_torch(folder, bundle, exact=exact, cache=cache):
            return detector
    # On ARM, OpenVINO only simulates int8: it runs the float graph and the rounding too.
    if bundle.runs_int8 and not exact and platform.machine() not in ("arm64", "aarch64"):
        return open_int8(folder, cache)
    runtime = partial(OpenVinoRuntime, folder / GRAPH, cache=cache, fuse=bundle.runs_fused)
    return Detector(
        bundle.as_float(), runtime(full_precision=exact), partial(runtime, full_precision=True)
    )


def open_int8(folder: Path, cache: Path | None = None) -> Detector:
    """A detector on the bundle's int8 graph, on any CPU."""
    bundle, graph = Bundle.load(folder), folder / INT8_GRAPH
    runtime = OpenVinoRuntime(graph, full_precision=True, cache=cache, fuse=bundle.runs_fused)
    return Detector(bundle, runtime)
