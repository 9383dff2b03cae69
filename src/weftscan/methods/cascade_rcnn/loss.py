"""Which boxes each head of the cascade learns from, and its losses."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.models.detection._utils import BalancedPositiveNegativeSampler
from torchvision.ops import box_iou

from weftscan.methods.cascade_rcnn.stages import BoxHead

POSITIVE_SHARE = 0.25


class Regions(NamedTuple):
    boxes: Tensor
    classes: Tensor  # 0 is good cloth
    truth: Tensor  # the box of each one's defect


def sample_regions(
    proposals: Tensor, boxes: Tensor, labels: Tensor, iou: float, count: int
) -> Regions:
    """Sample regions to learn from. True boxes join them, so that every head has positives."""
    proposals = torch.cat([proposals, boxes])
    classes, truth = labels.new_zeros(len(proposals)), proposals
    if len(boxes):
        overlap, nearest = box_iou(proposals, boxes).max(1)
        classes, truth = (labels[nearest] + 1) * (overlap >= iou), boxes[nearest]
    [positive], [negative] = BalancedPositiveNegativeSampler(count, POSITIVE_SHARE)([classes])
    chosen = (positive | negative).nonzero()[:, 0]
    return Regions(proposals[chosen], classes[chosen], truth[chosen])


def head_loss(head: BoxHead, logits: Tensor, offsets: Tensor, regions: Regions) -> Tensor:
    positive = regions.classes.nonzero()[:, 0]
    wanted = head.coder.encode_single(regions.truth[positive], regions.boxes[positive])
    misfit = F.smooth_l1_loss(offsets[positive], wanted, reduction="sum")
    wrong = F.cross_entropy(logits, regions.classes, reduction="sum")
    return head.stage.loss_weight * (wrong + misfit) / max(len(logits), 1)
