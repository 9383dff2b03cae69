"""Inspecting a roll as its frames arrive. It knows nothing of files or pages."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.imaging import images
from weftscan.imaging.sources import Source, read_source
from weftscan.inference.detector import Detector
from weftscan.rolls.camera import Camera
from weftscan.rolls.checkpoint import Checkpoint
from weftscan.rolls.coverage import gaps_beyond
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.events import Announcer, Event
from weftscan.rolls.frames import Frame
from weftscan.rolls.gaps import MISSING, ONE_CAMERA_ONLY, UNREADABLE, Lost
from weftscan.rolls.gauges import Gauges
from weftscan.rolls.grading import Grade, grade
from weftscan.rolls.lane import Lane, PlacedRows
from weftscan.rolls.listing import Listing
from weftscan.rolls.lookout import Lookout
from weftscan.rolls.rig import Rig
from weftscan.rolls.settings import GradeSettings
from weftscan.rolls.threshold import choose_thresholds
from weftscan.rolls.tracking import Photographer, Tracker

MOST_PICTURES = 10_000
LEVEL_ROWS = 2.5  # cameras whose measured lengths differ by less end together


class RollInspector(Gauges):
    """Turns frames into a roll's list of defects and gaps.

    `feed` it frames in order, from one thread, then `finish`. Each gives the rows that have ended.
    `events` tells of them from when they open. The list doesn't depend on when frames come.
    """

    def __init__(
        self,
        detector: Detector,
        cameras: Camera | Sequence[Camera],
        rules: GradeSettings,
        threshold: float | None = None,
        photograph: Photographer | None = None,
        style: str | None = None,
        *,
        on_rows: Callable[[PlacedRows], None] | None = None,
        keep: bool = True,
        resume: Checkpoint | None = None,
        log: Callable[[str], None] = note,
    ) -> None:
        """Without `keep`, rows are forgotten once `events` has closed them.

        `log` is given a line whenever cloth goes uninspected.
        """
        rig = Rig([cameras] if isinstance(cameras, Camera) else cameras)
        self.camera, self.rules = rig.cameras[0], rules
        self.thresholds = choose_thresholds(detector.bundle, self.camera, rules, threshold)
        self.defects: list[RollDefect] = []
        self.pictures: dict[RollDefect, bytes] = {}
        trackers = (Tracker(detector, one, self.thresholds, photograph) for one in rig.cameras)
        super().__init__(
            [
                Lane(detector, rig, n, tracker, style, on_rows, log)
                for n, tracker in enumerate(trackers)
            ]
        )
        self._listing = Listing(self.lanes, detector.bundle.labels, self.thresholds.scored)
        self._lookout, self._announcer = Lookout(self.lanes), Announcer()
        self._keep, self._finished = keep, False
        self._given_out = self._announced = 0  # how many of the rows
        self._announced_mm = [0.0] * len(self.lanes)
        if resume:
            self._resume(resume)

    @property
    def threshold(self) -> float:
        return self.thresholds.scored

    @property
    def judged_mm(self) -> float:
        """The length within which `events` has announced every defect."""
        return min(self._announced_mm)

    def feed(
        self,
        frame: Source,
        *,
        camera: int = 0,
        position_mm: float | None = None,
        video: bool = False,
    ) -> list[RollDefect]:
        """Take a path, a file's bytes or an array. One that can't be used is uninspected.

        `position_mm` is an encoder's reading as the frame was taken. Frames of `video` may overlap.
        """
        lane = self._lane(camera)
        if position_mm is not None and not math.isfinite(position_mm):
            raise UserError(f"A frame's position must be a number, and is {position_mm}.")
        self._lookout.enter()
        try:
            pixels = read_source(frame)
        except images.UnreadableImage as error:
            lane.skip(Lost(str(error), 1, UNREADABLE))
        else:
            lane.take(pixels, position_mm, video)
        self._collect()
        self._lookout.leave()
        return self._new_rows()

    def skip(
        self,
        why: str = "A frame is missing.",
        frames: int = 1,
        reason: str = MISSING,
        camera: int = 0,
    ) -> None:
        """Leave a gap for frames that were lost. Each is taken to be as long as the one before."""
        self._lane(camera).skip(Lost(why, frames, reason))

    def skip_rows(self, why: str, rows: int, reason: str, camera: int = 0) -> None:
        """Leave a gap of a known number of pixel rows."""
        self._lane(camera).skip(Lost(why, 1, reason), rows)

    def take(self, item: Frame | Lost) -> None:
        """`feed` or `skip` what a source gave."""
        if isinstance(item, Lost):
            self.skip(*item)
        else:
            pixels, camera, position_mm, is_video = item
            self.feed(pixels, camera=camera, position_mm=position_mm, video=is_video)

    def events(self) -> list[Event]:
        """What has opened, grown or closed since the last call.

        Call it after each frame, and now and then while none comes. When there is time to spare it
        inspects the latest rows without waiting for their window to fill.
        """
        running = []
        if not self._finished:
            self._lookout.enter()
            self._collect(wait=self._lookout.is_last_chance)
            self._lookout.look()
            self._lookout.leave()
            running = self._listing.running()
        events = self._announcer.announce(self.defects[self._announced :], running)
        if not self._keep:
            self.defects, self._given_out = [], 0
        self._announced = len(self.defects)
        self._announced_mm = [lane.judged_mm for lane in self.lanes]
        return events

    def pause(self) -> None:
        """Inspect all that was fed, before a shutdown, so that resuming leaves no gap."""
        if not self._finished:
            for lane in self.lanes:
                lane.pause()

    def checkpoint(self) -> Checkpoint:
        """What `resume` needs to go on. Store it with the events that have been given so far."""
        return Checkpoint(
            lanes=list(map(Lane.state, self.lanes, self._announced_mm, strict=True)),
            last_id=self._announcer.last_id,
            open_rows=self._announcer.left_open | self._announcer.open_rows,
        )

    def finish(self) -> list[RollDefect]:
        """Inspect the rows that are left, and give the rest of the list."""
        formats = Counter(lane.intake.format for lane in self.lanes if lane.intake.format)
        if not formats:
            causes = [lost.why for lane in self.lanes for lost in lane.intake.lost_at_start]
            raise UserError(" ".join(["The roll has no frame that could be read.", *causes[:1]]))
        if self._finished:
            return []
        for lane in self.lanes:
            if not lane.web:
                lane.begin(formats.most_common(1)[0][0][0])
            lane.finish()
        for lane in self.lanes:
            if self.length_mm - lane.length_mm > LEVEL_ROWS * lane.camera.along:
                lane.leave_out(lane.length_mm, self.length_mm, ONE_CAMERA_ONLY)
        self._finished = True
        self._collect()
        self.defects += gaps_beyond(self.extent, self.seen, self.view_mm)
        return self._new_rows()

    def grade(self) -> Grade:
        """Finish the roll, and grade it."""
        if not self._keep:
            raise UserError("This inspector has not kept its rows. Grade those that it closed.")
        if not self._finished:
            self.finish()
        return grade(self.defects, *self.extent, self.rules)

    def _lane(self, camera: int) -> Lane:
        if self._finished:
            raise UserError("This roll is finished. Start another.")
        if not 0 <= camera < len(self.lanes):
            raise UserError(
                f"There is no camera {camera}: they count from 0 to {len(self.lanes) - 1}."
            )
        return self.lanes[camera]

    def _collect(self, wait: bool = False) -> None:
        for row, picture in self._listing.collect(wait, is_last=self._finished):
            self.defects.append(row)
            if picture and len(self.pictures) < MOST_PICTURES:
                self.pictures[row] = picture

    def _new_rows(self) -> list[RollDefect]:
        rows, self._given_out = self.defects[self._given_out :], len(self.defects)
        return rows

    def _resume(self, checkpoint: Checkpoint) -> None:
        if len(checkpoint.lanes) != len(self.lanes):
            raise UserError(
                f"This roll was begun with {len(checkpoint.lanes)} cameras, and can't go on with "
                f"{len(self.lanes)}. Give the same ones, or start another roll."
            )
        self._announcer = Announcer(checkpoint.last_id, checkpoint.open_rows)
        for index, state in enumerate(checkpoint.lanes):
            if state:
                self.lanes[index].resume(state)
                self._announced_mm[index] = state.judged_mm
