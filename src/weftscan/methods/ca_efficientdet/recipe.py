from functools import partial

from weftscan.data.augment.settings import Diet
from weftscan.inference.bundle import Task
from weftscan.methods.ca_efficientdet.attention import add_coordinate_attention
from weftscan.methods.ca_efficientdet.bifpn import BiFpn
from weftscan.methods.ca_efficientdet.network import EfficientDet
from weftscan.methods.ca_efficientdet.settings import SIZES, CaEfficientDetSettings
from weftscan.methods.common.backbones import feature_backbone, freeze_wide_filters
from weftscan.methods.common.interface import Recipe, Weights
from weftscan.methods.common.published import crop_side, normaliser, published_recipe

# Section 3.1 names the kinds, and gives no amounts.
DIET = Diet.of(
    good_images=True, flip=True, turn="always", zoom=1.3, brightness=0.25, noise=4, mixup=0.05
)


def recipe(settings: CaEfficientDetSettings, task: Task) -> Recipe:
    # Attention pools over whole rows and columns, so tiles must be as large as the crops were.
    tile = crop_side(settings, task)
    build = partial(_build, settings, task)
    return published_recipe(settings, task, build, tile=tile, pace=70, diet=DIET)


def _build(settings: CaEfficientDetSettings, task: Task, weights: Weights) -> EfficientDet:
    size = SIZES[settings.size]
    backbone, widths = feature_backbone(
        size.backbone, (8, 16, 32), task.channels, weights, drop_path_rate=settings.dropout
    )
    if settings.attention:
        add_coordinate_attention(backbone)
    if not settings.train_wide_filters:
        freeze_wide_filters(backbone)
    bifpn = BiFpn(widths, size.width, size.bifpn_layers, settings.cross_edges)
    classes = len(task.classes)
    scale = size.anchor_scale if settings.anchor_scale == "auto" else settings.anchor_scale
    return EfficientDet(
        backbone, bifpn, size.width, size.head_layers, classes, scale, normaliser(settings)
    )
