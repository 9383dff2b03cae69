"""What every method in the table must do."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load, save

from weftscan.data.synthetic.defects import DEFECTS, photograph
from weftscan.imaging.images import with_channels
from weftscan.inference.bundle import Task
from weftscan.inference.tiling import cut_tile, plan_tiles
from weftscan.methods import METHODS, recipe_for
from weftscan.methods.common.pretrained import find_weights
from weftscan.methods.common.torch_runtime import TorchRuntime
from weftscan.priors.priors import Priors
from weftscan.training.batches import collate
from weftscan.training.checkpoint import weights_of
from weftscan.training.export import ExportMismatch, check_export, export_onnx


class Subject:
    def __init__(self, settings, priors, has_masks):
        channels = 3 if has_masks else 1
        self.task = Task(
            classes=list(DEFECTS), channels=channels, has_masks=has_masks, priors=priors
        )
        self.recipe = recipe_for(settings, self.task)
        torch.manual_seed(0)
        self.network = self.recipe.build(find_weights(settings, None))

    def cloth(self, height, width, labels):
        sample = photograph(height, width, labels, np.random.default_rng([height, *labels]))
        pixels = with_channels(sample.pixels, self.task.channels)
        return replace(sample, pixels=pixels, mask=sample.mask if self.task.has_masks else None)

    def detect(self, runtime):
        return runtime.look if self.recipe.preprocessing.views else runtime.run

    def tile(self, height, width):
        spec = self.recipe.preprocessing
        pixels = self.cloth(height, width, [0]).pixels
        return cut_tile(pixels, plan_tiles(height, width, spec)[0], spec.multiple)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((name, has_masks), marks=[pytest.mark.slow] if name == "wnet" else [])
        for name in METHODS
        for has_masks in (False, True)
    ],
    ids=lambda case: f"{case[0]}-{'masks' if case[1] else 'boxes'}",
)
def subject(request, params, prepared):
    name, has_masks = request.param
    return Subject(params.by_method[name], Priors.load(prepared.priors), has_masks)


@pytest.mark.parametrize("labels", [([0, 3], []), ([], [])], ids=["defects", "no defects"])
def test_losses_are_finite_and_reach_the_weights(subject, labels):
    side, network = subject.recipe.crop, subject.network.train()
    network.zero_grad()
    total = sum(
        network.losses(collate([subject.cloth(side, side, own) for own in labels])).values()
    )
    total.backward()
    gradients = [weight.grad for weight in network.parameters() if weight.grad is not None]
    assert 0 < total < float("inf")
    assert 0 < torch.nn.utils.get_total_norm(gradients) < float("inf")


def test_saved_weights_give_the_same_results(subject):
    copy = subject.recipe.build({})
    copy.load_state_dict(load(save(weights_of(subject.network))))
    tile = subject.tile(97, 131)
    first, second = (subject.detect(TorchRuntime(n, "cpu"))(tile) for n in (subject.network, copy))
    assert np.array_equal(first.candidates.scores, second.candidates.scores)
    assert (first.mask is not None) == subject.recipe.preprocessing.gives_mask


def test_the_export_agrees_at_odd_sizes_and_a_wrong_one_is_caught(subject, tmp_path):
    tiles = [subject.tile(97, 131), subject.tile(33, 301)]
    spec = subject.recipe.preprocessing
    export_onnx(subject.network, tiles[0], spec, tmp_path)
    check_export(subject.network, spec, tmp_path, tiles)
    with pytest.raises(ExportMismatch):
        check_export(subject.recipe.build({}), spec, tmp_path, tiles)
