import math

import cv2
import numpy as np
import pytest
import torch
from helpers import cloth, untrained

from weftscan.methods.capsnet import loss
from weftscan.methods.capsnet.capsules import ClassCapsules, route, squash
from weftscan.methods.capsnet.sliding_windows import SlidingWindows
from weftscan.methods.capsnet.voting import suppress
from weftscan.training.export import ExportMismatch, check_export, export_onnx


def test_squash_by_hand_and_at_zero():
    assert squash(torch.tensor([3.0, 4.0])).tolist() == pytest.approx(
        [0.6 * 25 / 26, 0.8 * 25 / 26]
    )
    zero = torch.zeros(2, requires_grad=True)
    squash(zero).sum().backward()
    assert zero.grad.isfinite().all()


def test_routing_by_hand():
    # Two capsules agree on the first class, and cancel on the second.
    votes = torch.tensor([[1.0, 1.0], [1.0, -1.0]])[None, :, :, None]
    assert route(votes, 1).flatten().tolist() == pytest.approx([0.5, 0])
    total = 2 / (1 + math.exp(-0.5))
    assert route(votes, 2).flatten().tolist() == pytest.approx([total**2 / (1 + total**2), 0])


def test_one_pass_takes_a_shortcut_to_the_same_result():
    layer, primary = ClassCapsules(10, 3, 4, passes=1), torch.randn(5, 10, 8)
    votes = torch.einsum("wcd,cde->wce", primary, layer.matrices).reshape(5, 10, 3, 4)
    torch.testing.assert_close(layer(primary), route(votes, 1))


def test_losses_by_hand():
    lengths, present = (
        torch.tensor([[0.6, 0.3], [0.05, 0.5]]),
        torch.tensor([[True, False], [False, False]]),
    )
    assert loss.margin_loss(lengths, present).item() == pytest.approx((0.09 + 0.02 + 0.08) / 2)
    drawn = torch.full((1, 4), 0.75)
    assert loss.reconstruction_loss(drawn, torch.zeros(1, 1, 2, 2)).item() == pytest.approx(
        0.0005 / 4
    )


def test_windows_are_labelled_by_overlap():
    windows = torch.tensor([[0.0, 0, 20, 20], [10, 0, 30, 20], [40, 0, 60, 20]])
    labels = loss.label_windows(windows, windows[:1], torch.tensor([3]))
    assert labels.tolist() == [3, loss.UNCLEAR, loss.CLEAN]


def test_windows_overlap_cover_the_tile_and_hold_what_opencv_cuts():
    sliding = SlidingWindows([(64, 32), (96, 128)], side=128, overlap=0.5, margin=0)
    pixels = torch.rand(3, 128, 128)
    in_grids = torch.cat([sliding.cut_grid(pixels, grid) for grid in sliding.grids])
    assert len(sliding.boxes) == 3 * 7 + 2
    assert sliding.boxes[[1, 20]].tolist() == [[32, 0, 96, 32], [64, 96, 128, 128]]
    torch.testing.assert_close(sliding.cut(pixels, torch.arange(23)), in_grids)
    for (x1, y1, x2, y2), window in zip(sliding.boxes.int(), in_grids, strict=True):
        expected = cv2.resize(
            pixels[1, y1:y2, x1:x2].numpy(), (32, 32), interpolation=cv2.INTER_AREA
        )
        assert np.allclose(window[1], expected, atol=1e-5)


def test_windows_along_a_defect_vote_for_one_box():
    windows = torch.tensor([[0.0, 0, 20, 20], [19.9, 0, 40, 20], [90, 90, 110, 110]])
    lengths = torch.tensor([[0.8, 0.1], [0.8, 0.1], [0.1, 0.5]])
    boxes, _, labels = suppress(windows, lengths, voting=True)
    torch.testing.assert_close(
        boxes, torch.tensor([[0.0, 0, 40, 20], [90, 90, 110, 110]]), atol=0.1, rtol=0
    )
    assert labels.tolist() == [0, 1]
    assert len(suppress(windows, lengths, voting=False)[0]) == 3


def test_the_paper_preset_has_the_published_layers():
    _, network = untrained("capsnet", preset="paper", classes=4)
    windows = torch.zeros(1, 3, 32, 32)
    assert network.encoder[:-1](windows).shape == (1, 10 * 10 * 32, 8)
    assert network.capsules(windows).shape == (1, 4, 4)


def test_a_network_that_a_high_rate_has_killed_still_exports(tmp_path):
    """It scores every window alike, and runtimes break ties in their own ways."""
    recipe, network = untrained("capsnet", "crop=160")
    tile, spec = np.dstack([cloth(160, 160)] * 3), recipe.preprocessing
    torch.nn.init.constant_(network.encoder[1].bias, -1000)
    export_onnx(network, tile, spec, tmp_path)
    check_export(network, spec, tmp_path, [tile])
    torch.nn.init.normal_(network.encoder[-2].conv.bias)
    with pytest.raises(ExportMismatch):
        check_export(network, spec, tmp_path, [tile])
