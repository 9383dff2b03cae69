"""What folders say of images that have no labels: good, defective, or the class of the defect."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from weftscan.common.names import fold
from weftscan.data.patterns import matched_parts
from weftscan.formats import names
from weftscan.formats.listing import Verdict
from weftscan.formats.settings import IngestSettings

MOSTLY_LABELLED = 2 / 3  # of a folder's images; the others' labels are then missing, not unmade
GOOD, PRESUMED_GOOD = Verdict(is_good=True), Verdict(is_good=True, presumed=True)
NO_LABEL = "has no label or mask; if it is good cloth, put it in a folder `good`"
LABEL_MISSING = "is filed as defective, but has no label or mask as the others in its folder have"


class FolderVerdicts:
    """Reads the names of the folders under one root, and the root's own."""

    def __init__(
        self, root_name: str, labelled: set[Path], unlabelled: set[Path], settings: IngestSettings
    ) -> None:
        self._root_name = root_name
        self._presumes = settings.unlabelled == "good"
        self._labelled = _count_by_folder(labelled)
        self._images = self._labelled + _count_by_folder(unlabelled)
        folders = self._images.keys() - {Path()}
        self._inside: dict[Path, list[str]] = defaultdict(list)
        for folder in folders:
            self._inside[folder.parent].append(folder.name)

        good = {folder for folder in folders if names.is_good_name(folder.name)}
        self._above_good = {above for folder in good for above in folder.parents}
        # A name that also sorts good cloth, or that a pattern picks, is a style's or a roll's.
        below_good = {folder for folder in folders if good.intersection(folder.parents)}
        self._sorting_good = {fold(folder.name) for folder in self._above_good | below_good}
        self._picked: set[str] = set()
        for pattern in filter(None, (settings.style_by, settings.group_by)):
            matches = (matched_parts(pattern, image.as_posix()) for image in unlabelled)
            self._picked |= {fold(part.strip("/")) for parts in matches for part in parts}
        self._sorted_inside = any(names.is_telling_name(name) for name in self._inside[Path()])
        self._read = cache(self._read_folder)

    def verdict(self, image: Path) -> Verdict | str:
        """What is known of an unlabelled image, or the reason why it is left out."""
        return self._read(image.parent)

    def _read_folder(self, folder: Path) -> Verdict | str:
        verdict, speaker = self._root_verdict(), Path()
        for step in reversed([folder, *folder.parents][:-1]):
            if names.is_good_name(step.name):
                verdict, speaker = GOOD, step
            elif names.is_defective_name(step.name):
                verdict, speaker = Verdict(False, verdict.class_name if verdict else None), step
            elif self._is_class(step, verdict):
                verdict, speaker = Verdict(False, step.name), step
        if verdict is None:
            return PRESUMED_GOOD if self._presumes else NO_LABEL
        if not verdict.is_good and self._is_mostly_labelled(speaker):
            return LABEL_MISSING
        return verdict

    def _root_verdict(self) -> Verdict | None:
        """What the root's own name says, unless it names a whole sorted or labelled set."""
        name = self._root_name
        if names.is_defective_name(name) and Path() not in self._above_good:
            return Verdict(False)
        if self._sorted_inside or self._is_mostly_labelled(Path()):
            return None
        if names.is_good_name(name):
            return GOOD
        return Verdict(False, name) if names.is_fault_name(name) else None

    def _is_class(self, folder: Path, above: Verdict | None) -> bool:
        """Whether a folder names a class of defects, given what the folders above it say."""
        name = folder.name
        if (above and above.is_good) or fold(name) in self._sorting_good:
            return False
        if names.is_fault_name(name):
            return True
        if names.is_kind_name(name) or names.split_named(name) or not names.may_be_class(name):
            return False
        if self._labelled[folder] or fold(name) in self._picked:
            return False
        if above:
            return above.class_name is None
        beside = self._inside[folder.parent]
        if any(map(names.is_fault_name, beside)):
            return True
        return any(map(names.is_good_name, beside)) and not self._presumes

    def _is_mostly_labelled(self, folder: Path) -> bool:
        return self._labelled[folder] > MOSTLY_LABELLED * self._images[folder]


def _count_by_folder(images: Iterable[Path]) -> Counter[Path]:
    """How many of the images lie in each folder, at any depth."""
    counts: Counter[Path] = Counter()
    for folder, count in Counter(image.parent for image in images).items():
        counts.update(dict.fromkeys([folder, *folder.parents], count))
    return counts
