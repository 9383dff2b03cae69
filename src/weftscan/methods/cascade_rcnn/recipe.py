from functools import partial

from torchvision.ops import MultiScaleRoIAlign

from weftscan.inference.bundle import Task
from weftscan.methods.cascade_rcnn.network import LEVELS, CascadeRcnn
from weftscan.methods.cascade_rcnn.proposals import proposal_network
from weftscan.methods.cascade_rcnn.settings import CascadeRcnnSettings
from weftscan.methods.cascade_rcnn.stages import POOLED
from weftscan.methods.common.backbones import feature_backbone
from weftscan.methods.common.interface import Recipe, Weights
from weftscan.methods.common.published import crop_side, normaliser, published_recipe
from weftscan.priors.priors import DEFAULT_RATIOS, DEFAULT_SIZES

SMALLEST_TILE = 256


def recipe(settings: CascadeRcnnSettings, task: Task) -> Recipe:
    tile = max(SMALLEST_TILE, crop_side(settings, task))
    return published_recipe(settings, task, partial(_build, settings, task), tile=tile, pace=80)


def _build(settings: CascadeRcnnSettings, task: Task, weights: Weights) -> CascadeRcnn:
    priors = task.priors
    sizes, ratios = list(DEFAULT_SIZES), list(DEFAULT_RATIOS)
    if settings.anchors == "clustered":
        sizes, ratios = [size * priors.scale for size in priors.anchor_sizes], priors.anchor_ratios
    backbone, widths = feature_backbone(settings.backbone, (4, 8, 16, 32), task.channels, weights)
    for name, weight in backbone.named_parameters():  # as is usual for this detector
        weight.requires_grad_(not name.startswith(("conv1.", "bn1.", "layer1.")))
    on_level_four = min(224, crop_side(settings, task) // 2)  # or small crops would use P2 alone
    return CascadeRcnn(
        backbone,
        widths,
        proposal_network(sizes, ratios, settings.pyramid_width, settings.proposals),
        MultiScaleRoIAlign(LEVELS, POOLED, settings.pool_samples, canonical_scale=on_level_four),
        settings.pyramid_width,
        settings.head_width,
        len(task.classes),
        settings.regions,
        normaliser(settings),
    )
