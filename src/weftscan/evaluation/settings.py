"""The `evaluate`, `compare` and `register.gate` sections of params.yaml."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from weftscan.common.settings import Section, Share


class EvaluateSettings(Section):
    false_alarm_budget: Annotated[float, Field(ge=0, lt=1)]
    match_iou: Annotated[float, Field(gt=0, lt=1)]
    bootstrap_draws: Annotated[int, Field(ge=20)]


class CompareSettings(Section):
    measure: Literal[
        "auto",
        "found_ap",
        "tianchi",
        "map10",
        "map50",
        "map50_95",
        "f1",
        "image_auroc",
        "mean_dice",
        "wnet_f",
        "zju",
    ]


class GateSettings(Section):
    confidence: Annotated[float, Field(gt=0.5, le=1)]
    draws: Annotated[int, Field(ge=20)]
    more_data_suffices: bool
    corrections_allowance: Share
    fewest_defective: PositiveInt
    false_alarm_budget: Share
    recall_tolerance: Share
    class_examples: PositiveInt
