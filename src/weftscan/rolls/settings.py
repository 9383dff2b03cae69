"""The `grade` section of params.yaml: the buyer's rules."""

from typing import Annotated, Literal

from pydantic import (
    Field,
    PositiveFloat,
)

from weftscan.common.settings import ClassName, Section, Share


class GradeSettings(Section):
    units: Literal["metric", "imperial"]
    limit: PositiveFloat
    limit_per: Literal["100 yd2", "100 m2"]
    holes: list[ClassName]
    every_hole_4: bool
    false_share: Annotated[float, Field(gt=0, le=1)]
    most_lost: Share
