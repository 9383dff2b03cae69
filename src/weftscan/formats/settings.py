"""The `ingest` section of params.yaml."""

import re
from typing import Literal

from pydantic import PositiveInt

from weftscan.common.settings import ClassName
from weftscan.data.settings import SplitSettings

Format = Literal[
    "yolo",
    "coco",
    "voc",
    "labelme",
    "cvat",
    "datumaro",
    "label-studio",
    "createml",
    "dota",
    "tianchi",
    "zju",
    "mvtec",
    "masks",
    "csv",
]


class IngestSettings(SplitSettings):
    format: Literal["auto"] | Format
    unlabelled: Literal["skip", "good"]
    drop_good: bool
    rename: dict[ClassName, ClassName]
    ignore: list[ClassName]
    mask_classes: Literal["auto", "folder", "value", "one"]
    tianchi_categories: bool
    zju_groups: list[PositiveInt]
    group_by: re.Pattern[str] | None
    style_by: re.Pattern[str] | None
    split_anew: bool
