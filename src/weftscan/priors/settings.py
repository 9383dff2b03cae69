"""The `cluster` section of params.yaml."""

from typing import Annotated, Literal

from pydantic import (
    Field,
)

from weftscan.common.settings import Section


class ClusterSettings(Section):
    window_match: Annotated[float, Field(gt=0, lt=1)]
    scale: Literal["auto"] | Annotated[float, Field(gt=0, le=1)]
    regroup: bool
