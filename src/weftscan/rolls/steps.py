"""What a camera's frames add to the roll, once it is known where each of them lies."""

from typing import NamedTuple

from weftscan.imaging.arrays import Pixels


class Piece(NamedTuple):
    """Rows to inspect."""

    rows: Pixels
    borrowed: int = 0  # its first rows, which the piece before it had too
    doubt: str | None = None  # why it is uninspected even if its picture is good
    stood: int = 0  # the rows of the frames just before it, which were taken for standing cloth


class Standing(NamedTuple):
    """A frame that adds no cloth. It is still checked, and may count as some rows of a gap."""

    rows: Pixels
    doubt: str | None = None
    gap_if_blind: int = 0  # a picture of nothing proves no standstill
    gap_if_clear: int = 0


class Skipped(NamedTuple):
    """Cloth that went by unseen."""

    rows: int
    reason: str


class Slip(NamedTuple):
    """The rows by which an encoder counted more than the frames hold, or fewer."""

    rows: int


Step = Piece | Standing | Skipped | Slip
