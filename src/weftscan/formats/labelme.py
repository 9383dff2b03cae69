"""Labelme: a JSON file for each image, with its `shapes` and perhaps the image itself."""

import base64
from collections import defaultdict
from functools import partial
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from weftscan.formats.folder import Folder, parse
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Entry, Listing
from weftscan.formats.names import place, split_of
from weftscan.formats.predicted import LabelFiles, PredictedDefect, PredictedImage, as_json
from weftscan.formats.settings import IngestSettings
from weftscan.imaging import images
from weftscan.imaging.arrays import Flags, Floats
from weftscan.imaging.headers import open_header

PEN_RADIUS = 5.0  # Labelme's own masks give lines and points this
ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


class Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str
    points: list[tuple[FiniteFloat, FiniteFloat]] = Field(min_length=1)
    shape_type: str | None = None
    group_id: str | None = None
    mask: str | None = None


class Document(BaseModel):
    shapes: list[Shape]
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
    defects: dict[object, list[tuple[int, Shape]]] = defaultdict(list)
    for number, shape in enumerate(document.shapes, 1):  # a group is one defect in pieces
        grouped = shape.group_id is not None and shape.shape_type not in ("mask", "rectangle")
        defects[(shape.label, shape.group_id) if grouped else number].append((number, shape))
    for pieces in defects.values():
        number, first = pieces[0]
        where, points = f"shape {number}", np.array(first.points)
        try:
            if first.shape_type == "rectangle":
                labels.add_box(where, first.label, [*points.min(0), *points.max(0)])
            elif first.shape_type == "mask":
                labels.add_pixels(where, first.label, _painted(first, size))
            else:
                outlines = [one for _, shape in pieces for one in _outlines(shape, size)]
                labels.add_outlines(where, first.label, outlines)
        except (ValueError, images.UnreadableImage) as error:
            labels.report(where, str(error))
    return labels


def _outlines(shape: Shape, size: Size) -> list[Floats]:
    points, kind = np.array(shape.points), shape.shape_type or "polygon"
    if kind in ("polygon", "oriented_rectangle", "rotation") and len(points) > 2:
        return [points]
    if kind == "circle" and len(points) == 2:
        drawn = [points[0] + CIRCLE * np.linalg.norm(points[1] - points[0])]
    elif kind in ("line", "linestrip", "point", "points"):
        drawn = [point + CIRCLE * PEN_RADIUS for point in points]
        for start, end in pairwise(points) if kind.startswith("line") else ():
            aside = (end - start)[::-1] * [1, -1] * PEN_RADIUS / (np.linalg.norm(end - start) or 1)
            drawn.append(np.array([start + aside, end + aside, end - aside, start - aside]))
    else:
        raise ValueError(f"a {kind} of {len(points)} points can't be read")
    # What we added around points that lie on the image is no overhang of the user's.
    inside = ((points[0] >= 0) & (points <= size)).all()
    return [outline.clip(0, size).round(2) for outline in drawn] if inside else drawn


def _painted(shape: Shape, size: Size) -> Flags:
    content = base64.b64decode(shape.mask or "")
    open_header(content)
    left, top = (max(0, int(value)) for value in shape.points[0])
    marked = np.zeros((int(size.height), int(size.width)), bool)
    target, piece = marked[top:, left:], images.decode(content).max(2) > 0
    piece = piece[: target.shape[0], : target.shape[1]]
    target[: piece.shape[0], : piece.shape[1]] = piece
    return marked
