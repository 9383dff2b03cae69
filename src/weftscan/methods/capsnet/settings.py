from typing import Annotated, Self

from pydantic import Field, PositiveInt, model_validator

from weftscan.methods.common.settings import PublishedSettings

WINDOW = 32  # pixels: every window is resized to this

Layer = tuple[PositiveInt, PositiveInt, PositiveInt]


class CapsNetSettings(PublishedSettings):
    convolutions: Annotated[list[Layer], Field(min_length=1)]  # channels, kernel, stride
    batch_norm: bool
    primary: Layer  # kinds of capsule, kernel, stride
    class_dimensions: PositiveInt
    routing_passes: PositiveInt
    overlap: Annotated[float, Field(ge=0, le=0.9)]
    voting: bool
    margin: Annotated[float, Field(ge=0)]

    @model_validator(mode="after")
    def _leave_a_capsule(self) -> Self:
        if self.primary_side < 1:
            raise ValueError(f"these layers shrink a window of {WINDOW} px to nothing")
        return self

    @property
    def primary_side(self) -> int:
        side = WINDOW
        for _, kernel, stride in (*self.convolutions, self.primary):
            side = (side - kernel) // stride + 1
        return side

    def backbones(self) -> list[str]:
        return []
