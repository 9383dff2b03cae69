"""Lessons and the teacher. A tiny ViT with random weights stands in for DINOv2."""

import numpy as np
import pytest
import timm
import torch
from helpers import untrained

from weftscan.data.augment.lessons import LessonCrops
from weftscan.data.dataset import Dataset
from weftscan.data.synthetic.cloth import Fabric
from weftscan.data.synthetic.defects import photograph
from weftscan.data.synthetic.drawn import contrast_for, draw_defect
from weftscan.methods.weftnet import distillation, teacher
from weftscan.methods.weftnet.distillation import Distillation, Lessons
from weftscan.training.batches import collate
from weftscan.training.export import check_export, export_onnx

SIDE = 96


@pytest.fixture(autouse=True)
def tiny_teacher(monkeypatch):
    def build(name, channels, weights, **layout):
        torch.manual_seed(0)
        return timm.create_model(name, embed_dim=60, depth=1, **layout)

    monkeypatch.setattr(teacher, "timm_model", build)
    monkeypatch.setattr(distillation, "FIRST_GROUPS", 3)
    monkeypatch.setattr(distillation, "RECENT_GROUPS", 4)


@pytest.fixture
def lessons(prepared, params):
    crops = LessonCrops(Dataset(prepared.dataset), 1, SIDE)
    return lambda: Lessons(crops, teacher.Teacher(params.by_method["weftnet"].teacher, SIDE, {}), 0)


def test_a_drawn_defect_changes_the_pixels_that_it_names_and_none_far_from_them():
    rng, drawn = np.random.default_rng(0), 0
    for roll in range(40):
        fabric = Fabric.random(rng)
        good = fabric.photograph(fabric.weave(128, 128, roll), rng).astype(np.float32)
        marked = good.copy()
        place = draw_defect(marked, rng)
        change = np.abs(marked - good).mean(2)
        if place.any():
            drawn += 1
            assert change[place].mean() > 5 * change[~place].mean()
    assert drawn > 25


def test_a_defect_is_drawn_fainter_on_smoother_cloth():
    spot = np.pad(np.ones((6, 6), np.float32), 61)
    smooth, rough = (Fabric(fuzz=fuzz).weave(128, 128, 0) for fuzz in (0.01, 0.2))
    assert contrast_for(rough, spot, 6) > 3 * contrast_for(smooth, spot, 6)


def test_a_resumed_run_draws_the_lessons_of_an_unbroken_one(lessons):
    unbroken, resumed = lessons(), lessons()
    for step in range(0, 60, 5):
        unbroken.draw(8, step)
    drawn = []
    for source, step in ((unbroken, 60), (resumed, 60), (resumed, 0)):
        torch.manual_seed(1)
        drawn.append(source.draw(8, step))
    assert all(map(torch.equal, drawn[0], drawn[1], strict=True))
    assert not torch.equal(drawn[0].pixels, drawn[2].pixels)


@pytest.mark.parametrize("has_boxes", [False, True])
def test_lessons_teach_the_features_and_labels_the_others(lessons, has_boxes):
    _, network = untrained("weftnet")
    batch = collate([photograph(64, 64, [0], np.random.default_rng(0))]) if has_boxes else None
    terms = Distillation(network, lessons(), count=2, side=64)(batch, 0)
    sum(terms.values()).backward()
    assert all(term.isfinite() for term in terms.values())
    assert network.scan_head.describe.weight.grad.any()
    assert (network.head.weight.grad is not None) == has_boxes


def test_an_inspecting_teacher_puts_each_windows_features_in_its_place(tmp_path):
    recipe, network = untrained("weftnet", "teacher_inspects=true")
    tile = photograph(512, 768, [0, 1], np.random.default_rng(0)).pixels
    corner = np.ascontiguousarray(tile[256:, 256:512])
    with torch.no_grad():
        whole, part = (network.eval()(torch.tensor(one[None]))[-1][0] for one in (tile, corner))
    assert torch.allclose(whole[16:, 16:32], part, atol=1e-4)
    export_onnx(network, corner, recipe.preprocessing, tmp_path)
    check_export(network, recipe.preprocessing, tmp_path, [corner, tile])
