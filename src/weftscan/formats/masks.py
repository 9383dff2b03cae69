"""Images with masks, paired by name: `images/a.jpg` with `masks/a.png` or `a_mask.png`."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from weftscan.formats import legends, names
from weftscan.formats.folder import Folder
from weftscan.formats.labels import ONE_CLASS, BadLabel, Labels, Size
from weftscan.formats.legends import Legend
from weftscan.formats.listing import Listing
from weftscan.formats.mask_files import colour_name, hue_name, read_mask
from weftscan.formats.pictures import Pictures
from weftscan.formats.settings import IngestSettings
from weftscan.imaging.arrays import Flags

MASK_SUFFIX = re.compile(r"[_\-. ](mask|gt)[_-]?\d*$", re.IGNORECASE)
PART_NUMBER = re.compile(r"_\d+$")
# Cloth may be named like this too, so these are masks only if they pair with an image.
LIKELY_AFFIX = re.compile(r"^(mask|gt|label)[_-]|[_\-.](label|seg|segmentation|ann)$", re.I)
LIKELY_FOLDER = re.compile(r"segs?|segmentations?|\w*annot")
LABELME_MASK, LABELME_IMAGE = "label.png", "img"  # as labelme_export_json names them
NAMES = "classes.txt"


def read(folder: Folder, settings: IngestSettings) -> Listing:
    listing, paired = Listing(), defaultdict(list)
    sure = set(filter(_is_mask, folder.images))
    filed = {path for path in folder.images if _is_in_likely_folder(path)} - sure
    masks = sorted({*sure, *filed, *filter(_has_likely_name, folder.images)})
    if not masks:
        return listing
    cloth, unsure = Pictures(sorted({*folder.images} - sure - filed)), Pictures(sorted(filed))
    for mask in masks:
        found = _images_of(mask, cloth) or (_images_of(mask, unsure) if mask in sure else [])
        if len(found) == 1:
            paired[found[0]].append(mask)
        elif found or mask in sure:
            listing.attach(mask, "", found, partial(Labels, mask))
        if found or mask in sure:
            listing.passed_over.add(mask)
    reader = _Reader(folder, paired, settings)
    for image in paired:
        listing.add(image, partial(reader.labels, image))
    return listing


def _is_mask(path: Path) -> bool:
    kinds = [set(names.words(folder)) for folder in path.parts[:-1]]
    # `annotated image` holds masks, but `annotated/images` and `no_label` hold cloth.
    said = [own for own in kinds if own & names.KIND_WORDS and "no" not in own]
    in_folder = bool(said) and bool(said[-1] & (names.MASK_WORDS | names.LABEL_WORDS))
    return in_folder or bool(MASK_SUFFIX.search(path.stem))


def _is_in_likely_folder(path: Path) -> bool:
    return any(map(LIKELY_FOLDER.fullmatch, names.words(path.parent.name)))


def _has_likely_name(path: Path) -> bool:
    return path.name == LABELME_MASK or bool(LIKELY_AFFIX.search(path.stem))


def _images_of(mask: Path, cloth: Pictures) -> list[Path]:
    if mask.name == LABELME_MASK:
        return [image for image in cloth.beside(mask, LABELME_IMAGE) if image.parent == mask.parent]
    shorter = [affix.sub("", mask.stem) for affix in (MASK_SUFFIX, LIKELY_AFFIX, PART_NUMBER)]
    if not _is_mask(mask) and not _is_in_likely_folder(mask):  # only its name's affix tells
        return cloth.beside(mask, shorter[1])
    return next(filter(None, (cloth.beside(mask, stem) for stem in (mask.stem, *shorter))), [])


class _Reader:
    """Reads an image's masks, and names their classes by what the whole set shows."""

    def __init__(
        self, folder: Folder, paired: dict[Path, list[Path]], settings: IngestSettings
    ) -> None:
        self._folder = folder
        self._paired = paired
        self._mode = settings.mask_classes
        masks = (mask for own in paired.values() for mask in own)
        lists = legends.assign(legends.mask_lists(folder), masks)
        read = {file: legends.read_legend(folder, file) for file in {*lists.values()} if file}
        self._legends = {home: read[file] if file else Legend() for home, file in lists.items()}
        folders = {_class_folder(image) for image in paired if not names.in_good_folder(image)}
        self._by_folder = len(folders) > 1 and all(map(names.may_be_class, folders))

    def labels(self, image: Path, size: Size) -> Labels:
        files, areas = self._paired[image], dict[str, Flags]()
        labels = Labels(files[0], size)
        for file in files:
            legend = self._legends[file.parent]
            for key, marked in read_mask(self._folder, file, size, legend.colours).items():
                if not (name := self._name(key, image, legend)):
                    labels.unnamed = f"must hold the numbers or colours that {legend.file} names"
                    name = ONE_CLASS
                areas[name] = areas[name] | marked if name in areas else marked
        for name, marked in areas.items():
            labels.add_regions(name, marked)
        if labels.marks and names.in_good_folder(image):
            raise BadLabel(image, f"is filed as good, but {files[0].name} marks a defect")
        by_class = self._by_folder and not names.in_good_folder(image)
        if not labels.marks and (by_class or names.is_filed_defective(image)):
            labels.doubt = image, f"is filed as defective, but its mask {files[0].name} is empty"
        return labels

    def _name(self, key: str, image: Path, legend: Legend) -> str | None:
        """The class of the pixels that `read_mask` gives under `key`, unless it is amiss."""
        listed = _look_up(key, legend)
        if names.is_reserved_name(listed or key):
            return listed or key
        if self._mode == "one":
            return ONE_CLASS
        is_numbered = key.isdecimal() and (bool(legend.numbers) or key != "1" or self._has_several)
        by_folder = self._mode == "auto" and self._by_folder and not (is_numbered or listed)
        if self._mode == "folder" or by_folder:
            own = _class_folder(image)
            return ONE_CLASS if not own or names.is_reserved_name(own) else own
        if listed or (len(legend.classes) == 1 and not key.isdecimal()):
            return listed or legend.classes[0]
        if legend.colours or (legend.numbers and not key.startswith("#")):
            return None
        return key if key != ONE_CLASS and self._has_several else ONE_CLASS

    @cached_property
    def _has_several(self) -> bool:
        """Whether the masks hold several numbers or colours.

        If they don't, the set has one class, be it written as 1, as 255 or in red.
        """
        seen = set()
        for file in (file for files in self._paired.values() for file in files):
            with suppress(BadLabel):  # it is reported with its image
                seen |= read_mask(self._folder, file, None).keys() - {ONE_CLASS, names.IGNORED}
            if len(seen) > 1:
                return True
        return False


def _look_up(key: str, legend: Legend) -> str | None:
    """The class that a legend gives to a number, a colour, or a hue that only one colour has."""
    if key.isdecimal():
        return legend.numbers.get(int(key))
    listed = legend.colours.items()
    fitting = [name for own, name in listed if key in (colour_name(own), hue_name(own))]
    return fitting[0] if len(fitting) == 1 else None


def _class_folder(image: Path) -> str:
    """The nearest folder that is named for neither a kind of file nor a split."""
    telling = (
        f for f in reversed(image.parts[:-1]) if not (names.is_kind_name(f) or names.split_named(f))
    )
    return next(telling, "")
