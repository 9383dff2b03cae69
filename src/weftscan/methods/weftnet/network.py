"""weftnet's network. docs/weftnet.md gives the reasons for its shape."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.common.interface import Batch, Network
from weftscan.methods.common.layers import conv
from weftscan.methods.common.light import even_light
from weftscan.methods.weftnet import loss
from weftscan.methods.weftnet.heads import PRIOR_LOGIT, ClothContext, MaskHead, ScanHead, double
from weftscan.methods.weftnet.loss import MARGIN, STRIDE
from weftscan.methods.weftnet.trunk import Levels, run_backbone

ALL = slice(None)
MASK_LEAD = 5.0  # logits; unbounded, a sure mask would lift every stray box beside a defect


class Maps(NamedTuple):
    logits: Tensor  # (batch, cells, classes)
    boxes: Tensor  # (batch, cells, 4), grown by MARGIN
    centres: Tensor  # (cells, 2)
    mask_logits: Tensor | None  # (batch, 4 x 4 pixels, height / 4, width / 4)

    def of_tiles(self, tiles: slice) -> Maps:
        masks = None if self.mask_logits is None else self.mask_logits[tiles]
        return Maps(self.logits[tiles], self.boxes[tiles], self.centres, masks)


class Shape(NamedTuple):
    """What a weftnet is made of, besides its backbone."""

    width: int  # channels in the neck
    classes: int
    masks: bool
    features: bool
    looks_twice: bool


class Weftnet(Network):
    """One backbone, whose first layers scan all cloth, and whose whole looks at doubted places."""

    def __init__(
        self, backbone: nn.Module, widths: list[int], shape: Shape, teacher: nn.Module | None = None
    ) -> None:
        """`backbone` gives levels of these `widths` at strides 4, 8, 16 and, for classes, 32.

        With `teacher`, its features are given out, and not the scan head's.
        """
        super().__init__()
        self.backbone, self.shape, self.teacher = backbone, shape, teacher
        width, classes = shape.width, shape.classes
        if classes:
            self.side8, self.side16, self.side32 = (conv(inputs, width) for inputs in widths[1:])
            self.blend32 = conv(width, width, 3)
            self.context = ClothContext(width)
            self.blend16 = conv(width, width, 3)
            self.blend8 = conv(width, width, 3)
            self.head = nn.Conv2d(width, classes + 4, 1)
            nn.init.normal_(self.head.weight, std=0.01)
            self.head.bias = nn.Parameter(torch.tensor([PRIOR_LOGIT] * classes + [1.0] * 4))
        self.mask_head = MaskHead(widths[0], width) if shape.masks else None
        if shape.features or shape.looks_twice:
            self.scan_head = ScanHead(widths[1], widths[2], shape.features, shape.looks_twice)

    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        shape = self.shape
        detects = shape.classes > 0 and not shape.looks_twice
        levels = self.levels(tiles, ALL if detects else None)
        if detects and not shape.features:
            return self._detect(levels)
        cells = self.scan_head(levels.at8, levels.scanned)
        maps = [self.scan_head.doubt_logits(cells).sigmoid()] if shape.looks_twice else []
        if shape.features:
            maps.append(self.teacher(tiles) if self.teacher else self.scan_head.features(cells))
        if detects:
            return *self._detect(levels), *maps
        nothing = 0 * maps[0].flatten(1)[:, :1]  # one empty candidate, as every graph gives some
        return torch.stack([nothing] * 4, dim=-1), nothing, nothing.long(), *maps

    def look(self, windows: Tensor) -> tuple[Tensor, ...]:
        return self._detect(self.levels(windows, ALL))

    def inherit(self, weights: dict[str, Tensor], classes: list[int | None]) -> None:
        own = self.state_dict()
        for name in ("head.weight", "head.bias"):  # a row for each class, and four for the box
            old = weights[name]
            rows = [own[name][new] if was is None else old[was] for new, was in enumerate(classes)]
            weights[name] = torch.cat([torch.stack(rows), old[-4:]])
        # Each run chooses the teacher's directions anew, and the old answers would mislead it.
        fresh = {name: own[name] for name in own if name.startswith("scan_head.describe")}
        self.load_state_dict(weights | fresh)

    def levels(self, tiles: Tensor, going_on: slice | None) -> Levels:
        return run_backbone(self.backbone, even_light(tiles), going_on, self.shape.looks_twice)

    def maps(self, levels: Levels) -> Maps:
        at16, at32 = levels.deep
        top = self.blend32(self.side32(at32))
        middle = self.blend16(self.context(self.side16(at16) + double(top)))
        cells = self.blend8(self.side8(levels.at8) + double(middle))
        raw = self.head(cells)
        centres = _cell_centres(raw)  # OpenVINO miscompiles int8 if the graph reads `cells`' size
        raw = raw.flatten(2).transpose(1, 2).float()  # (batch, cells, classes + 4)
        reach = STRIDE * raw[..., -4:].clamp(max=6).exp()  # to the left, top, right and bottom
        boxes = torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], dim=-1)
        mask_logits = self.mask_head(levels.at4, cells) if self.mask_head else None
        return Maps(raw[..., :-4], boxes, centres, mask_logits)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        levels = self.levels(batch.tiles, ALL)
        cells = self.scan_head(levels.at8, levels.scanned) if self.shape.looks_twice else None
        return self.label_losses(self.maps(levels), cells, batch)

    def label_losses(self, maps: Maps, cells: Tensor | None, batch: Batch) -> dict[str, Tensor]:
        """The losses on labelled crops, from their maps and their cells in the scan head."""
        outlines = "masks" if self.mask_head else "boxes"
        terms = loss.detection_losses(maps.logits, maps.boxes, maps.centres, batch, outlines)
        if maps.mask_logits is not None:
            terms |= loss.mask_losses(spread(maps.mask_logits), batch.masks > 0, batch.outlined)
        if cells is not None and self.shape.looks_twice:
            terms["doubt"] = loss.doubt_loss(self.scan_head.doubt_logits(cells), batch.masks > 0)
        return terms

    def _detect(self, levels: Levels) -> tuple[Tensor, ...]:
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
        return boxes, ((best + peaks) / 2).sigmoid(), labels, spread(maps.mask_logits.sigmoid())


def spread(blocks: Tensor) -> Tensor:
    """A pixel shuffle to (batch, height, width), in a form that suits channels-last memory."""
    batch, _, rows, columns = blocks.shape
    by_row = blocks.permute(0, 2, 3, 1).reshape(-1, columns, 4, 4).transpose(1, 2)
    return by_row.reshape(batch, 4 * rows, 4 * columns)


def _cell_centres(cells: Tensor) -> Tensor:
    rows, columns = (torch.arange(side, device=cells.device) for side in cells.shape[2:])
    y, x = torch.meshgrid(rows * STRIDE, columns * STRIDE, indexing="ij")
    return (torch.stack([x, y], dim=-1).reshape(-1, 2) + STRIDE // 2).float()
