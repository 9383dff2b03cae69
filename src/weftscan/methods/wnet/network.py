"""Equation 1: two backbones and a detail branch, five nested decoders, seven outputs."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.common.layers import conv
from weftscan.methods.common.light import Normalise
from weftscan.methods.wnet.blocks import NestedModule, resize_like
from weftscan.methods.wnet.encoder import Encoder
from weftscan.methods.wnet.segmenter import Loss, Segmenter, class_logits
from weftscan.methods.wnet.settings import Block

WIDTHS = (8, 16, 32, 64, 128)  # of the decoders, at strides 1 to 16
DEPTHS = (5, 4, 3, 2, 1)  # each pools down to stride 32
BOTTOM_WIDTH = 256


class WNet(Segmenter):
    def __init__(
        self,
        backbone: Encoder,
        channels: int,
        classes: int,
        detail: Block | None,
        decoder: Block,
        normalise: Normalise,
        loss: Loss,
    ) -> None:
        super().__init__(backbone, normalise, loss)
        self.detail = NestedModule(channels, WIDTHS[0], DEPTHS[0], detail) if detail else None
        self.bottom = conv(backbone.widths[-1], BOTTOM_WIDTH)
        beside = (WIDTHS[0] if detail else 0, *backbone.widths[:-1])
        below = (*WIDTHS[1:], BOTTOM_WIDTH)
        self.decoders = nn.ModuleList(
            NestedModule(beside[level] + below[level], WIDTHS[level], DEPTHS[level], decoder)
            for level in range(5)
        )
        self.sides = nn.ModuleList(
            class_logits(width, classes) for width in (BOTTOM_WIDTH, *WIDTHS[::-1])
        )
        # The fusion starts as a mean that favours the finer outputs.
        self.fuse = nn.Conv2d(6 * classes, classes, 1, bias=False)
        shares = torch.arange(1.0, 7.0).square()
        start = torch.kron(shares[None] / shares.sum(), torch.eye(classes))
        self.fuse.weight = nn.Parameter(start[..., None, None])

    def logits(self, tiles: Tensor) -> list[Tensor]:
        """Six side outputs from the coarsest up, then the fused one; all at the tiles' size."""
        pixels = self.normalise(tiles)
        beside: list[list[Tensor]] = [[self.detail(pixels)] if self.detail else []]
        beside += self.backbone(pixels)
        decoded = [self.bottom(torch.cat(beside[-1], 1))]
        for level in reversed(range(5)):
            size = [int(side) >> level for side in pixels.shape[2:]]
            rest_of_w = F.interpolate(decoded[-1], size, mode="bilinear")
            decoded.append(self.decoders[level](torch.cat([*beside[level], rest_of_w], 1)))
        with torch.autocast(tiles.device.type, enabled=False):  # a few channels gain nothing
            sides = [
                resize_like(side(level.float()).contiguous(), pixels)
                for side, level in zip(self.sides, decoded, strict=True)
            ]
            return [*sides, self.fuse(torch.cat(sides, 1))]
