"""Inspecting a roll as its frames arrive, in windows that pay no heed to the frames' seams."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.imaging import images
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.imaging.depth import eight_bit
from weftscan.inference.detector import Detector, Source, read_source
from weftscan.inference.joining import EDGE, PIECE_SCORE_SHARE
from weftscan.inference.tiling import Span
from weftscan.rolls.camera import Camera
from weftscan.rolls.defects import UNINSPECTED, RollDefect
from weftscan.rolls.grading import Grade, grade
from weftscan.rolls.seams import Seams, Track
from weftscan.rolls.settings import GradeSettings
from weftscan.rolls.stitching import Stitcher, Window
from weftscan.rolls.threshold import roll_threshold

Photographer = Callable[[Pixels, Floats], bytes]
MOST_PICTURES = 10_000


class RollInspector:
    """`feed` it frames in order, from one thread, then `finish`. Each gives what has just ended."""

    def __init__(
        self,
        detector: Detector,
        camera: Camera,
        rules: GradeSettings,
        threshold: float | None = None,
        photograph: Photographer | None = None,
    ) -> None:
        bundle, spec = detector.bundle, detector.bundle.preprocessing
        if bundle.thresholds is None:
            raise UserError("This model has no thresholds yet. Use the bundle from `evaluate`.")
        self.camera, self.rules = camera, rules
        self.threshold = roll_threshold(bundle, camera, rules) if threshold is None else threshold
        self.defects: list[RollDefect] = []
        self.pictures: dict[RollDefect, bytes] = {}
        self.frame_columns = 0
        self._detector, self._photograph = detector, photograph
        self._stitcher = Stitcher(int(spec.tile / spec.scale), math.ceil(spec.overlap / spec.scale))
        self._seams = Seams(spec.scale)
        self._pool = ThreadPoolExecutor(detector.threads)
        self._pending: deque[tuple[Span, int | None, Future[list[Track]]]] = deque()
        self._columns = slice(0, 0)
        self._depth: np.dtype | None = None
        self._next_frame_at = self._stride = self._skipped = 0
        self._finished = False

    @property
    def length_mm(self) -> float:
        return self._stitcher.end * self.camera.along

    def feed(self, frame: Source) -> list[RollDefect]:
        """A path, a file's bytes or an array. One that can't be used is uninspected length."""
        if self._finished:
            raise UserError("This roll is finished. Start another.")
        try:
            rows = self._cloth_in(read_source(frame))
        except images.UnreadableImage as error:
            self.skip(str(error))
            return self._collect()
        known = len(self.defects)
        stride = len(rows) - self.camera.overlap_px
        self._pass_skipped(self._stride or stride)
        self._submit(self._stitcher.add(rows[self._stitcher.end - self._next_frame_at :]))
        self._stride = stride
        self._next_frame_at += stride
        self._collect()
        return self.defects[known:]

    def skip(self, why: str = "A frame is missing.", frames: int = 1) -> None:
        """Frames that the camera lost. Each is taken to be as long as the one before."""
        note(f"roll: {why} That length is uninspected.")
        self._skipped += frames

    def finish(self) -> list[RollDefect]:
        if not self._stride:
            raise UserError("The roll has no frame that could be read.")
        known = len(self.defects)
        if self._skipped:
            self._next_frame_at += self.camera.overlap_px
            self._pass_skipped(self._stride)
        self._submit(self._stitcher.flush())
        self._collect(wait=True)
        self._pool.shutdown()
        self._finished = True
        return self.defects[known:]

    def grade(self) -> Grade:
        if not self._finished:
            self.finish()
        width = self.camera.cloth_width(self.frame_columns)
        return grade(self.defects, self.length_mm, width, self.rules)

    def _cloth_in(self, frame: Pixels) -> Pixels:
        rows = self.camera.to_roll(images.with_channels(frame, self._detector.bundle.task.channels))
        if len(rows) <= self.camera.overlap_px:
            raise UserError(f"--overlap-px must be less than a frame's {len(rows)} px of length.")
        if not self.frame_columns:
            self.frame_columns, self._depth = rows.shape[1], rows.dtype
            self._columns = self.camera.cloth_columns(self.frame_columns)
        if (rows.shape[1], rows.dtype) != (self.frame_columns, self._depth):
            raise images.UnreadableImage(
                f"The frame at {self.length_mm / 1000:.2f} m has {rows.shape[1]} {rows.dtype} "
                f"pixels across, where the first had {self.frame_columns} {self._depth}."
            )
        return rows[:, self._columns]

    def _pass_skipped(self, stride: int) -> None:
        self._next_frame_at += self._skipped * stride
        self._skipped = 0
        start, stop = self._stitcher.end, self._next_frame_at
        if stop > start:  # or else the neighbours' overlap covers it
            self._submit(self._stitcher.flush())
            self._collect(wait=True)
            self._stitcher.jump_to(stop)
            across = self._columns.stop - self._columns.start
            # It scores 1, so that deleting the low scores in review doesn't take it along.
            self.defects.append(self._in_mm(UNINSPECTED, 1, np.array([0, start, across, stop])))

    def _submit(self, windows: Iterator[Window]) -> None:
        for window in windows:
            self._pending.append(
                (window.span, window.next_start, self._pool.submit(self._look, window))
            )
            self._collect()

    def _collect(self, wait: bool = False) -> list[RollDefect]:
        known, most = len(self.defects), 0 if wait else self._detector.threads
        while self._pending and (len(self._pending) > most or self._pending[0][2].done()):
            span, next_start, pieces = self._pending.popleft()
            for track in self._seams.add(span, pieces.result(), next_start):
                if track.score >= self.threshold:
                    name = self._detector.bundle.task.classes[track.label]
                    self.defects.append(self._in_mm(name, track.score, track.box))
                    if track.picture and len(self.pictures) < MOST_PICTURES:
                        self.pictures[self.defects[-1]] = track.picture
        return self.defects[known:]

    def _look(self, window: Window) -> list[Track]:
        span, bundle = window.span, self._detector.bundle
        pixels = eight_bit(self.camera.to_frame(window.rows), bundle.task.levels)
        found = self._detector.inspect(pixels, self.threshold).candidates
        found = found.above(PIECE_SCORE_SHARE * self.threshold)
        boxes = self.camera.boxes_to_roll(found.boxes, len(window.rows)) + [0, span.start] * 2
        slack, tracks = EDGE / bundle.preprocessing.scale, []
        for box, (as_seen, score, label) in zip(boxes, found, strict=True):
            picture = (
                self._photograph(pixels, as_seen)
                if self._photograph and score >= self.threshold
                else None
            )
            is_whole = span.start + slack < box[1] and box[3] < span.stop - slack
            tracks.append(Track(box, score, label, picture, box, is_whole))
        return tracks

    def _in_mm(self, label: str, score: float, box: Floats) -> RollDefect:
        corner = box[:2] + np.array([self._columns.start, 0])
        lengths = np.r_[corner, box[2:] - box[:2]] * (
            [self.camera.mm_per_px, self.camera.along] * 2
        )
        x, y, width, length = lengths.round(2).tolist()
        return RollDefect(label, round(score, 4), x, y, max(width, 0.01), length)
