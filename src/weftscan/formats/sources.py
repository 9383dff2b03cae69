"""The user's folders as lists of images: each format's reader, and the choice between them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import LEARNED_STYLES, list_files, shown
from weftscan.data.records import SPLITS
from weftscan.formats import coco, labelme, masks, mvtec, table, tianchi, voc, yolo, zju
from weftscan.formats.corrections import GATHERED, REVIEWED_ROLLS, StationMark, is_station
from weftscan.formats.folder import Folder
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Entry, Listing
from weftscan.formats.names import split_named
from weftscan.formats.roots import REMEDY, own_name, prefixes
from weftscan.formats.settings import Format, IngestSettings
from weftscan.formats.station import list_roll, newest_rolls, refuse_misplaced
from weftscan.formats.verdicts import GOOD, FolderVerdicts
from weftscan.imaging.images import IMAGE_SUFFIXES, is_image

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
UNSUPPORTED = "is of a type that can't be read; save it as PNG, TIFF or JPEG"


@dataclass(frozen=True)
class Source:
    """One of the user's folders, with the images that it lists."""

    root: Path
    prefix: Path  # of its images' names, where several folders are combined
    listing: Listing

    @property
    def is_synthetic(self) -> bool:
        return (self.root / SYNTHETIC_MARK).exists()


def read_sources(roots: Sequence[Path], settings: IngestSettings) -> list[Source]:
    """Recognise each folder's format and list its usable images, without decoding them."""
    stations = list(filter(is_station, roots))
    others = [root for root in roots if root not in stations]
    places = prefixes(others) if others else {}
    parts = {place: root for place, root in places.items() if str(place) not in GATHERED}
    gathered = {place: root for place, root in places.items() if place not in parts}
    sources = []
    for place, root in parts.items():
        prefix = place if len(parts) > 1 else Path()
        folder = Folder(root)
        refuse_misplaced(root, folder.files)
        own = {prefix / name: root / name for name in GATHERED if (root / name).is_dir()}
        listing = _list_folder(folder, prefix, settings)
        if not listing.entries and not own:
            raise _holds_no_images(folder)
        gathered |= own
        sources.append(Source(root, prefix, listing))
    sources += _list_gathered(gathered, stations)
    if not sources:
        raise UserError(f"{roots[0]} holds no reviews yet. Confirm or reject some defects first.")
    return sources


def _list_gathered(folders: dict[Path, Path], stations: list[Path]) -> list[Source]:
    """The learned styles and reviewed rolls in these folders, by prefix, and at these stations."""
    learned = {prefix: root for prefix, root in folders.items() if prefix.name == LEARNED_STYLES}
    reviewed = [root for prefix, root in folders.items() if prefix not in learned]
    for station in stations:
        reviewed.append(station / REVIEWED_ROLLS)
        prefix = Path(StationMark.load(station).name, LEARNED_STYLES)
        if (station / LEARNED_STYLES).is_dir():
            learned[prefix] = station / LEARNED_STYLES
    return [Source(root, prefix, _list_learned(root)) for prefix, root in learned.items()] + [
        Source(roll, Path(REVIEWED_ROLLS, roll.name), list_roll(roll, reviews))
        for roll, reviews in newest_rolls(reviewed).items()
    ]


def _list_learned(root: Path) -> Listing:
    """The images that `weftscan learn` kept: good cloth, in a folder for each style."""
    listing = Listing()
    for image in filter(is_image, list_files(root)):
        if len(image.parts) == 1:
            listing.problems.append((image, "lies in no style's folder"))
        else:
            style = shown(image.parts[0])
            listing.entries.append(Entry(image, None, partial(Labels, image), None, GOOD, style))
    return listing


def _list_folder(folder: Folder, prefix: Path, settings: IngestSettings) -> Listing:
    try:
        listing = _read_labels(folder, settings)
    except BadLabel as error:
        raise folder.refuse(error) from error
    _add_unlabelled(folder, listing, settings)
    listing.problems += [(image, UNSUPPORTED) for image in folder.unsupported]
    listing.entries.sort(key=lambda entry: entry.image.parts)
    # A lone `test` folder is just where the images lie.
    keeps_own = any(entry.split == "train" for entry in listing.entries)
    if settings.split_anew or not keeps_own:
        split = None if settings.split_anew else split_named(prefix.as_posix())
        listing.entries = [replace(entry, split=split) for entry in listing.entries]
    return listing


def _read_labels(folder: Folder, settings: IngestSettings) -> Listing:
    """List the images that some format has labels for."""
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

    for file, problem in folder.damaged.items():
        labelled = [image for image in folder.pictures.beside(file) if image not in claims]
        for image in labelled:
            whole.add_unusable(image, file, problem)
        if not labelled and len(claims) + len(whole.passed_over) < len(folder.images):
            raise BadLabel(file, problem)  # it may hold the labels of all the others
        whole.problems.append((file, problem))

    whole.entries = _one_for_each_image(whole.entries)
    return whole


def _add_unlabelled(folder: Folder, listing: Listing, settings: IngestSettings) -> None:
    """List the other images by what their folders say. Refuse a folder where nothing is known."""
    labelled = {entry.image for entry in listing.entries}
    unlabelled = {*folder.images} - labelled - listing.passed_over
    stray_labels = [] if labelled else listing.problems[:1]
    folders = FolderVerdicts(own_name(folder.root), labelled, unlabelled, settings)
    for image in sorted(unlabelled):
        verdict = folders.verdict(image)
        if isinstance(verdict, str):
            listing.problems.append((image, verdict))
        elif not (verdict.presumed and stray_labels):  # labels that fit no image are a mistake
            listing.add_verdict(image, verdict)
    if listing.entries or not folder.images:
        return
    formats = ", ".join(READERS) if settings.format == "auto" else settings.format
    remedy = "".join(f"{file} {problem}." for file, problem in stray_labels) or (
        "If they are mostly good cloth, say so with --set ingest.unlabelled=good. Or sort them "
        "into folders `good` and `defective`."
    )
    raise UserError(
        f"{folder.root} holds images, but no labels for them that weftscan reads ({formats}). "
        f"{remedy} docs/data.md shows each layout."
    )


def _holds_no_images(folder: Folder) -> UserError:
    if folder.unsupported:
        return UserError(
            f"{folder.root} holds no usable image. {folder.unsupported[0]} {UNSUPPORTED}."
        )
    suffixes = ", ".join(sorted(IMAGE_SUFFIXES))
    return UserError(f"{folder.root} holds no images ({suffixes}). {REMEDY}")


def _one_for_each_image(entries: list[Entry]) -> list[Entry]:
    """Merge an image's entries, as a set may have a file of all labels beside its splits' own."""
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
