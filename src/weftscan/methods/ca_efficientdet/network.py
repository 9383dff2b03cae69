"""EfficientDet: a backbone, the BiFPN, and class and box heads shared by all levels."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.ca_efficientdet.anchors import ANCHORS_PER_CELL, CODER, anchors_for
from weftscan.methods.ca_efficientdet.bifpn import LEVELS, BiFpn, separable
from weftscan.methods.ca_efficientdet.loss import detection_losses
from weftscan.methods.common.interface import Batch, Network
from weftscan.methods.common.light import Normalise

PRIOR_LOGIT = -math.log(99)
CANDIDATES = 300


class Head(nn.Module):
    """A head whose levels share convolutions, and have batch norms of their own."""

    def __init__(self, width: int, layers: int, outputs: int, bias: float) -> None:
        super().__init__()
        self.outputs = outputs
        self.layers = nn.ModuleList(separable(width, width) for _ in range(layers))
        self.norms = nn.ModuleList(nn.BatchNorm2d(width) for _ in range(LEVELS * layers))
        self.predict = separable(width, ANCHORS_PER_CELL * outputs)
        self.predict[1].bias = nn.Parameter(torch.full((ANCHORS_PER_CELL * outputs,), bias))

    def forward(self, levels: list[Tensor]) -> Tensor:
        """(batch, anchors, outputs)."""
        norms, results = iter(self.norms), []
        for features in levels:
            for layer in self.layers:
                features = F.silu(next(norms)(layer(features)))
            by_cell = self.predict(features).permute(0, 2, 3, 1)
            results.append(by_cell.reshape(len(features), -1, self.outputs))
        return torch.cat(results, 1).float()


class EfficientDet(Network):
    settle_norms_at = 0.6

    def __init__(
        self,
        backbone: nn.Module,
        bifpn: BiFpn,
        width: int,
        head_layers: int,
        classes: int,
        anchor_scale: float,
        normalise: Normalise,
    ) -> None:
        super().__init__()
        self.backbone = backbone
        self.bifpn = bifpn
        self.class_head = Head(width, head_layers, classes, PRIOR_LOGIT)
        self.box_head = Head(width, head_layers, 4, 0.0)
        self.anchor_scale = anchor_scale
        self.normalise = normalise

    def weights(self, pretrained: bool) -> list[nn.Parameter]:
        """The pretrained weights or the new ones. Attention lies in the backbone, but is new."""
        return [
            weight
            for name, weight in self.named_parameters()
            if pretrained == (name.startswith("backbone.") and not _is_attention(name))
        ]

    def predictions(self, tiles: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Class logits and box offsets for each anchor, and the anchors."""
        levels = self.bifpn(self.backbone(self.normalise(tiles)))
        height, width = map(int, tiles.shape[1:3])
        anchors = anchors_for(height, width, self.anchor_scale, tiles.device)
        return self.class_head(levels), self.box_head(levels), anchors

    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        logits, offsets, anchors = self.predictions(tiles)
        best, labels = logits[0].max(-1)
        best, chosen = best.topk(CANDIDATES)
        boxes = CODER.decode_single(offsets[0, chosen], anchors[chosen])
        return boxes[None], best.sigmoid()[None], labels[None, chosen]

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        return detection_losses(*self.predictions(batch.tiles), batch)


def _is_attention(name: str) -> bool:
    return ".se." in name and ".se.conv_" not in name
