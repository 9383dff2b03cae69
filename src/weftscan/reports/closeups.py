"""A mistake, drawn on its piece of cloth."""

import cv2
import numpy as np

from weftscan.data.arrays import Pixels
from weftscan.data.boxes import areas, clip
from weftscan.evaluation.mistakes import Mistake
from weftscan.reports.drawing import LABELLED, PREDICTED, canvas, draw_box

SIDE = 300
LEAST_CLOTH = 128  # pixels shown around even the smallest defect


def closeup(pixels: Pixels, mistake: Mistake, classes: list[str], threshold: float) -> Pixels:
    size = np.array(pixels.shape[1::-1])
    wanted = max(LEAST_CLOTH, 1.5 * (mistake.box[2:] - mistake.box[:2]).max())
    span = np.minimum(size, round(wanted))
    centre = (mistake.box[:2] + mistake.box[2:]) / 2
    left, top = np.clip(centre - span / 2, 0, size - span).astype(int)
    zoom = SIDE / span.max()
    width, height = np.maximum(span * zoom, 1).astype(int).tolist()
    piece = pixels[top : top + span[1], left : left + span[0]]
    picture = canvas(
        np.atleast_3d(cv2.resize(piece, (width, height), interpolation=cv2.INTER_AREA))
    )

    record, found = mistake.outcome.record, mistake.outcome.found.above(threshold)
    labelled = [classes[label] for label in record.labels]
    predicted = [f"{classes[k]} {s:.2f}" for k, s in zip(found.labels, found.scores, strict=True)]
    for boxes, texts, colour in (
        (record.boxes, labelled, LABELLED),
        (found.boxes, predicted, PREDICTED),
    ):
        shown = clip((boxes - [left, top] * 2) * zoom, width, height)
        for index in np.flatnonzero(areas(shown)):
            draw_box(picture, shown[index], texts[index], colour, below=colour == PREDICTED)
    return picture
