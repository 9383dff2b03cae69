"""Pascal VOC: an XML file for each image, with an `object` for each defect."""

from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from weftscan.data.records import SPLITS, Split
from weftscan.formats.folder import Folder
from weftscan.formats.labels import Labels, Size
from weftscan.formats.listing import Listing
from weftscan.formats.names import SPLIT_NAMES, folder_words
from weftscan.formats.settings import IngestSettings

CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing, zju = Listing(), set(folder.holding(".xml", "defective"))
    files = [file for file in folder.holding(".xml", "<annotation>") if file not in zju]
    listed = _listed_splits(folder) if files else {}
    for file in files:
        # The file's own name goes first: `filename` is left behind when both are renamed.
        found, named = folder.pictures.beside(file), ""
        if not found:
            named = folder.xml(file).findtext("filename", "").strip()
            found = folder.pictures.named(named, file)
        listing.attach(file, named, found, partial(_labels, folder, file), listed.get(file.stem))
    return listing


def add_box(
    labels: Labels, where: str, name: str, box: Element | None, outlined: bool = False
) -> None:
    try:
        corners = [float("" if box is None else box.findtext(tag, "")) for tag in CORNERS]
    except ValueError:
        labels.report(where, f"it needs {', '.join(CORNERS)}, as numbers with decimal points")
    else:
        labels.add_box(where, name, corners, outlined)


def _labels(folder: Folder, file: Path, size: Size) -> Labels:
    root, labels = folder.xml(file), Labels(file, size)
    try:
        width, height = (float(root.findtext(f"size/{side}") or 0) for side in Size._fields)
        labels.state_size(width, height)
    except ValueError:
        labels.report("size", "it must be numbers")
    for number, item in enumerate(root.iter("object"), 1):
        add_box(labels, f"object {number}", item.findtext("name", ""), item.find("bndbox"))
    return labels


def _listed_splits(folder: Folder) -> dict[str, Split]:
    """Each image's split by its stem, from ImageSets/Main/train.txt and its like."""
    lists = [
        (SPLIT_NAMES[path.stem.lower()], path)
        for path in folder.ending(".txt")
        if "imagesets" in folder_words(path) and path.stem.lower() in SPLIT_NAMES
    ]
    lists += [("train", p) for p in folder.ending(".txt") if p.stem.lower() == "trainval"]
    lists.sort(key=lambda found: SPLITS.index(found[0]))
    return {line.strip(): split for split, path in lists for line in folder.lines(path)}
