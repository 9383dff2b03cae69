"""One camera's part of a roll, in the roll's millimetres."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from weftscan.imaging import images
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.inference.detector import Detector
from weftscan.rolls.checkpoint import LaneState
from weftscan.rolls.defects import RollDefect, gap_at
from weftscan.rolls.examiner import Examiner
from weftscan.rolls.findings import Finding, View
from weftscan.rolls.gaps import INTERRUPTED, ONE_CAMERA_ONLY, OTHER_SIZE, Gap, Lost
from weftscan.rolls.intake import Intake
from weftscan.rolls.pacing import ByEncoder
from weftscan.rolls.rig import Rig
from weftscan.rolls.ruler import Ruler
from weftscan.rolls.seams import Track
from weftscan.rolls.tracking import Tracker
from weftscan.rolls.web import Web


class PlacedRows(NamedTuple):
    """A new stretch of cloth. The rows run along the roll, and are valid only during the call."""

    camera: int
    x_mm: float
    y_mm: float
    rows: Pixels


class Lane:
    """Takes one camera's frames, and gives its findings and gaps."""

    def __init__(
        self,
        detector: Detector,
        rig: Rig,
        index: int,
        tracker: Tracker,
        style: str | None,
        on_rows: Callable[[PlacedRows], None] | None,
        log: Callable[[str], None],
    ) -> None:
        self.camera, self.tracker = rig.cameras[index], tracker
        self.examiner = Examiner(detector, self.camera, style, rig.finds_selvedges(index))
        self.intake = Intake(self.camera, self._prepare)
        self.web: Web | None = None  # from the first frame on
        self._bundle, self._rig, self._index, self._on_rows = detector.bundle, rig, index, on_rows
        self._log = log
        self._ruler = Ruler(self.camera.along, self.camera.offset_along_mm)
        self._columns = slice(0, 0)  # those of a frame that are looked at
        self._offset_mm = 0.0
        self._closed_gaps: list[RollDefect] = []

    @property
    def length_mm(self) -> float:
        return self._ruler.stop_mm(self.web.end) if self.web else 0

    @property
    def judged_mm(self) -> float:
        return self._ruler.stop_mm(self.web.judged) if self.web else 0

    @property
    def settled_mm(self) -> float:
        return self._ruler.stop_mm(self.web.settled) if self.web else 0

    @property
    def view(self) -> View:
        """The part of the roll's width that is looked at. It may be any before the first frame."""
        across = self._columns.stop - self._columns.start
        return (self.x_mm(0), self.x_mm(across)) if self.web else (-np.inf, np.inf)

    @property
    def cloth(self) -> View:
        """Where the cloth lay in that view, on average."""
        edges = self.examiner.widths.mean_edges()
        return (self.x_mm(edges[0]), self.x_mm(edges[1])) if edges else self.view

    def x_mm(self, column: float) -> float:
        return self._offset_mm + (self._columns.start + column) * self.camera.mm_per_px

    def begin(self, frame_columns: int, start: int = 0) -> Web:
        """Lay the lane out for frames of this width."""
        self._columns = self._rig.cloth_columns(self._index, frame_columns)
        self._offset_mm = self._rig.offset_mm(self._index, frame_columns)
        self.web = Web(
            self._bundle.preprocessing,
            self.examiner,
            self.tracker,
            self._ruler,
            columns=self._columns.stop - self._columns.start,
            overlap_px=self.camera.overlap_px,
            start=start,
            on_rows=self._show,
            log=self._log,
        )
        if not start:
            self.leave_out(0, self.camera.offset_along_mm, ONE_CAMERA_ONLY)
        return self.web

    def take(self, frame: Pixels, position_mm: float | None, is_video: bool) -> None:
        rows = self.camera.to_roll(frame)
        if self.intake.format and not self.intake.fits(rows):
            why = (
                f"The frame at {self.length_mm / 1000:.2f} m has {rows.shape[1]} {rows.dtype} "
                f"pixels across, where the first had {' '.join(map(str, self.intake.format))}."
            )
            self.skip(Lost(why, 1, OTHER_SIZE))
            return
        web = self.web or self.begin(rows.shape[1])
        web.add(self.intake.add(rows, position_mm, is_video))

    def skip(self, lost: Lost, rows: int | None = None) -> None:
        """Leave a gap. Unless its rows are known, each frame is as long as the one before."""
        self._log(f"roll: {lost.why} That length is uninspected.")
        if self.web and self.intake.stride:
            rows = lost.frames * self.intake.stride if rows is None else rows
            self.web.add(self.intake.lose(rows, lost.reason))
            self.web.problem = lost.reason
        else:
            self.intake.lost_at_start.append(lost)

    def leave_out(self, start_mm: float, stop_mm: float, reason: str) -> None:
        """List a length of this lane as a gap."""
        left, right = self.view
        if stop_mm - start_mm >= self.camera.along / 2:
            gap = gap_at(left, start_mm, right - left, stop_mm - start_mm, reason)
            self._closed_gaps.append(gap)

    def collect(self, wait: bool = False) -> tuple[list[Finding], list[RollDefect]]:
        """Give the findings and the gaps that have ended."""
        if not self.web:
            return [], []
        tracks, self.web.ended = self.web.ended + self.tracker.collect(wait), []
        self._close_gaps(self.web.end)
        gaps, self._closed_gaps = self._closed_gaps, []
        return self._findings(tracks), gaps

    def running(self) -> tuple[list[Finding], list[RollDefect]]:
        """The findings and the gaps that are still open."""
        found = self._findings(self.tracker.running) + self._findings(self.tracker.early, True)
        return found, list(map(self._gap, self.web.gaps)) if self.web else []

    def pause(self) -> None:
        if self.web:
            self.web.add(self.intake.finish())
            self.web.flush()

    def finish(self) -> None:
        assert self.web
        self.web.add(self.intake.finish())
        self.web.finish()
        for gap in self.examiner.widths.hidden():
            self._close_gaps(gap.box[1])
            self.web.gaps.add(*gap)
        self._close_gaps(np.inf)

    def state(self, judged_mm: float) -> LaneState | None:
        if not self.web or not self.intake.format:
            return None
        pacing = self.intake.pacing
        rows = self.web.end + (pacing.rows_held if pacing else 0)
        return LaneState(
            columns=self.intake.format[0],
            dtype=self.intake.format[1],
            stride=self.intake.stride,
            rows=rows,
            repeated_rows=self.web.end - self.web.next_frame_at,
            length_mm=self._ruler.stop_mm(rows),
            judged_mm=judged_mm,
            encoder_mm=pacing.end_mm if isinstance(pacing, ByEncoder) else self.intake.resume_at_mm,
            widths=self.examiner.widths.runs,
            rows_by_style=self.examiner.rows_by_style,
        )

    def resume(self, state: LaneState) -> None:
        self._ruler = Ruler(self.camera.along, state.length_mm - state.rows * self.camera.along)
        self.intake.format, self.intake.stride = (state.columns, state.dtype), state.stride
        self.intake.resume_at_mm = state.encoder_mm
        self.examiner.widths.runs = list(state.widths)
        self.examiner.rows_by_style.update(state.rows_by_style)
        self.tracker.judged = state.rows
        self.begin(state.columns, state.rows).next_frame_at -= state.repeated_rows
        self.leave_out(state.judged_mm, state.length_mm, INTERRUPTED)

    def _prepare(self, rows: Pixels) -> Pixels:
        return images.with_channels(rows[:, self._columns], self._bundle.task.channels)

    def _show(self, top: int, rows: Pixels) -> None:
        if self._on_rows and len(rows):
            self._on_rows(PlacedRows(self._index, self.x_mm(0), self._ruler.start_mm(top), rows))

    def _close_gaps(self, before_row: float) -> None:
        assert self.web
        self._closed_gaps += map(self._gap, self.web.gaps.close_before(before_row))

    def _gap(self, gap: Gap) -> RollDefect:
        left, top, right, bottom = self._in_mm(gap.box).tolist()
        return gap_at(left, top, max(right - left, 0.01), bottom - top, gap.reason)

    def _findings(self, tracks: Iterable[Track], is_early: bool = False) -> list[Finding]:
        return [
            Finding(self._in_mm(t.box), t.score, t.label, t.picture, self._index, is_early)
            for t in tracks
        ]

    def _in_mm(self, box: Floats) -> Floats:
        left, top, right, bottom = box.tolist()
        start = self._ruler.start_mm(top)
        stop = max(self._ruler.stop_mm(bottom), start + min(bottom - top, 1) * self.camera.along)
        return np.array([self.x_mm(left), start, self.x_mm(right), stop])
