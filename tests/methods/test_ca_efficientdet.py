import math

import pytest
import timm
import torch
from helpers import count_parameters, untrained
from timm.layers.coord_attn import CoordAttn
from torchvision.models.detection._utils import Matcher
from torchvision.ops import box_iou

from weftscan.methods.ca_efficientdet.anchors import anchors_for
from weftscan.methods.ca_efficientdet.attention import CoordinateAttention, add_coordinate_attention
from weftscan.methods.ca_efficientdet.bifpn import fast_fusion
from weftscan.methods.ca_efficientdet.loss import detection_losses, match_anchors
from weftscan.methods.ca_efficientdet.settings import SIZES
from weftscan.methods.common.backbones import feature_backbone
from weftscan.methods.common.interface import Batch
from weftscan.methods.common.pretrained import find_weights


@pytest.mark.parametrize(("size", "published"), [("d0", 3.88e6), ("d3", 12.03e6)])
def test_without_the_changes_it_is_efficientdet(size, published):
    plain = (f"size={size}", "attention=false", "cross_edges=false")
    _, network = untrained("ca-efficientdet", *plain, classes=90)
    assert count_parameters(network) == pytest.approx(published, rel=0.002)


def test_timm_knows_every_sizes_weights():
    assert {size.backbone for size in SIZES.values()} <= set(timm.list_pretrained("*efficientnet*"))


def test_attention_is_timms():
    ours, theirs = CoordinateAttention(320), CoordAttn(320, rd_channels=10, bias=True)
    theirs.load_state_dict(dict(zip(theirs.state_dict(), ours.state_dict().values(), strict=True)))
    features = torch.randn(2, 320, 5, 7)
    torch.testing.assert_close(ours(features), theirs(features))


def test_attention_is_in_every_block_and_leaves_the_pretrained_features(params):
    settings = params.by_method["ca-efficientdet"]
    backbone, _ = feature_backbone(SIZES["d0"].backbone, (8,), 3, find_weights(settings, None))
    pixels = torch.randn(4, 3, 96, 96, generator=torch.Generator().manual_seed(0))
    [before] = backbone(pixels)
    add_coordinate_attention(backbone)
    [after] = backbone(pixels)
    assert sum(isinstance(layer, CoordinateAttention) for layer in backbone.modules()) == 16
    assert torch.cosine_similarity(before.flatten(), after.flatten(), 0) > 0.85


def test_fusion_by_hand():
    fused = fast_fusion(torch.tensor([1.0, -5.0, 3.0]), list(torch.tensor([8.0, 100.0, 4.0])))
    assert fused.item() == pytest.approx(20 / 4.0001, rel=1e-6)


def test_anchors_match_the_outputs_at_a_side_that_is_no_multiple_of_128():
    _, network = untrained("ca-efficientdet")
    logits, _, anchors = network.eval().predictions(torch.zeros(1, 416, 416, 3, dtype=torch.uint8))
    assert logits.shape[1] == len(anchors) == 9 * (52**2 + 26**2 + 13**2 + 7**2 + 4**2)
    assert anchors[9 + 1].tolist() == [12 - 16, 4 - 16, 12 + 16, 4 + 16]


def test_a_padded_batch_is_matched_as_torchvision_matches_each_crop():
    anchors = anchors_for(128, 128, 4, torch.device("cpu"))
    boxes = torch.zeros(3, 2, 4)
    boxes[0] = torch.tensor([[10.0, 12, 50, 47], [3, 70, 120, 73]])
    boxes[1, 0] = torch.tensor([60.0, 60, 66, 65])
    nearest, matched = match_anchors(anchors, boxes, torch.tensor([[0, 1], [1, -1], [-1, -1]]))
    for crop, count in enumerate((2, 1)):
        expected = Matcher(0.5, 0.5, True)(box_iou(boxes[crop, :count], anchors))
        assert torch.equal(torch.where(matched[crop], nearest[crop], -1), expected)
    assert not matched[2].any()


def test_losses_by_hand():
    anchors = torch.tensor([[0.0, 0, 10, 10], [50, 50, 60, 60]])
    batch = Batch(None, torch.tensor([[[2.0, 0, 12, 10]]]), torch.tensor([[0]]), None, None)
    terms = detection_losses(torch.zeros(1, 2, 1), torch.zeros(1, 2, 4), anchors, batch)
    assert terms["class"].item() == pytest.approx((0.25 + 0.75) * 0.5**1.5 * math.log(2) / 2)
    assert terms["box"].item() == pytest.approx(50 * 0.1 * (0.2 - 0.05) / 8)
