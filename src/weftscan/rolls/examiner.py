"""Checking a roll's frames, and keeping what the checks found until its windows need it."""

from collections import Counter, deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.boxes import as_boxes
from weftscan.imaging.depth import eight_bit
from weftscan.imaging.edges import Edges
from weftscan.inference.detector import Detector
from weftscan.inference.examination import BlindSpot, Examination
from weftscan.inference.tiling import Span
from weftscan.rolls.camera import Camera
from weftscan.rolls.gaps import Gap
from weftscan.rolls.widths import Widths

LAMP_SAMPLES = 32  # along each side


class _Placed(NamedTuple):
    examination: Examination
    top: int  # the roll's row at which the frame begins
    start: int  # and the first that no earlier frame showed
    stop: int


class Examiner:
    """Examines each frame once, and measures the cloth's width and style along the roll."""

    def __init__(
        self, detector: Detector, camera: Camera, style: str | None, finds_selvedges: bool = True
    ) -> None:
        detector.bundle.require_style(style)
        self._detector, self._camera, self._style = detector, camera, style
        self._placed: deque[_Placed] = deque()
        self._selvedge = camera.selvedge_mm / camera.mm_per_px if finds_selvedges else 0
        self.rows_by_style: Counter[str] = Counter()
        self.widths = Widths()
        self.latest: Examination | None = None
        self.lamp: float | None = None  # the latest frame's grey level, as a share of its style's

    def examine(self, rows: Pixels, doubt: str | None = None) -> Examination:
        """Check a frame, given as the roll's rows. With a doubt, none of it can be judged."""
        frame = self._camera.to_frame(rows)
        found = self._detector.examine(frame, self._style, self._camera.is_sideways)
        self.lamp = self._lamp(rows, found)
        if doubt and not found.is_all_blind:
            self.latest = replace(found, blind=[BlindSpot(found.edges.frame, doubt)])
        else:
            self.latest = replace(found, edges=self._inside_selvedges(found.edges))
        return self.latest

    def place(self, examination: Examination, top: int, start: int) -> list[Gap]:
        """Put a frame at the roll's row `top`, new from `start` on, and give its blind spots."""
        edges = examination.edges
        length = len(edges.low)
        self._placed.append(_Placed(examination, top, start, top + length))
        self.widths.add(edges, start, top + length)
        if examination.style:
            self.rows_by_style[examination.style] += top + length - start
        spots = examination.blind
        boxes = self._camera.boxes_to_roll(as_boxes([spot.box for spot in spots]), length)
        boxes[:, [1, 3]] = np.maximum(boxes[:, [1, 3]] + top, start)
        gaps = (Gap(box, spot.reason) for box, spot in zip(boxes, spots, strict=True))
        return [gap for gap in gaps if gap.box[3] > gap.box[1]]

    def forget_before(self, row: int) -> None:
        while self._placed and self._placed[0].stop <= row:
            self._placed.popleft()

    def of_window(self, span: Span) -> Examination:
        """The examination of a window's rows."""
        parts: list[tuple[Examination, slice]] = []
        for examination, top, start, stop in self._placed:
            first, last = max(start, span.start), min(stop, span.stop)
            if first < last and self._camera.is_reversed:
                parts.insert(0, (examination, slice(stop - last, stop - first)))
            elif first < last:
                parts.append((examination, slice(first - top, last - top)))
        return Examination.of_window(parts)

    def _lamp(self, rows: Pixels, found: Examination) -> float | None:
        if not found.style:
            return None
        bundle, cloth = self._detector.bundle, rows[:, slice(*found.edges.span)]
        steps = [max(side // LAMP_SAMPLES, 1) for side in cloth.shape[:2]]
        sample = eight_bit(cloth[:: steps[0], :: steps[1]], bundle.task.levels)
        return float(sample.mean()) / max(bundle.styles[found.style].level, 1)

    def _inside_selvedges(self, edges: Edges) -> Edges:
        """Move in the edges that were found."""
        if not (selvedge := self._selvedge):
            return edges
        low = np.where(edges.low > 0, edges.low + selvedge, 0)
        high = np.where(edges.high < edges.across, edges.high - selvedge, edges.across)
        return replace(edges, low=low, high=np.maximum(high, low))
