"""What is known of one image. It is apart from the data set's files, which need pyarrow."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np

from weftscan.imaging.arrays import Boxes, Integers, Mask, Pixels
from weftscan.imaging.boxes import as_boxes, mask_from_boxes

Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)  # from least to most held out
Place = tuple[int, int, int]  # pack, offset, length
Known = Literal["good", "defective", "boxed", "outlined"]  # "defective": somewhere, with no boxes

ONE_STYLE = "default"  # the style of cloth that was never told apart
UNKNOWN = "unknown"  # the class of drawn defects
NO_BOXES = as_boxes([])


@dataclass(frozen=True, eq=False)
class Sample:
    """Pixels with their labels."""

    pixels: Pixels
    boxes: Boxes
    labels: Integers
    mask: Mask | None = None  # None where the outlines of its defects are not known

    def filled_mask(self) -> Mask:
        """The mask where it is known, or else the boxes filled in."""
        if self.mask is not None:
            return self.mask
        return mask_from_boxes(self.boxes, self.labels, *self.pixels.shape[:2])

    def keep(self, chosen: np.ndarray) -> Sample:
        """The same pixels, with only the chosen boxes."""
        return replace(self, boxes=self.boxes[chosen], labels=self.labels[chosen])


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    """All that is known of an image without decoding it."""

    name: str  # the path inside the user's folder
    sha256: str
    split: Split
    group: str  # images of one group never lie in different splits
    width: int
    height: int
    boxes: Boxes
    labels: Integers
    image_at: Place
    mask_at: Place | None
    known: Known = "good"  # or, if it is given boxes, "outlined" with a mask and else "boxed"
    verdict_label: int | None = None  # a "defective" image's class, where its folder names one
    style: str = ONE_STYLE
    drawn: bool = False  # a held-out copy of a good image, with a drawn defect
    presumed: bool = False  # unlabelled, and good only because the user said that most are
    change_at: Place | None = None  # what a drawn defect adds to the image's pixels
    roll: str = ""  # the station's roll that it was cut from, if an operator reviewed it
    rejected: Boxes = field(default_factory=lambda: NO_BOXES)  # marks that they called good cloth

    def __post_init__(self) -> None:
        if self.known == "good" and len(self.boxes):
            object.__setattr__(self, "known", "outlined" if self.mask_at else "boxed")

    @property
    def is_good(self) -> bool:
        return self.known == "good"

    @property
    def is_located(self) -> bool:
        """Whether its boxes are all its defects, so that the rest is good cloth."""
        return self.known != "defective"

    @property
    def is_outlined(self) -> bool:
        """Whether every pixel is known to be good or defective."""
        return self.known in ("good", "outlined")


def all_boxes(records: list[Record]) -> tuple[Boxes, Integers]:
    """The boxes of all these records, and their labels."""
    boxes = as_boxes([box for record in records for box in record.boxes])
    return boxes, np.array([label for record in records for label in record.labels], int)


def class_counts(records: list[Record]) -> Counter[int]:
    """The number of boxes with each label."""
    return Counter(label for record in records for label in record.labels.tolist())
