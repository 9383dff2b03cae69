"""The `train` section of params.yaml."""

from typing import Literal

from pydantic import (
    PositiveFloat,
    PositiveInt,
)

from weftscan.common.settings import Device, Section


class TrainSettings(Section):
    minutes: PositiveFloat | None
    steps: PositiveInt | None
    device: Device
    gpus: PositiveInt
    precision: Literal["auto", "fp32"]
    weights: str | None
