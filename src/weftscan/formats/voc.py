"""Pascal VOC, and the tools that extend it: an XML file for each image, with `object`s."""

import math
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from weftscan.formats import shapes
from weftscan.formats.folder import Folder
from weftscan.formats.labels import Labels, Size, Tag
from weftscan.formats.listing import Listing
from weftscan.formats.names import MASK_WORDS, folder_words, is_background_name
from weftscan.formats.settings import IngestSettings

CORNERS = ("xmin", "ymin", "xmax", "ymax")
SIZES = (("size/width", "size/height"), ("imagesize/ncols", "imagesize/nrows"))
PRESENT = re.compile(r"^(.*\S)[ \t]+1[ \t]*$", re.MULTILINE)  # in a class's list; -1 is absent


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing, zju = Listing(), set(folder.holding(".xml", "defective"))
    files = [file for file in folder.holding(".xml", "<annotation>") if file not in zju]
    masked = {path.stem for path in folder.images if files and folder_words(path) & MASK_WORDS}
    for file in files:
        # The file's own name goes first: `filename` is left behind when both are renamed.
        found, named = folder.pictures.beside(file), ""
        if not found:
            named = folder.xml(file).findtext("filename", "").strip()
            found = folder.pictures.named(named, file)
        listing.attach(file, named, found, partial(_labels, folder, file, file.stem in masked))
    _add_tags(folder, listing)
    return listing


def add_box(
    labels: Labels, where: str, name: str, box: Element | None, outlined: bool = False
) -> None:
    with labels.reading(where):
        labels.add_pixel_box(where, name, _numbers(box, CORNERS), outlined)


def _labels(folder: Folder, file: Path, has_mask: bool, size: Size) -> Labels:
    root, labels = folder.xml(file), Labels(file, size)
    try:
        for sides in SIZES:
            width, height = (float(root.findtext(side, "").strip() or 0) for side in sides)
            labels.state_size(width, height)
    except ValueError:
        labels.report("size", "it must be numbers")
    for number, item in enumerate(root.iter("object"), 1):
        if item.findtext("deleted", "").strip() != "1":
            with labels.reading(where := f"object {number}"):
                _add(labels, where, item.findtext("name", ""), item)
    if root.findtext("segmented", "").strip() == "1" and not has_mask:
        labels.doubt = file, "has no object, and the mask that it announces is missing"
    elif root.findtext("owner/name") == "Label Studio" and root.find("object") is None:
        labels.doubt = file, "lacks its image's polygons or brush strokes; export JSON instead"
    return labels


def _add(labels: Labels, where: str, name: str, item: Element) -> None:
    polygon, turned = item.find("polygon"), item.find("robndbox")
    rotation = item.find("attributes/attribute[name='rotation']")  # CVAT's
    if turned is not None:  # roLabelImg's
        x, y, width, height, angle = _numbers(turned, ("cx", "cy", "w", "h", "angle"))
        box = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        labels.add_box(where, name, box, degrees=math.degrees(angle))
    elif polygon is not None and len(polygon):
        labels.add_outlines(where, name, [shapes.pairs(_polygon(polygon))])
    elif rotation is not None and (degrees := _numbers(rotation, ["value"])[0]):
        labels.add_box(where, name, _numbers(item.find("bndbox"), CORNERS), degrees=degrees)
    else:  # LabelMe's masks have their boxes in `segm`
        boxes = [*item.findall("bndbox"), *item.findall("segm/box"), None]
        add_box(labels, where, name, boxes[0])


def _polygon(polygon: Element) -> list[float]:
    """The corners that LabelMe writes as `pt`, and Roboflow as `x1`, `y1`, `x2` and so on."""
    if points := polygon.findall("pt"):
        return [value for point in points for value in _numbers(point, "xy")]
    corners = range(1, len(polygon) // 2 + 1)
    return _numbers(polygon, [f"{axis}{number}" for number in corners for axis in "xy"])


def _numbers(parent: Element | None, tags: Iterable[str]) -> list[float]:
    try:
        return [float("" if parent is None else parent.findtext(tag, "")) for tag in tags]
    except ValueError:
        raise ValueError(f"it needs {', '.join(tags)}, as numbers with decimal points") from None


def _add_tags(folder: Folder, listing: Listing) -> None:
    """Tag the images that ImageSets/Main/hole_train.txt and its like give a class."""
    for file in folder.ending(".txt"):
        name = file.stem.rpartition("_")[0]
        if file.parts[-3:-1] != ("ImageSets", "Main") or not name or is_background_name(name):
            continue
        for stem in PRESENT.findall(folder.text(file)):
            labels = partial(_tagged, file, name)
            listing.attach(file, stem, folder.pictures.named(stem.strip('"'), file), labels)


def _tagged(file: Path, name: str, size: Size) -> Labels:
    return Labels(file, size, tags=[Tag(name)])
