"""Which part of the roll's width each of its cameras looks at."""

import math
from collections.abc import Sequence

from weftscan.common.errors import UserError
from weftscan.rolls.camera import Camera


class Rig:
    """One camera, or several side by side. The cloth's width and edge are the whole rig's."""

    def __init__(self, cameras: Sequence[Camera]) -> None:
        if not cameras:
            raise UserError("A roll needs at least one camera.")
        self.cameras = list(cameras)
        self._frame_mm: float | None = None

    def offset_mm(self, index: int, frame_columns: int) -> float:
        """Where a camera's frames begin, across the roll."""
        camera = self.cameras[index]
        if camera.offset_mm is not None:
            return camera.offset_mm
        frame_mm = frame_columns * camera.mm_per_px
        self._frame_mm = self._frame_mm or frame_mm
        if not math.isclose(frame_mm, self._frame_mm):
            raise UserError("The cameras' frames differ in width. Give each its --offset-mm.")
        if camera.overlap_mm >= frame_mm:
            raise UserError(f"--overlap-mm must be less than a frame's {frame_mm:g} mm of width.")
        return index * (frame_mm - camera.overlap_mm)

    def cloth_columns(self, index: int, frame_columns: int) -> slice:
        """The columns of a camera's frames to look at."""
        camera = self.cameras[index]
        if len(self.cameras) == 1:
            return camera.cloth_columns(frame_columns)
        places = [n if c.offset_mm is None else c.offset_mm for n, c in enumerate(self.cameras)]
        view, selvedge = frame_columns * camera.mm_per_px, camera.selvedge_mm
        left = selvedge if places[index] == min(places) else 0
        right = view - selvedge if places[index] == max(places) else view
        if camera.edge_mm is not None:
            edge = camera.edge_mm - self.offset_mm(index, frame_columns)
            left = max(edge + selvedge, 0)
            right = min(edge + camera.width_mm - selvedge, view) if camera.width_mm else right
        start, stop = (round(mm / camera.mm_per_px) for mm in (left, right))
        if stop <= start:
            raise UserError(
                f"Camera {index + 1} sees no cloth. Check the offsets, the width and the edge, or "
                "leave that camera out."
            )
        return slice(start, stop)

    def finds_selvedges(self, index: int) -> bool:
        """Whether the selvedges lie inside the edges that are found, as no option places them."""
        camera = self.cameras[index]
        return not camera.width_mm or (len(self.cameras) > 1 and camera.edge_mm is None)
