"""Datumaro's JSON, which CVAT exports too: a file of `items` for each subset."""

from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, FiniteFloat

from weftscan.formats import coco, shapes
from weftscan.formats.folder import Folder, parse
from weftscan.formats.labels import ONE_CLASS, Labels, Size, Tag
from weftscan.formats.listing import Listing
from weftscan.formats.names import split_named
from weftscan.formats.settings import IngestSettings


class Picture(BaseModel):
    path: str = ""
    size: tuple[float, float] = (0, 0)  # height and width


class Item(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    image: Picture = Picture()
    annotations: list[Any] = []  # checked with their image, so a bad one costs only that


class Category(BaseModel):
    name: str


class Categories(BaseModel):
    labels: list[Category] = []


class Kinds(BaseModel):
    label: Categories = Categories()


class Document(BaseModel):
    categories: Kinds
    items: list[Item]


class Annotation(BaseModel):
    type: str
    label_id: int | None = None
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    points: list[FiniteFloat] = []
    rle: coco.Runs | None = None
    attributes: coco.Attributes = coco.Attributes()


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing = Listing()
    for file in folder.holding(".json", "items", "categories"):
        document = parse(Document, folder.json(file), file)
        names = [category.name for category in document.categories.label.labels]
        for item in document.items:
            found = folder.pictures.named(f"{file.stem}/{item.image.path or item.id}", file)
            labels = partial(_labels, file, item, names)
            listing.attach(file, item.image.path or item.id, found, labels, split_named(file.stem))
    return listing


def _labels(file: Path, item: Item, names: list[str], size: Size) -> Labels:
    labels = Labels(file, size)
    labels.state_size(item.image.size[1], item.image.size[0], item.id)
    for number, entry in enumerate(item.annotations, 1):
        where = f"annotation {number}, of {item.id}"
        with labels.reading(where):
            _add(labels, where, names, parse(Annotation, entry, file, where))
    return labels


def _add(labels: Labels, where: str, names: list[str], shape: Annotation) -> None:
    if shape.type == "caption" or shape.attributes.outside:
        return
    if shape.label_id is not None and not 0 <= shape.label_id < len(names):
        raise ValueError(f"label {shape.label_id} is not listed")
    name = ONE_CLASS if shape.label_id is None else names[shape.label_id]
    degrees = shape.attributes.rotation
    if shape.type == "label":
        labels.tags.append(Tag(name))
    elif shape.type == "bbox" and shape.bbox:
        x, y, width, height = shape.bbox
        labels.add_box(where, name, (x, y, x + width, y + height), degrees=degrees)
    elif shape.type == "mask" and shape.rle:
        labels.add_pixels(where, name, coco.expand(shape.rle, labels.size))
    elif shape.type == "polygon":
        labels.add_outlines(where, name, [shapes.pairs(shape.points)])
    elif shape.type == "ellipse" and len(shape.points) == 4:
        labels.add_outlines(where, name, labels.ellipse(shape.points, degrees))
    elif shape.type in ("polyline", "points"):
        points = shapes.pairs(shape.points, 1)
        labels.add_outlines(where, name, labels.stroke(points, shape.type == "polyline"))
    else:
        raise ValueError(f"this {shape.type} can't be read; draw a box, a polygon or a mask")
