"""From the best windows to one box for each defect."""

import torch
from torch import Tensor
from torchvision.ops import box_iou, nms

CANDIDATES = 200
SHARPNESS = 8  # a window's vote is its score to this power
NMS_IOU = 0.1


def vote(boxes: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Each window takes the class and extent of those that touch it.

    Small windows fire all along a large defect, and by IoU none of them would suppress another.
    """
    weights = (box_iou(boxes, boxes) > 0) * (lengths.amax(1) + 0.01) ** SHARPNESS
    weights = weights / weights.sum(1, keepdim=True)
    centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    middle = weights @ centres
    # The box with the mean and variance of the windows, each seen as an even spread over its area.
    variance = (weights[..., None] * ((centres - middle[:, None]) ** 2 + sizes**2 / 12)).sum(1)
    half = (3 * variance).sqrt()
    return torch.cat([middle - half, middle + half], 1), weights @ lengths


def suppress(boxes: Tensor, lengths: Tensor, voting: bool) -> tuple[Tensor, Tensor, Tensor]:
    """Boxes, scores and labels, from all windows' boxes and their capsules' lengths."""
    scores, best = lengths.amax(1).topk(min(CANDIDATES, len(boxes)))
    boxes, lengths = boxes[best], lengths[best]
    if voting:
        boxes, lengths = vote(boxes, lengths)
        scores = (scores + lengths.amax(1)) / 2
    kept = nms(boxes, scores, NMS_IOU)
    return boxes[kept], scores[kept], lengths.argmax(1)[kept]
