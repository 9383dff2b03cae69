"""What the methods' sections of params.yaml have in common."""

from abc import abstractmethod
from typing import Annotated, Literal

from pydantic import (
    Field,
    PositiveFloat,
)

from weftscan.common.settings import Section, Share


class MethodSettings(Section):
    """A method's own section."""

    @abstractmethod
    def backbones(self) -> list[str]:
        """The timm names of the pretrained weights that it starts from."""

    @property
    def needs_boxes(self) -> bool:
        """Whether it can learn only from boxed or outlined defects."""
        return True


class PublishedSettings(MethodSettings):
    crop: Literal["auto"] | Annotated[int, Field(ge=96, multiple_of=16)]
    batch_size: Annotated[int, Field(ge=2)]
    epochs: PositiveFloat | None
    even_light: bool
    learning_rate: PositiveFloat
    backbone_share: Share = 1.0  # CapsNet has no backbone, and so no such key
    weight_decay: Annotated[float, Field(ge=0)]
