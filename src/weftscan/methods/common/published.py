"""The parts of a recipe that the four published methods have in common."""

import math
from collections.abc import Callable
from functools import partial

import torch

from weftscan.inference.bundle import Preprocessing, Task
from weftscan.methods.common.interface import Network, Recipe, Weights
from weftscan.methods.common.light import Normalise, even_light, standardise
from weftscan.methods.common.settings import PublishedSettings

OVERLAP_SHARE = 8  # tiles overlap by an eighth


def crop_side(settings: PublishedSettings, task: Task) -> int:
    """Three times the usual defect shows most defects whole, with cloth to compare them with."""
    if settings.crop != "auto":
        return settings.crop
    wanted = 3 * task.priors.median_length * task.priors.scale
    return min(max(64 * math.ceil(wanted / 64), 128), 256)


def normaliser(settings: PublishedSettings) -> Normalise:
    return even_light if settings.even_light else standardise


def published_recipe(
    settings: PublishedSettings,
    task: Task,
    build: Callable[[Weights], Network],
    *,
    tile: int,
    pace: float,
    mining_share: float = 0.03,
    gives_mask: bool = False,
) -> Recipe:
    """Tiles have one size, as these graphs hold it in their anchors, windows or attention masks.

    Unless `epochs` is set, a run has `pace` steps for each square root of the training defects.
    """
    crop = crop_side(settings, task)

    def default_steps(defects: int, images: int) -> int:
        if settings.epochs:
            return math.ceil(settings.epochs * images / settings.batch_size)
        return round(pace * math.sqrt(defects))

    return Recipe(
        build=build,
        optimizer=partial(_adam, settings),
        default_steps=default_steps,
        crop=crop,
        batch_size=settings.batch_size,
        mining_share=mining_share,
        preprocessing=Preprocessing(
            scale=task.priors.scale,
            tile=tile,
            multiple=tile,
            overlap=tile // OVERLAP_SHARE,
            reach=crop,
            gives_mask=gives_mask,
        ),
    )


def _adam(settings: PublishedSettings, network: Network) -> torch.optim.Optimizer:
    rates = {False: settings.learning_rate, True: settings.learning_rate * settings.backbone_share}
    groups = [
        {"params": weights, "lr": rate}
        for pretrained, rate in rates.items()
        if (weights := network.weights(pretrained))
    ]
    return torch.optim.Adam(groups, weight_decay=settings.weight_decay, fused=True)
