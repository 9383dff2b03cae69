"""Crops that need no labels: the mill's cloth and generated cloth, with defects drawn on them."""

from collections import defaultdict
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.data.augment.cache import SampleCache
from weftscan.data.augment.geometry import View, cut, hide_ground, look, rescale
from weftscan.data.augment.light import relight
from weftscan.data.dataset import Dataset, Sample
from weftscan.data.synthetic.cloth import Fabric
from weftscan.data.synthetic.drawn import draw_defect
from weftscan.imaging import images
from weftscan.imaging.arrays import Flags, Pixels
from weftscan.imaging.boxes import as_boxes, window

GENERATED_SHARE = 0.4  # a network that has seen only the mill's few fabrics fails on a new one
VERDICT_SHARE = 0.15  # of the mill's crops are aimed at the likely defect in an unboxed image
IMAGES_OF_A_STYLE, FEW_IMAGES = 60, 3
DEFECT_COUNT_ODDS = (0.2, 0.35, 0.3, 0.15)  # for none to three in a crop
ZOOM, UNZOOMED_SHARE, TURNED_SHARE = 1.3, 0.5, 0.2
LIGHT = 0.22  # brightness and contrast change by up to this share


class LessonCrop(NamedTuple):
    pixels: Pixels
    defects: Flags  # the pixels of drawn and labelled defects
    is_complete: bool  # False if it may hold a real defect that nobody has marked
    is_outlined: bool  # False also if a real defect's pixels are only its filled box


class LessonCrops:
    """Draws crops from every style equally, however many images each has."""

    def __init__(self, dataset: Dataset, scale: float, side: int) -> None:
        self._dataset, self._scale, self._side = dataset, scale, side
        self._records = dataset.split("train")
        by_style = defaultdict(list)
        for number, record in enumerate(self._records):
            if record.is_located:
                by_style[record.style].append(number)
        self._styles = [self._best_of(numbers) for numbers in by_style.values()]
        self._verdicts = [n for n, record in enumerate(self._records) if not record.is_located]
        self._samples = SampleCache(self._load)

    def draw(self, rng: np.random.Generator) -> LessonCrop:
        crop, is_complete = self._draw_cloth(rng)
        cloth, defects = crop.pixels.astype(np.float32), crop.filled_mask() > 0
        count = rng.choice(len(DEFECT_COUNT_ODDS), p=DEFECT_COUNT_ODDS) if is_complete else 0
        for _ in range(count):
            defects |= draw_defect(cloth, rng)
        has_outlines = crop.mask is not None or not len(crop.boxes)
        drawn = _unlabelled((cloth + 0.5).clip(0, 255).astype(np.uint8))
        lit = relight(drawn, *(1 + LIGHT * rng.uniform(-1, 1, 2)))
        return LessonCrop(lit.pixels, defects, is_complete, is_complete and has_outlines)

    def _draw_cloth(self, rng: np.random.Generator) -> tuple[Sample, bool]:
        if rng.random() < GENERATED_SHARE or not self._styles:
            fabric = Fabric.random(rng)
            cloth = fabric.weave(self._side, self._side, roll=int(rng.integers(2**31)))
            pixels = fabric.photograph(cloth, rng)
            return _unlabelled(images.with_channels(pixels, self._dataset.info.channels)), True
        is_verdict = bool(self._verdicts) and rng.random() < VERDICT_SHARE
        numbers = self._verdicts if is_verdict else self._styles[rng.integers(len(self._styles))]
        sample = self._samples[numbers[rng.integers(len(numbers))]]
        zoom = 1.0 if rng.random() < UNZOOMED_SHARE else ZOOM ** rng.uniform(-1, 1)
        size = np.array(sample.pixels.shape[1::-1])
        zoom = max(zoom, self._side / size.min())  # padding would be taught as cloth
        span = self._side / zoom
        x, y = (span / 2 + rng.random(2) * (size - span)).round()
        flips = (rng.random(3) < (0.5, 0.5, TURNED_SHARE)).tolist()
        return look(sample, View((x, y), self._side, zoom, *flips)), not is_verdict

    def _best_of(self, numbers: list[int]) -> list[int]:
        """Good images first, and otherwise in the order of their hashes, which is random.

        A station's pictures are a last resort: their boxes are loose, and their marks like defects.
        """
        others = [number for number in numbers if not self._records[number].roll]

        def rank(number: int) -> tuple[bool, str]:
            return not self._records[number].is_good, self._records[number].sha256

        return sorted(others if len(others) >= FEW_IMAGES else numbers, key=rank)[
            :IMAGES_OF_A_STYLE
        ]

    def _load(self, number: int) -> Sample:
        record = self._records[number]
        sample = rescale(hide_ground(self._dataset.sample(record)), self._scale)
        if record.is_located:
            return sample
        x, y = _most_striking_place(sample.pixels)
        return cut(sample, *window(np.array([x, y, x, y]), 0.8 * self._side))


def _unlabelled(pixels: Pixels) -> Sample:
    return Sample(pixels, as_boxes([]), np.zeros(0, int))


def _most_striking_place(pixels: Pixels) -> tuple[int, int]:
    """A guess at where an image's defect is. The teacher labels the crop, so it may be wrong."""
    small = images.shrink(images.with_channels(pixels, 1).astype(np.float32), 1 / 4)[..., 0]
    detail = np.log(small + 8)
    detail -= cv2.blur(detail, (9, 9))
    responses = (np.abs(cv2.blur(detail, shape)) for shape in ((2, 2), (15, 1), (1, 15)))
    strength = np.max([response / (response.mean() + 1e-9) for response in responses], 0)
    inner = strength[4:-4, 4:-4] if min(strength.shape) > 8 else strength
    row, column = np.unravel_index(inner.argmax(), inner.shape)
    return 4 * (int(column) + 4), 4 * (int(row) + 4)
