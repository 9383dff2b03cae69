"""weftnet's section of params.yaml."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat

from weftscan.methods.common.settings import MethodSettings


class WeftnetSettings(MethodSettings):
    backbone: str
    width: Annotated[int, Field(ge=8)]
    learning_rate: PositiveFloat
    backbone_learning_rate: NonNegativeFloat
    weight_decay: NonNegativeFloat
    int8: bool
    teacher: str | None = None  # a bundle of version 1 names none, and has no feature head
    teacher_inspects: bool = False
    views: Annotated[int, Field(ge=0, le=8)] = 0  # nor has it a second look

    def backbones(self) -> list[str]:
        return [self.backbone, self.teacher] if self.teacher else [self.backbone]

    @property
    def needs_boxes(self) -> bool:
        return self.teacher is None
