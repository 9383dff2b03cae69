"""The types and limits of params.yaml's sections. Their defaults and reasons are in that file."""

import re
from abc import abstractmethod
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

Share = Annotated[float, Field(ge=0, le=1)]
Device = Literal["auto", "cpu", "cuda"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


ClassName = Annotated[str, Field(pattern=r"\S", coerce_numbers_to_str=True)]
Format = Literal["yolo", "coco", "voc", "labelme", "tianchi", "zju", "mvtec", "masks", "csv"]


class IngestSettings(Section):
    format: Literal["auto"] | Format
    unlabelled: Literal["skip", "good"]
    drop_good: bool
    rename: dict[ClassName, ClassName]
    ignore: list[ClassName]
    mask_classes: Literal["auto", "folder", "value", "one"]
    tianchi_categories: bool
    zju_groups: list[PositiveInt]
    group_by: re.Pattern[str] | None
    split_anew: bool
    val: Annotated[float, Field(gt=0, lt=1)]
    test: Annotated[float, Field(gt=0, lt=1)]

    @model_validator(mode="after")
    def _leave_some_for_training(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError("val and test together must be less than 1")
        return self


class PasteSettings(Section):
    rare_below: Share
    copies: Annotated[int, Field(ge=0)]


class DrawSettings(Section):
    flip: bool
    turn: Literal["auto", "always", "never"]
    zoom: Annotated[float, Field(ge=1, le=1.5)]
    stretch: Annotated[float, Field(ge=1, le=1.5)] = 1.0
    tilt: Share = 0.0
    brightness: Annotated[float, Field(ge=0, lt=1)]
    noise: Annotated[float, Field(ge=0)]
    mixup: Share


class AugmentSettings(Section):
    paste: PasteSettings
    draw: DrawSettings


class ClusterSettings(Section):
    window_match: Annotated[float, Field(gt=0, lt=1)]
    scale: Literal["auto"] | Annotated[float, Field(gt=0, le=1)]
    regroup: bool


class TrainSettings(Section):
    minutes: PositiveFloat | None
    steps: PositiveInt | None
    device: Device
    gpus: PositiveInt
    precision: Literal["auto", "fp32"]
    weights: str | None


class MethodSettings(Section):
    """A method's own section."""

    @abstractmethod
    def backbones(self) -> list[str]:
        """The timm names of the pretrained weights that it starts from."""


class PublishedSettings(MethodSettings):
    crop: Literal["auto"] | Annotated[int, Field(ge=96, multiple_of=16)]
    batch_size: Annotated[int, Field(ge=2)]
    epochs: PositiveFloat | None
    even_light: bool
    learning_rate: PositiveFloat
    backbone_share: Share = 1.0  # CapsNet has no backbone, and so no such key
    weight_decay: Annotated[float, Field(ge=0)]


class EvaluateSettings(Section):
    false_alarm_budget: Annotated[float, Field(ge=0, lt=1)]
    match_iou: Annotated[float, Field(gt=0, lt=1)]
    bootstrap_draws: Annotated[int, Field(ge=20)]


class CompareSettings(Section):
    measure: Literal[
        "tianchi", "map10", "map50", "map50_95", "f1", "image_auroc", "mean_dice", "zju"
    ]


class GateSettings(Section):
    confidence: Annotated[float, Field(gt=0.5, le=1)]
    draws: Annotated[int, Field(ge=20)]
    more_data_suffices: bool
    fewest_defective: PositiveInt
    false_alarm_budget: Share
    recall_tolerance: Share
    class_examples: PositiveInt


class RegisterSettings(Section):
    name: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    floor: Share
    promotion: Literal["auto", "manual"]
    gate: GateSettings


class GradeSettings(Section):
    units: Literal["metric", "imperial"]
    limit: PositiveFloat
    limit_per: Literal["100 yd2", "100 m2"]
    holes: list[ClassName]
    every_hole_4: bool
    false_share: Annotated[float, Field(gt=0, le=1)]
    most_lost: Share


Quantity = Annotated[str, Field(pattern=r"^\d+(Mi|Gi)$")]


class PodSettings(Section):
    gpus: Annotated[int, Field(ge=0)]
    gpu_type: str
    toleration: str | None
    cpus: PositiveFloat
    memory: Quantity
    shared_memory: Quantity
    retries: Annotated[int, Field(ge=0)]


class KubeflowSettings(Section):
    cpu_image: str
    cuda_image: str
    storage: Annotated[str, Field(pattern=r"^s3://[^/]")]
    step_memory: Quantity
    train: PodSettings
    by_method: dict[str, dict[str, Any]]

    @field_validator("cpu_image", "cuda_image")
    @classmethod
    def _refuse_moving_tags(cls, image: str) -> str:
        if ":" not in image.rpartition("/")[2] or image.endswith(":latest"):
            raise ValueError("give a tag that never moves, as Kubeflow caches by the image's name")
        return image
