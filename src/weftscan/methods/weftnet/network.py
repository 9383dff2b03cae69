"""weftnet's network. docs/weftnet.md gives the reasons for its shape."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.common.interface import Batch, Network
from weftscan.methods.common.layers import conv
from weftscan.methods.common.light import even_light
from weftscan.methods.weftnet import loss
from weftscan.methods.weftnet.heads import PRIOR_LOGIT, ClothContext, FeatureHead, MaskHead, double
from weftscan.methods.weftnet.loss import MARGIN, STRIDE

MASK_LEAD = 5.0  # logits; unbounded, a sure mask would lift every stray box beside a defect


class Maps(NamedTuple):
    logits: Tensor  # (batch, cells, classes)
    boxes: Tensor  # (batch, cells, 4), grown by MARGIN
    centres: Tensor  # (cells, 2)
    mask_logits: Tensor | None  # (batch, 4 x 4 pixels, height / 4, width / 4)


class Weftnet(Network):
    """One backbone with two senses: the classes that it was taught, and features of the cloth."""

    tiles_at_once = 4

    def __init__(
        self,
        backbone: nn.Module,
        widths: list[int],
        width: int,
        classes: int,
        masks: bool,
        features: bool,
        teacher: nn.Module | None = None,
    ) -> None:
        """`backbone` gives levels of these `widths` at strides 4, 8, 16 and, for `classes`, 32.

        With `teacher`, its features are given out, and not the feature head's.
        """
        super().__init__()
        self.backbone = backbone
        self.has_classes = classes > 0
        if self.has_classes:
            self.side8, self.side16, self.side32 = (conv(inputs, width) for inputs in widths[1:])
            self.blend32 = conv(width, width, 3)
            self.context = ClothContext(width)
            self.blend16 = conv(width, width, 3)
            self.blend8 = conv(width, width, 3)
            self.head = nn.Conv2d(width, classes + 4, 1)
            nn.init.normal_(self.head.weight, std=0.01)
            self.head.bias = nn.Parameter(torch.tensor([PRIOR_LOGIT] * classes + [1.0] * 4))
        self.mask_head = MaskHead(widths[0], width) if masks else None
        self.feature_head = FeatureHead(widths[1], widths[2]) if features else None
        self.teacher = teacher

    def levels(self, tiles: Tensor) -> list[Tensor]:
        return list(self.backbone(even_light(tiles)))

    def maps(self, levels: list[Tensor]) -> Maps:
        at4, at8, at16, at32 = levels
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
        levels = self.levels(tiles)
        if self.feature_head is None:
            return self._detect(levels)
        features = self.teacher(tiles) if self.teacher else self.feature_head(levels)
        if self.has_classes:
            return *self._detect(levels), features
        nothing = 0 * features[:, 0, :1]  # one empty candidate, as every graph gives some
        return nothing[..., :4], nothing[..., 0], nothing[..., 0].long(), features

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        return self.label_losses(self.levels(batch.tiles), batch)

    def label_losses(self, levels: list[Tensor], batch: Batch) -> dict[str, Tensor]:
        maps = self.maps(levels)
        outlines = "masks" if self.mask_head else "boxes"
        terms = loss.detection_losses(maps.logits, maps.boxes, maps.centres, batch, outlines)
        if maps.mask_logits is not None:
            terms |= loss.mask_losses(_spread(maps.mask_logits), batch.masks > 0, batch.outlined)
        return terms

    def _detect(self, levels: list[Tensor]) -> tuple[Tensor, ...]:
        maps = self.maps(levels)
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


def _spread(blocks: Tensor) -> Tensor:
    """A pixel shuffle to (batch, height, width), in a form that suits channels-last memory."""
    batch, _, rows, columns = blocks.shape
    by_row = blocks.permute(0, 2, 3, 1).reshape(-1, columns, 4, 4).transpose(1, 2)
    return by_row.reshape(batch, 4 * rows, 4 * columns)


def _cell_centres(cells: Tensor) -> Tensor:
    rows, columns = (torch.arange(side, device=cells.device) for side in cells.shape[2:])
    y, x = torch.meshgrid(rows * STRIDE, columns * STRIDE, indexing="ij")
    return (torch.stack([x, y], dim=-1).reshape(-1, 2) + STRIDE // 2).float()
