"""When a run goes on from the champion, for how long, and with which weights."""

import pytest
import torch
from helpers import stand_in_detector, untrained

from weftscan.loading.champion import find_champion
from weftscan.training.start import Start
from weftscan.workspace.layout import Workspace


def bundle_of(images, **data):
    bundle = stand_in_detector().bundle
    trained_on = [f"{number:016}" for number in images]
    bundle.data = bundle.data.model_copy(
        update={"trained_on": trained_on, "fingerprint": str(images), **data}
    )
    return bundle


def champion(images, steps=3000):
    return Start(name="version 1", bundle=bundle_of(images, steps=steps), weights=b"\xff\x00")


@pytest.mark.parametrize(
    ("images", "change", "obstacle"),
    [
        (range(110), {}, None),
        (range(100), {}, "the data is the same"),
        (range(1, 110), {}, "no longer among the training images"),  # it may be a test image now
        (range(110), {"settings": {"width": 96}}, "settings differ"),
        (range(110), {"task": stand_in_detector(gives_mask=True).bundle.task}, "masks"),
    ],
)
def test_a_run_goes_on_only_from_a_like_model_that_saw_nothing_held_out(images, change, obstacle):
    found = champion(range(100)).obstacle(bundle_of(images).model_copy(update=change))
    assert found is None if obstacle is None else obstacle in found


@pytest.mark.parametrize(
    ("images", "steps", "left"), [(90, 9000, 1000), (10, 9000, 2700), (90, 100, 2910)]
)
def test_it_takes_a_third_of_the_steps_unless_the_champion_knows_little(images, steps, left):
    assert champion(range(images), steps).steps_left(3000, bundle_of(range(100))) == left


def test_each_class_keeps_its_own_weights_when_a_new_one_comes_before_it():
    (_, old), (_, new) = untrained("weftnet", classes=2), untrained("weftnet", classes=3)
    new.inherit(dict(old.state_dict()), [None, 0, 1])
    assert torch.equal(new.head.weight[1:], old.head.weight)
    assert torch.equal(new.backbone.conv_stem.weight, old.backbone.conv_stem.weight)


def test_a_pod_reads_the_champion_that_was_stored_for_it(tmp_path):
    address, workspace = tmp_path / "weftscan.json", Workspace(tmp_path)
    assert find_champion(str(address), workspace) is find_champion(None, workspace) is None
    address.write_text(champion(range(3)).model_dump_json())
    assert find_champion(str(address), workspace) == champion(range(3))
