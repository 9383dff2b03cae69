"""Every format's reader, and one list of a folder's labelled images from them all."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.formats import (
    coco,
    createml,
    cvat,
    datumaro,
    dota,
    label_studio,
    labelme,
    masks,
    mvtec,
    table,
    tianchi,
    voc,
    yolo,
    zju,
)
from weftscan.formats.folder import Folder
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Entry, Listing
from weftscan.formats.merging import one_for_each_image
from weftscan.formats.names import folder_words, is_good_name
from weftscan.formats.settings import Format, IngestSettings

# Where two formats agree on a defect, the earlier one's box is kept.
READERS: dict[Format, Callable[[Folder, IngestSettings], Listing]] = {
    "cvat": cvat.read,
    "datumaro": datumaro.read,
    "label-studio": label_studio.read,
    "labelme": labelme.read,
    "coco": coco.read,
    "voc": voc.read,
    "createml": createml.read,
    "dota": dota.read,
    "yolo": yolo.read,
    "tianchi": tianchi.read,
    "csv": table.read,
    "zju": zju.read,
    "mvtec": mvtec.read,
    "masks": masks.read,  # last: two formats above have masks of their own
}
LOSSLESS = ("cvat", "datumaro", "label-studio")  # another export of the same work adds nothing


def read_labels(folder: Folder, settings: IngestSettings, exports: dict[Path, str]) -> Listing:
    """List the images that some format has labels for. `exports` are those that can't be read."""
    whole, others = Listing(), Listing()
    for name, read in READERS.items():
        is_chosen = settings.format in ("auto", name)
        try:
            listing = read(folder, settings)
        except BadLabel, UserError:
            if is_chosen:
                raise
            continue  # its files then count as unread
        if name == "masks":
            if _are_no_masks(listing, whole):
                continue
            folders = {word for mask in listing.passed_over for word in folder_words(mask)}
            is_chosen |= settings.format == "voc" and "segmentationclass" in folders
        if exports and name not in LOSSLESS:
            doubt = next(iter(exports.items()))
            listing.entries = [replace(entry, doubt=doubt) for entry in listing.entries]
        (whole if is_chosen else others).extend(listing)
    _add_damaged(folder, whole, others)
    whole.entries = one_for_each_image(whole.entries)
    _heed(others, whole)
    return whole


def _are_no_masks(found: Listing, whole: Listing) -> bool:
    """Whether what looks like masks is another format's own, or is cloth that it labels."""
    if found.passed_over <= whole.passed_over:
        return True
    return not found.entries and any(entry.image in found.passed_over for entry in whole.entries)


def _add_damaged(folder: Folder, whole: Listing, others: Listing) -> None:
    labelled = {entry.image for entry in whole.entries}
    known = labelled | whole.passed_over | others.passed_over
    for file, problem in folder.damaged.items():
        own = folder.pictures.beside(file)
        if not own and len(known) < len(folder.images):
            raise BadLabel(file, problem)  # it may hold the labels of all the others
        for image in own:
            (others if image in labelled else whole).add_unusable(image, file, problem)
        whole.problems.append((file, problem))


def _heed(others: Listing, whole: Listing) -> None:
    """Let the labels that are passed over speak against good cloth, and do no more."""
    passed = {entry.image: entry for entry in one_for_each_image(others.entries)}
    for number, entry in enumerate(whole.entries):
        if other := passed.pop(entry.image, None):
            whole.entries[number] = replace(entry, read=partial(_doubted, entry, other))
    whole.used |= others.used
    whole.strays += others.strays
    if others.entries:
        whole.passed_over |= others.passed_over
    whole.unchosen = {
        image: partial(_doubted, Entry(image, None, partial(Labels, image)), other)
        for image, other in passed.items()
    }


def _doubted(entry: Entry, other: Entry, size: Size) -> Labels:
    labels = entry.read(size)
    if not labels.marks:
        labels.doubt = labels.doubt or _against_good_cloth(other, size)
    return labels


def _against_good_cloth(entry: Entry, size: Size) -> tuple[Path, str] | None:
    """What labels that are passed over say against their image being good cloth."""
    try:
        labels = entry.read(size).checked()
    except BadLabel as error:
        return error.problems[0]
    except UserError:
        return entry.image, "has labels in another format, which can't be read"
    if labels.marks or not all(is_good_name(tag.name) for tag in labels.tags):
        return entry.image, f"has a label in {labels.file}, which ingest.format passes over"
    return labels.doubt
