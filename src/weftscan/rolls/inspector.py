"""Inspecting a roll as its frames arrive. It knows nothing of files or pages."""

import math
from collections.abc import Iterable

import numpy as np

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.imaging import images
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.imaging.sources import Source, read_source
from weftscan.inference.bundle import UNKNOWN
from weftscan.inference.detector import Detector
from weftscan.inference.examination import Examination
from weftscan.inference.holes import CERTAIN
from weftscan.rolls.batching import Batcher, Piece
from weftscan.rolls.camera import Camera
from weftscan.rolls.continuity import SeamWatch
from weftscan.rolls.coverage import Extent, gaps_beyond, settle_extent
from weftscan.rolls.defects import DOUBTFUL, RollDefect, gap_at
from weftscan.rolls.examiner import Examiner
from weftscan.rolls.gaps import MISSING, OTHER_SIZE, UNREADABLE, Lost, OpenGaps
from weftscan.rolls.grading import Grade, grade
from weftscan.rolls.seams import Track
from weftscan.rolls.settings import GradeSettings
from weftscan.rolls.stitching import Stitcher, Window
from weftscan.rolls.threshold import choose_thresholds
from weftscan.rolls.tracking import Photographer, Tracker

MOST_PICTURES = 10_000
UNKNOWN_HOLE = f"{UNKNOWN} hole"  # the checks saw through the cloth, so it is graded as a hole


