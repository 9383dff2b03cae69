"""Changes that leave every defect where it is."""

from dataclasses import replace

import cv2
import numpy as np

from weftscan.data.dataset import Sample
from weftscan.imaging.arrays import Floats


def relight(sample: Sample, gain: float, contrast: float) -> Sample:
    mean = float(sample.pixels.mean())
    levels = gain * (mean + contrast * (np.arange(256) - mean))
    table = levels.round().clip(0, 255).astype(np.uint8)
    return replace(sample, pixels=np.atleast_3d(cv2.LUT(sample.pixels, table)))


def tint(sample: Sample, gains: Floats) -> Sample:
    """Multiply each channel by its gain."""
    table = np.outer(np.arange(256), gains).round().clip(0, 255).astype(np.uint8)
    return replace(sample, pixels=np.atleast_3d(cv2.LUT(sample.pixels, table[None])))


def add_noise(sample: Sample, deviation: float, rng: np.random.Generator) -> Sample:
    noise = (rng.random(sample.pixels.shape, np.float32) - 0.5) * (deviation * 12**0.5)
    return replace(sample, pixels=(sample.pixels + noise + 0.5).clip(0, 255).astype(np.uint8))


def mix(first: Sample, second: Sample) -> Sample:
    """Blend two crops in equal parts (mixup), so that the defects of both stay visible."""
    pixels = np.atleast_3d(cv2.addWeighted(first.pixels, 0.5, second.pixels, 0.5, 0))
    outlined = first.mask is not None and second.mask is not None
    mask = np.maximum(first.filled_mask(), second.filled_mask()) if outlined else None
    boxes = np.concatenate([first.boxes, second.boxes])
    return Sample(pixels, boxes, np.concatenate([first.labels, second.labels]), mask)
