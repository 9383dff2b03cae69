import numpy as np
import pytest
import torch
import torch.nn.functional as F

from weftscan.methods.common.light import even_light, local_mean
from weftscan.methods.weftnet.muon import MuonWithAdamW
from weftscan.methods.weftnet.network import spread


def test_even_light_and_the_shuffle_are_torchs_own_operations():
    tiles = torch.randint(
        0, 256, (2, 48, 160, 3), generator=torch.manual_seed(0), dtype=torch.uint8
    )
    pixels = tiles.permute(0, 3, 1, 2).float()
    light = local_mean(F.avg_pool2d(pixels, 16), 7, 7)
    gain = F.interpolate(4 / (light + 8), scale_factor=16.0, mode="bilinear")
    assert torch.allclose(even_light(tiles), (pixels + 8) * gain - 4, atol=1e-5)
    blocks = torch.rand(2, 16, 3, 5)
    assert torch.equal(spread(blocks), F.pixel_shuffle(blocks, 4)[:, 0])


def test_muon_steps_along_the_gradients_orthogonal_factor_and_keeps_the_norm():
    torch.manual_seed(0)
    weight = torch.nn.Parameter(torch.randn(48, 24, 1, 1))
    before, gradient = weight.detach().clone(), torch.randn(48, 24) * torch.logspace(0, -1, 24)
    weight.grad = gradient[..., None, None].clone()
    MuonWithAdamW([{"params": [weight], "muon": True, "lr": 0.01}]).step()
    left, _, right = np.linalg.svd(gradient.numpy(), full_matrices=False)
    step = (before - weight.detach()).flatten().numpy()
    assert np.corrcoef(step, (left @ right).flatten())[0, 1] > 0.97
    assert np.linalg.norm(step) / before.norm().item() == pytest.approx(0.01, rel=0.02)
    assert weight.norm().item() == pytest.approx(before.norm().item())


def test_each_of_muons_steps_follows_its_own_gradient_and_rate():
    torch.manual_seed(0)
    weight = torch.nn.Parameter(torch.randn(32, 24, 1, 1))
    optimizer = MuonWithAdamW([{"params": [weight], "muon": True}])
    for step, rate in enumerate([0.01, 0.02, 0.005, 0.03, 0.001, 0.02]):
        before = weight.detach().clone()
        weight.grad = gradient = 10.0**step * torch.randn_like(weight)  # outweighs the momentum
        optimizer.param_groups[0]["lr"] = rate
        optimizer.step()
        moved = (weight.detach() - before).flatten()
        assert (moved.norm() / before.norm()).item() == pytest.approx(rate, rel=0.05)
        assert torch.cosine_similarity(moved, gradient.flatten(), dim=0) < -0.7
