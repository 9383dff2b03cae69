import math
from dataclasses import replace
from functools import partial

from torch import nn

from weftscan.data.augment.settings import Diet
from weftscan.inference.bundle import Task
from weftscan.methods.capsnet.capsules import ClassCapsules, PrimaryCapsules
from weftscan.methods.capsnet.network import DEFECTIVE, CapsNet
from weftscan.methods.capsnet.settings import CapsNetSettings
from weftscan.methods.capsnet.sliding_windows import SlidingWindows
from weftscan.methods.common.interface import Recipe, Weights
from weftscan.methods.common.published import crop_side, normaliser, published_recipe
from weftscan.priors.window_sizes import drop_contained

DIET = Diet.of(good_images=False, turn="always", brightness=0.25, colour=0.1)  # section 3.1
WINDOWS_AN_EPOCH = 20_134  # of defects, in section 3.3


def recipe(settings: CapsNetSettings, task: Task) -> Recipe:
    tile = crop_side(settings, task)
    build = partial(_build, settings, task)
    # A search classifies every window, where training draws a few from each crop.
    shared = published_recipe(
        settings, task, build, tile=tile, pace=150, diet=DIET, mining_share=0.002
    )
    if not settings.epochs or settings.protocol == "shared":
        return shared
    steps = math.ceil(settings.epochs * WINDOWS_AN_EPOCH / (settings.batch_size * DEFECTIVE))
    return replace(shared, default_steps=lambda _: steps)


def _build(settings: CapsNetSettings, task: Task, _: Weights) -> CapsNet:
    scale, classes = task.priors.scale, len(task.classes)
    sizes = [
        (width * scale, height * scale)
        for own in task.priors.windows.values()
        for width, height in drop_contained(own)
    ]
    windows = SlidingWindows(sizes, crop_side(settings, task), settings.overlap, settings.margin)

    encoder, inputs = nn.Sequential(), task.channels
    for outputs, kernel, stride in settings.convolutions:
        norm = nn.BatchNorm2d(outputs) if settings.batch_norm else nn.Identity()
        encoder.extend([nn.Conv2d(inputs, outputs, kernel, stride), norm, nn.ReLU(inplace=True)])
        inputs = outputs
    capsules = settings.primary[0] * settings.primary_side**2
    encoder.append(PrimaryCapsules(inputs, *settings.primary))
    encoder.append(
        ClassCapsules(capsules, classes, settings.class_dimensions, settings.routing_passes)
    )
    outputs = classes * settings.class_dimensions
    return CapsNet(windows, encoder, outputs, task.channels, normaliser(settings), settings.voting)
