from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from weftscan.methods.common.settings import PublishedSettings


class CascadeRcnnSettings(PublishedSettings):
    backbone: str
    freeze_norms: bool = False
    pyramid: bool = True
    anchors: Literal["clustered", "clustered_ratios", "published", "default"]
    stages: Annotated[int, Field(ge=1, le=3)] = 3
    pyramid_width: PositiveInt
    head_width: PositiveInt
    proposals: PositiveInt
    regions: PositiveInt
    pool_samples: PositiveInt

    def backbones(self) -> list[str]:
        return [self.backbone]
