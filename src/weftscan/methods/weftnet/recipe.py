"""How weftnet is sized and trained for a task."""

from functools import partial
from typing import Any

import torch
from timm.models.mobilenetv3 import MobileNetV3Features
from torch import nn

from weftscan.inference.bundle import Preprocessing, Task
from weftscan.methods.common.backbones import feature_backbone, freeze_wide_filters
from weftscan.methods.common.interface import Network, Recipe, Weights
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
        default_steps=lambda defects, _: round(150 * defects**0.5),
        crop=crop,
        batch_size=round(BATCH_PIXELS / crop**2),
        mining_share=0.06,
        preprocessing=Preprocessing(
            scale=priors.scale,
            tile=1024,
            multiple=32,
            overlap=64,
            reach=crop,
            gives_mask=task.has_masks,
        ),
        try_int8=settings.int8,
    )


def _build(settings: WeftnetSettings, task: Task, weights: Weights) -> Weftnet:
    backbone, widths = feature_backbone(settings.backbone, STRIDES, task.channels, weights)
    if isinstance(backbone, MobileNetV3Features):  # its last stage only widens for a classifier
        widening: Any = backbone.blocks[-1]
        widths[-1], backbone.blocks[-1] = widening[0].conv.in_channels, nn.Identity()
    freeze_wide_filters(backbone)
    return Weftnet(backbone, widths, settings.width, len(task.classes), task.has_masks)


def _optimizer(settings: WeftnetSettings, network: Network) -> torch.optim.Optimizer:
    groups = [
        {
            "params": [w for w in network.weights(pretrained) if (w.ndim > 1) == decays],
            "lr": settings.backbone_learning_rate if pretrained else settings.learning_rate,
            "weight_decay": settings.weight_decay if decays else 0.0,
        }
        for pretrained in (True, False)
        for decays in (True, False)
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
