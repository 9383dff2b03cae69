from collections.abc import Sequence
from functools import partial

from torchvision.ops import MultiScaleRoIAlign

from weftscan.data.augment.settings import Diet
from weftscan.inference.bundle import Task
from weftscan.methods.cascade_rcnn.features import ONE_LEVEL, PYRAMID, freeze_first_layers, neck
from weftscan.methods.cascade_rcnn.network import CascadeRcnn
from weftscan.methods.cascade_rcnn.proposals import proposal_network
from weftscan.methods.cascade_rcnn.settings import CascadeRcnnSettings
from weftscan.methods.cascade_rcnn.stages import POOLED, STAGES, BoxHead
from weftscan.methods.common.backbones import feature_backbone
from weftscan.methods.common.interface import Recipe, Weights
from weftscan.methods.common.published import crop_side, normaliser, published_recipe
from weftscan.priors.priors import DEFAULT_RATIOS, DEFAULT_SIZES, Priors

SMALLEST_TILE = 256
PUBLISHED_RATIOS = (0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0)  # section 2.3.3
DIET = Diet.of(good_images=True, flip=True)  # the paper names none, and its toolbox flips


def recipe(settings: CascadeRcnnSettings, task: Task) -> Recipe:
    tile = max(SMALLEST_TILE, crop_side(settings, task))
    build = partial(_build, settings, task)
    return published_recipe(settings, task, build, tile=tile, pace=80, diet=DIET)


def _build(settings: CascadeRcnnSettings, task: Task, weights: Weights) -> CascadeRcnn:
    levels, width = PYRAMID if settings.pyramid else ONE_LEVEL, settings.pyramid_width
    backbone, widths = feature_backbone(
        settings.backbone, (*levels.values(),), task.channels, weights
    )
    freeze_first_layers(backbone)
    sizes, ratios = _anchors(settings, task.priors)
    by_level = [[size] for size in sizes] if settings.pyramid else [list(sizes)]
    rpn = proposal_network(by_level, ratios, width, settings.proposals)
    on_level_four = min(224, crop_side(settings, task) // 2)  # or small crops would use P2 alone
    pool = MultiScaleRoIAlign(
        [*levels], POOLED, settings.pool_samples, canonical_scale=on_level_four
    )
    stages = STAGES[: settings.stages]
    return CascadeRcnn(
        backbone,
        neck(widths, width),
        rpn,
        pool,
        [BoxHead(stage, width, settings.head_width, len(task.classes)) for stage in stages],
        settings.regions,
        normaliser(settings),
        settings.freeze_norms,
    )


def _anchors(
    settings: CascadeRcnnSettings, priors: Priors
) -> tuple[Sequence[float], Sequence[float]]:
    """The anchors' sizes and ratios."""
    match settings.anchors:
        case "clustered":
            return [size * priors.scale for size in priors.anchor_sizes], priors.anchor_ratios
        case "clustered_ratios":
            return DEFAULT_SIZES, priors.anchor_ratios
        case "published":
            return DEFAULT_SIZES, PUBLISHED_RATIOS
        case "default":
            return DEFAULT_SIZES, DEFAULT_RATIOS
