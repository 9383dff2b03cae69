"""What an inspector needs to go on part-way along a roll, after its process has ended."""

from pydantic import BaseModel

from weftscan.common.stored import Stored
from weftscan.rolls.defects import RollDefect
from weftscan.rolls.widths import Run


class LaneState(BaseModel):
    """How far one camera had got."""

    columns: int  # of its frames
    dtype: str
    stride: int  # rows from one frame's start to the next one's
    rows: int
    repeated_rows: int  # that the next frame shows again
    length_mm: float
    judged_mm: float
    encoder_mm: float | None  # its position at `length_mm`
    widths: list[Run]
    rows_by_style: dict[str, int]


class Checkpoint(Stored):
    """It holds no pixels, so cloth that was fed but not yet inspected becomes a gap."""

    FILE = "checkpoint.json"
    MADE_BY = "station"

    lanes: list[LaneState | None]  # None for a camera that has given no frame
    last_id: int
    open_rows: dict[int, RollDefect]  # by their ids, as last announced
