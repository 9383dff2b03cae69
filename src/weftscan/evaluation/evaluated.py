"""What `evaluate` left for one method, and the ranking of several."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from weftscan.common.stored import Stored
from weftscan.evaluation.scores import Scores
from weftscan.inference.bundle import Bundle

BUNDLE = "bundle"
REPORT = "report.html"


@dataclass(frozen=True)
class EvaluatedMethod:
    """The folder that `evaluate` wrote for one method."""

    folder: Path
    scores: Scores
    bundle: Bundle

    @staticmethod
    def load(folder: Path) -> EvaluatedMethod:
        return EvaluatedMethod(folder, Scores.load(folder), Bundle.load(folder / BUNDLE))


class Standing(BaseModel):
    """One method's line on the leaderboard."""

    method: str
    bundle_id: str
    value: float | None  # of the measure, on validation


class Leaderboard(Stored):
    """The methods in the order of one measure on validation."""

    FILE = "leaderboard.json"
    MADE_BY = "compare"

    measure: str
    synthetic: bool
    drawn: bool = False  # the measure was taken on drawn defects
    standings: list[Standing]  # best first

    @property
    def winner(self) -> str:
        return self.standings[0].method
