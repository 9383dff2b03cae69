"""Pretrained networks from timm."""

import logging
from typing import Any

import timm
from safetensors import SafetensorError
from torch import nn

from weftscan.common.errors import UserError
from weftscan.methods.common.interface import Weights


def timm_model(name: str, channels: int, weights: Weights, **layout: Any) -> Any:
    """Build a timm model, with its pretrained weights if `weights` has them. All must fit."""
    if not timm.is_model(name):
        raise UserError(f"timm has no backbone called {name}. Mend the method's settings.")
    if name not in weights:
        return timm.create_model(name, in_chans=channels, **layout)
    source: dict[str, Any] = {"pretrained_cfg_overlay": {"file": str(weights[name])}}
    logging.getLogger("timm").setLevel(logging.ERROR)  # it warns of the unused classifier
    try:
        if layout.get("features_only"):  # those load leniently, and would keep random weights
            timm.create_model(name, pretrained=True, **source)
        return timm.create_model(name, pretrained=True, in_chans=channels, **source, **layout)
    except (RuntimeError, SafetensorError) as error:
        raise UserError(
            f"{weights[name]} doesn't hold the weights of {name}. Fetch it again."
        ) from error


def feature_backbone(
    name: str, strides: tuple[int, ...], channels: int, weights: Weights, **layout: Any
) -> tuple[Any, list[int]]:
    """A network that gives features at these strides, and their widths."""
    levels = timm_model(name, channels, {}, features_only=True).feature_info.reduction()
    if not set(strides) <= set(levels):
        raise UserError(f"{name} has no features at strides {strides}. Choose another backbone.")
    indices = [levels.index(stride) for stride in strides]
    backbone = timm_model(
        name, channels, weights, features_only=True, out_indices=indices, **layout
    )
    return backbone, backbone.feature_info.channels()


def freeze_wide_filters(backbone: nn.Module) -> None:
    """The gradients of depthwise 5 x 5 filters, few as they are, take a sixth of a CPU's step."""
    for layer in backbone.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1 and layer.kernel_size[0] > 3:
            layer.requires_grad_(False)
