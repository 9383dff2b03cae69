"""Boxes, names and masks drawn on cloth."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np

from weftscan.imaging.arrays import Boxes, Floats, Mask, Pixels
from weftscan.imaging.boxes import areas, clip
from weftscan.imaging.images import with_channels

if TYPE_CHECKING:  # it would cost `predict` the import of pyarrow
    from weftscan.data.dataset import Sample

Colour = tuple[int, int, int]
LABELLED: Colour = (0, 200, 255)
PREDICTED: Colour = (255, 120, 0)  # with the blue above, apart for the colour-blind too
CLEARANCE = 3  # pixels between a box and its frame, which would hide a small defect
TEXT_HEIGHT = 13
SHEET_COLUMNS = 8
LEAST_CLOTH = 128  # pixels shown around even the smallest defect


def canvas(pixels: Pixels) -> Pixels:
    """A copy in colour to draw on."""
    return with_channels(pixels, 3).copy()


def draw_box(picture: Pixels, box: Floats, text: str, colour: Colour, below: bool = False) -> None:
    """Frame a box, and tag it with the text above or below."""
    height, width = picture.shape[:2]
    left, top = np.maximum(np.floor(box[:2]) - CLEARANCE, 0).astype(int).tolist()
    right, bottom = np.minimum(np.ceil(box[2:]) + CLEARANCE, [width - 1, height - 1]).astype(int)
    cv2.rectangle(picture, (left, top), (int(right), int(bottom)), colour, 1)
    if not text:
        return
    font = cv2.FontFace("sans")
    text_width = cv2.getTextSize((0, 0), text, (0, 0), font, TEXT_HEIGHT)[2] + 4
    tag_height = TEXT_HEIGHT + 3
    x = max(0, min(left, width - text_width))
    # A tag pushed in by the picture's edge would hide a small defect.
    below = bottom + tag_height <= height if below else top < tag_height
    y = max(0, min(int(bottom) if below else top - tag_height, height - tag_height))
    cv2.rectangle(picture, (x, y), (x + text_width, y + tag_height), colour, cv2.FILLED)
    cv2.putText(picture, text, (x + 2, y + TEXT_HEIGHT - 1), (0, 0, 0), font, TEXT_HEIGHT)


class Closeup:
    """The cloth around a box, scaled to a picture whose longer side is `side`."""

    def __init__(self, pixels: Pixels, box: Floats, side: int, surround: float = 1.5) -> None:
        size = np.array(pixels.shape[1::-1])
        span = np.minimum(size, round(max(LEAST_CLOTH, surround * (box[2:] - box[:2]).max())))
        left, top = np.clip((box[:2] + box[2:] - span) / 2, 0, size - span).astype(int)
        self._place = slice(top, top + span[1]), slice(left, left + span[0])
        self._zoom = side / span.max()
        self._size = np.maximum(span * self._zoom, 1).astype(int).tolist()
        self.picture = canvas(np.atleast_3d(self.cut(pixels)))

    def cut(self, layer: Pixels) -> Pixels:
        """The same part of another layer, such as a mask, at the picture's size."""
        piece = layer[self._place].astype(np.uint8)
        return cv2.resize(piece, self._size, interpolation=cv2.INTER_AREA)

    def draw(self, boxes: Boxes, colour: Colour, texts: Sequence[str] = ()) -> None:
        rows, columns = self._place
        shown = clip((boxes - [columns.start, rows.start] * 2) * self._zoom, *self._size)
        for index in np.flatnonzero(areas(shown)).tolist():
            text = texts[index] if texts else ""
            draw_box(self.picture, shown[index], text, colour, below=colour == PREDICTED)


def tint(picture: Pixels, mask: Mask, colour: Colour) -> None:
    marked = mask > 0
    picture[marked] = 0.65 * picture[marked] + 0.35 * np.array(colour)


def contact_sheet(samples: list[Sample], classes: list[str]) -> Pixels:
    """Lay out crops of one size with their labels. They must fill whole rows."""
    cells = []
    for sample in samples:
        picture = canvas(sample.pixels)
        if sample.mask is not None:
            tint(picture, sample.mask, LABELLED)
        for box, label in zip(sample.boxes, sample.labels, strict=True):
            draw_box(picture, box, classes[label], LABELLED)
        cells.append(np.pad(picture, ((2, 2), (2, 2), (0, 0)), constant_values=255))
    starts = range(0, len(cells), SHEET_COLUMNS)
    return np.vstack([np.hstack(cells[start : start + SHEET_COLUMNS]) for start in starts])
