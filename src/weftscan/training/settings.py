"""The `train` section of params.yaml."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    PositiveInt,
    model_validator,
)

from weftscan.common.settings import Device, Section, Seed
from weftscan.training.schedule import Plan


class TrainSettings(Section):
    minutes: Annotated[float, Field(gt=0, le=525_600)] | None  # at most a year
    steps: PositiveInt | Annotated[Plan, Field(min_length=1)] | None
    seed: Seed | None
    device: Device
    gpus: PositiveInt
    precision: Literal["auto", "fp32"]
    weights: str | None
    from_champion: bool

    @property
    def plan(self) -> Plan:
        """The run's length as `steps` gives it. It is empty if that is null."""
        return [(0, self.steps)] if isinstance(self.steps, int) else list(self.steps or [])

    @model_validator(mode="after")
    def _require_a_plan_in_order(self) -> Self:
        steps = [start for start, _ in self.plan[1:]] + [end for _, end in self.plan[-1:]]
        ends_too_soon = (end < step for (_, end), step in zip(self.plan, steps, strict=True))
        if steps != sorted(steps) or any(ends_too_soon) or min(steps, default=1) < 1:
            raise ValueError("give train.steps a number, or the list that a timed run printed")
        return self
