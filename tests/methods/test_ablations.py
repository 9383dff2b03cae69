import numpy as np
import pytest
import torch
from helpers import priors, untrained

from weftscan.data.synthetic.defects import photograph
from weftscan.inference.bundle import Task
from weftscan.methods import METHODS, recipe_for
from weftscan.training.batches import collate
from weftscan.workspace.edits import EditedParams, changes_from_flags


def first_loss(method, *assignments, preset=None):
    torch.manual_seed(0)
    recipe, network = untrained(method, *assignments, preset=preset, classes=2)
    crop = photograph(recipe.crop, recipe.crop, [0], np.random.default_rng(0))
    total = sum(network.losses(collate([crop, crop])).values())
    total.backward()
    assert total.isfinite()
    return total.item()


@pytest.mark.slow
def test_the_parts_that_no_study_varies_make_a_difference():
    changes = ([], ["anchor_scale=5"], ["dropout=0.5"])
    losses = [first_loss("ca-efficientdet", *own) for own in changes]
    assert len(set(losses)) == len(losses)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_the_paper_preset_takes_a_step(method):
    smaller = [] if method == "weftnet" else ["crop=160"]
    assert first_loss(method, *smaller, preset="paper") > 0


def test_the_paper_preset_trains_the_four_as_their_papers_did():
    params = EditedParams(None, changes_from_flags([], preset="paper")).params
    assert set(params.methods) == set(METHODS) - {"weftnet"}
    task = Task(classes=["a"], channels=1, has_masks=True, priors=priors(), longest_side=410)
    recipes = {name: recipe_for(params.by_method[name], task) for name in params.methods}
    for recipe in recipes.values():
        assert recipe.diet
        assert not recipe.anneals
        assert (recipe.mining_share, recipe.gradient_limit) == (0, float("inf"))
    assert [recipe.crop for recipe in recipes.values()] == [224, 416, 416, 416]


def test_wnet_without_pretraining_asks_for_no_weights(params):
    settings = params.by_method["wnet"]
    assert len(settings.backbones()) == 2
    assert not settings.model_copy(update={"pretrained": False}).backbones()
