"""Focal loss for classes and Huber loss for boxes, with EfficientDet's constants."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.models.detection._utils import Matcher
from torchvision.ops import box_iou, sigmoid_focal_loss

from weftscan.methods.ca_efficientdet.anchors import CODER
from weftscan.methods.common.interface import Batch

ALPHA, GAMMA = 0.25, 1.5
HUBER_DELTA, BOX_WEIGHT = 0.1, 50
# Thin defects reach 0.5 with no anchor, so each defect also gets its best ones.
MATCHER = Matcher(0.5, 0.5, allow_low_quality_matches=True)


def detection_losses(
    logits: Tensor, offsets: Tensor, anchors: Tensor, batch: Batch
) -> dict[str, Tensor]:
    targets = torch.zeros_like(logits)
    box_loss = offsets.sum() * 0
    for index, (boxes, labels) in enumerate(batch.defects()):
        if not len(boxes):
            continue
        matches = MATCHER(box_iou(boxes, anchors))
        positive = torch.where(matches >= 0)[0]
        targets[index, positive, labels[matches[positive]]] = 1
        wanted = CODER.encode_single(boxes[matches[positive]], anchors[positive])
        box_loss = box_loss + F.huber_loss(offsets[index, positive], wanted, "sum", HUBER_DELTA)
    positives = targets.sum() + 1
    return {
        "class": sigmoid_focal_loss(logits, targets, ALPHA, GAMMA, "sum") / positives,
        "box": BOX_WEIGHT * box_loss / (4 * positives),
    }
