"""What an inspection knew besides its defects, kept so that a reviewed list gets its report."""

from pydantic import BaseModel

from weftscan.common.stored import Stored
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
    FILE = "inspection.json"
    MADE_BY = "roll"

    roll: str
    when: str
    model: ModelUsed
    expectation: Expectation
    mm_per_px: tuple[float, float]
    length_mm: float
    seen_mm: tuple[float, float]  # across
    metres_per_minute: float
    cautions: list[str]
    defects: list[RollDefect]
    pictures: list[str | None]  # of each, as a data URI

    def picture_of(self) -> dict[tuple[int, int], str | None]:
        return dict(zip(map(spot, self.defects), self.pictures, strict=True))

    def with_its_gaps(self, reviewed: list[RollDefect]) -> list[RollDefect]:
        """A deleted row doesn't inspect any cloth. Only marking it as inspected does."""
        listed = {spot(defect)[1] for defect in reviewed if not defect.is_fault}
        gaps = (defect for defect in self.defects if defect.is_gap)
        return reviewed + [gap for gap in gaps if spot(gap)[1] not in listed]


def spot(defect: RollDefect) -> tuple[int, int]:
    """To the millimetre, as a spreadsheet may save fewer decimals."""
    return int(defect.x_mm + 0.5), int(defect.y_mm + 0.5)
