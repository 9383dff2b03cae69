"""The folders of images that throughput is measured on."""

import math
from pathlib import Path

import numpy as np

from weftscan.data.synthetic.defects import DEFECTS, photograph
from weftscan.imaging import images

FOLDERS = {(512, 512): 64, (2446, 1000): 8, (4096, 256): 16}  # width and height: images
MEGAPIXELS_A_DEFECT = 4


def as_folder(parent: Path, contents: list[bytes], suffix: str) -> list[Path]:
    (folder := parent / "images").mkdir(parents=True)
    for number, content in enumerate(contents):
        (folder / f"{number}{suffix}").write_bytes(content)
    return sorted(folder.iterdir())


def write_cloth(scratch: Path, width: int, height: int, count: int) -> list[Path]:
    """Different pieces of the sample's fabric, with a defect in every few megapixels."""
    rng, contents = np.random.default_rng(0), []
    every = math.ceil(MEGAPIXELS_A_DEFECT * 1e6 / (width * height))
    for number in range(count):
        labels = [] if number % every else [number // every % len(DEFECTS)]
        contents.append(images.encode(photograph(height, width, labels, rng).pixels, ".jpg"))
    return as_folder(scratch / f"{width}x{height}", contents, ".jpg")
