"""Keeping an operator's reviews of a roll as pictures with boxes, for the next run to learn."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from weftscan.common.files import digest, write_atomically
from weftscan.formats.corrections import (
    REVIEWED_ROLLS,
    Box,
    Confirmed,
    ReviewedPicture,
    RollReviews,
    mark_station,
)
from weftscan.imaging import images
from weftscan.imaging.arrays import Boxes
from weftscan.imaging.boxes import sizes
from weftscan.imaging.headers import open_header
from weftscan.rolls.camera import Camera

SLIVER_PX = 32  # a mark of which the picture's edge leaves less, and under half, teaches nothing


class Mark(NamedTuple):
    """A row of a roll's list. An added or changed defect is confirmed, and a gap has no review."""

    label: str
    box: Box  # on the roll, in millimetres
    review: Literal["confirmed", "rejected"] | None


class Picture(NamedTuple):
    """A lossless picture of a reviewed row in its surroundings, with the roll running down it."""

    path: Path
    box: Box  # on the roll, in millimetres


def save_reviews(
    data: Path,
    key: str,
    style: str | None,
    marks: Sequence[Mark],
    pictures: Iterable[Picture],
    camera: Camera,
) -> None:
    """Write a roll's folder under a station's data. `marks` are all its rows, reviewed or not.

    The list is replaced only once its pictures are there, so a run may read it at any time.
    """
    folder = data / REVIEWED_ROLLS / key
    before = RollReviews.load(folder) if (folder / RollReviews.FILE).exists() else None
    boxes = np.array([mark.box for mark in marks], float).reshape(-1, 4)
    described = (_keep(picture, folder, marks, boxes, camera) for picture in pictures)
    kept = list({own.file: own for own in described if own}.values())
    if (before.style, before.pictures) == (style, kept) if before else not kept:
        return
    mark_station(data)
    RollReviews(changed=datetime.now(UTC), style=style, pictures=kept).save(folder)
    for stale in {*folder.glob("*.png")} - {folder / own.file for own in kept}:
        stale.unlink()


def _keep(
    picture: Picture, folder: Path, marks: Sequence[Mark], boxes: Boxes, camera: Camera
) -> ReviewedPicture | None:
    """Copy a picture that shows a reviewed row, unless it is there already, and describe it."""
    corner, far_corner = np.reshape(picture.box, (2, 2))
    touches = (boxes[:, :2] < far_corner).all(1) & (boxes[:, 2:] > corner).all(1)
    shown = [marks[index] for index in np.flatnonzero(touches).tolist()]
    path = folder / f"{max(corner[1], 0):09.0f}-{digest(repr(picture.box))[:8]}.png"
    if not any(mark.review for mark in shown) or not (path.exists() or picture.path.exists()):
        return None
    if not path.exists():
        pixels = images.decode(images.read_file(picture.path))
        write_atomically(path, images.encode(camera.to_frame(pixels)))
    with path.open("rb") as file:
        size = np.array(open_header(file.read(1 << 12)).size)
    on_roll = size[::-1] if camera.is_sideways else size
    shares = (boxes[touches].reshape(-1, 2, 2) - corner) / (far_corner - corner)
    whole, seen = ((own * on_roll).reshape(-1, 4) for own in (shares, shares.clip(0, 1)))
    slivers = (sizes(seen) < np.minimum(sizes(whole) / 2, SLIVER_PX)).any(1)
    in_pixels = _to_frame(seen, on_roll[1], camera)

    described = ReviewedPicture(file=path.name)
    for mark, box, is_sliver in zip(
        shown, in_pixels.round(1).tolist(), np.ravel(slivers), strict=True
    ):
        if mark.review is None or is_sliver:
            described.unreviewed.append(tuple(box))
        elif mark.review == "rejected":
            described.rejected.append(tuple(box))
        else:
            described.confirmed.append(Confirmed(label=mark.label, box=box))
    return described


def _to_frame(boxes: Boxes, rows: int, camera: Camera) -> Boxes:
    """The inverse of `Camera.boxes_to_roll`."""
    if camera.is_reversed:
        boxes[:, [1, 3]] = rows - boxes[:, [3, 1]]
    return boxes[:, [1, 0, 3, 2]] if camera.is_sideways else boxes
