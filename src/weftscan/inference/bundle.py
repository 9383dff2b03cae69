"""A model bundle: a folder with weights, the exported graph and `bundle.json`."""

from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from weftscan.common.errors import UserError
from weftscan.common.stored import Stored
from weftscan.imaging.depth import FULL_RANGE, Levels
from weftscan.imaging.orientation import Orientation
from weftscan.inference.anomaly.naming import Examples
from weftscan.inference.anomaly.reference import Reference
from weftscan.inference.styles import Style
from weftscan.priors.priors import Priors

WEIGHTS = "weights.safetensors"
GRAPH, INT8_GRAPH = "model.onnx", "model.int8.onnx"  # these run on all cloth
LOOK_GRAPHS = {GRAPH: "look.onnx", INT8_GRAPH: "look.int8.onnx"}  # for the places that they doubt

UNKNOWN = "unknown"  # the label of a defect that is of no class that was taught


class Task(BaseModel):
    """What a network is built for."""

    classes: list[str]
    channels: int
    has_masks: bool
    priors: Priors
    levels: Levels = FULL_RANGE  # of 16-bit images
    longest_side: int | None = None  # among the training images; 0.1 recorded none


class Preprocessing(BaseModel):
    """How an image becomes tiles, and what comes back. Lengths are in pixels after scaling."""

    scale: float
    tile: int  # a tile holds at most this many pixels, squared
    multiple: int  # tiles' sides are padded to a multiple of this
    overlap: int
    reach: int  # the longest defect that training showed whole; longer ones come in pieces
    gives_mask: bool
    gives_features: bool = False
    # Those of the second look. With none, the graph that runs on all cloth gives the detections.
    views: list[Orientation] = []


class FalseAlarm(NamedTuple):
    """A candidate on good cloth, with its size in pixels."""

    score: float
    label: str
    width: float
    height: float


class Evidence(BaseModel):
    """What validation showed, from which a roll's threshold is chosen. Lists are best first."""

    good_megapixels: float = 0.0
    false_alarms: list[FalseAlarm] = []  # the candidates on that good cloth
    defect_scores: list[float] = []  # each defect's best candidate's, or 0
    drawn: bool = False  # the defects were drawn on good cloth
    estimated: bool = False  # some good cloth is presumed so, or lies around labelled defects


class Thresholds(BaseModel):
    """The scores from which a detection, and a pixel of its mask, count as a defect."""

    score: float  # a detection at or above it is a defect
    mask: float = 0.5
    rule: str  # how it was chosen, in words
    evidence: Evidence = Evidence()
    # For a network that gives features. Like the score, they hold for one precision of it.
    references: dict[str, Reference] = Field(default_factory=dict)  # by style
    examples: Examples | None = None
    anomaly_budget: float = 0.0  # the share of good images that a style's level is set to flag


class DataSeen(BaseModel):
    """The images that a model was trained and calibrated on."""

    fingerprint: str
    synthetic: bool
    trained_on: list[str]  # the first 16 digits of each image's SHA-256
    calibrated_on: list[str] = []
    steps: int = 0  # of training, with those of the models that it started from; 0 if not known
    started_from: str | None = None


class Bundle(Stored):
    """All that is known of a model besides its weights."""

    FILE = "bundle.json"
    MADE_BY = "evaluate"

    format_version: int = 3  # 1 had no styles and no unknown defects, and 2 no second look
    method: str
    settings: dict[str, Any]
    task: Task
    preprocessing: Preprocessing
    data: DataSeen
    thresholds: Thresholds | None = None  # until `evaluate` has calibrated them
    # Set if a CPU runs the int8 graph, for which `thresholds` then is. A GPU needs these.
    float_thresholds: Thresholds | None = None
    styles: dict[str, Style] = Field(default_factory=dict)  # from `evaluate`; 0.1 recorded none

    @property
    def labels(self) -> list[str]:
        """The name of each label that a detection can have."""
        classes = self.task.classes
        return classes if UNKNOWN in classes else [*classes, UNKNOWN]

    def require_style(self, name: str | None) -> None:
        """Refuse the name of a style that this model doesn't have."""
        if name is None or name in self.styles:
            return
        remedy = f"Choose from {', '.join(self.styles)}, or add" if self.styles else "Add"
        raise UserError(f"This model has no style {name!r}. {remedy} it with `weftscan learn`.")

    @property
    def runs_int8(self) -> bool:
        return self.float_thresholds is not None

    @property
    def runs_fused(self) -> bool:
        """Whether its thresholds were set with OpenVINO joining operations, as 0.1.0's were."""
        return self.format_version == 1

    def graphs(self, int8: bool) -> list[str]:
        """The names of the files that a CPU runs in one precision."""
        graph = INT8_GRAPH if int8 else GRAPH
        return [graph, LOOK_GRAPHS[graph]] if self.preprocessing.views else [graph]

    def as_float(self) -> Bundle:
        """The bundle with the thresholds of its float graph."""
        thresholds = self.float_thresholds or self.thresholds
        return self.model_copy(update={"thresholds": thresholds, "float_thresholds": None})
