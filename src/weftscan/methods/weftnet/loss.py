"""Which cells answer for which defect, and what they are taught."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.ops import box_iou, generalized_box_iou_loss

from weftscan.methods.common.interface import Batch
from weftscan.methods.common.light import CELL
from weftscan.methods.common.specks import peak_loss, speck_losses

STRIDE = 8
# Boxes are learnt grown by this, so that even a hairline holds a cell's centre and has an IoU
# that doesn't collapse when it is a pixel off.
MARGIN = 5.0
CELLS_PER_DEFECT = 13
# How much a score says of its box's fit. Where masks give the outline, it need only say that there
# is a defect, which parts defective images from good ones better.
QUALITY_POWER = {"boxes": 1.0, "masks": 0.25}
BOX_WEIGHT = {"boxes": 8, "masks": 4}


@torch.no_grad()
def assign(
    chances: Tensor, boxes: Tensor, centres: Tensor, truth: Tensor, labels: Tensor, power: float
) -> tuple[Tensor, Tensor]:
    """Task-aligned assignment (Feng et al., TOOD): the cells in a box that already do best.

    Gives each cell's defect (batch, cells) and its target score, which is 0 for good cloth.
    """
    corners = truth[:, :, None]  # (batch, defects, 1, 4)
    inside = ((centres > corners[..., :2]) & (centres < corners[..., 2:])).all(-1)
    inside &= labels[..., None] >= 0
    overlap = box_iou(truth, boxes) * inside  # (batch, defects, cells)
    own_class = labels.clamp(min=0)[..., None].expand_as(overlap)
    fitness = chances.transpose(1, 2).gather(1, own_class).sqrt() * overlap**4

    best = fitness.topk(min(CELLS_PER_DEFECT, fitness.shape[-1])).indices
    chosen = torch.zeros_like(inside).scatter(-1, best, True) & inside
    # Each defect's fittest cell is taught a score that grows with the best overlap.
    targets = chosen * fitness / fitness.amax(-1, keepdim=True).clamp(min=1e-30)
    targets *= (overlap * chosen).amax(-1, keepdim=True) ** power
    owner = (overlap * chosen).argmax(1)
    return owner, targets.gather(1, owner[:, None])[:, 0]


def detection_losses(
    logits: Tensor, boxes: Tensor, centres: Tensor, batch: Batch, outlines: str
) -> dict[str, Tensor]:
    truth = batch.boxes + MARGIN * batch.boxes.new_tensor([-1, -1, 1, 1])
    chances = logits.sigmoid()
    owner, quality = assign(chances, boxes, centres, truth, batch.labels, QUALITY_POWER[outlines])
    total = quality.sum().clamp(min=1)

    own_class = batch.labels.clamp(min=0).gather(1, owner)
    targets = F.one_hot(own_class, logits.shape[-1]) * quality[..., None]
    entropy = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    taught = quality > 0
    own_box = truth.gather(1, owner[..., None].expand(-1, -1, 4))
    misfit = generalized_box_iou_loss(boxes[taught], own_box[taught])
    box = BOX_WEIGHT[outlines] * (misfit * quality[taught]).sum()
    return {"class": entropy.sum() / total, "box": box / total}


def mask_losses(logits: Tensor, truth: Tensor, outlined: Tensor) -> dict[str, Tensor]:
    """A box without an outline says that its defect is somewhere inside, and nowhere outside."""
    known = outlined[:, None, None] | ~truth
    entropy = F.binary_cross_entropy_with_logits(logits, truth.float(), known.float())
    return {"mask": 10 * entropy, **speck_losses(logits, truth, outlined)}


def doubt_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """The scan should doubt every cell that a defect touches, and above all at least one."""
    touched = F.max_pool2d(truth.float(), CELL)
    entropy = F.binary_cross_entropy_with_logits(logits, touched)
    return 3 * entropy + peak_loss(logits, touched > 0) / 2
