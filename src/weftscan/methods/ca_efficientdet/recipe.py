from functools import partial

from weftscan.inference.bundle import Task
from weftscan.methods.ca_efficientdet.attention import add_coordinate_attention
from weftscan.methods.ca_efficientdet.bifpn import BiFpn
from weftscan.methods.ca_efficientdet.network import EfficientDet
from weftscan.methods.ca_efficientdet.settings import SIZES, CaEfficientDetSettings
from weftscan.methods.common.backbones import feature_backbone, freeze_wide_filters
from weftscan.methods.common.interface import Recipe, Weights
from weftscan.methods.common.published import crop_side, normaliser, published_recipe


def recipe(settings: CaEfficientDetSettings, task: Task) -> Recipe:
    # Attention pools over whole rows and columns, so tiles must be as large as the crops were.
    tile = crop_side(settings, task)
    return published_recipe(settings, task, partial(_build, settings, task), tile=tile, pace=70)


def _build(settings: CaEfficientDetSettings, task: Task, weights: Weights) -> EfficientDet:
    size = SIZES[settings.size]
    backbone, widths = feature_backbone(size.backbone, (8, 16, 32), task.channels, weights)
    if settings.attention:
        add_coordinate_attention(backbone)
    if not settings.train_wide_filters:
        freeze_wide_filters(backbone)
    bifpn = BiFpn(widths, size.width, size.bifpn_layers, settings.cross_edges)
    classes = len(task.classes)
    return EfficientDet(
        backbone, bifpn, size.width, size.head_layers, classes, normaliser(settings)
    )
