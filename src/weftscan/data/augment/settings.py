"""The `augment` section of params.yaml."""

from typing import Annotated, Literal, NamedTuple

from pydantic import (
    Field,
)

from weftscan.common.settings import Section, Share


class PasteSettings(Section):
    rare_below: Share
    copies: Annotated[int, Field(ge=0)]


class DrawSettings(Section):
    flip: bool
    turn: Literal["auto", "always", "never"]
    zoom: Annotated[float, Field(ge=1, le=1.5)]
    stretch: Annotated[float, Field(ge=1, le=1.5)]
    tilt: Share
    brightness: Annotated[float, Field(ge=0, lt=1)]
    colour: Annotated[float, Field(ge=0, lt=1)] = 0.0
    noise: Annotated[float, Field(ge=0)]
    mixup: Share


class AugmentSettings(Section):
    paste: PasteSettings
    draw: DrawSettings


UNCHANGED = DrawSettings(
    flip=False, turn="never", zoom=1, stretch=1, tilt=0, brightness=0, colour=0, noise=0, mixup=0
)


class Diet(NamedTuple):
    """What a paper trains on."""

    draw: DrawSettings
    good_images: bool

    @staticmethod
    def of(good_images: bool, **augmentation: object) -> Diet:
        """A diet with only these kinds of augmentation."""
        draw = DrawSettings.model_validate(UNCHANGED.model_dump() | augmentation)
        return Diet(draw, good_images)
