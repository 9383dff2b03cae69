"""weftnet's network. docs/weftnet.md gives the reasons for its shape."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.common.interface import Batch, Network
from weftscan.methods.common.layers import conv
from weftscan.methods.common.light import even_light, local_mean
from weftscan.methods.weftnet import loss
from weftscan.methods.weftnet.loss import MARGIN, STRIDE

CONTEXT_CELLS = 15  # at stride 16. Fixed, so that results don't depend on the size of a tile.
MASK_WIDTH = 16
MASK_LEAD = 5.0  # logits; unbounded, a sure mask would lift every stray box beside a defect
PRIOR_LOGIT = -math.log(200)  # nearly every cell is good cloth


class Maps(NamedTuple):
    logits: Tensor  # (batch, cells, classes)
    boxes: Tensor  # (batch, cells, 4), grown by MARGIN
    centres: Tensor  # (cells, 2)
    mask_logits: Tensor | None  # (batch, 4 x 4 pixels, height / 4, width / 4)


def double(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0)


class ClothContext(nn.Module):
    """How a cell, its row and its column differ from the cloth around them.

    Cloth is its own template, and woven faults run along warp or weft.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = conv(3 * width, width)

    def forward(self, cells: Tensor) -> Tensor:
        row = local_mean(cells, 1, CONTEXT_CELLS)
        column = local_mean(cells, CONTEXT_CELLS, 1)
        surround = local_mean(row, CONTEXT_CELLS, 1)
        differences = torch.cat([cells - surround, row - surround, column - surround], dim=1)
        mixed: Tensor = cells + self.mix(differences)
        return mixed


class MaskHead(nn.Module):
    """Stride 8 says where a defect is, stride 4 draws its edge, and a shuffle gives each pixel."""

    def __init__(self, fine_width: int, width: int) -> None:
        super().__init__()
        self.coarse = conv(width, MASK_WIDTH)
        self.fine = conv(fine_width, MASK_WIDTH)
        self.blend = conv(MASK_WIDTH, MASK_WIDTH, 3)
        self.pixels = nn.Conv2d(MASK_WIDTH, 4 * 4, 1)
        self.pixels.bias = nn.Parameter(torch.full((4 * 4,), PRIOR_LOGIT))

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        blended = self.blend(self.fine(fine) + double(self.coarse(coarse)))
        logits: Tensor = self.pixels(blended)
        return logits.float()


class Weftnet(Network):
    tiles_at_once = 4

    def __init__(
        self, backbone: nn.Module, widths: list[int], width: int, classes: int, masks: bool
    ) -> None:
        """`backbone` gives features of these `widths` at strides 4, 8, 16 and 32."""
        super().__init__()
        self.backbone = backbone
        self.side8, self.side16, self.side32 = (conv(inputs, width) for inputs in widths[1:])
        self.blend32 = conv(width, width, 3)
        self.context = ClothContext(width)
        self.blend16 = conv(width, width, 3)
        self.blend8 = conv(width, width, 3)
        self.head = nn.Conv2d(width, classes + 4, 1)
        nn.init.normal_(self.head.weight, std=0.01)
        self.head.bias = nn.Parameter(torch.tensor([PRIOR_LOGIT] * classes + [1.0] * 4))
        self.mask_head = MaskHead(widths[0], width) if masks else None

    def maps(self, tiles: Tensor) -> Maps:
        at4, at8, at16, at32 = self.backbone(even_light(tiles))
        top = self.blend32(self.side32(at32))
        middle = self.blend16(self.context(self.side16(at16) + double(top)))
        cells = self.blend8(self.side8(at8) + double(middle))
        raw = self.head(cells).flatten(2).transpose(1, 2).float()  # (batch, cells, classes + 4)
        centres = _cell_centres(cells)
        reach = STRIDE * raw[..., -4:].clamp(max=6).exp()  # to the left, top, right and bottom
        boxes = torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], dim=-1)
        mask_logits = self.mask_head(at4, cells) if self.mask_head else None
        return Maps(raw[..., :-4], boxes, centres, mask_logits)

    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        maps = self.maps(tiles)
        best, labels = maps.logits.max(dim=-1)
        middle = (maps.boxes[..., :2] + maps.boxes[..., 2:]) / 2
        half = (maps.boxes[..., 2:] - middle - MARGIN).clamp(min=0.5)
        boxes = torch.cat([middle - half, middle + half], dim=-1)
        if maps.mask_logits is None:
            return boxes, best.sigmoid(), labels
        # The two heads are fooled by different cloth, so a score is the mean of their opinions.
        peaks = F.max_pool2d(maps.mask_logits, STRIDE // 4).amax(1, keepdim=True)
        peaks = torch.minimum(F.max_pool2d(peaks, 3, 1, 1).flatten(1), best + MASK_LEAD)
        return boxes, ((best + peaks) / 2).sigmoid(), labels, _spread(maps.mask_logits.sigmoid())

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        maps = self.maps(batch.tiles)
        outlines = "masks" if self.mask_head else "boxes"
        terms = loss.detection_losses(maps.logits, maps.boxes, maps.centres, batch, outlines)
        if maps.mask_logits is not None:
            terms |= loss.mask_losses(_spread(maps.mask_logits), batch.masks > 0)
        return terms


def _spread(blocks: Tensor) -> Tensor:
    """A pixel shuffle to (batch, height, width), in a form that suits channels-last memory."""
    batch, _, rows, columns = blocks.shape
    by_row = blocks.permute(0, 2, 3, 1).reshape(-1, columns, 4, 4).transpose(1, 2)
    return by_row.reshape(batch, 4 * rows, 4 * columns)


def _cell_centres(cells: Tensor) -> Tensor:
    rows, columns = (torch.arange(side, device=cells.device) for side in cells.shape[2:])
    y, x = torch.meshgrid(rows * STRIDE, columns * STRIDE, indexing="ij")
    return (torch.stack([x, y], dim=-1).reshape(-1, 2) + STRIDE // 2).float()
