"""What `evaluate` stores about a method. None always means that a figure can't be measured."""

from pydantic import BaseModel

from weftscan.common.stored import Stored
from weftscan.evaluation.rates import Rate

Measures = dict[str, float | None]
Curve = list[tuple[float, float]]


class SplitScores(BaseModel):
    images: int
    measures: Measures
    intervals: dict[str, tuple[float, float]]  # by bootstrap over groups of images
    rates: dict[str, Rate | None]
    per_class: dict[str, Measures]
    confusion: list[list[int]]
    precision_recall: dict[str, Curve]  # by class, at IoU 0.5
    roc: Curve  # of images: the shares of good and of defective ones flagged
    pixel_curves: dict[str, Curve]  # `precision_recall` and `roc`, if masks can be measured


class Scores(Stored):
    FILE = "scores.json"
    MADE_BY = "evaluate"

    method: str
    bundle_id: str
    synthetic: bool
    runtime: str
    megapixels_per_second: float  # from encoded file to result
    match_iou: float
    splits: dict[str, SplitScores]
