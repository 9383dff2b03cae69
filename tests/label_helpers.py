"""Small labelled folders, and what the readers make of them."""

import json
from functools import cache

import numpy as np
from helpers import ingest_settings, write_image, write_text

from weftscan.formats.labels import BadLabel, Size
from weftscan.formats.sources import read_sources
from weftscan.formats.tags import weigh

SIZE, BOX, OTHER_BOX = Size(50, 40), (20, 10, 30, 30), (2, 10, 12, 30)
YOLO_BOX = "0 0.5 0.5 0.2 0.5"
GOOD, DEFECTIVE, LEFT_OUT = "good", "defective", "left out"
_defaults = cache(ingest_settings)  # reading params.yaml takes longer than most of these tests


def lay_out(root, files):
    """Write each file: cloth for None, a picture for an array, text, or else JSON."""
    for name, content in files.items():
        if content is None or isinstance(content, np.ndarray):
            write_image(root / name, content)
        else:
            write_text(root / name, content if isinstance(content, str) else json.dumps(content))


def findings(root, files, **changes):
    """Each listed image's marks, or else a word for it or the class of its verdict, by stem."""
    lay_out(root, files)
    settings, found = _defaults().model_copy(update=changes), {}
    [source] = read_sources([root], settings)
    for entry in source.listing.entries:
        try:
            labels = entry.read(SIZE).checked()
            verdict = weigh(labels, entry.doubt, settings) or entry.verdict
        except BadLabel:
            found[entry.image.stem] = LEFT_OUT
            continue
        word = GOOD if not verdict or verdict.is_good else verdict.class_name or DEFECTIVE
        found[entry.image.stem] = [tuple(mark) for mark in labels.marks] or word
    return found


def voc(*objects, extra=""):
    """Each object is a name, a box, and perhaps more XML."""
    box = "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
    items = (
        f"<object><name>{name}</name>{box.format(*own) if own else ''}{''.join(more)}</object>"
        for name, own, *more in objects
    )
    return f"<annotation>{extra}{''.join(items)}</annotation>"


def labelme(*shapes, **flags):
    """Each shape is a name and a box, and perhaps the kind that its two corners make."""
    drawn = [
        {"label": name, "points": [box[:2], box[2:]], "shape_type": (*kind, "rectangle")[0]}
        for name, box, *kind in shapes
    ]
    return {"shapes": drawn, "flags": flags}


def task(image, *values, **annotation):
    results = [{"value": value} for value in values]
    return {"data": {"image": image}, "annotations": [{"result": results, **annotation}]}
