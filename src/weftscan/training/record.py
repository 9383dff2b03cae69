from pydantic import Field

from weftscan.common.stored import Stored
from weftscan.data.augment.crops import Spot


class TrainingRecord(Stored):
    """How a training run has gone so far."""

    FILE = "training.json"
    MADE_BY = "train"

    steps: int | None  # the run's length; None while `minutes` is being turned into one
    done: int = 0
    skipped: int = 0  # steps whose loss or gradient was not finite
    seconds: float = 0.0
    hardware: str = ""
    curve: list[dict[str, float]] = Field(default_factory=list)  # mean losses, with their step
    false_alarms: list[Spot] = Field(default_factory=list)  # found so far
