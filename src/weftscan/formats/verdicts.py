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
NO_LABEL = (
    "has no label or mask. If such images are good cloth, as in CVAT's and Ultralytics' YOLO, say "
    "so with --set ingest.unlabelled=good, or put them in a folder `good`"
)
UNCLEAR = "has no label, and its folder's name speaks of defects. Move it to `good` or `defective`"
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
        self._against = cache(self._speaks_against)

    def verdict(self, image: Path) -> Verdict | str:
        """What is known of an unlabelled image, or the reason why it is left out."""
        return self._read(image.parent)

    def doubt(self, image: Path, is_one_of_several: bool) -> tuple[Path, str] | None:
        """Why an empty label doesn't make this image good cloth, if its folder says otherwise."""
        name = self._against(image.parent, is_one_of_several)
        return (image, f"is filed under `{name}`, but its label shows no defect") if name else None

    def _speaks_against(self, folder: Path, is_one_of_several: bool) -> str | None:
        for step in (folder, *folder.parents):
            name = step.name or self._root_name
            if names.is_good_name(name):
                break
            # A folder that holds the whole set is named for what the set is about.
            is_part = not self._holds_all(step)
            if names.is_defective_name(name) and (is_part or is_one_of_several or step == folder):
                return name
            if is_part and names.is_fault_name(name) and fold(name) not in self._sorting_good:
                return name
        return None

    def _read_folder(self, folder: Path) -> Verdict | str:
        verdict, speaker = self._root_verdict(), Path()
        unclear = not self._sorted_inside and self._is_unclear(Path())
        for step in reversed([folder, *folder.parents][:-1]):
            if names.is_good_name(step.name):
                verdict, speaker, unclear = GOOD, step, False
            elif names.is_defective_name(step.name):
                verdict, speaker = Verdict(False, verdict.class_name if verdict else None), step
            elif self._is_class(step, verdict):
                verdict, speaker = Verdict(False, step.name), step
            elif self._is_unclear(step):
                unclear = True
                if not verdict and self._is_beside_good(step) and not self._labelled[step]:
                    verdict, speaker = Verdict(False), step
        if unclear and (verdict is None or verdict.is_good):
            return UNCLEAR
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
        if any(map(names.is_fault_name, self._inside[folder.parent])):
            return True
        return self._is_beside_good(folder) and not self._presumes

    def _is_unclear(self, folder: Path) -> bool:
        """Whether a folder's name mentions defects, and not as that of a whole set does."""
        name = folder.name or self._root_name
        if folder in self._above_good or not names.mentions_defects(name):
            return False
        is_set = names.is_set_name(name) or self._labelled[folder] > 0
        return not (is_set and self._holds_all(folder))

    def _is_beside_good(self, folder: Path) -> bool:
        return any(map(names.is_good_name, self._inside[folder.parent]))

    def _holds_all(self, folder: Path) -> bool:
        return self._images[folder] == self._images[Path()]

    def _is_mostly_labelled(self, folder: Path) -> bool:
        return self._labelled[folder] > MOSTLY_LABELLED * self._images[folder]


def _count_by_folder(images: Iterable[Path]) -> Counter[Path]:
    """How many of the images lie in each folder, at any depth."""
    counts: Counter[Path] = Counter()
    for folder, count in Counter(image.parent for image in images).items():
        counts.update(dict.fromkeys([folder, *folder.parents], count))
    return counts
