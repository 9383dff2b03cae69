from dataclasses import replace
from functools import partial

import torch.nn.functional as F

from weftscan.data.augment.settings import Diet
from weftscan.inference.bundle import Task
from weftscan.methods.common.backbones import feature_backbone, timm_model
from weftscan.methods.common.interface import Recipe, Weights
from weftscan.methods.common.published import crop_side, normaliser, published_recipe
from weftscan.methods.wnet.encoder import Encoder, SwinBlocks
from weftscan.methods.wnet.loss import Measure, gaussian_bce, wnet_losses
from weftscan.methods.wnet.network import WNet
from weftscan.methods.wnet.settings import WNetSettings
from weftscan.methods.wnet.unet import UNet

SMALLEST_TILE = 256
DIET = Diet.of(good_images=False, flip=True, turn="always")  # section 3.1


def recipe(settings: WNetSettings, task: Task) -> Recipe:
    tile = max(SMALLEST_TILE, crop_side(settings, task))
    build = partial(_build, settings, task)
    shared = published_recipe(
        settings, task, build, tile=tile, pace=40, diet=DIET, mining_share=0.06, gives_mask=True
    )
    return replace(shared, outlines_only=task.has_masks)


def _build(settings: WNetSettings, task: Task, weights: Weights) -> WNet | UNet:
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
    encoder, classes, normalise = Encoder(resnet, swin), len(task.classes), normaliser(settings)
    loss = partial(wnet_losses, measure=_measure(settings), dice=settings.dice)
    if settings.decoder == "unet":
        return UNet(encoder, classes, normalise, loss)
    return WNet(encoder, task.channels, classes, settings.detail, settings.decoder, normalise, loss)


def _measure(settings: WNetSettings) -> Measure:
    if settings.loss == "plain":
        return F.binary_cross_entropy_with_logits
    return partial(gaussian_bce, sigma=settings.sigma, penalty=settings.penalty)
