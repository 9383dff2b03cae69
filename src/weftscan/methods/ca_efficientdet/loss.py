"""Focal loss for classes and Huber loss for boxes, with EfficientDet's constants."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.ops import box_iou, sigmoid_focal_loss

from weftscan.methods.ca_efficientdet.anchors import CODER
from weftscan.methods.common.interface import Batch

ALPHA, GAMMA = 0.25, 1.5
HUBER_DELTA, BOX_WEIGHT = 0.1, 50
MATCH_IOU = 0.5


def match_anchors(anchors: Tensor, boxes: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Each anchor's defect in each crop, and whether it has one: both (batch, anchors).

    Thin defects reach MATCH_IOU with no anchor, so each defect also gets its best ones.
    """
    real = (labels >= 0)[..., None]
    overlap = box_iou(boxes.flatten(0, 1), anchors).unflatten(0, labels.shape) * real
    most, nearest = overlap.max(1)
    is_best = (overlap == overlap.amax(2, keepdim=True)) & real
    return nearest, (most >= MATCH_IOU) | is_best.any(1)


def detection_losses(
    logits: Tensor, offsets: Tensor, anchors: Tensor, batch: Batch
) -> dict[str, Tensor]:
    """The whole batch's losses at once, with masks where picking would make a GPU wait."""
    nearest, matched = match_anchors(anchors, batch.boxes, batch.labels)
    positive = matched[..., None]
    classes = torch.arange(logits.shape[-1], device=logits.device)
    targets = ((batch.labels.gather(1, nearest)[..., None] == classes) & positive).float()
    truth = torch.where(positive, batch.boxes.take_along_dim(nearest[..., None], 1), anchors)
    wanted = CODER.encode_single(truth.flatten(0, 1), anchors.repeat(len(truth), 1))
    misfit = F.huber_loss(offsets, wanted.view_as(offsets), "none", HUBER_DELTA) * positive
    positives = targets.sum() + 1
    return {
        "class": sigmoid_focal_loss(logits, targets, ALPHA, GAMMA, "sum") / positives,
        "box": BOX_WEIGHT * misfit.sum() / (4 * positives),
    }
