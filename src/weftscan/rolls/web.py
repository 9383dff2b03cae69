"""Putting one camera's pieces together into the cloth that is inspected, with its gaps."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.repeats import REPEATED
from weftscan.inference.bundle import Preprocessing
from weftscan.rolls.continuity import SeamWatch
from weftscan.rolls.examiner import Examiner
from weftscan.rolls.gaps import LOST_TRACK, OpenGaps
from weftscan.rolls.ruler import Ruler
from weftscan.rolls.seams import Track
from weftscan.rolls.steps import Piece, Skipped, Slip, Standing, Step
from weftscan.rolls.stitching import Stitcher, Window
from weftscan.rolls.tracking import Tracker

EARLY_OVERLAPS = 4  # an early look is as long as this many of the windows' overlaps


class Web:
    """One camera's strip of the roll, in its own pixels. Only a few windows are ever held."""

    def __init__(
        self,
        spec: Preprocessing,
        examiner: Examiner,
        tracker: Tracker,
        ruler: Ruler,
        *,
        columns: int,
        overlap_px: int,
        start: int,
        on_rows: Callable[[int, Pixels], None],
        log: Callable[[str], None],
    ) -> None:
        self.gaps = OpenGaps()
        self.ended: list[Track] = []  # for the caller to take
        self.problem: str | None = None  # why the latest frame, or a part of it, is uninspected
        self._examiner, self._tracker, self._ruler = examiner, tracker, ruler
        self._log = log
        self._columns, self._frames_overlap, self._on_rows = columns, overlap_px, on_rows
        length, self._overlap = int(spec.tile / spec.scale), math.ceil(spec.overlap / spec.scale)
        self._early_length = min(max(EARLY_OVERLAPS * self._overlap, length // 4), length)
        self._stitcher = Stitcher(length, self._overlap, start)
        self._seam_watch = SeamWatch()
        self.next_frame_at = start
        self.looked_at = start  # the rows before it are with the network

    @property
    def end(self) -> int:
        return self._stitcher.end

    @property
    def judged(self) -> int:
        """The row before which every window has been inspected."""
        return self._tracker.judged if self._tracker.is_busy else self._stitcher.owned_from

    @property
    def settled(self) -> float:
        """The row before which no defect is open, and none can still be found."""
        return min(self._tracker.unsettled_from, self._stitcher.held_from)

    def add(self, steps: Iterable[Step]) -> None:
        for step in steps:
            match step:
                case Piece():
                    self._inspect(step)
                case Standing():
                    self._check(step)
                case Skipped(rows, reason) if reason == LOST_TRACK:  # blindness says more
                    self._pass_over(rows, self.problem or reason)
                case Skipped(rows, reason):
                    self._pass_over(rows, reason)
                case Slip(rows):
                    self._ruler.slip(self.end, rows)

    def look_early(self) -> None:
        """Inspect the rows that are waiting for their window to fill."""
        while self.looked_at < self.end:
            wanted = min(self.looked_at - self._overlap, self.end - self._early_length)
            start = max(wanted, self._stitcher.held_from)
            window = self._stitcher.peek(start, min(start + self._early_length, self.end))
            examination = self._examiner.of_window(window.span)
            self._tracker.look_early(window, examination, self._early_length)
            self.looked_at = window.span.stop

    def flush(self) -> None:
        """Inspect the rows that are held, as a short window."""
        self._submit(self._stitcher.cut())
        self.ended += self._tracker.collect(wait=True)

    def finish(self) -> None:
        if self.problem:  # if the last frame was not used, no other shows its overlap
            self._pass_over(self._frames_overlap, self.problem)
        self.flush()
        self.ended += self._tracker.finish()

    def _inspect(self, piece: Piece) -> None:
        rows, stride = piece.rows, len(piece.rows) - piece.borrowed - self._frames_overlap
        examination = self._examiner.examine(rows, piece.doubt)
        self._note(problem := examination.problem)
        if problem and examination.is_all_blind:
            self._on_rows(self.next_frame_at, rows[piece.borrowed :][:stride])
            self._pass_over(stride, problem)
            return
        seen = self.end - self.next_frame_at + piece.borrowed
        mostly_ran_on = self._seam_watch.mostly_runs_on
        if not self._seam_watch.runs_on(rows[seen:]):
            self._submit(self._stitcher.cut())
            if piece.stood and mostly_ran_on:  # so the cloth did not stand: the camera did
                self._pass_over(piece.stood, REPEATED)
        top, start = self.next_frame_at - piece.borrowed, self.end
        for gap in self._examiner.place(examination, top, start):
            self.gaps.add(*gap)
        self._on_rows(start, rows[start - top :])
        self._submit(self._stitcher.add(rows[start - top :]))
        self.next_frame_at += stride
        self.problem = problem

    def _check(self, frame: Standing) -> None:
        examination = self._examiner.examine(frame.rows)
        is_blind = examination.is_all_blind
        problem = examination.problem if is_blind else frame.doubt or examination.problem
        if problem and (rows := frame.gap_if_blind if is_blind else frame.gap_if_clear):
            self._note(problem)
            self._pass_over(rows, problem)
        self.problem = problem

    def _note(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            metres = self._ruler.stop_mm(self.end) / 1000
            self._log(f"roll: uninspected from {metres:.2f} m: {problem}.")

    def _pass_over(self, rows: int, reason: str) -> None:
        self.next_frame_at += rows
        self.problem = reason
        start, stop = self.end, self.next_frame_at
        if stop > start:  # or else the neighbours' overlap covers it
            self._submit(self._stitcher.cut(gap=stop - start))
            self.gaps.add(np.array([0, start, self._columns, stop], float), reason)
            self.looked_at = stop

    def _submit(self, windows: Iterable[Window]) -> None:
        for window in windows:
            self._examiner.forget_before(window.span.start)
            examination = self._examiner.of_window(window.span)
            self._tracker.submit(window, examination, when_done=self._stitcher.recycle)
            self.looked_at = window.span.stop
            self.ended += self._tracker.collect()
