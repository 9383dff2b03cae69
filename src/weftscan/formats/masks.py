"""Images with masks, paired by name: `images/a.jpg` with `masks/a.png` or `a_mask.png`."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from weftscan.formats import names
from weftscan.formats.folder import Folder, Pictures, nearest
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Listing
from weftscan.formats.mask_files import ONE_CLASS, read_mask
from weftscan.formats.settings import IngestSettings
from weftscan.imaging.arrays import Flags

MASK_SUFFIX = re.compile(r"[_\-. ](mask|gt)[_-]?\d*$", re.IGNORECASE)
PART_NUMBER = re.compile(r"_\d+$")
NAMES = "classes.txt"


def read(folder: Folder, settings: IngestSettings) -> Listing:
    listing, paired = Listing(), defaultdict(list)
    masks = [path for path in folder.images if _is_mask(path)]
    listing.passed_over = set(masks)
    cloth = Pictures(path for path in folder.images if path not in listing.passed_over)
    for mask in masks:
        stems = (mask.stem, MASK_SUFFIX.sub("", mask.stem), PART_NUMBER.sub("", mask.stem))
        found = next(filter(None, (cloth.beside(mask, stem) for stem in stems)), [])
        if len(found) == 1:
            paired[found[0]].append(mask)
        else:
            listing.attach(mask, "", found, partial(Labels, mask))
    reader = _Reader(folder, paired, settings)
    for image in paired:
        listing.add(image, partial(reader.labels, image))
    return listing


def _is_mask(path: Path) -> bool:
    kinds = [set(names.words(folder)) for folder in path.parts[:-1]]
    # `annotated image` holds masks, but `annotated/images` holds cloth.
    said = [own for own in kinds if own & names.KIND_WORDS]
    in_folder = bool(said) and bool(said[-1] & (names.MASK_WORDS | names.LABEL_WORDS))
    return in_folder or bool(MASK_SUFFIX.search(path.stem))


class _Reader:
    """Reads an image's masks, and names their classes by what the whole set shows."""

    def __init__(
        self, folder: Folder, paired: dict[Path, list[Path]], settings: IngestSettings
    ) -> None:
        self._folder = folder
        self._paired = paired
        self._mode = settings.mask_classes
        homes = {own[0].parent: own[0] for own in paired.values()}
        holders = {above for mask in homes.values() for above in mask.parents}
        lists = [path for path in folder.files if path.name.lower() == NAMES]
        self._lists = {home: nearest(mask, lists, holders) for home, mask in homes.items()}
        self._names = {file: self._read_names(file) for file in {*self._lists.values()} if file}
        folders = {_class_folder(image) for image in paired if not names.in_good_folder(image)}
        self._by_folder = len(folders) > 1 and all(map(names.may_be_class, folders))

    def labels(self, image: Path, size: Size) -> Labels:
        files, areas = self._paired[image], dict[str, Flags]()
        for file in files:
            for key, marked in read_mask(self._folder, file, size).items():
                name = self._name(key, image, file)
                areas[name] = areas[name] | marked if name in areas else marked
        if areas and names.in_good_folder(image):
            raise BadLabel(image, f"is filed as good, but {files[0].name} marks a defect")
        by_class = self._by_folder and not names.in_good_folder(image)
        if not areas and (by_class or names.is_filed_defective(image)):
            raise BadLabel(image, f"is filed as defective, but its mask {files[0].name} is empty")
        labels = Labels(files[0], size)
        for name, marked in areas.items():
            labels.add_regions(name, marked)
        return labels

    def _name(self, key: str, image: Path, mask: Path) -> str:
        """The class of the pixels that `read_mask` gives under `key`."""
        source = self._lists.get(mask.parent)
        listed = self._names[source] if source else []
        if self._mode == "one":
            return ONE_CLASS
        is_numbered = key.isdecimal() and (bool(listed) or key != "1" or self._has_several)
        if self._mode == "folder" or (self._mode == "auto" and self._by_folder and not is_numbered):
            return _class_folder(image) or ONE_CLASS
        if listed and (key.isdecimal() or key == ONE_CLASS or len(listed) == 1):
            number = int(key) if key.isdecimal() else 1
            if number > len(listed) or (key == ONE_CLASS and len(listed) > 1):
                raise BadLabel(
                    mask, f"must hold the numbers 1 to {len(listed)} that {source} names"
                )
            return listed[number - 1]
        return key if key != ONE_CLASS and self._has_several else ONE_CLASS

    @cached_property
    def _has_several(self) -> bool:
        """Whether the masks hold several numbers or colours.

        If they don't, the set has one class, be it written as 1, as 255 or in red.
        """
        seen = set()
        for file in (file for files in self._paired.values() for file in files):
            with suppress(BadLabel):  # it is reported with its image
                seen |= read_mask(self._folder, file, None).keys() - {ONE_CLASS}
            if len(seen) > 1:
                return True
        return False

    def _read_names(self, file: Path) -> list[str]:
        listed = "\n".join(self._folder.lines(file)).strip().splitlines()
        return listed[1:] if listed and names.words(listed[0]) == ("background",) else listed


def _class_folder(image: Path) -> str:
    """The nearest folder that is named for neither a kind of file nor a split."""
    telling = (
        f for f in reversed(image.parts[:-1]) if not (names.is_kind_name(f) or names.split_named(f))
    )
    return next(telling, "")
