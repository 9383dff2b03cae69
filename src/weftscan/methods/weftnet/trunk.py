"""Running the backbone in two parts: the cheap one that scans all cloth, and the rest."""

from typing import Any, NamedTuple

from timm.models.mobilenetv3 import MobileNetV3Features
from torch import Tensor, nn

from weftscan.methods.common.backbones import feature_backbone, freeze_wide_filters
from weftscan.methods.common.interface import Weights

STRIDES = (4, 8, 16, 32)


class Levels(NamedTuple):
    """The backbone's features, by stride."""

    at4: Tensor
    at8: Tensor
    scanned: Tensor  # at stride 16, as far as the scan goes
    deep: list[Tensor]  # at strides 16 and 32, of the tiles that went on


def build_backbone(
    name: str, channels: int, weights: Weights, has_classes: bool
) -> tuple[nn.Module, list[int]]:
    """A backbone and its levels' widths. Without classes, it stops at stride 16."""
    strides = STRIDES if has_classes else STRIDES[:-1]
    backbone, widths = feature_backbone(name, strides, channels, weights)
    if isinstance(backbone, MobileNetV3Features):
        blocks: Any = backbone.blocks
        if has_classes:  # its last stage only widens for a classifier
            widths[-1], blocks[-1] = blocks[-1][0].conv.in_channels, nn.Identity()
            # The stem's gradients would take a sixth of a step, for 32 plain edge filters.
            nn.Sequential(backbone.conv_stem, backbone.bn1).requires_grad_(False)
        else:
            backbone.blocks = blocks[: backbone.feature_info.get("stage")[-1]]
    freeze_wide_filters(backbone)
    return backbone, widths


def run_backbone(backbone: Any, pixels: Tensor, going_on: slice | None, cuts_short: bool) -> Levels:
    """The levels of a batch, of which the tiles `going_on` also pass the deep part.

    With `cuts_short`, the scan takes only the first half of a MobileNet's blocks at stride 16.
    """
    if not (cuts_short and isinstance(backbone, MobileNetV3Features)):
        at4, at8, *deep = backbone(pixels)
        return Levels(at4, at8, deep[0], [level[going_on] for level in deep] if going_on else [])
    stages: Any = backbone.blocks
    end4, end8, end16, _ = backbone.feature_info.get("stage")
    blocks = nn.Sequential(*(block for stage in stages[end8:end16] for block in stage))
    half = len(blocks) // 2
    at4 = stages[:end4](backbone.act1(backbone.bn1(backbone.conv_stem(pixels))))
    at8 = stages[end4:end8](at4)
    scanned = blocks[:half](at8)
    if going_on is None:
        return Levels(at4, at8, scanned, [])
    at16 = blocks[half:](scanned[going_on])
    return Levels(at4, at8, scanned, [at16, stages[end16:](at16)])
