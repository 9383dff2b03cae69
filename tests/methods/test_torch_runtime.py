"""The PyTorch runtime, on a GPU where there is one."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from weftscan.methods.common.agreement import difference
from weftscan.methods.common.torch_runtime import TorchRuntime
from weftscan.methods.weftnet.network import Shape, Weftnet
from weftscan.methods.weftnet.trunk import build_backbone

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@pytest.mark.parametrize("graph", ["run", "look"])
def test_tiles_from_many_threads_get_their_own_results(graph, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    torch.manual_seed(0)
    backbone, widths = build_backbone("mobilenetv4_conv_small", 1, {}, has_classes=True)
    network = Weftnet(backbone, widths, Shape(32, 2, masks=True, features=True, looks_twice=True))
    rng = np.random.default_rng(0)
    tiles = [rng.integers(256, size=(*s, 1), dtype=np.uint8) for s in [(64, 96), (96, 64)] * 6]
    for tile in tiles[:2] * 20:  # untrained, its batch norm would flatten every output
        network.look(torch.from_numpy(tile[None]))
    alone = [getattr(TorchRuntime(network, "cpu"), graph)(tile) for tile in tiles]
    assert difference(alone[0], alone[2])

    with ThreadPoolExecutor(6) as pool:
        together = pool.map(getattr(TorchRuntime(network, DEVICE), graph), tiles)
    assert not any(map(difference, alone, together, strict=True))
