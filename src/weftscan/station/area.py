"""A rectangle on a roll."""

from collections.abc import Iterable
from typing import NamedTuple, Self


class Area(NamedTuple):
    """x runs across the roll, and y along it from its start."""

    x_mm: float
    y_mm: float
    width_mm: float
    length_mm: float

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> Self:
        return cls(*(round(mm, 3) for mm in (left, top, right - left, bottom - top)))

    @classmethod
    def around(cls, areas: Iterable[Area]) -> Self:
        """The smallest area that holds them all."""
        lefts, tops, rights, bottoms = zip(*(area.corners for area in areas), strict=True)
        return cls.between(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def end_mm(self) -> float:
        return self.y_mm + self.length_mm

    @property
    def corners(self) -> tuple[float, float, float, float]:
        return self.x_mm, self.y_mm, self.x_mm + self.width_mm, self.end_mm

    def grown(self, across: float, along: float) -> Area:
        left, top, right, bottom = self.corners
        return Area.between(left - across, top - along, right + across, bottom + along)

    def holds(self, other: Area) -> bool:
        left, top, right, bottom = self.corners
        x1, y1, x2, y2 = other.corners
        return left <= x1 and top <= y1 and x2 <= right and y2 <= bottom

    def within(self, other: Area) -> Area | None:
        """The part that lies in the other, if there is one."""
        mine, theirs = self.corners, other.corners
        part = Area.between(
            *map(max, mine[:2], theirs[:2], strict=True),
            *map(min, mine[2:], theirs[2:], strict=True),
        )
        return part if part.width_mm > 0 and part.length_mm > 0 else None
