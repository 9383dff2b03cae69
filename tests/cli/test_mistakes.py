"""A user's mistake exits 2 with one message, before any training."""

import os

import pytest
from helpers import call, snapshot, write_text

from weftscan.steps.sample import sample


def refusal(*arguments, **options):
    done = call("weftscan", *arguments, status=2, **options)
    assert not done.stdout
    [message] = done.stderr.splitlines()
    return message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "nowhere"], "nowhere does not exist"),
        (["run", "empty"], "empty holds no images"),
        (["run", "--set", "train.minuts=3"], "train.minutes"),
        (["run", "--methods", "yolo"], "weftnet"),
        (["run", "--preset", "fast"], "quick"),
        (["run", "--set", "train.weights=empty"], ".safetensors does not exist"),
        (["predict", "nowhere.png"], "nowhere.png does not exist"),
        (["models"], "No model is registered"),
    ],
)
def test_nothing_is_created(tmp_path, arguments, cause):
    (tmp_path / "empty").mkdir()
    assert cause in refusal(*arguments, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["empty"]


def test_weights_that_cannot_be_fetched(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "cache")}
    assert "train.weights=FOLDER" in refusal("run", cwd=tmp_path, env=offline)


@pytest.mark.parametrize("name", ["dvc.yaml", "outputs/thesis.txt", "params.yaml"])
def test_someone_elses_files_are_left_alone(tmp_path, name):
    write_text(tmp_path / name, "mine: true")
    before = snapshot(tmp_path)
    assert name.split("/")[0] in refusal("run", "--workspace", tmp_path)
    assert snapshot(tmp_path) == before


def test_a_workspace_inside_the_data(prepared):
    assert "inside" in refusal("run", ".", cwd=prepared.data)


def test_too_few_images(tmp_path):
    sample(tmp_path / "data", 4, seed=0)
    lines = call("weftscan", "run", "data", "--workspace", "w", cwd=tmp_path, status=2).stderr
    assert lines.splitlines()[-1].startswith("weftscan: Too few images")
    assert lines.count("weftscan:") == 1
