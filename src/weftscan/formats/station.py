"""Reading a station's reviewed rolls as labels. docs/corrections.md describes what is taken."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from weftscan.common.errors import UserError
from weftscan.common.files import shown
from weftscan.formats.corrections import (
    REVIEWED_ROLLS,
    ReviewedPicture,
    RollReviews,
    StationMark,
    roll_folders,
)
from weftscan.formats.labels import Labels, Size
from weftscan.formats.listing import Entry, Listing
from weftscan.imaging import images
from weftscan.imaging.arrays import Boxes, Floats
from weftscan.imaging.boxes import areas, as_boxes, clip, intersections, sizes, window
from weftscan.imaging.headers import open_header

MARGIN = 16  # pixels around an unreviewed box, as a defect may reach beyond it
SHORTEST_SIDE = 128  # of a trimmed picture: in less, the cloth can't be judged
CROWDED = "lies too near an unreviewed defect or uninspected cloth; review that too"


def newest_rolls(reviewed: Iterable[Path]) -> dict[Path, RollReviews]:
    """The rolls in these `reviewed-rolls` folders. Of two copies of one, the newer is taken."""
    found = [(roll, RollReviews.load(roll)) for own in reviewed for roll in roll_folders(own)]
    by_age = sorted(found, key=lambda pair: pair[1].changed)
    by_key = {roll.name: (roll, reviews) for roll, reviews in by_age}
    return dict(by_key[key] for key in sorted(by_key))


def list_roll(folder: Path, reviews: RollReviews) -> Listing:
    """A roll's pictures, each trimmed to a part that holds nothing unreviewed."""
    listing = Listing()
    for picture in reviews.pictures:
        name, part = Path(picture.file), None
        if picture.unreviewed:
            try:
                size = open_header(images.read_file(folder / name)).size
            except images.UnreadableImage as error:
                listing.add_unusable(name, name, str(error))
                continue
            if (part := reviewed_part(picture, Size(*size))) is None:
                listing.problems.append((name, CROWDED))
                continue
        entry = Entry(
            image=name,
            split=None,
            read=partial(_labels, picture, part),
            embedded=None if part is None else partial(_trimmed, folder / name, part),
            style=reviews.style,
            roll=shown(folder.name),
        )
        listing.entries.append(entry)
    return listing


def refuse_misplaced(root: Path, files: Iterable[Path]) -> None:
    """Refuse a folder around a station's data, or within it, whose pictures would be misread."""
    for file in sorted(files, key=lambda file: len(file.parts)):
        if file.name == StationMark.FILE:
            raise UserError(
                f"{root / file.parent} is a station's data. Give it as DATA of its own."
            )
        if file.name == RollReviews.FILE and REVIEWED_ROLLS in (root.resolve() / file).parts:
            raise UserError(
                f"{root / file.parent} is a roll from a station. Give the station's whole data "
                f"folder or download, which holds {StationMark.FILE}."
            )


def reviewed_part(picture: ReviewedPicture, size: Size) -> Floats | None:
    """A large rectangle that shows a reviewed mark whole, and keeps clear of unreviewed ones."""
    grown = as_boxes(picture.unreviewed) + MARGIN * np.array([-1, -1, 1, 1])
    obstacles = np.hstack([np.floor(grown[:, :2]), np.ceil(grown[:, 2:])])
    marks = as_boxes([*(own.box for own in picture.confirmed), *picture.rejected])
    least = np.minimum(size, SHORTEST_SIDE)
    parts = (_around(mark, obstacles, size) for mark in clip(marks, *size))
    large = [part for part in parts if part is not None and (sizes(part[None]) >= least).all()]
    return max(large, key=lambda part: areas(part[None])[0], default=None)


def _around(mark: Floats, obstacles: Boxes, size: Size) -> Floats | None:
    """Cut each obstacle off, the nearest first, on the side that leaves most with the mark."""
    part = np.array([0, 0, *size], float)
    for obstacle in obstacles[np.argsort(np.abs(obstacles - mark).sum(1))]:
        if intersections(part[None], obstacle[None]).any():
            cuts = np.where(np.eye(4, dtype=bool), np.roll(obstacle, 2), part)
            cuts = cuts[(cuts[:, :2] <= mark[:2]).all(1) & (cuts[:, 2:] >= mark[2:]).all(1)]
            if not len(cuts):
                return None
            part = cuts[areas(cuts).argmax()]
    return part


def _trimmed(path: Path, part: Floats) -> bytes:
    return images.encode(images.decode(images.read_file(path))[window(part)])


def _labels(picture: ReviewedPicture, part: Floats | None, size: Size) -> Labels:
    def placed(boxes: object) -> Boxes:
        return (
            as_boxes(boxes) if part is None else clip(as_boxes(boxes) - part[[0, 1, 0, 1]], *size)
        )

    labels = Labels(Path(picture.file), size)
    for own, box in zip(picture.confirmed, placed([c.box for c in picture.confirmed]), strict=True):
        if part is None or areas(box[None])[0] > 0:
            labels.add_box(RollReviews.FILE, own.label, box)
    rejected = clip(placed(picture.rejected), *size)
    labels.rejected = as_boxes(rejected[areas(rejected) > 0])
    return labels
