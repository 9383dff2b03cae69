"""CVAT's own XML, for images and for video: boxes, polygons, masks, ellipses, lines and tags."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from weftscan.formats import shapes
from weftscan.formats.folder import Folder
from weftscan.formats.labels import Labels, Size, Tag
from weftscan.formats.listing import Listing
from weftscan.formats.names import split_named
from weftscan.formats.settings import IngestSettings


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing = Listing()
    for file in folder.holding(".xml", "<annotations>"):
        root = folder.xml(file)
        images = [*root.findall("image"), *_frames(root)]
        drawn = {one.get("label", "") for image in images for one in image if one.tag != "tag"}
        for image in images:
            name, subset = image.get("name", ""), image.get("subset", "")
            found = folder.pictures.named(f"{subset}/{name}" if subset else name, file)
            labels = partial(_labels, file, image, drawn)
            listing.attach(file, name, found, labels, split_named(subset or file.stem))
    return listing


def _frames(root: Element) -> list[Element]:
    """A video's tracks and tags, laid out by frame as the export for images has them."""
    frames: dict[tuple[str, str], list[Element]] = defaultdict(list)
    for holder in (*root.findall("track"), *root.findall("tag")):
        for shape in holder if holder.tag == "track" else [holder]:
            shape.set("label", holder.get("label", ""))
            frames[holder.get("subset", ""), shape.get("frame", "")].append(shape)
    images = []
    for (subset, frame), own in frames.items():
        size = {side: root.findtext(f"meta//original_size/{side}", "") for side in Size._fields}
        images.append(Element("image", size, name=f"frame_{frame.zfill(6)}", subset=subset))
        images[-1].extend(own)
    return images


def _labels(file: Path, image: Element, drawn: set[str], size: Size) -> Labels:
    labels, name = Labels(file, size), image.get("name", "")
    with labels.reading(name):
        width, height = (float(image.get(side) or 0) for side in Size._fields)
        labels.state_size(width, height, name)
    for number, shape in enumerate(image, 1):
        label, where = shape.get("label", ""), f"{shape.tag} {number}, of {name}"
        if shape.tag == "tag":
            labels.tags.append(Tag(label, label in drawn))
        elif shape.get("outside") != "1":  # a track has left the picture
            with labels.reading(where):
                _add(labels, where, label, shape)
    return labels


def _add(labels: Labels, where: str, name: str, shape: Element) -> None:
    degrees = float(shape.get("rotation") or 0)
    if shape.tag == "box":
        box = _numbers(shape, "xtl", "ytl", "xbr", "ybr")
        labels.add_box(where, name, box, degrees=degrees)
    elif shape.tag == "polygon":
        labels.add_outlines(where, name, [shapes.pairs(_numbers(shape, "points"))])
    elif shape.tag in ("polyline", "points"):
        points = shapes.pairs(_numbers(shape, "points"), 1)
        labels.add_outlines(where, name, labels.stroke(points, shape.tag == "polyline"))
    elif shape.tag == "ellipse":
        x, y, across, down = _numbers(shape, "cx", "cy", "rx", "ry")
        box = [x - across, y - down, x + across, y + down]
        labels.add_outlines(where, name, labels.ellipse(box, degrees))
    elif shape.tag == "mask":
        left, top, width, height, *runs = map(
            int, _numbers(shape, "left", "top", "width", "height", "rle")
        )
        fits = 0 < width <= 2 * labels.size.width and 0 < height <= 2 * labels.size.height
        if not fits or min(runs) < 0 or sum(runs) != width * height:
            raise ValueError("the mask's runs don't fit its width and height")
        patch = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)
        labels.add_patch(where, name, patch, left, top)
    else:
        raise ValueError(f"a {shape.tag} can't be read; draw a box, a polygon or a mask")


def _numbers(shape: Element, *keys: str) -> list[float]:
    """The numbers in these attributes, of which `points` and `rle` hold lists."""
    parts = (
        part
        for key in keys
        for text in [shape.get(key, "")]
        for part in (re.split("[,;]", text) if key in ("points", "rle") else [text])
    )
    try:
        return np.asarray_chkfinite(list(map(float, parts))).tolist()  # type: ignore[no-any-return]
    except ValueError:
        raise ValueError(f"it needs {', '.join(keys)}, as numbers with decimal points") from None
