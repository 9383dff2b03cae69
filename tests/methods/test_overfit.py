"""Each method learns a few images by heart, through the real steps and its exported graph."""

import shutil
from dataclasses import replace

import pytest

from weftscan.data.augment.settings import DrawSettings
from weftscan.data.dataset import SPLITS, Dataset, DatasetWriter
from weftscan.methods import METHODS
from weftscan.steps.augment import augment
from weftscan.steps.cluster import cluster
from weftscan.steps.evaluate import evaluate
from weftscan.steps.ingest import ingest
from weftscan.steps.train import train

STEPS = 120
UNCHANGED = DrawSettings(
    flip=False, turn="never", zoom=1, stretch=1, tilt=0, brightness=0, noise=0, mixup=0
)


@pytest.fixture(scope="module")
def few(prepared, params, tmp_path_factory):
    """Six images with a hole or a stain each, which are validation and test too."""
    root = tmp_path_factory.mktemp("few")
    for part, suffix in (("images", "jpg"), ("masks", "png")):
        (root / "data" / part).mkdir(parents=True)
        for number in (0, 6, 15, 21, 30, 36):
            shutil.copy(prepared.data / part / f"{number:04d}.{suffix}", root / "data" / part)
    ingest(root / "data", root / "set", params.ingest, 0)
    once = Dataset(root / "set")  # `ingest` never puts an image in two splits
    thrice = [replace(record, split=split) for split in SPLITS for record in once.records]
    DatasetWriter(once.folder).finish(thrice, once.info)
    augment(root / "set", root / "augmented", params.augment, 0)
    cluster(root / "set", root / "priors", params.cluster, 0)
    return root


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_a_method_overfits(method, few, params, tmp_path):
    train(
        method,
        *(few / name for name in ("set", "augmented", "priors")),
        tmp_path / "trained",
        tmp_path / "checkpoints",
        method_settings=params.by_method[method],
        settings=params.train.model_copy(update={"steps": STEPS}),
        draw=UNCHANGED,
        seed=0,
    )
    scores = evaluate(tmp_path / "trained", few / "set", tmp_path / "scores", params.evaluate, 0)
    assert scores.splits["val"].measures["map10"] > 0.8
