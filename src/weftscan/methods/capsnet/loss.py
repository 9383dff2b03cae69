"""Which windows show a defect, and the margin and reconstruction losses."""

import torch
from torch import Tensor
from torchvision.ops import box_iou

PRESENT, ABSENT, ABSENT_WEIGHT = 0.9, 0.1, 0.5
RECONSTRUCTION_WEIGHT = 0.0005
FIT_SHARE = 0.7  # of a defect's best IoU with any window: from here a window shows it
CLEAN_IOU = 0.1  # below this with every defect, a window is to be rejected
CLEAN, UNCLEAR = -1, -2


def label_windows(windows: Tensor, boxes: Tensor, labels: Tensor) -> Tensor:
    """Each window's class, or CLEAN, or UNCLEAR where it shows only part of a defect."""
    if not len(boxes):
        return labels.new_full((len(windows),), CLEAN)
    overlap = box_iou(windows, boxes)
    fit, nearest = (overlap / overlap.amax(0)).max(1)
    others = torch.where((overlap.amax(1) < CLEAN_IOU) & (fit < FIT_SHARE / 2), CLEAN, UNCLEAR)
    return torch.where(fit >= FIT_SHARE, labels[nearest], others)


def margin_loss(lengths: Tensor, present: Tensor) -> Tensor:
    """The margin loss. Good cloth has no capsule: a clean window is one in which all are short."""
    missed = (PRESENT - lengths).relu().square()
    imagined = (lengths - ABSENT).relu().square()
    return torch.where(present, missed, ABSENT_WEIGHT * imagined).sum(1).mean()


def reconstruction_loss(drawn: Tensor, windows: Tensor) -> Tensor:
    """The error of redrawn windows, which run from 0 to 1 where the inputs run from -2 to 2."""
    wanted = (windows.flatten(1).float() / 4 + 0.5).clamp(0, 1)
    return RECONSTRUCTION_WEIGHT * (drawn - wanted).square().sum() / max(len(drawn), 1)
