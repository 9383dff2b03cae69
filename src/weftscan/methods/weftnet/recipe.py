"""How weftnet is sized and trained for a task."""

from functools import partial
from typing import Any

import torch
from timm.models.mobilenetv3 import MobileNetV3Features
from torch import nn

from weftscan.inference.bundle import Preprocessing, Task
from weftscan.methods.common.backbones import feature_backbone, freeze_wide_filters
from weftscan.methods.common.interface import Network, Recipe, Weights
from weftscan.methods.weftnet.muon import MuonWithAdamW, is_matrix
from weftscan.methods.weftnet.network import Weftnet
from weftscan.methods.weftnet.settings import WeftnetSettings

STRIDES = (4, 8, 16, 32)
BATCH_PIXELS = 480_000  # smaller batches learn less in the same time
MUON_RATES = {True: 10, False: 5}  # over AdamW's, for pretrained and for new layers


def recipe(settings: WeftnetSettings, task: Task) -> Recipe:
    priors = task.priors
    # Boxes need fewer pixels than outlines do.
    scale = priors.scale if task.has_masks else priors.coarse_scale or priors.scale
    # It shows most defects whole, with cloth to compare them with.
    crop = min(max(32 * round(3.5 * priors.median_length * scale / 32), 128), 256)
    return Recipe(
        build=partial(_build, settings, task),
        optimizer=partial(_optimizer, settings),
        default_steps=lambda defects, _: round(100 * defects**0.5),
        crop=crop,
        batch_size=round(BATCH_PIXELS / crop**2),
        mining_share=0.06,
        preprocessing=Preprocessing(
            scale=scale,
            tile=1536,  # overlap is then under a tenth of the work, on a roll too
            multiple=32,
            overlap=64,
            reach=crop,
            gives_mask=task.has_masks,
        ),
        try_int8=settings.int8,
        warps=scale < 1 and not task.has_masks,  # shrinking has blurred the weave already
    )


def _build(settings: WeftnetSettings, task: Task, weights: Weights) -> Weftnet:
    backbone, widths = feature_backbone(settings.backbone, STRIDES, task.channels, weights)
    if isinstance(backbone, MobileNetV3Features):  # its last stage only widens for a classifier
        widening: Any = backbone.blocks[-1]
        widths[-1], backbone.blocks[-1] = widening[0].conv.in_channels, nn.Identity()
    freeze_wide_filters(backbone)
    return Weftnet(backbone, widths, settings.width, len(task.classes), task.has_masks)


def _optimizer(settings: WeftnetSettings, network: Network) -> torch.optim.Optimizer:
    groups: list[dict[str, Any]] = []
    for pretrained, rate in (
        (True, settings.backbone_learning_rate),
        (False, settings.learning_rate),
    ):
        weights = network.weights(pretrained)
        others = [weight for weight in weights if not is_matrix(weight)]
        groups += [
            {
                "params": list(filter(is_matrix, weights)),
                "lr": MUON_RATES[pretrained] * rate,
                "muon": True,
            },
            {
                "params": [w for w in others if w.ndim > 1],
                "lr": rate,
                "weight_decay": settings.weight_decay,
            },
            {"params": [w for w in others if w.ndim == 1], "lr": rate},
        ]
    return MuonWithAdamW(groups, betas=(0.9, 0.99), weight_decay=0, fused=True)
