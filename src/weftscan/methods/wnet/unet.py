"""The baseline: a U-Net (Ronneberger, Fischer and Brox, 2015) on WNet's encoder."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.common.layers import conv
from weftscan.methods.common.light import Normalise
from weftscan.methods.wnet.encoder import Encoder
from weftscan.methods.wnet.segmenter import Loss, Segmenter, class_logits

WIDTHS = (16, 32, 64, 128, 256)  # of the decoders, at strides 1 to 16


class UNet(Segmenter):
    def __init__(self, backbone: Encoder, classes: int, normalise: Normalise, loss: Loss) -> None:
        super().__init__(backbone, normalise, loss)
        *skipped, bottom = (0, *backbone.widths)
        self.decoders = nn.ModuleList(
            nn.Sequential(conv(beside + below, width, 3), conv(width, width, 3))
            for beside, below, width in zip(skipped, (*WIDTHS[1:], bottom), WIDTHS, strict=True)
        )
        self.head = class_logits(WIDTHS[0], classes)

    def logits(self, tiles: Tensor) -> list[Tensor]:
        levels: list[list[Tensor]] = [[], *self.backbone(self.normalise(tiles))]
        *skipped, bottom = levels
        decoded = torch.cat(bottom, 1)
        for level in reversed(range(len(WIDTHS))):
            above = F.interpolate(decoded, [int(side) >> level for side in tiles.shape[1:3]])
            decoded = self.decoders[level](torch.cat([*skipped[level], above], 1))
        with torch.autocast(tiles.device.type, enabled=False):
            return [self.head(decoded.float())]