class RollInspector:
    """Turns frames into a roll's list of defects and gaps.

    `feed` it frames in order, from one thread, then `finish`. Each gives the rows that have ended.
    """

    def __init__(
        self,
        detector: Detector,
        camera: Camera,
        rules: GradeSettings,
        threshold: float | None = None,
        photograph: Photographer | None = None,
        style: str | None = None,
    ) -> None:
        self.camera, self.rules = camera, rules
        self.thresholds = choose_thresholds(detector.bundle, camera, rules, threshold)
        self.defects: list[RollDefect] = []
        self.pictures: dict[RollDefect, bytes] = {}
        self.problem: str | None = None  # why the latest frame, or a part of it, is uninspected
        self._detector, spec = detector, detector.bundle.preprocessing
        self._stitcher = Stitcher(int(spec.tile / spec.scale), math.ceil(spec.overlap / spec.scale))
        self._tracker = Tracker(detector, camera, self.thresholds, photograph)
        self._examiner = Examiner(detector, camera, style)
        self._batcher = Batcher()
        self._seam_watch = SeamWatch()
        self._gaps = OpenGaps()
        self._format: tuple[int, np.dtype] | None = None  # the first frame's width and depth
        self._columns = slice(0, 0)  # those of a frame that are looked at
        self._stride = 0  # rows from the latest frame's start to the next one's
        self._next_frame_at = 0
        self._lost_at_start: list[Lost] = []  # their length is unknown until a frame is read
        self._given_out = 0
        self._finished = False

    @property
    def threshold(self) -> float:
        return self.thresholds.scored

    @property
    def length_mm(self) -> float:
        return self._stitcher.end * self.camera.along

    @property
    def view_mm(self) -> tuple[float, float]:
        """The part of a frame, across, that is looked at."""
        left, right = (self._columns.start, self._columns.stop)
        return round(left * self.camera.mm_per_px, 2), round(right * self.camera.mm_per_px, 2)

    @property
    def seen(self) -> Extent:
        """The roll's size as the camera measured it."""
        columns = self._examiner.widths.mean_px() or self._columns.stop - self._columns.start
        return Extent(self.length_mm, round(columns * self.camera.mm_per_px, 2))

    @property
    def styles(self) -> list[str]:
        """The styles that the cloth was judged as, the commonest first."""
        return self._examiner.styles

    @property
    def extent(self) -> Extent:
        """The size that the roll is graded by. A stated width may exceed what was seen."""
        width = self.camera.stated_width_mm or self.seen.width
        return settle_extent(Extent(self.length_mm, width), self.seen)

    def feed(self, frame: Source) -> list[RollDefect]:
        """Take a path, a file's bytes or an array. One that can't be used is uninspected."""
        if self._finished:
            raise UserError("This roll is finished. Start another.")
        try:
            pixels = read_source(frame)
        except images.UnreadableImage as error:
            self.skip(str(error), reason=UNREADABLE)
        else:
            self._take(self.camera.to_roll(pixels))
        self._list_gaps(self._stitcher.end)
        self._list_defects(self._tracker.collect())
        return self._new_rows()

    def skip(
        self, why: str = "A frame is missing.", frames: int = 1, reason: str = MISSING
    ) -> None:
        """Leave a gap for frames that were lost. Each is taken to be as long as the one before."""
        if self._stride:
            self.skip_rows(why, frames * self._stride, reason)
        else:
            self._lost_at_start.append(Lost(why, frames, reason))

    def skip_rows(self, why: str, rows: int, reason: str) -> None:
        """Leave a gap of a known number of pixel rows."""
        self._inspect(self._batcher.flush())
        note(f"roll: {why} That length is uninspected.")
        self._pass_over(rows, reason)

    def finish(self) -> list[RollDefect]:
        """Inspect the rows that are left, and give the rest of the list."""
        if not self._stride:
            causes = [lost.why for lost in self._lost_at_start[:1]]
            raise UserError(" ".join(["The roll has no frame that could be read.", *causes]))
        if self._finished:
            return []
        self._inspect(self._batcher.flush())
        if self.problem:  # if the last frame was not used, no other shows its overlap
            self._pass_over(self.camera.overlap_px, self.problem)
        self._submit(self._stitcher.cut())
        self._list_defects(self._tracker.finish())
        for gap in self._examiner.widths.hidden():
            self._list_gaps(gap.box[1])
            self._gaps.add(*gap)
        self._list_gaps(math.inf)
        self.defects += gaps_beyond(self.extent, self.seen, self.view_mm)
        self._finished = True
        return self._new_rows()

    def grade(self) -> Grade:
        """Finish the roll, and grade it."""
        if not self._finished:
            self.finish()
        return grade(self.defects, *self.extent, self.rules)

    def _take(self, rows: Pixels) -> None:
        if self._format and (rows.shape[1], rows.dtype) != self._format:
            why = (
                f"The frame at {self.length_mm / 1000:.2f} m has {rows.shape[1]} {rows.dtype} "
                f"pixels across, where the first had {self._format[0]} {self._format[1]}."
            )
            self.skip(why, reason=OTHER_SIZE)
            return
        if len(rows) <= self.camera.overlap_px:
            raise UserError(f"--overlap-px must be less than a frame's {len(rows)} px of length.")
        self._stride = len(rows) - self.camera.overlap_px
        if not self._format:
            self._format = rows.shape[1], rows.dtype
            self._columns = self.camera.cloth_columns(rows.shape[1])
            for lost in self._lost_at_start:
                self.skip(*lost)
        rows = images.with_channels(rows[:, self._columns], self._detector.bundle.task.channels)
        self._inspect([Piece(rows)] if self.camera.overlap_px else self._batcher.add(rows))

    def _inspect(self, pieces: Iterable[Piece]) -> None:
        for rows, borrowed in pieces:
            examination = self._examiner.examine(rows)
            problem, stride = examination.problem, len(rows) - borrowed - self.camera.overlap_px
            if problem and problem != self.problem:
                note(f"roll: uninspected from {self.length_mm / 1000:.2f} m: {problem}.")
            if problem and examination.is_all_blind:
                self._pass_over(stride, problem)
            else:
                self._stitch(rows, examination, top=self._next_frame_at - borrowed)
                self._next_frame_at += stride
                self.problem = problem

    def _stitch(self, rows: Pixels, examination: Examination, top: int) -> None:
        start = self._stitcher.end
        new_rows = rows[start - top :]
        if not self._seam_watch.runs_on(new_rows):
            self._submit(self._stitcher.cut())
        for gap in self._examiner.place(examination, top, start):
            self._gaps.add(*gap)
        self._submit(self._stitcher.add(new_rows))

    def _pass_over(self, rows: int, reason: str) -> None:
        self._next_frame_at += rows
        self.problem = reason
        start, stop = self._stitcher.end, self._next_frame_at
        if stop > start:  # or else the neighbours' overlap covers it
            self._submit(self._stitcher.cut(gap=stop - start))
            across = self._columns.stop - self._columns.start
            self._gaps.add(np.array([0, start, across, stop], float), reason)

    def _submit(self, windows: Iterable[Window]) -> None:
        for window in windows:
            self._tracker.submit(window, self._examiner.of_window(window.span))
            self._list_defects(self._tracker.collect())

    def _list_defects(self, tracks: list[Track]) -> None:
        for track in tracks:
            label = self._detector.bundle.labels[track.label]
            if label == UNKNOWN and track.score == CERTAIN:
                label = UNKNOWN_HOLE
            if track.score < self.thresholds.scored:
                label = DOUBTFUL + label
            defect = RollDefect(label, round(track.score, 4), *self._in_mm(track.box))
            self.defects.append(defect)
            if track.picture and len(self.pictures) < MOST_PICTURES:
                self.pictures[defect] = track.picture

    def _list_gaps(self, before_row: float) -> None:
        for box, reason in self._gaps.close_before(before_row):
            self.defects.append(gap_at(*self._in_mm(box), reason))

    def _new_rows(self) -> list[RollDefect]:
        rows, self._given_out = self.defects[self._given_out :], len(self.defects)
        return rows

    def _in_mm(self, box: Floats) -> tuple[float, float, float, float]:
        """A box's x, y, width and length."""
        scale = np.array([self.camera.mm_per_px, self.camera.along])
        x, y = ((box[:2] + np.array([self._columns.start, 0])) * scale).round(2).tolist()
        width, length = ((box[2:] - box[:2]) * scale).round(2).tolist()
        return x, y, max(width, 0.01), length
