from pydantic import BaseModel

from weftscan.common.stored import Stored

# The anchors of a standard feature pyramid.
DEFAULT_RATIOS = (0.5, 1.0, 2.0)
DEFAULT_SIZES = (32.0, 64.0, 128.0, 256.0, 512.0)


class Coverage(BaseModel):
    share: float  # of boxes that some anchor fits with IoU 0.5 or more
    mean_iou: float  # with the best anchor


class Priors(Stored):
    """What the `cluster` step found. Lengths are in the original images' pixels."""

    FILE = "priors.json"
    MADE_BY = "cluster"

    scale: float  # images are shrunk by this before any network sees them
    coarse_scale: float | None = None  # or by this, for one that needs fewer pixels
    median_length: float  # of the boxes' longer sides
    windows: dict[str, list[tuple[float, float]]]  # widths and heights, by class
    window_match: dict[str, float]  # each class's mean best IoU with its windows
    anchor_ratios: list[float]  # height over width
    anchor_sizes: list[float]  # square roots of area
    coverage: dict[str, Coverage]
    groups: list[list[str]]  # classes of like shapes
    regroup: bool  # whether each group is learnt as one class

    @property
    def merged_classes(self) -> list[list[str]]:
        return self.groups if self.regroup else []
