"""Tianchi's annotation file: a list of `name`, `defect_name` and `bbox` as x1 y1 x2 y2."""

import json
from pathlib import Path

import numpy as np
from pydantic import BaseModel, FiniteFloat, TypeAdapter, ValidationError

from weftscan.common.errors import UserError
from weftscan.data.arrays import Boxes, Integers
from weftscan.data.boxes import as_boxes, sizes
from weftscan.data.readers.listing import tidy


class Annotation(BaseModel):
    defect_name: str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


def read_boxes(path: Path) -> tuple[Boxes, Integers, list[str]]:
    """The boxes, their labels and the classes' names."""
    layout = 'It must list entries such as {"defect_name": "hole", "bbox": [x1, y1, x2, y2]}.'
    try:
        entries = TypeAdapter(list[Annotation]).validate_python(json.loads(path.read_bytes()))
    except ValidationError as error:
        first = error.errors()[0]
        place = [f"entry {p + 1}" if isinstance(p, int) else p for p in first["loc"][:2]]
        raise UserError(f"{', '.join([str(path), *place])}: {first['msg']}. {layout}") from error
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON ({error}). {layout}") from error
    if not entries:
        raise UserError(f"{path} holds no boxes. {layout}")
    boxes = as_boxes([entry.bbox for entry in entries])
    if len(flat := np.flatnonzero((sizes(boxes) <= 0).any(1))):
        raise UserError(f"{path}, entry {flat[0] + 1}: the box has no area. {layout}")
    names, labels = np.unique([tidy(entry.defect_name) for entry in entries], return_inverse=True)
    return boxes, labels, names.tolist()
