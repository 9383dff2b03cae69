import math

import pytest
import torch
import torch.nn.functional as F
from helpers import count_parameters, untrained
from torch.utils.flop_counter import FlopCounterMode

from weftscan.methods.wnet.blocks import TreeBranch
from weftscan.methods.wnet.loss import gaussian_bce, wnet_losses
from weftscan.methods.wnet.peaks import peaks


def test_size_and_outputs_are_the_papers():
    _, network = untrained("wnet", preset="paper")
    with FlopCounterMode(display=False) as counter:
        outputs = network.eval().logits(torch.zeros(1, 224, 224, 3, dtype=torch.uint8))
    assert count_parameters(network) == pytest.approx(27.7e6, rel=0.05)
    assert counter.get_total_flops() / 2 == pytest.approx(7.3e9, rel=0.15)
    assert [output.shape for output in outputs] == [(1, 1, 224, 224)] * 7


def test_the_tree_forks_at_every_level():
    _, network = untrained("wnet", "swin=null", preset="paper")
    assert sum(isinstance(part, TreeBranch) for part in network.detail.modules()) == 2**6 - 2


def test_the_unet_has_the_size_of_segmentation_models_pytorchs():
    _, network = untrained("wnet", "decoder=unet", "swin=null", "detail=null")
    assert count_parameters(network) == 14_328_209


@pytest.mark.parametrize(
    ("chance", "truth", "expected"),
    [
        (0.5, 1, 2 * math.log(2) + 0.025),
        (0.9, 1, (1 + math.exp(-2)) * -math.log(0.9) + 0.009),
        (0.9, 0, (1 + math.exp(-2)) * -math.log(0.1) + 0.009),
    ],
)
def test_gaussian_bce_by_hand(chance, truth, expected):
    loss = gaussian_bce(torch.tensor([chance]).logit(), torch.tensor([float(truth)]), 0.2, 0.1)
    assert loss.item() == pytest.approx(expected, rel=1e-5)


def test_all_seven_outputs_are_supervised():
    terms = wnet_losses(
        [torch.zeros(1, 1, 4, 4)] * 7,
        torch.ones(1, 1, 4, 4),
        measure=F.binary_cross_entropy_with_logits,
        dice=0,
    )
    assert sum(terms.values()).item() == pytest.approx(7 * math.log(2))


def test_a_peak_lies_in_its_region_and_has_its_class():
    logits = torch.full((1, 2, 64, 96), -9.0)
    logits[0, 1, 18:23, 66:70] = 5
    boxes, scores, labels = (part[0] for part in peaks(logits))
    x, y = boxes[scores.argmax()].reshape(2, 2).mean(0)
    assert (66 < x < 70, 18 < y < 23, labels[scores.argmax()]) == (True, True, 1)
    assert (scores > 0.5).sum() == 1
