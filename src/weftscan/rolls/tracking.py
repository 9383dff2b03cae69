"""Finding the defects in a roll's windows, on threads, and following them across the seams."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.imaging.depth import eight_bit
from weftscan.inference.detector import Detector
from weftscan.inference.examination import Examination
from weftscan.inference.merging import EDGE, least_piece_score
from weftscan.inference.tiling import Span
from weftscan.rolls.camera import Camera
from weftscan.rolls.seams import Seams, Track
from weftscan.rolls.stitching import Window
from weftscan.rolls.threshold import RollThresholds

Photographer = Callable[[Pixels, Floats], bytes]  # a picture of a box in a window


class Tracker:
    """Takes windows in order, and gives each defect once it has ended."""

    def __init__(
        self,
        detector: Detector,
        camera: Camera,
        thresholds: RollThresholds,
        photograph: Photographer | None,
    ) -> None:
        self.early: list[Track] = []  # what early looks saw where no window has been yet
        self.judged = 0  # the row before which every window has been collected
        self._detector, self._camera = detector, camera
        self._thresholds, self._photograph = thresholds, photograph
        self._seams = Seams(detector.bundle.preprocessing.scale)
        self._pool = ThreadPoolExecutor(detector.threads)
        self._pending: deque[tuple[Span, int | None, Future[list[Track]]]] = deque()

    @property
    def running(self) -> list[Track]:
        """The defects that the next window may continue."""
        return self._listed(self._seams.open)

    @property
    def is_busy(self) -> bool:
        return bool(self._pending)

    @property
    def unsettled_from(self) -> float:
        """The first row at which a defect is still open, or a window is still being inspected."""
        tops = [track.box[1] for track in self._seams.open]
        return float(min([*tops, self._pending[0][0].start if self._pending else np.inf]))

    def submit(
        self, window: Window, examination: Examination, when_done: Callable[[Window], None]
    ) -> None:
        pieces = self._pool.submit(self._find_pieces, window, examination)
        pieces.add_done_callback(lambda _: when_done(window))
        self._pending.append((window.span, window.next_start, pieces))

    def look_early(self, window: Window, examination: Examination, length: int) -> None:
        """Inspect rows whose window is not full yet. That changes nothing in the final list.

        They are padded to `length`, as the runtime compiles its graph anew for each size.
        """
        self.early += self._listed(self._find_pieces(window, examination, length))

    def collect(self, wait: bool = False) -> list[Track]:
        """The defects that have ended. Unasked, it waits only if windows outnumber threads."""
        most_pending, ended = 0 if wait else self._detector.threads, []
        while self._pending and (len(self._pending) > most_pending or self._pending[0][2].done()):
            span, next_start, pieces = self._pending.popleft()
            ended += self._seams.add(span, pieces.result(), next_start)
            self.judged = span.own_stop
            self.early = [
                track
                for track in self.early
                if track.box[1] >= span.own_stop or track.box[3] > span.stop
            ]
        return self._listed(ended)

    def finish(self) -> list[Track]:
        """Wait for every window, and give the defects that are left."""
        with self._pool:
            ended = self.collect(wait=True)
        self.early = []
        return ended + self._listed(self._seams.finish())

    def _listed(self, tracks: list[Track]) -> list[Track]:
        return [track for track in tracks if track.score >= self._thresholds.listed]

    def _find_pieces(
        self, window: Window, examination: Examination, length: int = 0
    ) -> list[Track]:
        span, bundle, listed = window.span, self._detector.bundle, self._thresholds.listed
        pixels = eight_bit(self._camera.to_frame(window.rows), bundle.task.levels)
        padded, examination = _mirrored(pixels, examination, length - len(window.rows))
        raw = self._detector.inspect(padded, self._thresholds.scored, examination=examination)
        found = raw.candidates.above(least_piece_score(listed))
        if padded is not pixels:
            found = found.with_boxes(box_ops.clip(found.boxes, *pixels.shape[1::-1]))
            found = found[box_ops.areas(found.boxes) > 0]
        boxes = self._camera.boxes_to_roll(found.boxes, len(window.rows))
        boxes[:, [1, 3]] += span.start
        slack, pieces = EDGE / bundle.preprocessing.scale, []
        for box, (as_seen, score, label) in zip(boxes, found, strict=True):
            picture = None
            if self._photograph and score >= listed:
                picture = self._photograph(pixels, as_seen)
            is_whole = span.start + slack < box[1] and box[3] < span.stop - slack
            pieces.append(Track(box, score, label, picture, box, is_whole))
        return pieces


def _mirrored(pixels: Pixels, examination: Examination, more: int) -> tuple[Pixels, Examination]:
    """A frame made longer by its mirror image."""
    if more <= 0:
        return pixels, examination
    edges, extra = examination.edges, [(0, 0)] * pixels.ndim
    extra[edges.sideways] = (0, more)
    low, high = (np.pad(side, (0, more), "symmetric") for side in (edges.low, edges.high))
    longer = replace(examination, edges=replace(edges, low=low, high=high))
    return np.pad(pixels, extra, "symmetric"), longer
