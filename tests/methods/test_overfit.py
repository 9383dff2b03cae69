"""Each method learns a few images by heart, through the real steps and its exported graph."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import write_image

from weftscan.data.augment.settings import DrawSettings
from weftscan.data.dataset import SPLITS, Dataset, DatasetWriter
from weftscan.data.synthetic.defects import photograph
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
def few(params, tmp_path_factory):
    """Six images with a plain hole or stain each, which are validation and test too."""
    root = tmp_path_factory.mktemp("few")
    for number in range(6):
        cloth = photograph(256, 320, [number % 2], np.random.default_rng(number))
        write_image(root / f"data/images/{number}.png", cloth.pixels)
        write_image(root / f"data/masks/{number}.png", cloth.filled_mask())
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
