"""Checking a roll's frames, and keeping what the checks found until its windows need it."""

from collections import Counter, deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.boxes import as_boxes
from weftscan.imaging.edges import Edges
from weftscan.imaging.repeats import REPEATED, RepeatWatch
from weftscan.inference.detector import Detector
from weftscan.inference.examination import BlindSpot, Examination
from weftscan.inference.tiling import Span
from weftscan.rolls.camera import Camera
from weftscan.rolls.gaps import Gap
from weftscan.rolls.widths import Widths


class _Placed(NamedTuple):
    examination: Examination
    top: int  # the roll's row at which the frame begins
    start: int  # and the first that no earlier frame showed
    stop: int


class Examiner:
    """Examines each frame once, and measures the cloth's width and style along the roll."""

    def __init__(self, detector: Detector, camera: Camera, style: str | None) -> None:
        detector.bundle.require_style(style)
        self._detector, self._camera, self._style = detector, camera, style
        self._repeats = RepeatWatch()
        self._placed: deque[_Placed] = deque()
        self._rows_by_style: Counter[str] = Counter()
        self.widths = Widths()

    @property
    def styles(self) -> list[str]:
        return [name for name, _ in self._rows_by_style.most_common()]

    def examine(self, rows: Pixels) -> Examination:
        """Check a frame, given as the roll's rows. One that repeats the last shows no new cloth."""
        frame = self._camera.to_frame(rows)
        found = self._detector.examine(frame, self._style, self._camera.is_sideways)
        if self._repeats.is_repeat(rows) and not found.is_all_blind:
            return replace(found, blind=[BlindSpot(found.edges.frame, REPEATED)])
        return replace(found, edges=self._inside_selvedges(found.edges))

    def place(self, examination: Examination, top: int, start: int) -> list[Gap]:
        """Put a frame at the roll's row `top`, new from `start` on, and give its blind spots."""
        edges = examination.edges
        length = len(edges.low)
        self._placed.append(_Placed(examination, top, start, top + length))
        self.widths.add(edges, start, top + length)
        if examination.style:
            self._rows_by_style[examination.style] += top + length - start
        spots = examination.blind
        boxes = self._camera.boxes_to_roll(as_boxes([spot.box for spot in spots]), length)
        boxes[:, [1, 3]] = np.maximum(boxes[:, [1, 3]] + top, start)
        gaps = (Gap(box, spot.reason) for box, spot in zip(boxes, spots, strict=True))
        return [gap for gap in gaps if gap.box[3] > gap.box[1]]

    def of_window(self, span: Span) -> Examination:
        """The examination of a window's rows. Windows must be asked for in order."""
        while self._placed[0].stop <= span.start:
            self._placed.popleft()
        parts: list[tuple[Examination, slice]] = []
        for examination, top, start, stop in self._placed:
            first, last = max(start, span.start), min(stop, span.stop)
            if first < last and self._camera.is_reversed:
                parts.insert(0, (examination, slice(stop - last, stop - first)))
            elif first < last:
                parts.append((examination, slice(first - top, last - top)))
        return Examination.of_window(parts)

    def _inside_selvedges(self, edges: Edges) -> Edges:
        """Move in the edges that were found. The camera leaves out a stated width's selvedges."""
        if self._camera.width_mm or not self._camera.selvedge_mm:
            return edges
        selvedge = self._camera.selvedge_mm / self._camera.mm_per_px
        low = np.where(edges.low > 0, edges.low + selvedge, 0)
        high = np.where(edges.high < edges.across, edges.high - selvedge, edges.across)
        return replace(edges, low=low, high=np.maximum(high, low))
