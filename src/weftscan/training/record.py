"""`training.json`: how a training run went."""

from pydantic import Field

from weftscan.common.stored import Stored
from weftscan.data.augment.crops import FalseAlarmSpot
from weftscan.training.schedule import Plan


class TrainingRecord(Stored):
    """How a training run has gone so far."""

    FILE = "training.json"
    MADE_BY = "train"

    steps: int | None  # the run's length; None while `minutes` is being turned into one
    plan: Plan = Field(default_factory=list)
    done: int = 0
    skipped: int = 0  # steps whose loss or gradient was not finite
    seconds: float = 0.0
    hardware: str = ""
    curve: list[dict[str, float]] = Field(default_factory=list)  # mean losses, with their step
    false_alarms: list[FalseAlarmSpot] = Field(default_factory=list)  # found so far

    @property
    def is_finished(self) -> bool:
        return self.steps is not None and self.done >= self.steps

    @property
    def steps_setting(self) -> str:
        """The value of `train.steps` that repeats this run exactly."""
        if len(self.plan) < 2:
            return str(self.steps)
        return str([list(entry) for entry in self.plan]).replace(" ", "")
