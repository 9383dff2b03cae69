from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat

from weftscan.methods.common.settings import MethodSettings


class WeftnetSettings(MethodSettings):
    backbone: str
    width: Annotated[int, Field(ge=8)]
    learning_rate: PositiveFloat
    backbone_learning_rate: NonNegativeFloat
    weight_decay: NonNegativeFloat
    int8: bool = False  # a bundle that doesn't say has no such graph

    def backbones(self) -> list[str]:
        return [self.backbone]
