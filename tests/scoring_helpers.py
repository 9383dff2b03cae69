"""Results, data sets and stand-in models whose scores are known beforehand."""

from dataclasses import dataclass, field, replace

import numpy as np
from helpers import cloth, detections, record, stand_in_detector

from weftscan.data.dataset import Dataset, DatasetInfo, DatasetWriter, Sample
from weftscan.evaluation.results import ImageResult
from weftscan.imaging import images
from weftscan.imaging.boxes import as_boxes, mask_from_boxes

SIDE = 128
SPOT, ELSEWHERE = [20, 20, 30, 30], [100, 100, 110, 110]


def result(boxes=(), labels=None, found=(), name="a", problem=None, **fields):
    """`found` has rows of x1, y1, x2, y2, score and label; `fields` are the record's."""
    return ImageResult(replace(record(name, boxes, labels), **fields), detections(*found), problem)


@dataclass
class Picture:
    """An image of cloth. The stand-in model scores a spot of grey level g at 0.9 - g / 100."""

    known: str = "good"
    spot: int | None = None  # the grey level at SPOT, which is where a defect's box lies
    stray: int | None = None  # and ELSEWHERE
    split: str = "test"
    pitch: int = 5  # of the weave
    fields: dict = field(default_factory=dict)  # of the record


def good(count, spot=None, split="test", pitch=5, **fields):
    return [Picture("good", spot, None, split, pitch, fields) for _ in range(count)]


def defective(levels, known="boxed", stray=None, split="test", pitch=5, **fields):
    return [Picture(known, level, stray, split, pitch, fields) for level in levels]


def write_dataset(folder, pictures, classes=("dark",)):
    writer, records = DatasetWriter(folder), []
    for number, picture in enumerate(pictures):
        pixels = cloth(SIDE, SIDE, seed=number, pitch=picture.pitch)[..., None]
        for level, (x1, y1, x2, y2) in ((picture.spot, SPOT), (picture.stray, ELSEWHERE)):
            if level is not None:
                pixels[y1:y2, x1:x2] = level
        boxes = as_boxes([SPOT] if picture.known in ("boxed", "outlined") else [])
        labels = np.full(len(boxes), len(classes) if picture.fields.get("drawn") else 0)
        outline = mask_from_boxes(boxes, np.zeros_like(labels), SIDE, SIDE)
        mask = outline if picture.known == "outlined" else None
        added = writer.add(str(number), images.encode(pixels), Sample(pixels, boxes, labels, mask))
        records.append(replace(added, known=picture.known, split=picture.split, **picture.fields))
    info = DatasetInfo(
        classes=list(classes),
        styles=sorted({record.style for record in records}),
        channels=1,
        has_masks=any(record.known == "outlined" for record in records),
        synthetic=False,
    )
    writer.finish(records, info)
    return Dataset(folder)


def model(threshold, learnt=10, classes=("dark",), gives_mask=False):
    """A stand-in that calls each dark spot by its first label: `unknown` if it has no classes."""
    detector = stand_in_detector(gives_mask)
    detector.bundle.thresholds.score = threshold
    detector.bundle.data.trained_on = list(map(str, range(learnt)))
    detector.bundle.data.fingerprint = str(learnt)
    detector.bundle.task.classes = list(classes)
    return detector
