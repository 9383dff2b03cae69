"""Labelme: a JSON file for each image, with its `shapes` and perhaps the image itself."""

import base64
from collections import defaultdict
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from weftscan.formats.folder import Folder, parse
from weftscan.formats.labels import BadLabel, Labels, Size, Tag
from weftscan.formats.listing import Entry, Listing
from weftscan.formats.names import is_good_name, place, split_of
from weftscan.formats.predicted import LabelFiles, PredictedDefect, PredictedImage, as_json
from weftscan.formats.settings import IngestSettings
from weftscan.imaging import images
from weftscan.imaging.arrays import Flags, Floats
from weftscan.imaging.headers import open_header

TURNED_BOXES = ("oriented_rectangle", "rotation")  # the second is X-AnyLabeling's
WHOLE = ("mask", "rectangle", *TURNED_BOXES)  # each is a defect, even in a group


class Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str
    points: list[tuple[FiniteFloat, FiniteFloat]] = Field(min_length=1)
    shape_type: str | None = None
    group_id: str | None = None
    mask: str | None = None


class Document(BaseModel):
    shapes: list[Shape]
    flags: dict[str, bool] | None = None
    imageWidth: float | None = None
    imageHeight: float | None = None


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing = Listing()
    for file in folder.holding(".json", "shapes"):
        labels, found = partial(_labels, folder, file), folder.pictures.beside(file)
        named = ""
        if len(found) != 1 or found[0].parent != file.parent:
            content = folder.json(file)
            named = str(content.get("imagePath") or "")
            found = folder.pictures.named(named, file) or found
            if content.get("imageData") and (not found or place(found[0]) != place(file)):
                image = file.with_name(file.stem + PureWindowsPath(named).suffix)
                embedded = partial(_embedded, folder, file)
                listing.used.add(file)
                listing.entries.append(Entry(image, split_of(file), labels, embedded))
                continue
        listing.attach(file, named, found, labels)
    return listing


def write(predicted: list[PredictedImage], _: list[str]) -> LabelFiles:
    for image in predicted:
        numbered = enumerate(image.defects, 1)
        document: dict[str, Any] = {
            "version": "5.5.0",
            "flags": {},
            "shapes": [shape for number, defect in numbered for shape in _shapes(defect, number)],
            "imagePath": image.name.name,
            "imageData": None,
            "imageHeight": image.height,
            "imageWidth": image.width,
        }
        yield image.name.with_suffix(".json"), as_json(document)


def _shapes(defect: PredictedDefect, number: int) -> list[dict[str, Any]]:
    """A polygon for each piece of the defect, in one group, or else its rectangle."""
    polygons = [outline.tolist() for outline in defect.outlines]
    return [
        {
            "label": defect.label,
            "points": points,
            "group_id": number if len(polygons) > 1 else None,
            "description": f"score {defect.score}",
            "shape_type": "polygon" if polygons else "rectangle",
            "flags": {},
        }
        for points in polygons or [[defect.box[:2], defect.box[2:]]]
    ]


def _embedded(folder: Folder, file: Path) -> bytes:
    try:
        return base64.b64decode(folder.json(file)["imageData"])
    except (ValueError, TypeError) as error:
        raise BadLabel(file, "imageData is not base64") from error


def _labels(folder: Folder, file: Path, size: Size) -> Labels:
    document, labels = parse(Document, folder.json(file), file), Labels(file, size)
    labels.state_size(document.imageWidth, document.imageHeight)
    flags = document.flags or {}
    labels.tags = [Tag(name) for name, is_set in flags.items() if is_set]
    if (good := list(filter(is_good_name, flags))) and not any(map(flags.get, good)):
        labels.doubt = file, f"has no shapes, but its flag `{good[0]}` is not set"
    defects: dict[object, list[tuple[int, Shape]]] = defaultdict(list)
    for number, shape in enumerate(document.shapes, 1):  # a group is one defect in pieces
        grouped = shape.group_id is not None and shape.shape_type not in WHOLE
        defects[(shape.label, shape.group_id) if grouped else number].append((number, shape))
    for pieces in defects.values():
        number, first = pieces[0]
        where, points = f"shape {number}", np.array(first.points)
        try:
            if first.shape_type == "rectangle":
                labels.add_box(where, first.label, [*points.min(0), *points.max(0)])
            elif first.shape_type in TURNED_BOXES:
                labels.add_turned_box(where, first.label, points)
            elif first.shape_type == "mask":
                labels.add_patch(where, first.label, _painted(first), *map(int, points[0]))
            else:
                outlines = [one for _, shape in pieces for one in _outlines(labels, shape)]
                labels.add_outlines(where, first.label, outlines)
        except (ValueError, images.UnreadableImage) as error:
            labels.report(where, str(error))
    return labels


def _outlines(labels: Labels, shape: Shape) -> list[Floats]:
    points, kind = np.array(shape.points), shape.shape_type or "polygon"
    if kind == "polygon" and len(points) > 2:
        return [points]
    if kind == "circle" and len(points) == 2:
        radius = np.linalg.norm(points[1] - points[0])
        return labels.ellipse([*(points[0] - radius), *(points[0] + radius)])
    if kind in ("line", "linestrip", "point", "points"):
        return labels.stroke(points, kind.startswith("line"))
    raise ValueError(f"a {kind} of {len(points)} points can't be read")


def _painted(shape: Shape) -> Flags:
    content = base64.b64decode(shape.mask or "")
    open_header(content)
    return np.asarray(images.decode(content).max(2) > 0)
