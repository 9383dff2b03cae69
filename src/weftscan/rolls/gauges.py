"""What can be read off a roll while it is inspected: its size, its style and the cameras' state."""

from collections import Counter

from weftscan.rolls.coverage import Extent, settle_extent
from weftscan.rolls.following import ByMotion
from weftscan.rolls.lane import Lane

NO_FRAMES = "one camera gives no frames"
MOST_LAG_MM, MOST_LAG_FRAMES = 1000, 3  # behind the foremost camera


class Gauges:
    """Readings over all of a roll's cameras. Each is cheap, however long the roll."""

    def __init__(self, lanes: list[Lane]) -> None:
        self.lanes = lanes

    @property
    def has_begun(self) -> bool:
        """Whether any frame has been read."""
        return any(lane.intake.format for lane in self.lanes)

    @property
    def length_mm(self) -> float:
        return max(lane.length_mm for lane in self.lanes)

    @property
    def view_mm(self) -> tuple[float, float]:
        """The part of the roll, across, that is looked at."""
        left, right = _hull([lane.view for lane in self.lanes if lane.web])
        return round(left, 2), round(right, 2)

    @property
    def seen(self) -> Extent:
        """The roll's size as the cameras measured it."""
        left, right = _hull([lane.cloth for lane in self.lanes if lane.web])
        return Extent(self.length_mm, round(right - left, 2))

    @property
    def extent(self) -> Extent:
        """The size that the roll is graded by. A stated width may exceed what was seen."""
        seen = self.seen
        width = self.lanes[0].camera.stated_width_mm or seen.width
        return settle_extent(Extent(seen.length, width), seen)

    @property
    def width_now_mm(self) -> float | None:
        """The cloth's width in the latest frames, if they show it."""
        spans = []
        for lane in self.lanes:
            if not (latest := lane.examiner.latest) or latest.is_all_blind:
                return None
            start, stop = latest.edges.span
            spans.append((lane.x_mm(start), lane.x_mm(stop)))
        left, right = _hull(spans)
        return round(right - left, 2)

    @property
    def styles(self) -> list[str]:
        """The styles that the cloth was judged as, the commonest first."""
        rows = sum((lane.examiner.rows_by_style for lane in self.lanes), Counter[str]())
        return [name for name, _ in rows.most_common()]

    @property
    def style_now(self) -> str | None:
        latest = (lane.examiner.latest for lane in self.lanes)
        return next((found.style for found in latest if found and found.style), None)

    @property
    def lamp(self) -> list[float | None]:
        """Each camera's latest grey level, as a share of that of its style's darker images."""
        return [lane.examiner.lamp for lane in self.lanes]

    @property
    def problems(self) -> list[str | None]:
        """Why each camera's latest frame, or a part of it, is uninspected."""
        frame_mm = max(lane.intake.stride * lane.camera.along for lane in self.lanes)
        least = self.length_mm - max(MOST_LAG_MM, MOST_LAG_FRAMES * frame_mm)
        ahead = max(lane.camera.offset_along_mm for lane in self.lanes)
        return [
            NO_FRAMES if lane.length_mm + ahead < least else lane.web.problem if lane.web else None
            for lane in self.lanes
        ]

    @property
    def problem(self) -> str | None:
        """Why the latest frame, or a part of it, is uninspected."""
        return next(filter(None, self.problems), None)

    @property
    def is_still(self) -> bool:
        """Whether the latest frames show the cloth standing."""
        return all(lane.intake.pacing and lane.intake.pacing.is_standing for lane in self.lanes)

    @property
    def lacks_overlap(self) -> bool:
        """Whether a video's frames never overlapped, and were taken to follow one another."""
        pacings = (lane.intake.pacing for lane in self.lanes)
        return any(isinstance(pacing, ByMotion) and pacing.frames_apart for pacing in pacings)


def _hull(spans: list[tuple[float, float]]) -> tuple[float, float]:
    return min((span[0] for span in spans), default=0), max((span[1] for span in spans), default=0)
