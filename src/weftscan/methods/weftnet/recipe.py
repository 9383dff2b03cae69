"""How weftnet is sized and trained for a task."""

from dataclasses import replace
from functools import partial
from typing import Any

import torch

from weftscan.data.augment.lessons import LessonCrops
from weftscan.imaging.orientation import ORIENTATIONS
from weftscan.inference.bundle import Preprocessing, Task
from weftscan.methods.common.interface import DataSize, Network, Recipe, TrainingContext, Weights
from weftscan.methods.weftnet.distillation import Distillation, Lessons
from weftscan.methods.weftnet.muon import MuonWithAdamW, is_matrix
from weftscan.methods.weftnet.network import Shape, Weftnet
from weftscan.methods.weftnet.settings import WeftnetSettings
from weftscan.methods.weftnet.teacher import WINDOW, InspectingTeacher, Teacher
from weftscan.methods.weftnet.trunk import build_backbone

BATCH_PIXELS = 480_000  # smaller batches learn less in the same time
GPU_BATCH_FACTOR = 4  # one batch would leave a GPU waiting for its kernels' launches
LESSON_SIDE = 192  # on smaller crops the teacher loses its lead
LESSON_SHARE = 0.3  # of a batch's size, in lessons beside the labelled crops
LESSON_STEPS = (1000, 2600)  # with no boxes: for one style, and at most
FOLLOWING_WEIGHT = 0.05  # of the labels' losses, which at 1 are six times the lessons'
MUON_RATES = {True: 10, False: 5}  # over AdamW's, for pretrained and for new layers


def recipe(settings: WeftnetSettings, task: Task) -> Recipe:
    priors = task.priors
    scale = priors.scale if task.has_masks else priors.coarse_scale  # boxes need fewer pixels
    # A station's boxes show only some kinds of defect, and the features must still find all others.
    # So beside those the lessons stay as they were without boxes, and shape the shared layers.
    labels_lead = priors.has_boxes and not (priors.from_reviews and settings.teacher)
    labels_follow = priors.has_boxes and not labels_lead
    crop = priors.crop_side(scale, multiple=32) if labels_lead else LESSON_SIDE
    batch_size = round(BATCH_PIXELS / crop**2)
    inspects = settings.teacher is not None and settings.teacher_inspects
    taught = Recipe(
        build=partial(_build, settings, task),
        optimizer=partial(_optimizer, settings, labels_lead),
        default_steps=partial(_default_steps, priors.has_boxes, labels_lead),
        crop=crop,
        batch_size=batch_size // 2 if labels_follow else batch_size,
        mining_share=0.06,
        preprocessing=Preprocessing(
            scale=scale,
            tile=1536,  # overlap is then under a tenth of the work, on a roll too
            multiple=WINDOW if inspects else 32,
            overlap=96 if settings.teacher else 64,  # features are off for 2 cells from an edge
            reach=crop,
            gives_mask=task.has_masks,
            gives_features=settings.teacher is not None,
            views=list(ORIENTATIONS[: settings.views]) if priors.has_boxes else [],
        ),
        gpu_batch_factor=GPU_BATCH_FACTOR,
        try_int8=settings.int8 and not inspects,
        inherits=labels_lead,  # otherwise a whole run takes only minutes
        warps=scale < 1 and not task.has_masks,  # shrinking has blurred the weave already
    )
    if settings.teacher is None:
        return taught
    lessons = round(LESSON_SHARE * batch_size) if labels_lead else batch_size
    weight = FOLLOWING_WEIGHT if labels_follow else 1.0
    objective = partial(_distil, settings.teacher, scale, crop, lessons, weight)
    return replace(taught, objective=objective)


def _default_steps(has_boxes: bool, labels_lead: bool, size: DataSize) -> int:
    least, most = LESSON_STEPS
    for_lessons = min(round(least * size.styles**0.5), most)
    for_labels = round(100 * size.defects**0.5) if has_boxes else 0
    return max(for_labels, least if labels_lead else for_lessons)


def _build(settings: WeftnetSettings, task: Task, weights: Weights) -> Weftnet:
    classes = len(task.classes) if task.priors.has_boxes else 0
    backbone, widths = build_backbone(settings.backbone, task.channels, weights, classes > 0)
    teacher = None
    if settings.teacher and settings.teacher_inspects:
        teacher = InspectingTeacher(settings.teacher, weights)
    features, looks_twice = settings.teacher is not None, classes > 0 and settings.views > 0
    shape = Shape(settings.width, classes, task.has_masks, features, looks_twice)
    return Weftnet(backbone, widths, shape, teacher)


def _distil(
    teacher_name: str,
    scale: float,
    crop: int,
    count: int,
    label_weight: float,
    network: Weftnet,
    run: TrainingContext,
) -> Distillation:
    side = max(crop, LESSON_SIDE)
    teacher = Teacher(teacher_name, side, run.weights).to(run.device, run.precision)
    lessons = Lessons(LessonCrops(run.dataset, scale, side), teacher, run.seed, run.loaders)
    if network.teacher:
        network.teacher.projection = lessons.projection
    return Distillation(network, lessons, run.batch_factor * count, crop, label_weight)


def _optimizer(
    settings: WeftnetSettings, labels_lead: bool, network: Network
) -> torch.optim.Optimizer:
    groups: list[dict[str, Any]] = []
    # Lessons never run out, so alone they can't overfit the backbone, and it may move faster.
    backbone_rate = settings.backbone_learning_rate * (1 if labels_lead else 3)
    for pretrained, rate in ((True, backbone_rate), (False, settings.learning_rate)):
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
