"""Opening a bundle on a GPU, where PyTorch runs a network that is rebuilt from the weights.

The thresholds were calibrated on the bundle's graph, and the method's source may have changed
since. So the rebuilt network is used only if it computes what the graph does.
"""

from pathlib import Path

import torch

from weftscan.common.console import note
from weftscan.inference.bundle import GRAPH, Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.runtime import OpenVinoRuntime
from weftscan.loading.probes import probe_tiles
from weftscan.methods.common.agreement import first_disagreement

DEVICE = "cuda"


def open_with_torch(
    folder: Path, bundle: Bundle, *, exact: bool, cache: Path | None
) -> Detector | None:
    """A detector on the GPU, or None, with a note, if the bundle's graph must run instead."""
    graph = OpenVinoRuntime(folder / GRAPH, full_precision=True, cache=cache, lanes=1)
    spec = bundle.preprocessing
    tiles = probe_tiles(spec, bundle.task.channels)
    torch.backends.cudnn.allow_tf32 = False  # it rounds float32 as coarsely as float16
    try:
        from weftscan.methods.common.torch_runtime import TorchRuntime, load_network

        network = load_network(folder)
        network.to(memory_format=torch.channels_last)
        float32 = TorchRuntime(network, DEVICE)
        fault = first_disagreement(graph, float32, spec, tiles)
    except Exception as error:  # changed settings, weights or libraries: each raises its own kind
        first_line = str(error).partition("\n")[0]
        _note_fallback(bundle, f"can't be run from these weights ({first_line})")
        return None
    if fault:
        _note_fallback(bundle, f"differs from the one that was calibrated, in its {fault[0]}")
        return None
    if exact:
        return Detector(bundle.as_float(), float32)
    float16 = TorchRuntime(network, DEVICE, torch.float16)
    return Detector(bundle.as_float(), float16, lambda: float32)


def _note_fallback(bundle: Bundle, why: str) -> None:
    note(
        f"This model runs on the CPU, from its stored graph: the installed {bundle.method} network "
        f"{why}."
    )
