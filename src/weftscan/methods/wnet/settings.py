from typing import Literal, Self

from pydantic import NonNegativeFloat, model_validator

from weftscan.methods.common.settings import PublishedSettings

Block = Literal["dual", "single", "aspp"]


class WNetSettings(PublishedSettings):
    resnet: str | None
    swin: str | None
    pretrained: bool
    train_swin: bool
    detail: Block | None
    decoder: Block
    loss: Literal["gaussian", "plain"]
    dice: NonNegativeFloat

    @model_validator(mode="after")
    def _keep_a_backbone(self) -> Self:
        if not (self.resnet or self.swin):
            raise ValueError("resnet and swin can't both be null")
        return self

    def backbones(self) -> list[str]:
        return [name for name in (self.resnet, self.swin) if name and self.pretrained]
