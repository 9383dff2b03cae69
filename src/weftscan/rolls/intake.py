"""Taking in one camera's frames and losses, and handing each to what tells where it lies."""

from collections.abc import Callable, Iterator

import numpy as np

from weftscan.common.errors import UserError
from weftscan.imaging.arrays import Pixels
from weftscan.rolls.camera import Camera
from weftscan.rolls.following import ByMotion
from weftscan.rolls.gaps import Lost
from weftscan.rolls.pacing import ByEncoder, InTurn
from weftscan.rolls.steps import Step

Pacing = InTurn | ByEncoder | ByMotion


class Intake:
    """The first frame sets the frames' format, and how they are placed."""

    def __init__(self, camera: Camera, prepare: Callable[[Pixels], Pixels]) -> None:
        """`prepare` cuts a frame's rows down to what is inspected."""
        self.format: tuple[int, str] | None = None  # the first frame's width and depth
        self.stride = 0  # rows from the latest frame's start to the next one's
        self.pacing: Pacing | None = None
        self.resume_at_mm: float | None = None  # an encoder's position
        self.lost_at_start: list[Lost] = []  # their length is unknown until a frame is read
        self._camera, self._prepare = camera, prepare

    def fits(self, rows: Pixels) -> bool:
        return self.format in (None, (rows.shape[1], np.dtype(rows.dtype).name))

    def add(self, rows: Pixels, position_mm: float | None, is_video: bool) -> Iterator[Step]:
        if len(rows) <= self._camera.overlap_px:
            raise UserError(f"--overlap-px must be less than a frame's {len(rows)} px of length.")
        pacing = self.pacing or self._choose(position_mm is not None, is_video)
        if isinstance(pacing, ByEncoder) != (position_mm is not None):
            raise UserError("Give a position with every frame of a roll, or with none.")
        self.format = rows.shape[1], np.dtype(rows.dtype).name
        self.stride = len(rows) - self._camera.overlap_px
        lost, self.lost_at_start, self.pacing = self.lost_at_start, [], pacing
        for _, frames, reason, _ in lost:  # no position says how long these were
            yield from InTurn().lose(frames * self.stride, reason)
        if isinstance(pacing, ByEncoder):
            assert position_mm is not None
            yield from pacing.add(self._prepare(rows), position_mm)
        else:
            yield from pacing.add(self._prepare(rows))

    def lose(self, rows: int, reason: str) -> Iterator[Step]:
        if self.pacing is None and self.resume_at_mm is not None:
            return iter(())  # the next position tells how much
        return (self.pacing or InTurn()).lose(rows, reason)

    def finish(self) -> Iterator[Step]:
        return (self.pacing or InTurn()).finish()

    def _choose(self, has_position: bool, is_video: bool) -> Pacing:
        if has_position and self._camera.overlap_px:
            raise UserError("The positions say how far frames overlap. Leave out overlap_px.")
        if has_position:
            return ByEncoder(self._camera.along, self.resume_at_mm)
        if is_video and not self._camera.overlap_px:
            return ByMotion(self._camera)
        return InTurn(self._camera.overlap_px)
