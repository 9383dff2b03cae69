"""Cloth and settings with which a study costs as little as it can."""

import numpy as np
from helpers import write_image

from weftscan.data.synthetic.defects import photograph

SIDE = 96
TINY = {
    "train.steps": 1,
    "train.precision": "fp32",
    "evaluate.bootstrap_draws": 20,
    "cluster.scale": 1,
    **{
        f"{method}.{name}": value
        for method in ("wnet", "ca-efficientdet", "cascade-rcnn", "capsnet")
        for name, value in (("crop", SIDE), ("batch_size", 2))
    },
}


def as_flags(changes):
    return [f"--set={key}={value}" for key, value in changes.items()]


def write_tiny_cloth(folder):
    """The set's own splits, each with the five real defects that spare it drawn ones."""
    for number, split in enumerate(["train"] * 6 + ["val"] * 6 + ["test"] * 6):
        cloth = photograph(SIDE, SIDE, [2] * (number % 6 > 0), np.random.default_rng(number))
        write_image(folder / split / f"images/{number}.png", cloth.pixels.squeeze())
        outline = (cloth.filled_mask() > 0) * np.uint8(1 + number % 3)  # classes to regroup
        write_image(folder / split / f"masks/{number}.png", outline)
    return folder
