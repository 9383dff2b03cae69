from typing import Annotated, Literal, NamedTuple

from pydantic import Field, PositiveFloat

from weftscan.methods.common.settings import PublishedSettings


class Size(NamedTuple):
    backbone: str
    width: int  # of the BiFPN and the heads
    bifpn_layers: int
    head_layers: int
    anchor_scale: float = 4  # an anchor's side, in strides


SIZES = {
    "d0": Size("efficientnet_b0.ra_in1k", 64, 3, 3),
    "d1": Size("efficientnet_b1.ft_in1k", 88, 4, 3),
    "d2": Size("efficientnet_b2.ra_in1k", 112, 5, 3),
    "d3": Size("efficientnet_b3.ra2_in1k", 160, 6, 4),
    "d4": Size("efficientnet_b4.ra2_in1k", 224, 7, 4),
    "d5": Size("tf_efficientnet_b5.ra_in1k", 288, 7, 4),
    "d6": Size("tf_efficientnet_b6.aa_in1k", 384, 8, 5),
    "d7": Size("tf_efficientnet_b6.aa_in1k", 384, 8, 5, anchor_scale=5),
}


class CaEfficientDetSettings(PublishedSettings):
    size: Literal["d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7"]
    attention: bool
    cross_edges: bool
    anchor_scale: Literal["auto"] | PositiveFloat = 4.0
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0
    train_wide_filters: bool

    def backbones(self) -> list[str]:
        return [SIZES[self.size].backbone]
