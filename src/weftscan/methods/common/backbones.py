"""Pretrained feature extractors from timm."""

import logging
from pathlib import Path
from typing import Any

import timm
from safetensors import SafetensorError

from weftscan.common.errors import UserError


def feature_backbone(
    name: str, strides: tuple[int, ...], channels: int, weights: Path | None
) -> tuple[Any, list[int]]:
    """A network that gives features at these strides, and their widths."""
    if not timm.is_model(name):
        raise UserError(f"timm has no backbone called {name}. Mend the method's `backbone`.")
    probe: Any = timm.create_model(name, features_only=True)
    levels = probe.feature_info.reduction()
    if not set(strides) <= set(levels):
        raise UserError(f"{name} has no features at strides {strides}. Choose another `backbone`.")
    source: dict[str, Any] = {"pretrained_cfg_overlay": {"file": str(weights)}} if weights else {}
    logging.getLogger("timm").setLevel(logging.ERROR)  # it warns of the unused classifier
    try:
        if weights:  # only the whole model is loaded strictly; features would keep random weights
            timm.create_model(name, pretrained=True, **source)
        backbone: Any = timm.create_model(
            name,
            pretrained=weights is not None,
            features_only=True,
            out_indices=[levels.index(stride) for stride in strides],
            in_chans=channels,
            **source,
        )
    except (RuntimeError, SafetensorError) as error:
        raise UserError(f"{weights} doesn't hold the weights of {name}. Fetch it again.") from error
    return backbone, backbone.feature_info.channels()
