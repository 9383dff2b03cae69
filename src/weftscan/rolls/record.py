"""What an inspection knew besides its defects, kept so that a reviewed list gets its report."""

from pydantic import BaseModel

from weftscan.common.stored import Stored
from weftscan.rolls.coverage import OUT_OF_VIEW, Extent, gaps_beyond
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.threshold import Expectation

DEFECTS = "defects.csv"


class ModelUsed(BaseModel):
    name: str
    method: str
    bundle_id: str
    synthetic: bool
    classes: list[str]


class RollRecord(Stored):
    """`inspection.json`. Version 1 has no doubtful defects, gaps' reasons, width or styles."""

    FILE = "inspection.json"
    MADE_BY = "roll"

    format_version: int = 2
    roll: str
    when: str
    model: ModelUsed
    expectation: Expectation
    mm_per_px: tuple[float, float]
    length_mm: float
    seen_mm: tuple[float, float]  # the part of a frame, across, that was looked at
    metres_per_minute: float
    cautions: list[str]
    defects: list[RollDefect]
    pictures: list[str | None]  # of each, as a data URI
    cloth_width_mm: float | None = None  # as measured, between the selvedges
    styles: tuple[str, ...] = ()  # that the cloth was judged as, the commonest first

    @property
    def seen(self) -> Extent:
        left, right = self.seen_mm
        return Extent(self.length_mm, self.cloth_width_mm or round(right - left, 2))

    def picture_of(self) -> dict[tuple[int, int], str | None]:
        return dict(zip(map(spot, self.defects), self.pictures, strict=True))

    def gaps_in(self, roll: Extent) -> list[RollDefect]:
        """What this inspection didn't see of a roll of that size, whatever a list says."""
        in_view = [row for row in self.defects if row.is_gap and row.reason != OUT_OF_VIEW]
        return in_view + gaps_beyond(roll, self.seen, self.seen_mm)


def spot(defect: RollDefect) -> tuple[int, int]:
    """A defect's place to the millimetre, as a spreadsheet may save fewer decimals."""
    return int(defect.x_mm + 0.5), int(defect.y_mm + 0.5)
