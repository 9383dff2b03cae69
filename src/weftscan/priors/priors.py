from weftscan.common.stored import Stored


class Priors(Stored):
    """What the `cluster` step found. Lengths are in the original images' pixels."""

    FILE = "priors.json"
    MADE_BY = "cluster"

    scale: float  # images are shrunk by this before any network sees them
    median_length: float  # of the boxes' longer sides
    windows: dict[str, list[tuple[float, float]]]  # widths and heights, by class
    window_match: dict[str, float]  # each class's mean best IoU with its windows
