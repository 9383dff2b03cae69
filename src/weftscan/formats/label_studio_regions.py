"""The regions of a Label Studio task: rectangles, polygons, ellipses, points and brush strokes."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from weftscan.formats import shapes
from weftscan.formats.folder import parse
from weftscan.formats.labels import ONE_CLASS, Labels, Size, Tag
from weftscan.imaging.arrays import Flags

REMARKS = {"text", "rating", "number", "datetime"}  # results that say nothing of defects
CHANNELS = 4


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True)

    x: FiniteFloat | None = None
    y: FiniteFloat | None = None
    width: FiniteFloat | None = None
    height: FiniteFloat | None = None
    radiusX: FiniteFloat | None = None
    radiusY: FiniteFloat | None = None
    rotation: FiniteFloat = 0
    points: tuple[tuple[FiniteFloat, FiniteFloat], ...] | None = None
    rle: tuple[Annotated[int, Field(ge=0, le=255)], ...] | None = None


class Words(BaseModel):
    original_width: float | None = None
    original_height: float | None = None
    choices: list[str] = []
    taxonomy: list[Annotated[list[str], Field(min_length=1)]] = []


def read_results(labels: Labels, image: str, results: list[Any]) -> None:
    """Add a task's results. A region and its class may be two of them, each with the shape."""
    regions: dict[Shape, tuple[str, list[str], list[str]]] = {}
    for number, result in enumerate(results, 1):
        where = f"result {number}, of {image}"
        shape = parse(Shape, result, labels.file, where)
        words = parse(Words, result, labels.file, where)
        labels.state_size(words.original_width, words.original_height, image)
        lists = [own for key, own in result.items() if key.endswith("labels")]
        classes = [str(name) for own in lists if isinstance(own, list) for name in own]
        choices = [*words.choices, *(path[-1] for path in words.taxonomy)]
        if shape != Shape():
            _, own_classes, own_choices = regions.setdefault(shape, (where, [], []))
            own_classes += classes
            own_choices += choices
        elif choices:
            labels.tags += map(Tag, choices)
        elif result.keys() - Words.model_fields.keys() and not result.keys() & REMARKS:
            labels.report(where, "this kind can't be read; draw a rectangle, polygon or brush")
    for shape, (where, classes, choices) in regions.items():
        with labels.reading(where):
            _add(labels, where, [*classes, *choices, ONE_CLASS][0], shape)


def _add(labels: Labels, where: str, name: str, shape: Shape) -> None:
    scale = np.divide(labels.size, 100)
    if shape.rle is not None:
        labels.add_pixels(where, name, _brushed(bytes(shape.rle), labels.size))
    elif shape.points is not None:
        labels.add_outlines(where, name, [(shapes.pairs(np.ravel(shape.points)) * scale).round(2)])
    elif shape.x is None or shape.y is None:
        raise ValueError("the region has no x and y")
    elif shape.radiusX is not None and shape.radiusY is not None:
        centre, radii = scale * (shape.x, shape.y), scale * (shape.radiusX, shape.radiusY)
        box = np.concatenate([centre - radii, centre + radii])
        labels.add_outlines(where, name, labels.ellipse(box, shape.rotation))
    elif shape.width is not None and shape.height is not None:
        corner, sides = scale * (shape.x, shape.y), scale * (shape.width, shape.height)
        box = np.concatenate([corner, corner + sides])
        if shape.rotation:  # about its first corner, unlike CVAT's
            labels.add_turned_box(where, name, shapes.rectangle(box, shape.rotation, corner))
        else:
            labels.add_box(where, name, box)
    else:
        labels.add_outlines(where, name, labels.stroke(scale * [(shape.x, shape.y)], False))


def _brushed(packed: bytes, size: Size) -> Flags:
    """The pixels that a brush painted: the alpha of an RGBA picture, packed as runs of bits.

    The header gives the number of values, the bits in each, and four widths for the runs' lengths.
    A run is one value repeated, or else values one by one.
    """
    bits, position = "".join(f"{byte:08b}" for byte in packed), 0

    def take(count: int) -> int:
        nonlocal position
        position += count
        if position > len(bits):
            raise ValueError("the brush stroke is cut short")
        return int(bits[position - count : position], 2)

    total, depth = take(32), take(5) + 1
    widths = [take(4) + 1 for _ in range(4)]
    if total != size.width * size.height * CHANNELS or depth > 8:
        raise ValueError(f"the brush stroke doesn't fit the image of {size}")
    values, done = np.zeros(total, np.uint8), 0
    while done < total:
        is_repeated = take(1)
        end = min(done + 1 + take(widths[take(2)]), total)
        values[done:end] = take(depth) if is_repeated else [take(depth) for _ in range(end - done)]
        done = end
    alpha = values[CHANNELS - 1 :: CHANNELS].reshape(int(size.height), int(size.width))
    return np.asarray(alpha > alpha.max() / 2)
