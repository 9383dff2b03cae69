"""How weftnet is sized and trained for a task."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from timm.models.mobilenetv3 import MobileNetV3Features
from torch import nn

from weftscan.inference.bundle import Preprocessing, Task
from weftscan.methods.common.backbones import feature_backbone
from weftscan.methods.common.interface import Network, Recipe
from weftscan.methods.weftnet.network import Weftnet
from weftscan.methods.weftnet.settings import WeftnetSettings

STRIDES = (4, 8, 16, 32)
BATCH_PIXELS = 400_000


def recipe(settings: WeftnetSettings, task: Task) -> Recipe:
    priors = task.priors
    # Three times the usual defect shows most defects whole, with cloth to compare them with.
    crop = min(max(32 * round(3 * priors.median_length * priors.scale / 32), 128), 256)
    return Recipe(
        build=partial(_build, settings, task),
        optimizer=partial(_optimizer, settings),
        default_steps=lambda defects: round(150 * defects**0.5),
        crop=crop,
        batch_size=round(BATCH_PIXELS / crop**2),
        preprocessing=Preprocessing(
            scale=priors.scale,
            tile=1024,
            multiple=32,
            overlap=64,
            reach=crop,
            gives_mask=task.has_masks,
        ),
    )


def _build(settings: WeftnetSettings, task: Task, weights: Path | None) -> Weftnet:
    backbone, widths = feature_backbone(settings.backbone, STRIDES, task.channels, weights)
    if isinstance(backbone, MobileNetV3Features):  # its last stage only widens for a classifier
        widening: Any = backbone.blocks[-1]
        widths[-1], backbone.blocks[-1] = widening[0].conv.in_channels, nn.Identity()
    for layer in backbone.modules():
        # These few weights' gradients would take a sixth of a step on a CPU.
        if isinstance(layer, nn.Conv2d) and layer.groups > 1 and layer.kernel_size[0] > 3:
            layer.requires_grad_(False)
    return Weftnet(backbone, widths, settings.width, len(task.classes), task.has_masks)


def _optimizer(settings: WeftnetSettings, network: Network) -> torch.optim.Optimizer:
    groups = [
        {
            "params": [
                weight
                for name, weight in network.named_parameters()
                if name.startswith("backbone.") == pretrained and (weight.ndim > 1) == decays
            ],
            "lr": settings.backbone_learning_rate if pretrained else settings.learning_rate,
            "weight_decay": settings.weight_decay if decays else 0.0,
        }
        for pretrained in (True, False)
        for decays in (True, False)
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
