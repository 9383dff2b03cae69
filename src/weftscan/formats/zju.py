"""ZJU-Leaper: an XML file with `defective` and `bbox` for each image, with masks and splits."""

from functools import partial
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict

from weftscan.common.errors import UserError
from weftscan.data.records import Split
from weftscan.formats.folder import Folder, parse
from weftscan.formats.labels import ONE_CLASS, BadLabel, Labels, Size
from weftscan.formats.listing import Listing
from weftscan.formats.mask_files import read_mask
from weftscan.formats.names import MASK_WORDS, folder_words
from weftscan.formats.pictures import Pictures
from weftscan.formats.settings import IngestSettings
from weftscan.formats.voc import add_box


class ImageSet(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    normal: dict[Split, list[str]]
    defect: dict[Split, list[str]]


def read(folder: Folder, settings: IngestSettings) -> Listing:
    listing, files = Listing(), folder.holding(".xml", "defective")
    if not files:
        return listing
    listing.passed_over = {path for path in folder.images if folder_words(path) & MASK_WORDS}
    listing.used = {*files, *folder.holding(".json", "normal", "defect")}
    masks = {path.stem: path for path in listing.passed_over}
    cloth = Pictures(path for path in folder.images if path not in listing.passed_over)
    splits = _splits(folder, settings.zju_groups)
    for file in files:
        found, split = cloth.beside(file), splits.get(_id(file.stem))
        if settings.zju_groups and not split:
            listing.passed_over.update(found)
        else:
            labels = partial(_labels, folder, file, masks.get(file.stem), bool(masks))
            listing.attach(file, "", found, labels, split)
    return listing


def _splits(folder: Folder, groups: list[int]) -> dict[str, Split]:
    lists = {path.stem.lower(): path for path in folder.holding(".json", "normal", "defect")}
    chosen = [f"group{number}" for number in groups] or (["total"] if "total" in lists else lists)
    splits: dict[str, Split] = {}
    for name in chosen:
        if name not in lists:
            raise UserError(
                f"ingest.zju_groups: {folder.root} has no ImageSets/Groups/{name}.json."
            )
        listed = parse(ImageSet, folder.json(lists[name]), lists[name])
        for split, ids in (*listed.normal.items(), *listed.defect.items()):
            splits |= dict.fromkeys(map(_id, ids), split)
    return splits


def _id(name: str) -> str:
    return name.lstrip("0")  # lists have 1 or "000001"


def _labels(folder: Folder, file: Path, mask: Path | None, has_masks: bool, size: Size) -> Labels:
    root, labels = folder.xml(file), Labels(file, size)
    classes = read_mask(folder, mask, size).values() if mask else []
    marked = np.any(list(classes), axis=0) if classes else None
    for number, box in enumerate(root.iter("bbox"), 1):
        add_box(labels, f"bbox {number}", ONE_CLASS, box, has_masks)
    if marked is not None and labels.marks:
        labels.areas[ONE_CLASS] = marked
    elif marked is not None:
        labels.add_regions(ONE_CLASS, marked)
    elif labels.marks and has_masks:
        raise BadLabel(file, "has a defect, but its mask is missing or empty")
    said = root.findtext("defective", "").strip()
    if said != str(int(bool(labels.checked().marks))):
        raise BadLabel(file, f"says `defective` is {said}, but marks {len(labels.marks)} defects")
    return labels
