"""`priors.json`: the sizes and shapes that the training boxes have."""

import math

from pydantic import BaseModel

from weftscan.common.stored import Stored

# The anchors of a standard feature pyramid.
DEFAULT_RATIOS = (0.5, 1.0, 2.0)
DEFAULT_SIZES = (32.0, 64.0, 128.0, 256.0, 512.0)
CROP_LENGTHS = 3  # of the usual defect: most then show whole, with cloth to compare them with
CROP_SIDES = (128, 256)  # the least and the most


class Coverage(BaseModel):
    share: float  # of boxes that some anchor fits with IoU 0.5 or more
    mean_iou: float  # with the best anchor


class Priors(Stored):
    """What the `cluster` step found. Lengths are in the original images' pixels."""

    FILE = "priors.json"
    MADE_BY = "cluster"

    scale: float  # images are shrunk by this before any network sees them
    coarse_scale: float  # or by this, for one that needs fewer pixels
    median_length: float  # of the boxes' longer sides
    windows: dict[str, list[tuple[float, float]]]  # widths and heights, by class
    window_match: dict[str, float]  # each class's mean best IoU with its windows
    anchor_ratios: list[float]  # height over width
    anchor_sizes: list[float]  # square roots of area
    coverage: dict[str, Coverage]
    groups: list[list[str]]  # classes of like shapes
    regroup: bool  # whether each group is learnt as one class
    from_reviews: bool = False  # nearly all the boxes are a station's, so show only some kinds

    @staticmethod
    def without_boxes(scale: float) -> Priors:
        """The priors of data that has too few boxes to learn any."""
        return Priors(
            scale=scale,
            coarse_scale=scale,
            median_length=0,
            windows={},
            window_match={},
            anchor_ratios=[],
            anchor_sizes=[],
            coverage={},
            groups=[],
            regroup=False,
        )

    @property
    def has_boxes(self) -> bool:
        return bool(self.windows)

    def crop_side(self, scale: float, multiple: int) -> int:
        """The side of a training crop, in images that were shrunk by `scale`."""
        wanted = multiple * math.ceil(CROP_LENGTHS * self.median_length * scale / multiple)
        return min(max(wanted, CROP_SIDES[0]), CROP_SIDES[1])

    @property
    def merged_classes(self) -> list[list[str]]:
        return self.groups if self.regroup else []
