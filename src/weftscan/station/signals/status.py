"""What the station says of itself, and what its links to the line say of themselves."""

from typing import NamedTuple


class Status(NamedTuple):
    roll: str | None = None  # the running one's name
    length_m: float = 0
    speed_m_min: float = 0
    points: int = 0
    problem: str | None = None  # why cloth is going uninspected
    behind_s: float = 0


class LinkHealth(NamedTuple):
    name: str
    is_up: bool
    detail: str  # a sentence for the engineer
