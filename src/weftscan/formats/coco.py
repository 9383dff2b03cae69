"""COCO: JSON files of `images`, `annotations` and `categories`, with boxes, polygons or runs."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, FiniteFloat

from weftscan.formats.folder import Folder, parse
from weftscan.formats.labels import BadLabel, Labels, Size, Tag
from weftscan.formats.listing import Listing
from weftscan.formats.names import IGNORED, split_in_name
from weftscan.formats.predicted import LabelFiles, PredictedDefect, PredictedImage, as_json
from weftscan.formats.settings import IngestSettings
from weftscan.imaging.arrays import Flags

FILE = Path("coco.json")  # that predictions are written to
INVENTORY = re.compile("image_info|captions")


class _Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # ids come as 7 and as "7"


class Image(_Lenient):
    id: str
    file_name: str
    width: float | None = None
    height: float | None = None


class Category(_Lenient):
    id: str
    name: str


class Document(BaseModel):
    images: list[Image]
    categories: list[Category]
    annotations: list[dict[str, Any]]  # checked with their image, so a bad one costs only that


class Runs(BaseModel):
    size: tuple[int, int]
    counts: str | list[int]


class Attributes(BaseModel):
    """Those of CVAT's attributes that bear on a shape."""

    rotation: FiniteFloat = 0  # degrees clockwise, about the centre
    outside: bool = False  # a track has left the picture


class Annotation(_Lenient):
    category_id: str
    bbox: list[FiniteFloat] | None = None
    segmentation: Runs | list[list[FiniteFloat]] | list[FiniteFloat] | None = None
    attributes: Attributes | list[Any] | None = None  # other tools have lists there
    ignore: bool = False


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing = Listing(used=set(folder.holding(".json", "images", "categories")))
    for file in folder.holding(".json", "images", "annotations"):
        listing.used.add(file)
        if INVENTORY.match(file.stem):  # having no annotation there says nothing of an image
            continue
        document = parse(Document, folder.json(file), file)
        names = {category.id: category.name for category in document.categories}
        if len({image.id for image in document.images}) < len(document.images):
            raise BadLabel(file, "gives two images the same id")
        if len(names) < len({(category.id, category.name) for category in document.categories}):
            raise BadLabel(file, "gives two categories the same id")
        by_image = defaultdict(list)
        for number, annotation in enumerate(document.annotations, 1):
            by_image[str(annotation.get("image_id"))].append((number, annotation))
        for image in document.images:
            labels = partial(_labels, file, image, names, by_image.pop(image.id, []))
            found = folder.pictures.named(image.file_name, file)
            listing.attach(file, image.file_name, found, labels, split_in_name(file))
        for unknown, entries in by_image.items():  # its image would pass for good cloth
            number = entries[0][0]
            raise BadLabel(file, f"annotation {number} is of image {unknown}, which is not listed")
    return listing


def write(predicted: list[PredictedImage], labels: list[str]) -> LabelFiles:
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, image in enumerate(predicted, 1):
        size = {"width": image.width, "height": image.height}
        images.append({"id": number, "file_name": image.name.as_posix(), **size})
        for defect in image.defects:
            ids = {"id": len(annotations) + 1, "image_id": number}
            annotations.append(ids | _annotation(defect, labels))
    categories = [{"id": number, "name": name} for number, name in enumerate(labels, 1)]
    document = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    yield FILE, as_json(document)


def _annotation(defect: PredictedDefect, labels: list[str]) -> dict[str, Any]:
    left, top, right, bottom = defect.box
    width, height = round(right - left, 1), round(bottom - top, 1)
    outlined = sum(cv2.contourArea(outline.astype(np.float32)) for outline in defect.outlines)
    return {
        "category_id": labels.index(defect.label) + 1,
        "bbox": [left, top, width, height],
        "area": round(outlined or width * height, 2),
        "segmentation": [outline.ravel().tolist() for outline in defect.outlines],
        "iscrowd": 0,
        "score": defect.score,
    }


def _labels(
    file: Path, image: Image, names: dict[str, str], entries: list[tuple[int, Any]], size: Size
) -> Labels:
    labels = Labels(file, size)
    labels.state_size(image.width, image.height, image.file_name)
    for number, entry in entries:
        where = f"annotation {number}, of {image.file_name}"
        annotation = parse(Annotation, entry, file, where)
        with labels.reading(where):
            _add(labels, where, names, annotation)
    return labels


def _add(labels: Labels, where: str, names: dict[str, str], annotation: Annotation) -> None:
    name, shape = names.get(annotation.category_id), annotation.segmentation
    if name is None:
        raise ValueError(f"category {annotation.category_id} is not listed")
    name = IGNORED if annotation.ignore else name
    extra = annotation.attributes if isinstance(annotation.attributes, Attributes) else Attributes()
    if extra.outside:
        return
    if isinstance(shape, Runs):
        labels.add_pixels(where, name, expand(shape, labels.size))
        return
    parts: list[Any] = [shape] if shape and isinstance(shape[0], float) else shape or []
    if any(len(part) % 2 for part in parts):
        raise ValueError("a polygon must be pairs of x and y")
    if outlines := [np.reshape(part, (-1, 2)) for part in parts if len(part) >= 6]:
        labels.add_outlines(where, name, outlines)
    elif annotation.bbox and len(annotation.bbox) == 4:
        x, y, width, height = annotation.bbox
        labels.add_box(where, name, (x, y, x + width, y + height), degrees=extra.rotation)
    elif not annotation.model_fields_set & {"bbox", "segmentation"}:
        labels.tags.append(Tag(name, is_class=True))
    else:
        raise ValueError("`bbox` must be x, y, width and height")


def expand(runs: Runs, size: Size) -> Flags:
    """The mask that run lengths describe. They go down the columns, starting with good cloth."""
    counts = _decompress(runs.counts) if isinstance(runs.counts, str) else runs.counts
    fits = runs.size == (size.height, size.width) and sum(counts) == size.width * size.height
    if not fits or min(counts) < 0:
        raise ValueError(f"the run-length mask doesn't fit the image of {size}")
    return np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(runs.size, order="F")


def _decompress(text: str) -> list[int]:
    """The run lengths in COCO's compressed text.

    A character holds five bits, and a sixth for "more". From the fourth run on, they are signed
    differences from the run before last.
    """
    counts: list[int] = []
    value = shift = 0
    for code in (ord(character) - ord("0") for character in text):
        value, shift = value | (code & 0b11111) << shift, shift + 5
        if shift > 64:
            raise ValueError("the run-length mask is damaged")
        if not code & 0b100000:
            signed = value - (1 << shift) if code & 0b10000 else value
            counts.append(signed + counts[-2] if len(counts) > 2 else signed)
            value = shift = 0
    return counts
