"""MVTec AD: `test/<class>/000.png` with `ground_truth/<class>/000_mask.png`, and `good` folders."""

from functools import partial
from pathlib import Path

import numpy as np

from weftscan.formats.folder import Folder
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Entry, Listing
from weftscan.formats.mask_files import read_mask
from weftscan.formats.names import is_good_name
from weftscan.formats.settings import IngestSettings


def read(folder: Folder, _: IngestSettings) -> Listing:
    """List the images without their splits, as MVTec's training split has no defects."""
    listing = Listing()
    masks = {path for path in folder.images if path.parts[-3:-2] == ("ground_truth",)}
    by_name = {(mask.parent, mask.stem.removesuffix("_mask")): mask for mask in masks}
    sets = {mask.parents[2] for mask in masks}
    for image in folder.images:
        if image.parts[-3:-2] not in (("train",), ("test",)) or image.parents[2] not in sets:
            continue
        kind = image.parent.name
        if is_good_name(kind):
            listing.entries.append(Entry(image, None, partial(Labels, image)))
        elif mask := by_name.get((image.parents[2] / "ground_truth" / kind, image.stem)):
            listing.entries.append(Entry(image, None, partial(_labels, folder, mask, kind)))
        else:
            listing.problems.append((image, "has no mask"))
            listing.passed_over.add(image)
    if listing.entries:
        listing.passed_over |= masks
    return listing


def _labels(folder: Folder, mask: Path, name: str, size: Size) -> Labels:
    labels, classes = Labels(mask, size), read_mask(folder, mask, size)
    if not classes:
        raise BadLabel(mask, f"is empty, but its image is filed under {name}")
    labels.add_regions(name, np.any(list(classes.values()), axis=0))
    return labels
