"""Tiles on which to compare two runtimes of one model."""

import numpy as np

from weftscan.imaging.arrays import Pixels
from weftscan.inference.bundle import Preprocessing
from weftscan.inference.tiling import cut_tile, plan_tiles

# Left, top, right and bottom as shares of the tile, and the brightness there.
MARKS = (
    (0.10, 0.15, 0.12, 0.19, 0.2),  # a speck
    (0.30, 0.50, 0.38, 0.66, 1.9),  # a hole
    (0.55, 0.10, 0.90, 0.45, 0.7),  # a wide stain
    (0.00, 0.80, 1.00, 0.81, 0.4),  # a thread across
    (0.47, 0.00, 0.48, 1.00, 1.5),  # a thread along
)
CLOTHS = ((1, 0.5, 120), (1, 0.5, 40), (0.25, 1, 170), (1, 1, 90))  # height, width, brightness


def probe_tiles(spec: Preprocessing, channels: int) -> list[Pixels]:
    """Marked cloth of several sizes and lights, so that a network has much to say of it."""
    rng = np.random.default_rng(0)
    tiles = []
    for height_share, width_share, brightness in CLOTHS:
        height, width = round(height_share * spec.tile), round(width_share * spec.tile)
        cloth = _marked_cloth(height, width, channels, brightness, rng)
        tiles.append(cut_tile(cloth, plan_tiles(height, width, spec)[0], spec.multiple))
    return tiles


def _marked_cloth(
    height: int, width: int, channels: int, brightness: float, rng: np.random.Generator
) -> Pixels:
    y, x, _ = np.ogrid[:height, :width, :1]
    pitch = rng.uniform(3, 9)
    weave = 1 + 0.15 * np.sin(2 * np.pi * x / pitch) * np.sin(2 * np.pi * y / pitch)
    lamp = 1 + 0.2 * x / width
    cloth = brightness * rng.uniform(0.7, 1, channels) * weave * lamp
    for left, top, right, bottom, gain in MARKS:
        rows = slice(int(top * height), int(bottom * height) + 1)
        columns = slice(int(left * width), int(right * width) + 1)
        cloth[rows, columns] *= gain
    pixels: Pixels = rng.normal(cloth, 4).clip(0, 255).astype(np.uint8)
    return pixels
