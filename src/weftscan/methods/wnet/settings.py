from typing import Literal, Self

from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from weftscan.methods.common.settings import PublishedSettings

Block = Literal["tree", "dual", "single", "aspp"]


class WNetSettings(PublishedSettings):
    resnet: str | None
    swin: str | None
    pretrained: bool
    train_swin: bool
    detail: Block | None
    decoder: Block | Literal["unet"]
    loss: Literal["gaussian", "plain"]
    sigma: PositiveFloat = 0.2
    penalty: NonNegativeFloat = 0.1
    dice: NonNegativeFloat

    @model_validator(mode="after")
    def _require_parts_that_fit(self) -> Self:
        if not (self.resnet or self.swin):
            raise ValueError("resnet and swin can't both be null")
        if self.decoder == "unet" and self.detail:
            raise ValueError("a U-Net has no detail branch, so set detail to null")
        return self

    def backbones(self) -> list[str]:
        return [name for name in (self.resnet, self.swin) if name and self.pretrained]
