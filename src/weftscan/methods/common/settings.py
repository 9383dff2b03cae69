"""What the methods' sections of params.yaml have in common."""

from abc import abstractmethod
from typing import Annotated, Literal

from pydantic import (
    Field,
    PositiveFloat,
)

from weftscan.common.settings import Section, Share

SMALLEST_CROP, CROP_MULTIPLE = 96, 16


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
    """A published method's section. A field's default is what bundles without it were made by."""

    protocol: Literal["shared", "published"] = "shared"
    crop: Literal["auto"] | Annotated[int, Field(ge=SMALLEST_CROP, multiple_of=CROP_MULTIPLE)]
    batch_size: Annotated[int, Field(ge=2)]
    epochs: PositiveFloat | None
    even_light: bool
    learning_rate: PositiveFloat
    backbone_share: Share = 1.0  # CapsNet has no backbone, and so no such key
    weight_decay: Annotated[float, Field(ge=0)]
