import math

import pytest
import torch
from helpers import untrained

from weftscan.methods.cascade_rcnn.loss import Regions, head_loss, sample_regions
from weftscan.methods.cascade_rcnn.stages import STAGES, BoxHead

TRUTH = torch.tensor([[0.0, 0, 100, 100]])


@pytest.mark.parametrize(("stage", "positives"), list(zip(STAGES, (4, 3, 2), strict=True)))
def test_each_stage_asks_for_more_overlap(stage, positives):
    proposals = torch.tensor([[0.0, 0, 100, height] for height in (45, 55, 65, 75)])
    regions = sample_regions(proposals, TRUTH, torch.tensor([2]), stage.iou, 32)
    assert regions.classes.tolist() == [0] * (5 - positives) + [3] * positives


def test_a_heads_loss_by_hand():
    regions = Regions(TRUTH + torch.tensor([10, 0, 10, 0]), torch.tensor([1]), TRUTH)
    loss = head_loss(BoxHead(STAGES[1], 1, 1, 1), torch.zeros(1, 2), torch.zeros(1, 4), regions)
    assert loss.item() == pytest.approx(0.5 * (math.log(2) + 20 * 0.1 - 0.5))


def test_boxes_pass_through_all_heads_and_scores_are_their_mean():
    _, network = untrained("cascade-rcnn")
    tiles = torch.randint(255, (1, 256, 256, 3), dtype=torch.uint8)
    with torch.no_grad():
        for head, chance in zip(network.eval().heads, (0.2, 0.5, 0.8), strict=True):
            head.classify.weight.zero_()
            head.classify.bias.copy_(torch.tensor([1 - chance, chance]).log())
            head.regress.weight.zero_()
        before, scores, _ = network(tiles)
        for head in network.heads:
            head.regress.bias[2] = head.stage.box_weights[2] * math.log(0.9)
        after = network(tiles)[0]
    torch.testing.assert_close(scores, torch.full_like(scores, 0.5))
    widths = [(boxes[..., 2] - boxes[..., 0]).max().item() for boxes in (before, after)]
    assert widths[1] == pytest.approx(0.9**3 * widths[0], rel=1e-4)


@pytest.mark.parametrize(
    ("anchors", "ratios"),
    [
        ("clustered", (0.1, 1, 10)),
        ("clustered_ratios", (0.1, 1, 10)),
        ("published", (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20)),
        ("default", (0.5, 1, 2)),
    ],
)
def test_anchors_come_from_the_priors_or_not(anchors, ratios):
    _, network = untrained("cascade-rcnn", f"anchors={anchors}")
    largest = network.rpn.anchor_generator.cell_anchors[-1]
    assert (largest[:, 3] / largest[:, 2]).tolist() == pytest.approx(ratios, rel=0.02)


@pytest.mark.parametrize("frozen", [True, False])
def test_frozen_norms_keep_their_statistics(frozen):
    _, network = untrained("cascade-rcnn", f"freeze_norms={frozen}")
    network.train().features(torch.randint(255, (2, 64, 64, 3), dtype=torch.uint8))
    assert network.backbone.bn1.running_mean.any() != frozen
