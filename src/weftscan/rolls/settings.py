"""The `grade` section of params.yaml: the buyer's rules."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, ValidationInfo, field_validator

from weftscan.common.settings import ClassName, Section, Share

PieceLength = Annotated[float, Field(ge=1)]  # in metres, or in yards where the units are imperial


class GradeSettings(Section):
    units: Literal["metric", "imperial"]
    limit: PositiveFloat
    limit_per: Literal["100 yd2", "100 m2"]
    holes: list[ClassName]
    every_hole_4: bool
    false_share: Annotated[float, Field(gt=0, le=1)]
    most_lost: Share
    # These have defaults here, as the rules in an older `grade.json` lack them.
    smallest_mm: NonNegativeFloat = 0
    shortest_piece: PieceLength | None = None
    longest_piece: PieceLength | None = None

    @field_validator("longest_piece")
    @classmethod
    def _no_less_than_shortest(cls, longest: float | None, given: ValidationInfo) -> float | None:
        if longest is not None and longest < (given.data.get("shortest_piece") or 0):
            raise ValueError("it must be no less than `shortest_piece`")
        return longest
