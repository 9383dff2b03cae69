"""What `evaluate` stores about a method. None always means that a figure can't be measured."""

from pydantic import BaseModel, Field

from weftscan.common.stored import Stored
from weftscan.evaluation.rates import Rate

Measures = dict[str, float | None]
Curve = list[tuple[float, float]]

TAGGED_MEASURES = ("found_ap", "tianchi", "map10", "map50")


class Draws(Stored):
    """A split's measures in each draw of the bootstrap.

    Under one `seed`, all models of a data set get the same draws, so their measures pair up.
    """

    FILE = "draws.json"
    MADE_BY = "evaluate"

    defective_groups: int = 0  # the independent pieces of evidence that are drawn from
    measures: dict[str, list[float | None]] = Field(default_factory=dict)


class Figures(BaseModel):
    """The measures and rates of some images: a split, or one style in it."""

    images: int
    drawn: bool = False  # the defects were drawn on good cloth, as there are no real ones
    good_cloth: dict[str, int] = {}  # the images that false alarms are counted on, by `GoodSource`
    measures: Measures
    intervals: dict[str, tuple[float, float]] = {}  # by bootstrap over groups of images
    rates: dict[str, Rate | None]

    @property
    def estimated(self) -> bool:
        """Whether false alarms are counted on cloth that nobody labelled good."""
        return bool(self.good_cloth.keys() - {"labelled"})


class SplitScores(Figures):
    """All that is measured on the validation or the test images."""

    mostly_boxed: bool = True  # at least half of the defective images have real, labelled boxes
    per_style: dict[str, Figures] = {}
    per_class: dict[str, Measures]
    confusion: list[list[int]]
    found_curve: Curve = []  # precision over recall, where any box that touches a defect finds it
    precision_recall: dict[str, Curve]  # by class, at IoU 0.5
    roc: Curve  # of images: the shares of good and of defective ones flagged
    pixel_curves: dict[str, Curve]  # `precision_recall` and `roc`, if masks can be measured
    draws: Draws = Field(default_factory=Draws, exclude=True, repr=False)  # in a file of their own


class Scores(Stored):
    """One method's scores on validation and test, with its speed."""

    FILE = "scores.json"
    MADE_BY = "evaluate"

    format_version: int = 2
    method: str
    bundle_id: str
    synthetic: bool
    taught_boxes: bool = True  # enough training images have boxes to teach their classes
    runtime: str
    megapixels_per_second: float  # from encoded file to result
    match_iou: float
    splits: dict[str, SplitScores]

    @property
    def boxes_matter(self) -> bool:
        """Whether it is fair to judge the model by the fit and the names of its boxes."""
        return self.taught_boxes and self.splits["val"].mostly_boxed

    @property
    def flags(self) -> dict[str, bool]:
        """What must be said wherever these scores appear."""
        return {
            "synthetic": self.synthetic,
            "drawn": any(split.drawn for split in self.splits.values()),
            "estimated": any(split.estimated for split in self.splits.values()),
        }

    def tags(self) -> dict[str, str]:
        """The flags and the main validation measures, as MLflow's tags."""
        measures = self.splits["val"].measures
        known = {name: measures.get(name) for name in TAGGED_MEASURES}
        return {
            **{name: str(flag).lower() for name, flag in self.flags.items()},
            **{f"val_{name}": f"{v:.4f}" for name, v in known.items() if v is not None},
        }
