"""Tianchi: a JSON list of `name`, `defect_name` or `category`, and `bbox` as x1 y1 x2 y2."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from weftscan.common.errors import UserError
from weftscan.common.names import fold, tidy
from weftscan.data.records import UNKNOWN
from weftscan.formats.folder import Folder, parse, read_json
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Listing
from weftscan.formats.names import split_of
from weftscan.formats.predicted import LabelFiles, PredictedImage, as_json
from weftscan.formats.settings import IngestSettings
from weftscan.imaging.arrays import Boxes, Integers
from weftscan.imaging.boxes import as_boxes, sizes

# The contest's categories, from 1. Each is named after the defects that it merges.
CATEGORIES = [
    *("破洞", "水渍/油渍/污渍", "三丝", "结头", "花板跳", "百脚", "毛粒", "粗经", "松经", "断经"),
    *("吊经", "粗维/粗纬", "纬缩", "浆斑", "整经结", "星跳/跳花", "断氨纶", "稀密档/浪纹档/色差档"),
    *("磨痕/轧痕/修痕/烧毛痕", "死皱/云织/双纬/双经/跳纱/筘路/纬纱不良"),
]
NUMBERS = {n: i for i, joint in enumerate(CATEGORIES, 1) for n in (joint, *joint.split("/"))}
FILE = Path("tianchi.json")  # that predictions are written to
FOLDERS = {True: "defect_Images", False: "normal_Images"}  # by whether an image has defects
LAYOUT = 'It must list entries such as {"defect_name": "hole", "bbox": [x1, y1, x2, y2]}.'


class Annotation(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    defect_name: str | None = None
    category: int | None = Field(None, ge=1)
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]

    @property
    def given_name(self) -> str:
        named = dict(enumerate(CATEGORIES, 1)).get(self.category or 0, str(self.category or ""))
        return tidy(self.defect_name or named)


def read(folder: Folder, settings: IngestSettings) -> Listing:
    listing = Listing()
    for file in folder.holding(".json", "name", "bbox"):
        by_image = defaultdict(list)
        for number, entry in enumerate(_entries(folder.json(file), file), 1):
            if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
                raise BadLabel(file, f"entry {number} names no image")
            by_image[entry["name"]].append((number, entry))
        for name, entries in by_image.items():
            labels = partial(_labels, file, entries, settings)
            listing.attach(file, name, folder.pictures.named(name, file), labels, split_of(file))
    return listing


def write(predicted: list[PredictedImage], labels: list[str]) -> LabelFiles:
    """Write a contest submission. Categories are the contest's if all the taught classes are."""
    taught = [name for name in labels if name != UNKNOWN]
    if taught and all(name in NUMBERS for name in taught):
        numbers = NUMBERS | {UNKNOWN: len(CATEGORIES)}  # the last gathers the odd defects
    else:
        numbers = {name: number for number, name in enumerate(labels, 1)}
    entries = [
        {
            "name": image.name.as_posix(),
            "category": numbers[defect.label],
            "defect_name": defect.label,
            "bbox": defect.box,
            "score": defect.score,
        }
        for image in predicted
        for defect in image.defects
    ]
    yield FILE, as_json(entries)


def read_boxes(path: Path) -> tuple[Boxes, Integers, list[str]]:
    """The boxes, their labels and the classes' names, from the file without its images."""
    try:
        numbered = enumerate(_entries(read_json(path, path), path), 1)
        entries = [parse(Annotation, entry, path, f"entry {number}") for number, entry in numbered]
    except BadLabel as error:
        raise UserError(f"{path}: {error.problems[0][1]}. {LAYOUT}") from error
    boxes, given = as_boxes([e.bbox for e in entries]), np.array([e.given_name for e in entries])
    if len(bad := np.flatnonzero((sizes(boxes) <= 0).any(1) | (given == ""))):
        raise UserError(f"{path}: entry {bad[0] + 1} has no area, or no name. {LAYOUT}")
    names, labels = np.unique(given, return_inverse=True)
    return boxes, labels, names.tolist()


def _entries(content: Any, file: Path) -> list[Any]:
    if not isinstance(content, list) or not content:
        raise BadLabel(file, "holds no list of boxes")
    return content


def _labels(
    file: Path, entries: list[tuple[int, Any]], settings: IngestSettings, size: Size
) -> Labels:
    labels, arranged = Labels(file, size), set(map(fold, [*settings.rename, *settings.ignore]))
    for number, entry in entries:
        where = f"entry {number}, of {entry['name']}"
        annotation = parse(Annotation, entry, file, where)
        name = annotation.given_name
        if settings.tianchi_categories and fold(name) not in arranged:
            if fold(name) not in NUMBERS:
                raise UserError(
                    f"{file}, {where}: `{name}` is in none of Tianchi's 20 categories. Rename or "
                    "ignore it, or turn off ingest.tianchi_categories."
                )
            name = CATEGORIES[NUMBERS[fold(name)] - 1]
        labels.add_box(where, name, annotation.bbox)
    return labels
