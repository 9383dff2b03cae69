"""Finding the defects in a roll's windows, on threads, and following them across the seams."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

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
        self._detector, self._camera = detector, camera
        self._thresholds, self._photograph = thresholds, photograph
        self._seams = Seams(detector.bundle.preprocessing.scale)
        self._pool = ThreadPoolExecutor(detector.threads)
        self._pending: deque[tuple[Span, int | None, Future[list[Track]]]] = deque()

    def submit(self, window: Window, examination: Examination) -> None:
        pieces = self._pool.submit(self._find_pieces, window, examination)
        self._pending.append((window.span, window.next_start, pieces))

    def collect(self) -> list[Track]:
        """The defects that have ended. It waits only if more windows are due than threads."""
        return self._collect(self._detector.threads)

    def finish(self) -> list[Track]:
        """Wait for every window, and give the defects that are left."""
        with self._pool:
            ended = self._collect(0)
        return ended + self._listed(self._seams.finish())

    def _collect(self, most_pending: int) -> list[Track]:
        ended = []
        while self._pending and (len(self._pending) > most_pending or self._pending[0][2].done()):
            span, next_start, pieces = self._pending.popleft()
            ended += self._seams.add(span, pieces.result(), next_start)
        return self._listed(ended)

    def _listed(self, tracks: list[Track]) -> list[Track]:
        return [track for track in tracks if track.score >= self._thresholds.listed]

    def _find_pieces(self, window: Window, examination: Examination) -> list[Track]:
        span, bundle, listed = window.span, self._detector.bundle, self._thresholds.listed
        pixels = eight_bit(self._camera.to_frame(window.rows), bundle.task.levels)
        raw = self._detector.inspect(pixels, self._thresholds.scored, examination=examination)
        found = raw.candidates.above(least_piece_score(listed))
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
