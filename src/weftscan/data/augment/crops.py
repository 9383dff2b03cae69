"""Random training crops. Every method's batches, and the contact sheet, are drawn here."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weftscan.data.augment import light
from weftscan.data.augment.cache import SampleCache
from weftscan.data.augment.direction import directed_classes
from weftscan.data.augment.geometry import View, hide_ground, look, rescale
from weftscan.data.augment.settings import DrawSettings
from weftscan.data.dataset import Dataset, Record, Sample
from weftscan.imaging.arrays import Floats
from weftscan.imaging.patching import patch_defects

DEFECT_SHARE = 0.5  # of crops are aimed at a defect
FALSE_ALARM_SHARE = 0.25  # at good cloth that has fooled the network; the others fall anywhere
REJECTED_SHARE = 0.12  # at marks that an operator rejected, once there are a dozen
UNSCALED_SHARE = 0.4  # interpolation blurs a fine weave, and in use the network gets it sharp
UNWARPED_SHARE = 0.25
FEW_GOOD, PATCHED_SHARE = 0.1, 0.6  # of the images; and then of the crops that fall anywhere


class FalseAlarmSpot(NamedTuple):
    """Where a half-trained network raised a false alarm."""

    image: int  # among `Crops.records`
    x: float
    y: float
    score: float


class Crops:
    """Draws crops of the training images whose defects are all marked."""

    def __init__(
        self,
        dataset: Dataset,
        pasted: Dataset | None,
        settings: DrawSettings,
        scale: float,
        side: int,
        warps: bool = False,
        outlines_only: bool = False,
        hides_ground: bool = False,
    ) -> None:
        self._settings = settings
        self._scale = scale
        self._side = side
        self._warps = warps
        self._hides_ground = hides_ground

        def usable(record: Record) -> bool:
            return record.is_outlined if outlines_only else record.is_located

        self.records = list(filter(usable, dataset.split("train")))
        self._sources = [(dataset, record) for record in self.records]
        if pasted is not None:
            self._sources += [(pasted, record) for record in filter(usable, pasted.records)]
        self._directed = directed_classes(self.records)
        self._defects = defaultdict(list)
        for index, (_, record) in enumerate(self._sources):
            for number, label in enumerate(record.labels.tolist()):
                self._defects[label].append((index, number))
        self._rejected = [(n, box) for n, own in enumerate(self.records) for box in own.rejected]
        # With no good images, a network would learn that every picture holds a defect. So the
        # defective ones come again, with their defects patched over.
        self._first_patched = len(self._sources)
        if sum(record.is_good for record in self.records) < FEW_GOOD * len(self.records):
            self._sources += [(dataset, record) for record in self.records]
        # The square root lifts rare classes without drowning the common ones.
        weights = np.sqrt([len(defects) for defects in self._defects.values()])
        self._class_odds = weights / weights.sum()
        self._samples = SampleCache(self._load)
        self.false_alarms: list[FalseAlarmSpot] = []

    def draw(self, rng: np.random.Generator) -> Sample:
        settings = self._settings
        crop = self._draw_view(rng)
        if rng.random() < settings.mixup:
            crop = light.mix(crop, self._draw_view(rng))
        crop = light.relight(crop, *(1 + settings.brightness * rng.uniform(-1, 1, 2)))
        if settings.colour:
            gains = 1 + settings.colour * rng.uniform(-1, 1, int(crop.pixels.shape[2]))
            crop = light.tint(crop, gains / gains.mean())
        if settings.noise and rng.random() < 0.5:
            crop = light.add_noise(crop, rng.uniform(0, settings.noise), rng)
        return crop

    def _draw_view(self, rng: np.random.Generator) -> Sample:
        sharp = rng.random() < (UNWARPED_SHARE if self._warps else UNSCALED_SHARE)
        zoom = 1.0 if sharp else self._settings.zoom ** rng.uniform(-1, 1)
        span = self._side / zoom
        index, centre = self._pick_place(span, rng)
        sample = self._samples[index]
        # Stay inside the image or, if the view is the larger, keep the image inside the view.
        limits = np.sort(
            [np.full(2, span / 2), np.subtract(sample.pixels.shape[1::-1], span / 2)], 0
        )
        x, y = np.clip(centre, *limits).round()
        flip_x, flip_y, turn = (rng.random(3) < 0.5).tolist()
        may_turn = self._may_turn(self._sources[index][1])
        turn = turn and may_turn
        if not self._settings.flip:
            flip_x, flip_y = turn and flip_x, turn and not flip_x  # a turn without a mirror
        stretch, tilt = 1.0, 0.0
        if self._warps and not sharp:
            stretch = self._settings.stretch ** rng.uniform(-1, 1)
            if may_turn and rng.random() < self._settings.tilt:
                tilt = rng.uniform(-np.pi / 4, np.pi / 4)
        return look(sample, View((x, y), self._side, zoom, flip_x, flip_y, turn, stretch, tilt))

    def _pick_place(self, span: float, rng: np.random.Generator) -> tuple[int, Floats]:
        """An image, and the centre of a view that spans this many of its scaled pixels."""
        aim = rng.random()
        if aim < DEFECT_SHARE and self._defects:
            defects = self._defects[rng.choice(list(self._defects), p=self._class_odds)]
            index, number = defects[rng.integers(len(defects))]
            return index, aim_at(self._samples[index].boxes[number], span, rng)
        if 0 <= aim - DEFECT_SHARE < min(REJECTED_SHARE, len(self._rejected) / 100):
            index, box = self._rejected[rng.integers(len(self._rejected))]
            return index, aim_at(box * self._scale, span, rng)
        # A handful of false alarms would be learnt by heart, so they get fewer crops.
        if 1 - aim < min(FALSE_ALARM_SHARE, len(self.false_alarms) / 200):
            pair = (self.false_alarms[i] for i in rng.integers(len(self.false_alarms), size=2))
            spot = max(pair, key=lambda spot: spot.score)
            centre = np.array([spot.x, spot.y]) * self._scale
            return spot.image, centre + rng.uniform(-0.4, 0.4, 2) * span
        index = int(rng.integers(len(self.records)))
        if len(self._sources) > self._first_patched and rng.random() < PATCHED_SHARE:
            index += self._first_patched
        return index, rng.random(2) * self._samples[index].pixels.shape[1::-1]

    def _may_turn(self, record: Record) -> bool:
        if self._settings.turn != "auto":
            return self._settings.turn == "always"
        # Good cloth turns only if all defects do, or a turned weave would come to mean "good".
        classes: Sequence[int] = record.labels.tolist() or list(self._defects)
        return self._directed.isdisjoint(classes)

    def _load(self, index: int) -> Sample:
        source, record = self._sources[index]
        sample = source.sample(record)
        if index >= self._first_patched:
            sample = _without_defects(sample)
        return rescale(hide_ground(sample) if self._hides_ground else sample, self._scale)


def _without_defects(sample: Sample) -> Sample:
    """The sample as good cloth, unless a defect is too large to patch over."""
    covered = patch_defects(sample.pixels, sample.boxes)
    if covered is None:
        return sample
    blank = np.zeros(sample.pixels.shape[:2], np.uint8)
    return Sample(covered[0], sample.boxes[:0], sample.labels[:0], blank)


def aim_at(box: Floats, span: float, rng: np.random.Generator) -> Floats:
    """A view's centre from which the defect is seen whole or, if it is too long, in part."""
    box = box.astype(float)
    size = box[2:] - box[:2]
    return np.asarray(box[:2] + size / 2 + rng.uniform(-0.5, 0.5, 2) * np.abs(span - size))
