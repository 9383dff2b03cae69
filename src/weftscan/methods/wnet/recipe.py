from dataclasses import replace
from functools import partial

from weftscan.inference.bundle import Task
from weftscan.methods.common.backbones import feature_backbone, timm_model
from weftscan.methods.common.interface import Recipe, Weights
from weftscan.methods.common.published import crop_side, normaliser, published_recipe
from weftscan.methods.wnet.encoder import Encoder, SwinBlocks
from weftscan.methods.wnet.loss import wnet_losses
from weftscan.methods.wnet.network import WNet
from weftscan.methods.wnet.settings import WNetSettings

SMALLEST_TILE = 256


def recipe(settings: WNetSettings, task: Task) -> Recipe:
    tile = max(SMALLEST_TILE, crop_side(settings, task))
    build = partial(_build, settings, task)
    shared = published_recipe(
        settings, task, build, tile=tile, pace=40, mining_share=0.06, gives_mask=True
    )
    return replace(shared, outlines_only=task.has_masks)


def _build(settings: WNetSettings, task: Task, weights: Weights) -> WNet:
    resnet = swin = None
    if settings.resnet:
        resnet, _ = feature_backbone(settings.resnet, (2, 4, 8, 16, 32), task.channels, weights)
    if settings.swin:
        swin = SwinBlocks(
            timm_model(
                settings.swin, task.channels, weights, strict_img_size=False, drop_path_rate=0
            )
        )
        swin.requires_grad_(settings.train_swin)
    return WNet(
        Encoder(resnet, swin),
        task.channels,
        len(task.classes),
        settings.detail,
        settings.decoder,
        normaliser(settings),
        partial(wnet_losses, gaussian=settings.loss == "gaussian", dice=settings.dice),
    )
