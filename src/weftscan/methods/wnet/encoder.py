"""WNet's two backbones, side by side."""

from typing import Any

from torch import Tensor, nn


class SwinBlocks(nn.Module):
    """STBlock 1 to 4: the patch embedding, then three stages, each with the merge after it."""

    def __init__(self, swin: Any) -> None:
        super().__init__()
        self.embed = swin.patch_embed
        self.stages = nn.ModuleList(
            nn.Sequential(swin.layers[index].blocks, swin.layers[index + 1].downsample)
            for index in range(3)
        )
        self.widths = [swin.embed_dim * 2**level for level in range(4)]

    def forward(self, pixels: Tensor) -> list[Tensor]:
        tokens = [self.embed(pixels)]  # (batch, height, width, channels)
        for stage in self.stages:
            tokens.append(stage(tokens[-1]))
        return [level.permute(0, 3, 1, 2) for level in tokens]


class Encoder(nn.Module):
    """What the backbones give at strides 2, 4, 8, 16 and 32. Either may be left out."""

    def __init__(self, resnet: Any | None, swin: SwinBlocks | None) -> None:
        super().__init__()
        self.resnet = resnet  # RBlock 0 to 4
        self.swin = swin
        own = resnet.feature_info.channels() if resnet else [0] * 5
        self.widths = [
            a + b for a, b in zip(own, [0, *(swin.widths if swin else [0] * 4)], strict=True)
        ]

    def forward(self, pixels: Tensor) -> list[list[Tensor]]:
        levels = (
            [[level] for level in self.resnet(pixels)] if self.resnet else [[] for _ in range(5)]
        )
        if self.swin:
            for level, tokens in zip(levels[1:], self.swin(pixels), strict=True):
                level.append(tokens)
        return levels
