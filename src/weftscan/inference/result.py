"""What a detector gives: detections as arrays, and the prediction for an image."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from weftscan.imaging.arrays import Boxes, Floats, Integers, Mask


class Defect(NamedTuple):
    """One detection, with its label by name."""

    label: str
    score: float
    box: tuple[float, float, float, float]  # x1 y1 x2 y2, in the upright original's pixels


@dataclass(frozen=True, eq=False)
class Detections:
    """Boxes with a score and a label each."""

    boxes: Boxes
    scores: Floats
    labels: Integers

    def __post_init__(self) -> None:
        count = len(self.scores)
        if self.boxes.shape != (count, 4) or self.labels.shape != (count,):
            raise ValueError("each detection needs one box of four numbers, one score, one label")

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Any) -> Detections:
        return Detections(self.boxes[chosen], self.scores[chosen], self.labels[chosen])

    def __iter__(self) -> Iterator[tuple[Floats, float, int]]:
        return zip(self.boxes, self.scores.tolist(), self.labels.tolist(), strict=True)

    def above(self, score: float) -> Detections:
        return self[self.scores >= score]

    def best_first(self) -> Detections:
        return self[np.argsort(-self.scores, kind="stable")]

    def with_boxes(self, boxes: Boxes) -> Detections:
        return replace(self, boxes=boxes)

    @property
    def top_score(self) -> float:
        return float(self.scores.max(initial=0))

    @staticmethod
    def none() -> Detections:
        return Detections(np.zeros((0, 4), np.float32), np.zeros(0, np.float32), np.zeros(0, int))

    @staticmethod
    def concatenate(parts: list[Detections]) -> Detections:
        return Detections(
            np.concatenate([part.boxes for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.labels for part in parts]),
        )


@dataclass(frozen=True, eq=False)
class Prediction:
    """An image's verdict and its defects."""

    image: str | None  # the path, if it came from one
    width: int
    height: int
    defective: bool  # by the calibrated threshold, whatever is listed
    score: float  # the highest of any candidate, and 1 with a problem
    detections: Detections  # best first
    classes: list[str]  # the name of each label
    mask: Mask | None = None  # if asked for: 0 or 255, at the image's size
    problem: str | None = None  # why it can't be judged; it is then defective, with no defects
    style: str | None = None  # None if the model has no styles, or the cloth is of none

    @property
    def defects(self) -> list[Defect]:
        return [
            Defect(self.classes[label], score, tuple(box.tolist()))
            for box, score, label in self.detections
        ]

    def to_dict(self) -> dict[str, Any]:
        """The line that `weftscan predict` prints."""
        line = {
            "image": self.image,
            "width": self.width,
            "height": self.height,
            "defective": self.defective,
            "score": round(self.score, 4),
            "defects": [
                {"label": label, "score": round(score, 4), "box": [round(x, 1) for x in box]}
                for label, score, box in self.defects
            ],
        }
        optional = {"problem": self.problem, "style": self.style}
        return line | {key: value for key, value in optional.items() if value is not None}
