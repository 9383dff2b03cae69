import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from weftscan import UserError
from weftscan.methods.common.backbones import feature_backbone
from weftscan.methods.common.pretrained import find_weights


@pytest.fixture
def name(params):
    return params.by_method["weftnet"].backbone


def test_weights_come_from_a_named_folder(name, params, tmp_path):
    settings = params.by_method["weftnet"].model_copy(update={"teacher": None})
    path = shutil.copyfile(find_weights(settings, None)[name], tmp_path / f"{name}.safetensors")
    backbone, _ = feature_backbone(name, (8,), 3, find_weights(settings, str(tmp_path)))
    assert torch.equal(backbone.conv_stem.weight, load_file(path)["conv_stem.weight"])


@pytest.mark.parametrize("damage", ["other weights", "not weights"])
def test_a_wrong_file_never_leaves_random_weights(name, tmp_path, damage):
    path = tmp_path / "weights.safetensors"
    save_file({"other": torch.zeros(1)}, path)
    if damage == "not weights":
        path.write_text("<html>Sign in</html>")
    with pytest.raises(UserError, match="doesn't hold the weights"):
        feature_backbone(name, (8,), 3, {name: path})
