from typing import Literal

from pydantic import PositiveInt

from weftscan.methods.common.settings import PublishedSettings


class CascadeRcnnSettings(PublishedSettings):
    backbone: str
    anchors: Literal["clustered", "default"]
    pyramid_width: PositiveInt
    head_width: PositiveInt
    proposals: PositiveInt
    regions: PositiveInt
    pool_samples: PositiveInt

    def backbones(self) -> list[str]:
        return [self.backbone]
