"""Section 2.2: a ResNet's features, fused in a pyramid."""

from torch import nn
from torchvision.ops import FeaturePyramidNetwork
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool

PYRAMID = {"P2": 4, "P3": 8, "P4": 16, "P5": 32}  # each level's stride
ONE_LEVEL = {"P4": 16}  # the original Faster R-CNN's


def neck(widths: list[int], width: int) -> FeaturePyramidNetwork:
    """The FPN, with a fifth level for the largest anchors. Of one level it is two convolutions."""
    return FeaturePyramidNetwork(widths, width, LastLevelMaxPool() if widths[1:] else None)


def freeze_first_layers(backbone: nn.Module) -> None:
    """Keep the stem and the first stage as they were pretrained, as is usual for this detector."""
    for name, weight in backbone.named_parameters():
        weight.requires_grad_(not name.startswith(("conv1.", "bn1.", "layer1.")))
