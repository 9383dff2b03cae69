"""The parts of a recipe that the four published methods have in common."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch

from weftscan.data.augment.settings import Diet
from weftscan.inference.bundle import Preprocessing, Task
from weftscan.methods.common.interface import DataSize, Network, Recipe, Weights
from weftscan.methods.common.light import Normalise, even_light, standardise
from weftscan.methods.common.settings import CROP_MULTIPLE, SMALLEST_CROP, PublishedSettings

OVERLAP_SHARE = 8  # tiles overlap by an eighth


def crop_side(settings: PublishedSettings, task: Task) -> int:
    """The side of the training crops: by the defects' sizes, or as set if the images fill it."""
    if settings.crop == "auto":
        return task.priors.crop_side(task.priors.scale, multiple=64)
    if task.longest_side is None:
        return settings.crop
    filled = CROP_MULTIPLE * math.ceil(task.longest_side * task.priors.scale / CROP_MULTIPLE)
    return min(settings.crop, max(filled, SMALLEST_CROP))


def normaliser(settings: PublishedSettings) -> Normalise:
    return even_light if settings.even_light else standardise


def published_recipe(
    settings: PublishedSettings,
    task: Task,
    build: Callable[[Weights], Network],
    *,
    tile: int,
    pace: float,
    diet: Diet,
    mining_share: float = 0.03,
    gives_mask: bool = False,
) -> Recipe:
    """Make a published method's recipe.

    Tiles have one size, as these graphs hold it in their anchors, windows or attention masks.
    Unless `epochs` is set, a run has `pace` steps for each square root of the training defects.
    `diet` is the paper's, and counts only under the published protocol.
    """
    crop = crop_side(settings, task)

    def default_steps(size: DataSize) -> int:
        if settings.epochs:
            return math.ceil(settings.epochs * size.images / settings.batch_size)
        return round(pace * math.sqrt(size.defects))

    shared = Recipe(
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
    if settings.protocol == "shared":
        return shared
    return replace(shared, diet=diet, mining_share=0, gradient_limit=math.inf, anneals=False)


def _adam(settings: PublishedSettings, network: Network) -> torch.optim.Optimizer:
    rates = {False: settings.learning_rate, True: settings.learning_rate * settings.backbone_share}
    groups = [
        {"params": weights, "lr": rate}
        for pretrained, rate in rates.items()
        if (weights := network.weights(pretrained))
    ]
    return torch.optim.Adam(groups, weight_decay=settings.weight_decay, fused=True)
