"""One reader for each format, and the choice between them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import is_clutter
from weftscan.data.records import SPLITS
from weftscan.formats import coco, labelme, masks, mvtec, table, tianchi, voc, yolo, zju
from weftscan.formats.folder import Folder
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Entry, Listing
from weftscan.formats.names import in_good_folder, is_filed_defective, is_good_name, split_named
from weftscan.formats.settings import Format, IngestSettings
from weftscan.imaging.images import IMAGE_SUFFIXES

READERS: dict[Format, Callable[[Folder, IngestSettings], Listing]] = {
    "yolo": yolo.read,
    "coco": coco.read,
    "voc": voc.read,
    "labelme": labelme.read,
    "tianchi": tianchi.read,
    "csv": table.read,
    "zju": zju.read,
    "mvtec": mvtec.read,
    "masks": masks.read,  # last: two formats above have masks of their own
}
SYNTHETIC_MARK = "SYNTHETIC.txt"  # the sample generator leaves it, and every score then says so
COMBINED_MARK = "COMBINED.txt"  # in a workspace's copy of several folders, each read on its own
REMEDY = "Give the folder that holds your images and labels."


@dataclass(frozen=True)
class Source:
    root: Path
    prefix: Path  # of its images' names, where several folders are combined
    listing: Listing

    @property
    def is_synthetic(self) -> bool:
        return (self.root / SYNTHETIC_MARK).exists()


def prefixes(roots: Sequence[Path]) -> dict[Path, Path]:
    """Each folder, by the name that it goes under."""
    for root in roots:
        if not root.is_dir():
            raise UserError(
                f"{root} {'is not a folder' if root.exists() else 'does not exist'}. {REMEDY}"
            )
    if len(roots) == 1:
        if not (roots[0] / COMBINED_MARK).exists():
            return {Path(): roots[0]}
        parts = sorted(p for p in roots[0].iterdir() if p.is_dir() and not is_clutter(p.name))
        return {Path(part.name): part for part in parts}
    paths = [root.resolve() for root in roots]
    for index, path in enumerate(paths):
        if around := [o for o in paths[:index] + paths[index + 1 :] if path.is_relative_to(o)]:
            raise UserError(f"{path} is already part of {around[0]}. Give it once.")
    for depth in range(1, max(len(path.parts) for path in paths)):
        names = [Path("-".join(path.parts[1:][-depth:])) for path in paths]
        if len(set(names)) == len(names):
            return dict(sorted(zip(names, roots, strict=True)))
    raise UserError(f"{' and '.join(map(str, roots))} can't be told apart. Rename one.")


def read_sources(roots: Sequence[Path], settings: IngestSettings) -> list[Source]:
    """Recognise each folder's format and list its labelled images, without decoding them."""
    sources = []
    for prefix, root in prefixes(roots).items():
        folder = Folder(root)
        try:
            listing = _read(folder, settings, is_good_name(prefix.name))
        except BadLabel as error:
            raise folder.refuse(error) from error
        # A lone `test` folder is just where the images lie.
        keeps_own = any(entry.split == "train" for entry in listing.entries)
        if settings.split_anew or not keeps_own:
            split = None if settings.split_anew else split_named(prefix.name)
            listing.entries = [replace(entry, split=split) for entry in listing.entries]
        sources.append(Source(root, prefix, listing))
    return sources


def _read(folder: Folder, settings: IngestSettings, all_good: bool) -> Listing:
    whole, claims = Listing(), dict[Path, str]()
    for name, read in READERS.items():
        if settings.format not in ("auto", name):
            continue
        listing = read(folder, settings)
        if not listing.entries and whole.entries:
            continue
        if name == "masks" and listing.passed_over <= whole.passed_over:
            continue
        for entry in listing.entries:
            if claims.setdefault(entry.image, name) != name:
                raise UserError(
                    f"{folder.root} fits both {claims[entry.image]} and {name}: each has labels "
                    f"for {entry.image}. Choose one, as in --set ingest.format={name}."
                )
        whole.entries += listing.entries
        whole.problems += listing.problems
        whole.passed_over |= listing.passed_over

    if not whole.entries and not (all_good and folder.images) and not folder.damaged:
        _require_labels(folder, whole, settings)
    for file, problem in folder.damaged.items():
        labelled = [image for image in folder.pictures.beside(file) if image not in claims]
        for image in labelled:
            whole.add_unusable(image, file, problem)
        if not labelled and len(claims) + len(whole.passed_over) < len(folder.images):
            raise BadLabel(file, problem)  # it may hold the labels of all the others
        whole.problems.append((file, problem))

    whole.entries = _one_for_each_image(whole.entries)
    for image in sorted({*folder.images} - {e.image for e in whole.entries} - whole.passed_over):
        said_good = settings.unlabelled == "good" and not is_filed_defective(image)
        if all_good or said_good or in_good_folder(image):
            whole.add_good(image)
        else:
            whole.problems.append(
                (image, "has no label or mask; if it is good cloth, put it in a folder `good`")
            )
    whole.entries.sort(key=lambda entry: entry.image.parts)
    return whole


def _require_labels(folder: Folder, listing: Listing, settings: IngestSettings) -> None:
    if not folder.images:
        raise UserError(
            f"{folder.root} holds no images ({', '.join(sorted(IMAGE_SUFFIXES))}). {REMEDY}"
        )
    formats = ", ".join(READERS) if settings.format == "auto" else settings.format
    hint = "".join(f" {file} {problem}." for file, problem in listing.problems[:1])
    raise UserError(
        f"{folder.root} holds images, but no labels for them that weftscan reads ({formats})."
        f"{hint} docs/data.md shows each layout."
    )


def _one_for_each_image(entries: list[Entry]) -> list[Entry]:
    """A set often has a file of all labels beside those of its splits."""
    by_image = defaultdict(list)
    for entry in entries:
        by_image[entry.image].append(entry)

    def merged(same: list[Entry]) -> Entry:
        split = max((e.split for e in same if e.split), key=SPLITS.index, default=None)
        return replace(same[0], split=split, read=partial(_agreed, same))

    return [same[0] if len(same) == 1 else merged(same) for same in by_image.values()]


def _agreed(entries: list[Entry], size: Size) -> Labels:
    first, *others = (entry.read(size).checked() for entry in entries)
    for other in others:
        if set(other.marks) != set(first.marks):
            raise BadLabel(
                entries[0].image, f"has differing labels in {first.file} and {other.file}"
            )
    return first
