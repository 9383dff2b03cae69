"""How a camera's pixels lie on the roll. In roll coordinates, rows run along it from its start."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from weftscan.common.errors import UserError
from weftscan.imaging.arrays import Boxes, Pixels

Direction = Literal["down", "up", "right", "left"]
MEASURES = ("overlap_px", "edge_mm", "selvedge_mm", "offset_mm", "overlap_mm", "offset_along_mm")


@dataclass(frozen=True)
class Camera:
    """A camera's scale and direction, and where the cloth lies before it."""

    mm_per_px: float  # across the roll
    mm_per_px_along: float | None = None  # if it differs
    direction: Direction = "down"  # the side of a frame on which the next one continues it
    overlap_px: int = 0  # what each frame repeats of the one before
    width_mm: float | None = None  # the cloth's; by default it is measured
    edge_mm: float | None = None  # where in a frame the cloth begins
    selvedge_mm: float = 0.0  # left out on each side
    # Where it lies among several cameras side by side:
    offset_mm: float | None = None  # where its frames begin, across; by default at the last's end,
    overlap_mm: float = 0.0  # less this
    offset_along_mm: float = 0.0  # how much further along the cloth it looks

    def __post_init__(self) -> None:
        for name in ("mm_per_px", "mm_per_px_along", "width_mm"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise UserError(f"--{name.replace('_', '-')} must be above 0, and is {value}.")
        for name in MEASURES:
            if not 0 <= (getattr(self, name) or 0) < math.inf:
                raise UserError(f"--{name.replace('_', '-')} must be 0 or more.")
        if self.direction not in get_args(Direction):
            raise UserError(f"The direction must be one of {', '.join(get_args(Direction))}.")

    @property
    def along(self) -> float:
        """Millimetres to a pixel along the roll."""
        return self.mm_per_px_along or self.mm_per_px

    @property
    def is_sideways(self) -> bool:
        return self.direction in ("right", "left")

    @property
    def is_reversed(self) -> bool:
        return self.direction in ("up", "left")

    @property
    def stated_width_mm(self) -> float | None:
        """The width between the selvedges, if the user gave one."""
        return self.width_mm and self.width_mm - 2 * self.selvedge_mm

    def to_roll(self, frame: Pixels) -> Pixels:
        """Turn a frame so that its rows follow one another along the roll."""
        rows = frame.swapaxes(0, 1) if self.is_sideways else frame
        return rows[::-1] if self.is_reversed else rows

    def to_frame(self, rows: Pixels) -> Pixels:
        """Turn rows back as the camera saw them, which is how the model learnt warp and weft."""
        rows = rows[::-1] if self.is_reversed else rows
        return np.ascontiguousarray(rows.swapaxes(0, 1) if self.is_sideways else rows)

    def boxes_to_roll(self, boxes: Boxes, rows: int) -> Boxes:
        """Turn a frame's boxes as `to_roll` does, in float64: a kilometre outgrows float32."""
        moved = boxes[:, [1, 0, 3, 2] if self.is_sideways else [0, 1, 2, 3]].astype(float)
        if self.is_reversed:
            moved[:, [1, 3]] = rows - moved[:, [3, 1]]
        return moved

    def cloth_columns(self, frame_columns: int) -> slice:
        """The columns to look at: all, unless an edge or a selvedge says where the cloth lies."""
        if self.edge_mm is None and not self.selvedge_mm:
            return slice(0, frame_columns)
        view = frame_columns * self.mm_per_px
        width = (self.width_mm or view - (self.edge_mm or 0)) - 2 * self.selvedge_mm
        centred = (view - width) / 2
        left = centred if self.edge_mm is None else self.edge_mm + self.selvedge_mm
        start, stop = (round(mm / self.mm_per_px) for mm in (left, left + width))
        start, stop = max(start, 0), min(stop, frame_columns)
        if stop <= start:
            raise UserError("No cloth is left between the selvedges. Check the width and the edge.")
        return slice(start, stop)


def side_by_side(
    camera: Camera,
    count: int,
    offsets_mm: Sequence[float] = (),
    offsets_along_mm: Sequence[float] = (),
    overlap_mm: float = 0.0,
) -> list[Camera]:
    """Several cameras like this one, in their order across the roll."""
    for option, given in (("--offset-mm", offsets_mm), ("--offset-along-mm", offsets_along_mm)):
        if len(given) not in (0, count):
            raise UserError(f"Give {option} once for each of the {count} sources, or not at all.")
    if offsets_mm and overlap_mm:
        raise UserError("--offset-mm already says how far cameras overlap. Leave out --overlap-mm.")
    if overlap_mm and count == 1:
        raise UserError(
            "--overlap-mm is between cameras. For that between frames, use --overlap-px."
        )
    first = min(offsets_along_mm, default=0)
    return [
        replace(
            camera,
            offset_mm=offsets_mm[index] if offsets_mm else None,
            overlap_mm=overlap_mm,
            offset_along_mm=offsets_along_mm[index] - first if offsets_along_mm else 0,
        )
        for index in range(count)
    ]
