"""Create ML, as labelImg and Roboflow write it: a JSON list of images, with boxes by centre."""

from functools import partial
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, FiniteFloat

from weftscan.formats.folder import Folder, parse
from weftscan.formats.labels import Labels, Size
from weftscan.formats.listing import Listing
from weftscan.formats.names import split_in_name
from weftscan.formats.settings import IngestSettings

IMAGE_KEYS = ("image", "imagefilename", "imageFilename", "imageURL")
BOX_KEYS = ("annotations", "annotation")


class Image(BaseModel):
    name: str = Field(validation_alias=AliasChoices(*IMAGE_KEYS))
    annotations: list[Any] = Field(validation_alias=AliasChoices(*BOX_KEYS))


class Coordinates(BaseModel):
    x: FiniteFloat
    y: FiniteFloat
    width: FiniteFloat
    height: FiniteFloat


class Annotation(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str
    coordinates: Coordinates


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing = Listing()
    files = {f for i in IMAGE_KEYS for b in BOX_KEYS for f in folder.holding(".json", "[]", i, b)}
    for file in sorted(files):
        entries = folder.json(file)
        for number, entry in enumerate(entries, 1):
            image = parse(Image, entry, file, f"entry {number}")
            # labelImg writes a file for each image, and that may since have been renamed with it.
            found = folder.pictures.beside(file) if len(entries) == 1 else []
            split = None if found else split_in_name(file)
            found = found or folder.pictures.named(image.name, file)
            listing.attach(file, image.name, found, partial(_labels, file, image), split)
    return listing


def _labels(file: Path, image: Image, size: Size) -> Labels:
    labels = Labels(file, size)
    for number, entry in enumerate(image.annotations, 1):
        where = f"annotation {number}, of {image.name}"
        annotation = parse(Annotation, entry, file, where)
        box = annotation.coordinates
        left, top = box.x - box.width / 2, box.y - box.height / 2
        labels.add_box(where, annotation.label, (left, top, left + box.width, top + box.height))
    return labels
